import gc
import json
import tempfile
from itertools import count
from pathlib import Path

import pytest
import s3fs

from anova_report import Report, analyze
from anova_report.errors import AnovaReportError, InputError
from anova_report.read.keeping import buckets
from anova_report.run.jobs import jobfile
from tests.run.delivery.servers import free_port, s3_environment, s3_server

FORMULA = "units ~ price + promotion"
_NUMBERS = count()


@pytest.fixture(scope="module")
def port():
    with s3_server() as port:
        yield port
        s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture(autouse=True)
def bucket(port, monkeypatch, sales):
    """A new bucket that holds sales.csv. No test here runs without the loopback endpoint."""
    for name, value in s3_environment(port).items():
        monkeypatch.setenv(name, value)
    root = buckets.place(f"s3://shop-{next(_NUMBERS)}/")
    root.fs.mkdir(root.path)
    buckets.put(root / "sales.csv", Path("sales.csv").read_bytes())
    return root


def write_job(*lines):
    Path("job.toml").write_text("\n".join([f'formula = "{FORMULA}"', *lines]))
    return "job.toml"


def test_a_job_lives_in_a_bucket(command, bucket, sales, r_squared, hook):
    file = write_job(
        f'data = "{bucket}sales.csv"\nby = "site"\nwhere = "month == {{period}}"',
        f'output = "{bucket}out/{{period}}/{{group}}.json"',
        f'compare = "{bucket}out/{{previous_period}}/{{group}}.json"',
        '[checks]\nmax_age_days = 1\n[webhook]\nurl = "${HOOK}"',
    )
    assert command("run", file, "--check", "--period", "2026-10").status == 0
    assert buckets.matching(bucket / "*") == [bucket / "sales.csv"]
    for period in ("2026-10", "2026-11", "2026-11"):
        ended = command("run", file, "--period", period)
        assert (ended.status, ended.err) == (0, "")
    assert len(hook.posts) == 2
    assert sorted(path.name for path in Path().iterdir()) == ["job.toml", "sales.csv"]

    job = jobfile.load(Path(file), "2026-11")
    paths = buckets.matching(job.pattern(f"{bucket}out/{{period}}/west.json"))
    first, second = (json.loads(buckets.content_of(path)) for path in paths)
    west = sales[(sales.site == "west") & (sales.month == "2026-11")]
    assert second["overall"]["r_squared"] == pytest.approx(r_squared(west))
    assert second["change"]["mean"]["earlier"] == first["response"]["mean"]
    assert paths[0].fs.info(paths[0].path)["ContentType"] == "application/json"
    index = json.loads(buckets.content_of(bucket / "out/2026-11/index.json"))
    assert index["groups"][0]["files"] == ["north.json"]


def test_a_vanished_groups_report_is_moved_aside(command, bucket, sales):
    file = write_job(f'data = "sales.csv"\nby = "site"\noutput = "{bucket}{{group}}.json"')
    assert command("run", file).status == 0
    before = buckets.content_of(bucket / "west.json")
    sales[sales.site != "west"].to_csv("sales.csv", index=False)
    assert command("run", file).status == 0
    assert buckets.content_of(bucket / "west.json") is None
    assert buckets.content_of(bucket / "outdated/west.json") == before


@pytest.mark.parametrize("name", ["table", "table/", "table/*/*.parquet"])
def test_a_folder_of_parquet_is_read_and_its_copy_removed(
    bucket, sales, tmp_path, monkeypatch, name
):
    for site, rows in sales.groupby("site"):
        buckets.put(bucket / f"table/site={site}/a.parquet", rows.drop(columns="site").to_parquet())
    buckets.put(bucket / "table2/a.parquet", sales.to_parquet())
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    analysis = analyze(f"{bucket}{name}", "units ~ site")
    gc.collect()
    assert analysis.fit().rsquared == pytest.approx(analyze(sales, "units ~ site").fit().rsquared)
    Report(analysis).write(f"{bucket}a.json")
    assert json.loads(buckets.content_of(bucket / "a.json"))["rows"]["used"] == 240
    del analysis
    gc.collect()
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["{}gone.csv"], "gone.csv was not found"),
        (["s3://no-such/a.csv"], "no bucket s3://no-such"),
        (["sales.csv", "-o", "s3://no-such/a.json"], "no bucket s3://no-such"),
        (["{}a.xlsx", "-o", "{}a.xlsx"], "also an input"),
        (["sales.csv", "--compare", "{}typo/a.json"], "folder that does not exist"),
        (["sales.csv", "--compare", "{}sales.csv"], "not valid JSON"),
        (["s3://key:hunter2@shop/a.csv"], "with no keys"),
        (["sales.csv", "-o", "s3://key:hunter2/x@shop/a.json"], "with no keys"),
        (["sales.csv", "--by", "site", "-o", "{}{group}.json", "--index", "i.json"], "links to"),
    ],
)
def test_a_mistake_is_refused(command, bucket, words, said):
    data, *more = (word.replace("{}", str(bucket)) for word in words)
    ended = command("build", data, FORMULA, *more)
    assert ended.status == 2
    assert said in ended.err
    assert "hunter2" not in ended.err


def test_a_saved_job_keeps_its_addresses(command, bucket):
    words = [f"{bucket}sales.csv", FORMULA, "-o", f"{bucket}a.json", "--save-job", "jobs/a.toml"]
    assert command("build", *words).out == f"Wrote {bucket}a.json\n"
    job = jobfile.load(Path("jobs/a.toml"))
    assert (job.source, job.paths()) == (words[0], [bucket / "a.json"])


def test_a_dead_store_fails_the_run_which_says_so(command, bucket, hook, monkeypatch):
    for name, value in s3_environment(free_port()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(s3fs.S3FileSystem, "cachable", False)
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    file = write_job(f'data = "sales.csv"\noutput = "{bucket}a.json"\nwebhook.url = "${{HOOK}}"')
    ended = command("run", file)
    (line,) = ended.err.splitlines()
    assert (ended.status, hook.posts[0]["text"][:14]) == (1, "No report: job")
    assert f"Cannot reach {bucket}" in line


def test_an_error_quotes_no_key(bucket):
    with pytest.raises(AnovaReportError, match=r"bad \*\*\*$"), buckets.reaching(bucket):
        raise ValueError("bad dummy-secret")


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setattr(buckets, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"anova-report\[gcs\]"):
        buckets.place("gs://shop/a.csv")
