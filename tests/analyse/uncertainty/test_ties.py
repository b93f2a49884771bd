"""What the search takes for a tie between rows, and what it leaves alone."""

import json
import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from anova_report import analyze
from anova_report.analyse.uncertainty import remedy
from anova_report.api import run
from anova_report.options import Options
from anova_report.planning import plan
from anova_report.read.subsets.groups import split
from tests.analyse.uncertainty.studies import drift, errors, finding, month, plain, table, trial

BABIES = Path(__file__).parents[3] / "examples/birthweight/babies.csv"
# Written by 0.1.0 from month(10, 0) by "y ~ x". It stands for the files that users have.
UNSEARCHED = Path(__file__).with_name("unsearched.json")
LABELS = {
    "numbers": lambda who: 1000 + 7 * who,
    "tags": lambda who: f"P{who}",
    "names": lambda who: "name " + "abcdefghijklmnopqrstuvwxyz"[who] * 2,
    "dates": lambda who: pd.Timestamp("2026-01-01") + pd.Timedelta(days=who),
    "long numbers": lambda who: 2**62 + who,
}


def p_of_arm(data, **options):
    return finding(analyze(data, "y ~ arm + x", **options).record, "arm").test.p_value


@pytest.fixture(scope="module")
def expected():
    return p_of_arm(trial(), cluster="who", robust="hc2")


@pytest.mark.parametrize("label", LABELS)
def test_units_are_found_however_they_are_labelled_and_ordered(label, expected, tmp_path):
    rows = trial().assign(who=lambda rows: rows.who.map(LABELS[label]))
    rows.sample(frac=1, random_state=0).to_csv(tmp_path / "rows.csv", index=False)
    assert [p_of_arm(rows), p_of_arm(tmp_path / "rows.csv")] == approx([expected] * 2)


def test_the_record_has_what_a_sentence_needs():
    found = errors(trial(), "y ~ arm + x")
    assert (found.kind, found.tables, found.why) == ("cr2", "classical", "column")
    assert (found.column, found.by_checks, found.units.constant) == ("who", True, ("arm",))
    assert (found.units.count, found.units.rows_each, found.units.paired) == (24, 6, False)


def test_units_are_matched_by_line_past_other_rows_and_unreadable_columns(expected):
    rows = trial().assign(site="here")
    others = trial(seed=9).assign(site="there", who=1)
    mixed = pd.concat([rows, others, rows.assign(x=np.nan)]).sample(frac=1, random_state=0)
    mixed = mixed.assign(lists=[[1]] * len(mixed), raw=b"\xff", nothing=None, odd=object())
    assert p_of_arm(mixed, where='site == "here"') == approx(expected)
    whole = plan(mixed, "y ~ arm + x", Options(), auditing=False, by="site")
    here = pickle.loads(pickle.dumps(split(whole.source, "site")["here"]))
    assert finding(run(replace(whole, source=here)).record, "arm").test.p_value == approx(expected)


def test_a_query_is_run_once_since_its_order_may_change(expected, tmp_path):
    with closing(sqlite3.connect(tmp_path / "rows.db")) as connection:
        trial().to_sql("visits", connection)
    query = "select y, x, arm, who from visits order by random()"
    assert p_of_arm(f"sqlite:///{tmp_path}/rows.db", query=query) == approx(expected)


def test_stacked_columns_are_paired_by_their_row():
    random = np.random.default_rng(0)
    first, second = 3 * random.normal(size=12) + random.normal(size=(2, 12))
    found = errors({"a": first, "b": second}, "value ~ name", stack="a,b")
    assert (found.column, found.units.paired) == ("row", True)


def test_a_row_without_a_unit_is_its_own():
    rows = trial().assign(who=lambda rows: rows.who.where(rows.index % 48 > 0))
    assert errors(rows, "y ~ arm").units.count == 24 + 3


def test_two_columns_make_a_unit_together():
    rows = trial(people=60, visits=5)
    days = rows.assign(month=(rows.who - 1) // 20 + 1, day=(rows.who - 1) % 20 + 1)
    assert set(errors(days.drop(columns="who"), "y ~ x").units.columns) == {"month", "day"}
    pens = rows.assign(who=(rows.who + 1) // 2)
    assert errors(pens, "y ~ arm").units.columns == ("arm", "who")


@pytest.mark.parametrize(("swing", "column"), [(0, "who"), (3, "school")])
def test_outer_units_are_used_only_if_they_differ(swing, column):
    rows = trial(people=200, visits=3)
    school = (rows.who - 1) // 10
    levels = swing * np.random.default_rng(0).normal(size=20)[school]
    assert errors(rows.assign(school=school, y=rows.y + levels), "y ~ x").column == column


def test_a_label_that_is_fitted_as_a_slope_is_a_unit():
    assert errors(trial(), "y ~ x + who").column == "who"


def test_whole_plots_are_units_and_their_blocks_no_finding():
    random = np.random.default_rng(0)
    block, kind, dose = np.indices((6, 3, 4)).reshape(3, -1)
    y = 2 * random.normal(size=(6, 3))[block, kind] + dose + random.normal(size=72)
    names = np.array(["oak", "elm", "ash", "yew"])
    rows = {"y": y, "block": [f"B{b}" for b in block], "kind": names[kind], "dose": names[dose]}
    found = errors(rows, "y ~ block + kind * dose")
    assert (found.why, found.column, found.fitted_units) == ("cells", "block:kind", ("block",))


def test_large_units_are_found_beyond_the_first_rows():
    rows = trial(people=12, visits=15_000)
    assert errors(rows, "y ~ arm").units.count == 12


def test_very_many_units_get_cr1(monkeypatch):
    monkeypatch.setattr(remedy, "_MOST_FOLDED", 10)
    assert p_of_arm(trial()) == approx(p_of_arm(trial(), cluster="who"))


def test_a_series_is_cut_by_the_rows_in_use():
    random = np.random.default_rng(0)
    rows = table(random, y=drift(random, 200, 0.7), x=drift(random, 200, 0.7), keep=1)
    padded = pd.concat([rows[:50], plain(900).assign(keep=0), rows[50:]])
    alone, among = analyze(rows, "y ~ x").record, analyze(padded, "y ~ x", where="keep == 1").record
    assert alone.errors.why == "order"
    assert among.findings[0].test.p_value == approx(alone.findings[0].test.p_value)


def left_out(rows, values, effect):
    return rows.assign(z=values, y=rows.y + effect)


RANDOM = np.random.default_rng(5)
AGES, KINDS = RANDOM.normal(45, 12, 600).round(), RANDOM.choice(6, 600, p=np.arange(1, 7) / 21)
JOBS = np.array(["clerk", "cook", "nurse", "pilot", "smith", "tutor"])[KINDS]
NO_TIES = {
    "nothing": lambda rows: rows,
    "bands of the outcome": lambda rows: rows.assign(z=pd.qcut(rows.y, 25).astype(str)),
    "the outcome, rounded": lambda rows: rows.assign(z=(5 * rows.y).round()),
    "an amount": lambda rows: left_out(rows, AGES, ((AGES - 45) / 20) ** 2),
    "an amount with a unit": lambda rows: left_out(rows, [f"{a} kg" for a in AGES], AGES / 12),
    "a few large kinds": lambda rows: left_out(rows, JOBS, KINDS % 3),
    "sorted by a kind": lambda rows: left_out(rows, JOBS, KINDS % 3).sort_values("z"),
    "sorted by an amount": lambda rows: left_out(rows, AGES, AGES / 12).sort_values("z"),
    "sorted by the outcome": lambda rows: rows.sort_values("y").assign(record=np.arange(600)),
    "sorted by it within arms": lambda rows: rows.sort_values(["arm", "y"], ascending=False),
    "ranked by a total within arms": lambda rows: rows.assign(
        total=rows.y + RANDOM.normal(size=600)
    ).sort_values(["arm", "total"]),
    "low outcomes, then high": lambda rows: pd.concat([rows[rows.y < 0], rows[rows.y >= 0]]),
    "sorted along a curve": lambda rows: rows.assign(y=rows.y + np.sin(rows.x * 2)).sort_values(
        "x"
    ),
    "one wild row": lambda rows: rows.assign(y=rows.y + 80 * (rows.x == rows.x.max())),
}


@pytest.mark.parametrize("case", NO_TIES)
def test_what_is_no_tie(case):
    found = errors(NO_TIES[case](plain(600)), "y ~ x + arm")
    assert (found.kind, found.doubt) == ("classical", None)


def test_the_birthweights_keep_their_ordinary_tests():
    assert errors(BABIES, "bwt ~ height + weight + smoke").kind == "classical"


def test_a_tie_that_options_override_is_given_as_another_reading():
    rows = trial(people=12, visits=40, seed=4)
    record = analyze(rows, "y ~ arm + x", robust="none").record
    assert record.errors.kind == "classical" and finding(record, "arm").test.clear
    (other,) = [each for each in record.errors.doubt.changed if each.term == "arm"]
    assert (other.clear, other.p_value) == (False, approx(p_of_arm(rows)))


def test_a_few_kinds_that_a_predictor_goes_with_are_in_doubt():
    random = np.random.default_rng(3)
    kind = random.choice(12, 900, p=np.arange(3, 15) / 102)
    x, y = random.normal(size=(2, 12))[:, kind] + random.normal(size=(2, 900)) * [[0.5], [1]]
    found = errors({"y": y, "x": x, "job": ["job " + "abcdefghijkl"[k] for k in kind]}, "y ~ x")
    assert found.units is None and found.doubt.units.columns == ("job",)


def saved(analysis, path):
    path.write_text(json.dumps(analysis.results))
    return path


def test_two_months_compare_by_their_days(tmp_path):
    first, second = month(10, 0), month(11, 1)
    earlier = saved(analyze(first, "y ~ x"), tmp_path / "earlier.json")
    mean = analyze(second, "y ~ x", compare=earlier).change.mean
    variances = [rows.groupby("day").y.mean().var() / 28 for rows in (first, second)]
    assert (mean.value.std_error, mean.df) == (approx(sum(variances) ** 0.5), 27)


def test_periods_compare_though_the_checks_chose_differently(tmp_path):
    earlier = saved(analyze(month(10, 0, swing=0), "y ~ x"), tmp_path / "earlier.json")
    later = month(11, 1).assign(y=lambda rows: rows.y + 2)
    analysis = analyze(later, "y ~ x", compare=earlier)
    assert (analysis.change.earlier.errors, analysis.baseline.errors) == ("classical", "cr2")
    assert analysis.change.mean.flagged


def test_a_file_that_was_never_searched_is_given_the_later_ties():
    analysis = analyze(month(11, 1), "y ~ x", compare=UNSEARCHED)
    stored, now = analysis.change.earlier, analysis.baseline
    assert stored.mean == approx(month(10, 0).y.mean())
    widening = now.mean_error / month(11, 1).y.sem()
    error = np.hypot(now.mean_error, widening * stored.mean_error)
    assert widening > 1.5 and analysis.change.mean.value.std_error == approx(error)


def test_a_period_in_which_every_level_is_new(tmp_path):
    first, second = (plain(seed=seed) for seed in (1, 2))
    earlier = saved(analyze(first, "y ~ x * rating + arm"), tmp_path / "earlier.json")
    later = second.assign(arm=second.arm + "er")
    change = analyze(later, "y ~ x * rating + arm", compare=earlier).change
    assert (change.split.unseen, change.levels[0].new) == (200, ("newer", "older"))


def test_the_sides_of_a_latin_square_are_blocks():
    row, column = np.indices((5, 5)).reshape(2, -1)
    y, spray = np.random.default_rng(0).normal(size=25), np.array(list("ABCDE"))[(row + column) % 5]
    found = errors({"y": y, "spray": spray, "r": row, "c": column}, "y ~ spray + C(r) + C(c)")
    assert found.fitted_units == ("C(r)", "C(c)")


def test_vast_cells_that_differ_are_an_interaction_and_no_plots():
    random = np.random.default_rng(0)
    a, c, shop = (random.integers(count, size=9_000) for count in (6, 3, 900))
    y = random.normal(size=(6, 3))[a, c] + random.normal(size=900)[shop] + random.normal(size=9_000)
    labels = {"a": np.char.add("a", a.astype(str)), "c": np.char.add("c", c.astype(str))}
    assert errors({"y": y, "shop": shop + 1, **labels}, "y ~ a + c").column == "shop"
