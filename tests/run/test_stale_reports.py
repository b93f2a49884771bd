import json
from functools import partial
from pathlib import Path

import pytest


@pytest.fixture
def job(job):
    """One predictor is enough here, and quicker."""
    return partial(job, formula="units ~ price")


def files_in(folder):
    paths = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def spoil(sales):
    """South cannot be fitted, and west is gone."""
    rows = sales.assign(price=sales.price.mask(sales.site == "south"))
    rows[rows.site != "west"].to_csv("sales.csv", index=False)


@pytest.mark.parametrize("index", ["i.html", "i-{period}.md"])
def test_a_failed_or_vanished_group_keeps_no_current_report(command, job, sales, index):
    lines = ['output = "out/{group}.json"', 'compare = "out/{group}.json"', f'index = "{index}"']
    file = job('by = "site"', *lines)
    assert command("run", file, "--period", "2025").status == 0
    Path("out/another-jobs.json").write_bytes(Path("out/west.json").read_bytes())
    spoil(sales)
    assert command("run", file, "--period", "2026").status == 1
    kept = ["another-jobs.json", "north.json", "outdated/south.json", "outdated/west.json"]
    assert files_in("out") == kept
    sales.to_csv("sales.csv", index=False)
    assert command("run", file, "--period", "2027").status == 0
    assert json.loads(Path("out/west.json").read_bytes())["change"]["earlier"]["period"] == "2025"


def test_earlier_periods_stay_where_they_are(command, job, sales):
    file = job('by = "site"', 'output = "out/{period}/{group}.json"', 'index = "out/index.json"')
    command("run", file, "--period", "2025")
    before = files_in("out")
    spoil(sales)
    command("run", file, "--period", "2026")
    assert files_in("out") == sorted([*before, "2026/north.json"])


def test_when_every_group_fails_the_index_goes_too(command, job, sales):
    words = ["units ~ log(price)", "--by", "site", "-o", "out/{group}/{group}.json"]
    command("build", "sales.csv", *words)
    sales.assign(price=0)[sales.site != "west"].to_csv("sales.csv", index=False)
    ended = command("build", "sales.csv", *words)
    moved = [f"{site}/outdated/{site}.json" for site in ("north", "south", "west")]
    assert (ended.status, files_in("out")) == (2, sorted([*moved, "outdated/index.json"]))
    assert "out/west/west.json is from an earlier run" in ended.err
