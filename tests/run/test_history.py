"""Jobs with a history, ranges of periods, and what the index says of the groups."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_generic

from anova_report import analyze
from anova_report.read.formats import delimited
from anova_report.run import stale_reports
from anova_report.run.jobs import placeholders
from tests.explain.cases import plain
from tests.run.delivery.servers import HOST, MailServer

SITES = ("north", "north-east", "south")
JOB = """
data = "sales.csv"
formula = "units ~ price + shelf"
where = "month == {period}"
by = "site"
index = "index-{period}.md"
output = "out/{group}-{period}.json"
history = "out/{group}-{period}.json"
compare = "out/{group}-{previous_period}.json"
"""


def read(path):
    return json.loads(Path(path).read_text())


@pytest.fixture
def year(tmp_path, monkeypatch):
    """The level swings from month to month. In July, that of the south jumps."""
    random, parts = np.random.default_rng(3), []
    for month, swing in enumerate((0, 4, -3, 2, -4, 3, -3), 1):
        for site, slope in zip(SITES, (-1, -1, -3), strict=True):
            price, shelf = random.normal(10, 2, 60), random.choice(["eye", "low", "top"], 60)
            level = 80 + swing + 50 * (month == 7 and site == "south")
            units = level + slope * (price - 10) + (shelf == "eye") + random.normal(0, 2, 60)
            own = {"month": f"2026-{month:02}", "site": site, "price": price, "shelf": shelf}
            parts.append(pd.DataFrame(own | {"units": units}))
    monkeypatch.chdir(tmp_path)
    table = pd.concat(parts).round(3)
    table.to_csv("sales.csv", index=False)
    return table


def test_a_range_fills_in_the_past_and_tells_only_of_the_last(command, year, monkeypatch):
    readings, chunks = [], delimited._TextParser.chunks

    def counted(parser, layout, positions):
        readings.append(tuple(positions))
        return chunks(parser, layout, positions)

    monkeypatch.setattr(delimited._TextParser, "chunks", counted)
    with MailServer() as mailbox:
        mail = f'server = "smtp://{HOST}:{mailbox.port}"\nfrom = "r@example.com"\n'
        mail += 'to = "a@example.com"\nwhen = "change"'
        Path("job.toml").write_text(f"{JOB}[mail]\n{mail}")
        ended = command("run", "job.toml", "--period", "2026-01..2026-07")
        assert (ended.status, ended.err) == (0, "")
        for_range = len(readings)
        ((_, message),) = mailbox.received
    assert message["Subject"].startswith("Unusual:")
    assert "south" in message["Subject"]

    north = read("out/north-2026-07.json")
    assert north["change"]["flags"] > 0
    means = year[year.site == "north"].groupby("month").units.mean()
    assert north["trend"]["mean"]["values"] == pytest.approx(list(means))
    page = plain(Path("index-2026-07.md").read_text())
    assert "The report for south shows something unusual in this period." in page
    assert page.count("not unusual") == 2

    Path("job.toml").write_text(f"{JOB}[checks]\nmax_unusual = 0")
    ended = command("run", "job.toml", "--period", "2026-07")
    assert ended.status == 3
    assert 0 < for_range <= len(readings) - for_range
    assert ended.err.count("1 figure is unusual") == 1
    assert read("out/north-2026-07.json") == north


def test_a_period_without_rows_is_named_and_does_not_stop_the_rest(command, year):
    Path("job.toml").write_text(JOB)
    ended = command("run", "job.toml", "--period", "2025-12..2026-01")
    assert ended.status == 1
    assert "job.toml: 2025-12: No rows are left" in ended.err
    assert Path("out/south-2026-01.json").exists()


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_a_range_gives_the_results_of_single_runs(command, year, suffix):
    save = year.to_parquet if suffix == ".parquet" else year.to_excel
    save(f"sales{suffix}", index=False)
    words = ["build", f"sales{suffix}", "units ~ price", "--where", "month == {period}"]
    command(*words, "-o", "{period}.json", "--period", "2026-01..2026-02")
    command(*words, "-o", "single.json", "--period", "2026-02")
    assert read("2026-02.json") == read("single.json")


@pytest.mark.parametrize(
    ("old", "new", "period", "said"),
    [
        ("", "", "2026-07..2026-01", "Write the earlier one first"),
        ("", "", "2026-Q1..2026-07", "both in the same way"),
        ("month == {period}", "price > 0", "2026-01..2026-02", "all would have the same rows"),
        ('history = "out', 'history = "uot', "2026-01", '"history" names uot'),
        ('history = "out/{group}', 'history = "out/all', "2026-01", "each path needs {group}"),
    ],
)
def test_mistakes_are_refused(command, year, old, new, period, said):
    Path("job.toml").write_text(JOB.replace(old, new))
    ended = command("run", "job.toml", "--period", period)
    assert (ended.status, said in ended.err) == (2, True)


def test_ranges_of_each_kind_of_period():
    assert placeholders.periods("2025-Q4..2026-Q2") == ["2025-Q4", "2026-Q1", "2026-Q2"]
    assert placeholders.periods("2020-W53..2021-W01") == ["2020-W53", "2021-W01"]
    assert placeholders.periods("2026..2026") == ["2026"]
    assert placeholders.periods("Jan..Mar") == ["Jan..Mar"]


def indexed(command, table, formula, *more):
    table.to_csv("rows.csv", index=False)
    words = ["--by", "site", "-o", "{group}.json", "--index", "index.md", "--robust", "none"]
    ended = command("build", "rows.csv", formula, *words, *more)
    assert ended.status == 0, ended.err
    return plain(Path("index.md").read_text())


def effect_of(command, table, formula, *more):
    indexed(command, table, formula, *more)
    return read(stale_reports.record_of(Path("index.md")))["effect"]


def test_the_index_compares_one_step_of_the_main_predictor(command, year):
    # The north's own report would take a step ten times as large.
    table = year.query("month == '2026-01'")
    table = table.assign(price=table.price * np.where(table.site == "north", 10, 1))
    effect = effect_of(command, table, "units ~ price + shelf")
    assert (effect["change"]["variable"], effect["differ"]) == ("price", True)
    fits = [analyze(table[table.site == site], "units ~ price + shelf").fit() for site in SITES]
    slopes, errors = np.transpose([(f.params["price"], f.bse["price"]) for f in fits])
    size, df = effect["change"]["size"], fits[0].df_resid
    assert [e["estimate"] for e in effect["estimates"].values()] == pytest.approx(size * slopes)
    lows = size * (slopes - stats.t.ppf(0.975, df) * errors)
    assert [e["low"] for e in effect["estimates"].values()] == pytest.approx(lows)
    welch = anova_generic(slopes, errors**2 * (df + 1), np.full(3, df + 1), use_var="unequal")
    assert effect["p_value"] == pytest.approx(welch.pvalue, rel=1e-6, abs=0)
    page = indexed(command, table, "units ~ price + shelf")
    assert "The groups differ in this by more than chance would give (p < 0.001)." in page


def test_the_focus_is_compared_on_levels_that_the_groups_share(command, year):
    table = year.query("month == '2026-01' and (site != 'north' or shelf != 'eye')")
    effect = effect_of(command, table, "units ~ price + shelf", "--focus", "shelf")
    assert {effect["change"]["start"], effect["change"]["end"]} == {"low", "top"}
    assert (effect["tested"], effect["differ"]) == (3, False)


def test_a_curve_is_compared_over_one_range(command, year):
    table, formula = year.query("month == '2026-01'"), "units ~ price + I(price^2)"
    effect = effect_of(command, table, formula)
    for site in SITES:
        own = table[table.site == site]
        ends = [effect["change"]["start"], effect["change"]["end"]]
        start, end = np.polyval(np.polyfit(own.price, own.units, 2), ends)
        assert effect["estimates"][site]["estimate"] == pytest.approx(end - start)
