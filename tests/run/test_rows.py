"""--rows, against statsmodels."""

from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.api import OLS

from anova_report import Report, analyze
from anova_report.design import layout

READERS = {
    ".csv": pd.read_csv,
    ".xlsx": partial(pd.read_excel, engine="openpyxl"),
    ".parquet": pd.read_parquet,
}


@pytest.fixture
def staff(tmp_path, monkeypatch):
    random = np.random.default_rng(2)
    table = pd.DataFrame(
        {
            "badge": [f"{n:04}" for n in range(90)],
            "account": 10**14 + np.arange(90),
            "sex": random.choice(["f", "m"], 90),
            "team": random.choice(list("abc"), 90),
            "years": random.uniform(1, 30, 90).round(1),
            "hours": random.integers(1, 4, 90),
        }
    )
    table["male"] = (table.sex == "m") * 1
    table["pay"] = np.exp(
        10 + table.years / 50 + table.male / 9 + random.normal(0, 0.1, 90)
    ).round()
    table.loc[[4, 50], "years"] = np.nan
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(layout, "_SLICE_SIZE", 100)  # Several slices, as large data have.
    table.to_csv("staff.csv", index=False)
    return table.dropna()


def rows_of(formula, data="staff.csv", **options):
    Report(analyze(data, formula, **options), rows="rows.parquet").write()
    return pd.read_parquet("rows.parquet")


@pytest.mark.parametrize("suffix", READERS)
def test_each_row_agrees_with_statsmodels(command, staff, suffix):
    formula = "pay ~ sex * years + team"
    outputs = ("-o", "r.json", "--rows", f"rows{suffix}")
    ended = command("build", "staff.csv", formula, "--robust", "none", *outputs)
    assert (ended.status, f"Wrote rows{suffix}" in ended.out) == (0, True)
    rows = READERS[suffix](f"rows{suffix}")
    fit = smf.ols(formula, staff).fit()
    bounds, influence = fit.get_prediction().summary_frame(), fit.get_influence()
    expected = {
        "line": staff.index + 2,
        "pay": staff.pay,
        "predicted": fit.fittedvalues,
        "miss": fit.resid,
        "low": bounds.obs_ci_lower,
        "high": bounds.obs_ci_upper,
        "studentised": influence.resid_studentized_external,
        "leverage": influence.hat_matrix_diag,
        "cooks_distance": influence.cooks_distance[0],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(rows[name], values, rtol=1e-8, err_msg=name)
    assert list(rows.account) == list(staff.account)


@pytest.mark.parametrize("more", [{}, {"absorb": "team"}])
def test_weights(staff, more):
    rows = rows_of("pay ~ years + team", weights="hours", **more)
    fit = smf.wls("pay ~ years + team", staff, weights=staff.hours).fit()
    np.testing.assert_allclose(rows.high, fit.get_prediction().summary_frame().obs_ci_upper)
    assert list(rows.badge) == list(staff.badge)
    np.testing.assert_allclose(
        rows.cooks_distance,
        OLS(fit.model.wendog, fit.model.wexog).fit().get_influence().cooks_distance[0],
    )


@pytest.mark.parametrize(("outcome", "added"), [("log(pay)", 0), ("log10(pay + 500)", 500)])
def test_a_logged_outcome_is_also_on_its_own_scale(staff, outcome, added):
    rows = rows_of(f"{outcome} ~ years")
    fit = smf.ols(f"np.log(pay + {added}) ~ years", staff).fit()
    np.testing.assert_allclose(rows.predicted, np.exp(fit.fittedvalues) - added)
    np.testing.assert_allclose(rows.miss, staff.pay - rows.predicted.to_numpy())
    lowest = fit.get_prediction().summary_frame().obs_ci_lower
    np.testing.assert_allclose(rows.low, np.exp(lowest) - added)
    np.testing.assert_allclose(rows.log_miss * (np.log(10) if added else 1), fit.resid)


@pytest.mark.parametrize(("focus", "reference"), [("sex", "m"), ("male", 0)])
def test_each_row_as_a_member_of_the_reference_group(staff, focus, reference):
    formula = f"pay ~ {focus} * years + {focus} * team"
    rows = rows_of(formula, focus=focus, reference={"sex": "m"} if focus == "sex" else {})
    fit = smf.ols(formula, staff).fit()
    moved = fit.predict(staff.assign(**{focus: reference}))
    np.testing.assert_allclose(rows.as_reference, moved)
    np.testing.assert_allclose(rows.to_close_gap, moved - fit.fittedvalues, atol=1e-6)


def test_paying_the_column_closes_a_gap_in_logs(staff):
    rows = rows_of("log(pay) ~ sex + years", focus="sex", reference={"sex": "m"})
    assert (rows.to_close_gap > 0).equals(rows.sex == "f")
    after = smf.ols("np.log(pay + to_close_gap) ~ sex + years", rows).fit()
    assert after.params["sex[T.m]"] == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize(
    ("formula", "is_open"),
    [("pay ~ sex + team", False), ("pay ~ sex * team", True), ("pay ~ sex + team + lone", False)],
)
def test_a_team_with_nobody_of_the_reference_group(staff, formula, is_open):
    staff = staff[(staff.team != "c") | (staff.sex == "m")].assign(lone=lambda t: t.team == "c")
    rows = rows_of(formula, staff, focus="sex")
    assert rows.as_reference.isna().equals((rows.team == "c") & is_open)


def test_a_group_that_another_predictor_stands_for_has_no_figure(staff):
    staff = staff.assign(wing=staff.team == "c")
    rows = rows_of("pay ~ team + wing + years", staff, focus="team")
    assert rows.as_reference.isna().equals(rows.team == "c")


def test_text_is_never_a_formula_and_no_column_is_lost(staff):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@x", " =1", "https://example.com"]
    table = staff[:60].assign(**{"=head": texts * 10, "miss": -1, "team": ["=a", "b"] * 30})
    analysis = analyze(table, "pay ~ years + team")
    for name in ("rows.csv", "rows.xlsx"):
        Report(analysis, rows=name).write()
    rows = pd.read_csv("rows.csv")
    assert list(rows["'=head"][:6]) == [*(f"'{text}" for text in texts[:5]), texts[5]]
    assert (set(rows.team), set(rows.miss)) == ({"'=a", "b"}, {-1})
    assert rows.model_miss.sum() == pytest.approx(0, abs=1e-6)
    cells = [cell for row in openpyxl.load_workbook("rows.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert set(texts) <= {cell.value for cell in cells}


def test_each_group_has_its_own_rows(command, staff):
    words = ("--by", "team", "-o", "{group}.md", "--rows", "{group}.csv")
    assert command("build", "staff.csv", "pay ~ years", *words).status == 0
    for team, own in staff.groupby("team"):
        rows = pd.read_csv(f"{team}.csv")
        assert list(rows.account) == list(own.account)
        np.testing.assert_allclose(rows.miss, smf.ols("pay ~ years", own).fit().resid)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["pay ~ years", "--rows", "x.csv", "--private"], "--private"),
        (["pay ~ years", "--rows", "x.txt"], ".parquet"),
        (["pay ~ years", "--rows", "staff.csv"], "also an input"),
        (["pay ~ years", "--rows", "x.xlsx", "-o", "x.xlsx"], "its own name"),
        (["pay ~ years", "--rows", "x.csv", "--by", "team", "-o", "{group}.md"], "{group}"),
        (["pay ~ years + (1 | team)", "--rows", "x.csv"], "least squares"),
        (["pay ~ years", "--rows", "x.csv", "--weights=hours", "--weight-kind=counts"], "counts"),
        (["pay ~ years", "--rows", "x.csv", "-o", "x.md", "--text", "sums=gone.md"], "gone.md"),
    ],
)
def test_a_refusal_writes_nothing(command, staff, words, said):
    ended = command("build", "staff.csv", *words)
    assert (ended.status, said in ended.err) == (2, True)
    assert [path.name for path in Path().iterdir()] == ["staff.csv"]


@pytest.mark.parametrize("cause", ["team", "years"])
def test_prediction_intervals_follow_an_uneven_spread(staff, cause):
    random = np.random.default_rng(6)
    table = pd.DataFrame({"team": random.choice(list("abc"), 3_000)})
    table["years"] = random.uniform(1, 30, len(table))
    spread = table.team.map({"a": 1, "b": 3, "c": 9}) if cause == "team" else table.years
    table["pay"] = table.years + random.normal(0, spread)
    rows = rows_of("pay ~ years + team", table)
    covered = rows.pay.between(rows.low, rows.high)
    thirds = table.team if cause == "team" else pd.qcut(table.years, 3, labels=False)
    assert covered.groupby(thirds).mean().to_numpy() == pytest.approx(0.95, abs=0.02)
