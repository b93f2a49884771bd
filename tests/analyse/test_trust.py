"""Each planted fault is reported, and clean data is left in peace."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import linear_reset
from statsmodels.tsa.stattools import acf

from anova_report.api import analyze
from tests.reference.study import close

FORMULA = "y ~ x + g + rating + visits"


def clean(rows=400, seed=0):
    random = np.random.default_rng([rows, seed])
    frame = pd.DataFrame(
        {
            "x": random.uniform(20, 60, rows).round(1),
            "g": pd.Categorical.from_codes(random.permutation(rows) % 3, list("abc")),
            "rating": random.integers(1, 6, rows),
            "visits": random.poisson(1.5, rows),
            "noise": random.normal(size=rows),
        }
    )
    signal = 0.1 * frame.x + (frame.g == "b") + 0.4 * frame.rating + 0.2 * frame.visits
    return frame.assign(signal=signal, y=signal + frame.noise)


def faults(frame, formula=FORMULA):
    record = analyze(frame, formula).record
    checks = {
        name: getattr(record.diagnostics, name)
        for name in ("spread", "curvature", "normality", "dependence")
    }
    failed = {name for name, check in checks.items() if check and check.failed}
    influence = {"influence"} if record.diagnostics.influential else set()
    missed = {"missed_interactions"} if record.missed_interactions else set()
    missed |= {"labels" for each in record.labels if each.sure}
    return failed | influence | missed | {mistake.kind for mistake in record.mistakes}


@pytest.mark.parametrize("rows", [20, 60, 400])
def test_clean_data_seldom_raises_an_alarm(rows):
    assert sum(bool(faults(clean(rows, seed))) for seed in range(30)) <= 3


def test_a_million_rows_do_not_fail_on_slight_faults():
    frame = clean(1_000_000).eval("y = y + 0.03 * noise**2 + 0.002 * x * noise + 0.0003 * x**2")
    assert faults(frame) == set()


PLANTED = {
    "spread by number": ("spread", lambda f: f.assign(y=f.signal + f.noise * (f.x - 10) / 30)),
    "spread by group": ("spread", lambda f: f.assign(y=f.y + 1.5 * f.noise * (f.g == "c"))),
    "curve": ("curvature", lambda f: f.assign(y=f.y + 0.004 * (f.x - 40) ** 2)),
    "skew": ("normality", lambda f: f.assign(y=f.signal + np.exp(0.6 * f.noise))),
    "runs": ("dependence", lambda f: f.assign(y=f.y + np.resize(f.noise[:40], (10, 40)).T.ravel())),
    "outlier": ("influence", lambda f: f.assign(y=f.y + 12 * (f.index == 9))),
    "labels": ("labels", lambda f: f.assign(y=f.y + (f.rating == 2))),
    "999": ("missing code", lambda f: f.assign(x=f.x.mask(f.index == 9, 999))),
    "99": ("missing code", lambda f: f.assign(x=f.x.mask(f.index < 6, 99))),
    "-1": ("missing code", lambda f: f.assign(x=f.x.mask(f.index < 6, -1))),
    "gaps": ("many dropped", lambda f: f.assign(x=f.x.mask(f.index % 5 == 0))),
    "gaps where high": ("dropped differ", lambda f: f.assign(x=f.x.mask(f.y > 8.2))),
    "gaps in a group": (
        "dropped differ",
        lambda f: f.assign(y=f.y.mask((f.g == "a") & (f.index < 90))),
    ),
}


@pytest.mark.parametrize("name", PLANTED)
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_fault_is_reported(name, seed):
    fault, plant = PLANTED[name]
    assert fault in faults(plant(clean(seed=seed)))


def test_the_curved_variable_is_named_and_a_square_cures_it():
    frame = PLANTED["curve"][1](clean())
    assert analyze(frame, FORMULA).record.diagnostics.curvature.about == "x"
    assert faults(frame, FORMULA + " + I(x^2)") == set()


def test_the_right_weights_cure_unequal_spread():
    frame = PLANTED["spread by number"][1](clean()).eval("w = 1 / (x - 10)**2")
    assert not analyze(frame, FORMULA, weights="w").record.diagnostics.spread.failed


@pytest.mark.parametrize(
    ("name", "found"), [("region", {"codes"}), ("SiteID", {"codes"}), ("group_size", set())]
)
def test_a_name_can_give_codes_away(name, found):
    frame = clean().rename(columns={"rating": name})
    assert faults(frame, FORMULA.replace("rating", name)) == found


@pytest.mark.parametrize(("name", "found"), [("feed", {"codes"}), ("week", set())])
def test_equal_groups_numbered_from_one_are_codes_even_on_a_straight_line(name, found):
    frame = clean().assign(**{name: np.arange(400) % 4 + 1}).eval(f"y = y + {name}")
    assert faults(frame, f"{FORMULA} + {name}") == found


def test_curvature_and_dependence_agree_with_statsmodels():
    frame = PLANTED["curve"][1](clean())
    checks, fit = analyze(frame, "y ~ x").record.diagnostics, smf.ols("y ~ x", frame).fit()
    # A square and a spline, of x and of the fitted values, count as four tries.
    reset = linear_reset(fit, power=2, use_f=True)
    assert checks.curvature.p_value / reset.pvalue == pytest.approx(4)
    assert checks.dependence.size == close(acf(fit.resid, nlags=1)[1])


def test_a_real_99_is_no_code():
    frame = clean().assign(x=lambda f: np.minimum(f.x.round() + 42, 99))
    assert "missing code" not in faults(frame)


def remedied(frame, formula, remedy, **options):
    record = analyze(frame, formula, **options).record
    (changed,) = (each.changed for each in record.sensitivity if each.remedy == remedy)
    return record, {each.term: each for each in changed}


@pytest.mark.parametrize("options", [{}, {"robust": "hc1"}, {"weights": "rating"}], ids=str)
def test_a_finding_that_rests_on_one_row_is_refitted_without_it(options):
    frame = clean(40).assign(y=lambda f: f.noise + f.rating)
    frame.loc[9, ["x", "y"]] = 250, 25
    record, changed = remedied(
        frame, "y ~ x + rating", "without influential rows", **{"robust": "none"} | options
    )
    rest = frame.drop(9)
    fit = smf.wls("y ~ x + rating", rest, weights=rest.rating if "weights" in options else 1.0)
    fit = fit.fit(cov_type="HC1" if "robust" in options else "nonrobust", use_t=True)
    assert record.diagnostics.influential_lines == (10,)
    assert list(changed) == ["x"] and not changed["x"].clear
    effect = changed["x"].effect
    assert changed["x"].p_value == close(fit.pvalues["x"])
    assert effect.value.estimate == close(fit.params["x"] * effect.change.size)


def test_a_remote_row_counts_even_where_the_line_bends_to_meet_it():
    frame = clean(30).assign(y=lambda f: f.noise - np.polyfit(f.x, f.noise, 1)[0] * (f.x - 40))
    frame.loc[9, ["x", "y"]] = 200, 5
    record, changed = remedied(frame, "y ~ x", "without influential rows")
    assert abs(record.diagnostics.most_influential[0].studentised) < 2.5
    assert record.findings[0].test.clear and not changed["x"].clear


def test_every_row_is_accounted_for():
    frame = clean(50).assign(w=lambda f: (f.index >= 2) * 1.0)
    frame.loc[[5, 6, 7], "x"], frame.loc[[7, 8], "y"] = [np.nan, 999, np.nan], np.nan
    frame["number"] = frame.index
    rows = analyze(frame, FORMULA, weights="w", na="x=999", where="number < 45").record.rows
    assert (rows.read, rows.excluded, rows.dropped, rows.used) == (50, 5, 6, 39)
    assert [(loss.column, loss.reason, loss.rows) for loss in rows.losses] == [
        ("w", "zero weight", 2),
        ("x", "missing", 2),
        ("x", "missing code", 1),
        ("y", "missing", 2),
    ]
