"""The same answers from a cluster as from this machine, and clear failures."""

import json
import pickle
import socket
import time

import numpy as np
import pandas as pd
import pytest

from anova_report import AnovaReportError, InputError, analyze, audit
from anova_report.fit import cluster as dask
from anova_report.fit.driver import Driver
from anova_report.run.cli import main

FORMULA = "y ~ x * group + z"


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}/{key}")
    else:
        yield path, value


def assert_same(remote, local):
    assert dict(leaves(remote)) == {
        path: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
        for path, value in leaves(local)
    }


@pytest.fixture
def command(capfd):
    """Runs the command line, and gives its exit status and standard error."""
    return lambda *words: (main([str(word) for word in words]), capfd.readouterr().err)


@pytest.mark.parametrize(
    ("run", "formula", "settings"),
    [
        (analyze, FORMULA, {"weights": "weight", "bootstrap": 40}),
        (analyze, "y ~ poly(x, 2) + bs(z, df=5) + group", {"cluster": "shop", "bootstrap": 20}),
        (audit, FORMULA, {"robust": "hc3", "where": "shop > 5"}),
    ],
)
def test_results_equal_the_local_ones(cluster, partitions, run, formula, settings):
    remote = run(partitions, formula, scheduler=cluster.address, **settings).results
    assert_same(remote, run(partitions, formula, **settings).results)
    assert ["a", "b", "rare"] in [column["levels"] for column in remote["columns"]]


def test_the_first_refusal_arrives_word_for_word(cluster, partitions):
    messages = []
    for scheduler in (None, cluster.address):
        with pytest.raises(InputError, match="row 751") as refusal:
            analyze(partitions, "y ~ log(debt)", scheduler=scheduler)
        messages.append(str(refusal.value))
    assert messages[0] == messages[1]


def test_a_large_table_in_memory_is_sent_without_a_warning(cluster):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(70_000, 25))).add_prefix("c")
    settings = {"actual": "c0", "predicted": list(table)[1:]}
    remote = audit(table, scheduler=cluster.address, **settings).results
    assert_same(remote, audit(table, **settings).results)


def test_reports_by_group_are_made_in_silence(command, cluster, partitions, tmp_path):
    outputs = [word for s in ("json", "html") for word in ("-o", tmp_path / f"{{group}}.{s}")]
    done = command(
        "build", partitions, "y ~ x + z", "--by", "site", *outputs, "--scheduler", cluster.address
    )
    assert done == (0, "")
    for site in ("north", "south"):
        local = analyze(partitions, "y ~ x + z", where=f"site == '{site}'").results
        assert_same(json.loads((tmp_path / f"{site}.json").read_text())["type1"], local["type1"])
        assert f"site: {site}" in (tmp_path / f"{site}.html").read_text()


def test_what_workers_return_does_not_grow_with_the_rows(cluster, tmp_path, monkeypatch):
    sizes, result = [], dask.Cluster._result

    def measured(self, future):
        value = result(self, future)
        sizes[-1] += len(pickle.dumps(value))
        return value

    monkeypatch.setattr(dask.Cluster, "_result", measured)
    for rows in (20_000, 200_000):
        for part in range(2):
            values = np.random.default_rng(part).normal(size=(rows, 2))
            pd.DataFrame(values, columns=["y", "x"]).to_parquet(tmp_path / f"{part}.parquet")
        sizes.append(0)
        analyze(tmp_path, "y ~ x", scheduler=cluster.address)
    assert sizes[1] < 1.05 * sizes[0]


def test_a_worker_with_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(dask, "__version__", "0.0.1")
    with pytest.raises(InputError, match=r"Install version 0\.0\.1"), Driver(cluster.address):
        pass


@pytest.mark.parametrize(
    ("scheme", "message"),
    [("tcp", "No Dask scheduler answers"), ("tpc", "Check the address"), ("tls", "certificates")],
)
def test_an_unreachable_scheduler_gives_one_message(
    command, partitions, monkeypatch, scheme, message
):
    monkeypatch.setattr(dask, "CONNECT_SECONDS", 0.5)
    started = time.monotonic()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        status, said = command("build", partitions, FORMULA, "--scheduler", address)
    assert time.monotonic() - started < 15, "Dask's own limit is 30 seconds"
    assert status == 2
    assert len(said.splitlines()) == 1
    assert address in said and message in said


def test_a_worker_killed_in_mid_run_changes_nothing(doomed, partitions, monkeypatch, capfd):
    result, victim = dask.Cluster._result, doomed.workers[0]

    def killing(self, future):
        # The first pass has been handed out, so the victim holds tasks or their results.
        victim.kill()
        return result(self, future)

    monkeypatch.setattr(dask.Cluster, "_result", killing)
    remote = analyze(partitions, FORMULA, scheduler=doomed.address).results
    assert victim.wait(5) != 0
    assert_same(remote, analyze(partitions, FORMULA).results)
    assert capfd.readouterr().err == ""


def test_losing_every_worker_and_then_the_scheduler_ends_the_run(doomed, monkeypatch, capfd):
    monkeypatch.setattr(dask, "WORKER_SECONDS", 0.3)
    monkeypatch.setattr(dask, "CONNECT_SECONDS", 2)
    with Driver(doomed.address) as driver:
        for worker in doomed.workers:
            worker.kill()
        with pytest.raises(AnovaReportError, match="has no workers"):
            list(driver.map(time.sleep, [5]))
        with pytest.raises(InputError, match="has no workers"), Driver(doomed.address):
            pass
        doomed.scheduler.kill()
        with pytest.raises(AnovaReportError, match="stopped answering"):
            list(driver.map(time.sleep, [5]))
    assert capfd.readouterr().err == ""
