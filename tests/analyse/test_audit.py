"""An audit's numbers, against sums written out row by row, statsmodels and scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.linear_model import Ridge

from anova_report import InputError, audit

SUMS = ("ss_total", "ss_model", "ss_residual", "gap", "shift_part", "scale_part")
FORMULA = "y ~ x1 + x2 + x3"


@pytest.fixture
def table():
    random = np.random.default_rng(4)
    table = pd.DataFrame(random.normal(2, 1, (100, 3)), columns=["x1", "x2", "x3"])
    table["truth"] = table.x1 + 2 * table.x2 + 3 * table.x3
    table["y"] = 4 + table.truth + random.normal(size=100)
    table["guess"] = 0.7 * table.truth + random.normal(size=100)
    table["w"] = random.uniform(0.2, 3, 100)
    table["shop"] = random.integers(12, size=100)
    return table


def by_hand(y, p, w=None):
    y, p = np.asarray(y), np.asarray(p)
    w = np.ones(len(y)) if w is None else np.asarray(w)
    e = y - p
    mean_y, mean_p, mean_e = (np.average(each, weights=w) for each in (y, p, e))
    total, model, residual = w @ (y - mean_y) ** 2, w @ (p - mean_y) ** 2, w @ e**2
    parts = 2 * w.sum() * mean_e**2, -2 * w @ (e * (p - mean_p))
    return approx([total, model, residual, model + residual - total, *parts], rel=1e-10, abs=1e-9)


def sums(row):
    return [getattr(row, name) for name in SUMS]


def only(*arguments, **settings):
    (row,) = audit(*arguments, **settings).record.audit
    return row


@pytest.mark.parametrize("weights", [None, "w"])
def test_sums_and_rival_r_squareds(table, weights):
    row, w = only(table, actual="y", predicted="guess", weights=weights), table.get(weights)
    assert sums(row) == by_hand(table.y, table.guess, w)
    covariance = np.cov(table.y, table.guess, aweights=w)
    assert row.squared_correlation == approx(covariance[0, 1] ** 2 / np.diag(covariance).prod())
    errors, model = table.y - table.guess, table.guess - np.average(table.y, weights=w)
    assert row.r_squared == approx(
        1 - np.average(errors**2, weights=w) / np.cov(table.y, aweights=w, ddof=0)
    )
    inner = np.average(-errors * model, weights=w) * (100 if w is None else w.sum())
    assert np.cos(np.radians(row.angle)) == approx(inner / np.sqrt(row.ss_model * row.ss_residual))
    assert not row.holds


@pytest.mark.parametrize("kind", [None, "hc0", "hc1", "hc2", "hc3", "cluster"])
def test_intervals_match_statsmodels(table, kind):
    settings, covariance = {"robust": kind}, {"cov_type": kind.upper() if kind else "nonrobust"}
    if kind == "cluster":
        settings = {"cluster": "shop"}
        covariance = {"cov_type": "cluster", "cov_kwds": {"groups": table.shop}}
    row = only(table, actual="y", predicted="guess", weights="w", **settings)
    errors = table.y - table.guess
    level = sm.WLS(errors, np.ones(100), table.w).fit(use_t=True, **covariance)
    line = sm.WLS(errors, sm.add_constant(table.guess), table.w).fit(use_t=True, **covariance)
    assert [row.mean_error.low, row.mean_error.high] == approx(list(level.conf_int().iloc[0]))
    assert [row.slope.low, row.slope.high] == approx(list(1 + line.conf_int().iloc[1]))
    assert row.slope.p_value == approx(line.pvalues.iloc[1])


def test_the_correction_restores_the_identity_and_saves_what_it_says(table):
    row = only(table, actual="y", predicted="guess", weights="w")
    fix = row.correction
    table["fixed"] = fix.intercept + row.slope.estimate * table.guess
    fixed = only(table, actual="y", predicted="fixed", weights="w")
    assert fixed.holds and not fixed.cancels and not fixed.causes
    assert fixed.ss_residual == approx(fix.ss_residual)
    assert fix.shift_saving + fix.scale_saving == approx(row.ss_residual - fixed.ss_residual)
    assert fix.saved == approx(1 - fixed.ss_residual / row.ss_residual)


@pytest.mark.parametrize(
    ("shift", "stretch", "causes"),
    [
        (0, 1, ()),
        (2, 1, ("biased",)),
        (0, 0.6, ("shrunk",)),
        (-2, 1.5, ("biased", "over-spread")),
        (0, -1, ("reversed",)),
    ],
)
def test_causes(table, shift, stretch, causes):
    predicted = 16 + shift + stretch * (table.truth - table.truth.mean()) + table.truth.mean() - 12
    row = only(actual=table.y, predicted=predicted)
    assert (row.causes, row.holds) == (causes, False)


def test_a_true_model_is_seldom_blamed():
    random = np.random.default_rng(0)
    y = random.normal(size=100)
    # Each is a true model for y: its errors are independent of it.
    models = {f"m{i}": y / 2 + random.normal(0, 0.5, 100) for i in range(100)}
    rows = audit(actual=y, predicted=models).record.audit
    assert sum(bool(row.causes) for row in rows) <= 20
    assert not any(row.holds for row in rows)


def test_parts_that_cancel_are_told_apart_from_a_true_right_angle(table):
    fitted = sm.OLS(table.y, sm.add_constant(table.truth)).fit().fittedvalues
    deviations = fitted - fitted.mean()
    row = only(actual=table.y, predicted=fitted - deviations / 2 + deviations.std(ddof=0) / 2)
    assert row.holds and row.cancels
    assert row.shift_part == approx(deviations @ deviations / 2) == -row.scale_part


@pytest.mark.parametrize("weights", [None, "w"])
def test_a_formula_gives_three_fits_with_their_closed_forms(table, weights):
    least, origin, ridge = audit(table, FORMULA, weights=weights).record.audit
    w, x, y = table.get(weights, pd.Series(1.0, table.index)), table[["x1", "x2", "x3"]], table.y
    assert sums(least) == by_hand(y, sm.WLS(y, sm.add_constant(x), w).fit().fittedvalues, w)
    assert least.holds and not least.causes
    through = sm.WLS(y, x, w).fit()
    assert sums(origin) == by_hand(y, through.fittedvalues, w)
    assert origin.gap == approx(2 * (w @ through.resid) * np.average(y, weights=w))
    scaled = x / np.sqrt(np.diag(np.cov(x.T, aweights=w, ddof=0)))
    peer = Ridge(ridge.ridge.penalty).fit(scaled, y, w)
    assert sums(ridge) == by_hand(y, peer.predict(scaled), w)
    assert ridge.ridge.sum_sq == approx(peer.coef_ @ peer.coef_)
    assert ridge.gap == approx(-2 * ridge.ridge.penalty * ridge.ridge.sum_sq)
    assert ridge.gap < 0 and not ridge.holds


def test_the_penalty_minimises_generalised_cross_validation(table):
    x = table[["x1", "x2", "x3"]].to_numpy()
    x = (x - x.mean(axis=0)) / x.std(axis=0)

    def score(penalty):
        hat = 1 / 100 + x @ np.linalg.solve(x.T @ x + penalty * np.eye(3), x.T)
        return np.sum((table.y - hat @ table.y) ** 2) / (100 - np.trace(hat)) ** 2

    penalty = audit(table, FORMULA).record.audit[2].ridge.penalty
    others = penalty * np.array([1e-3, 0.5, 0.99, 1.01, 2, 1e3])
    assert score(penalty) < min(map(score, others))


def test_formulas_with_groups_aliases_and_no_constant(table):
    table["twice"] = 2 * table.x1
    least, origin, ridge = audit(table, "y ~ 0 + C(shop) + x1 + twice").record.audit
    fit = sm.OLS.from_formula("y ~ C(shop) + x1", table).fit()
    assert sums(least) == by_hand(table.y, fit.fittedvalues) == sums(origin)
    assert origin.kind == "implied constant"
    assert ridge.gap == approx(-2 * ridge.ridge.penalty * ridge.ridge.sum_sq)


@pytest.mark.parametrize("x", [[1, -1, -1, 1], [3, 3, 3, 3]])
def test_ridge_predicts_the_mean_when_the_predictor_is_no_use(x):
    ridge = audit({"y": [1, 2, 3, 4], "x": x}, "y ~ x").record.audit[2]
    assert (ridge.ridge.penalty, ridge.slope.estimate, ridge.holds) == (None, None, True)
    assert sums(ridge) == approx([5, 0, 5, 0, 0, 0])


def test_constant_and_perfect_predictions(table):
    table = table.assign(mean=table.y.mean(), zero=0.0)
    mean, zero, same = audit(table, actual="y", predicted=["mean", "zero", "y"]).record.audit
    assert mean.holds and mean.squared_correlation is None and mean.angle is None
    assert sums(zero) == by_hand(table.y, table.zero)
    assert (zero.causes, zero.slope.estimate) == (("biased",), None)
    assert (same.ss_residual, same.r_squared, same.holds, same.causes) == (0, 1, True, ())


def test_a_mean_far_from_zero_costs_no_digits(table):
    # Multiples of 1/64 stay exact when 2⁴⁰ is added.
    near = (table * 64).round() / 64
    far = near.assign(y=near.y + 2.0**40, guess=near.guess + 2.0**40)
    assert sums(only(far, actual="y", predicted="guess")) == by_hand(near.y, near.guess)
    fits = [audit(each, FORMULA).record.audit for each in (near, far)]
    assert fits[1][0].holds
    assert fits[1][2].gap == approx(fits[0][2].gap, rel=1e-6)


def test_predictions_on_a_vast_scale_keep_the_digits_of_their_slope(table):
    plain, vast = (only(actual=table.y, predicted=k * table.guess) for k in (1, 1e20))
    assert 1e20 * vast.slope.low == approx(plain.slope.low)
    assert vast.correction.ss_residual == approx(plain.correction.ss_residual)


def test_all_columns_use_the_same_rows(table):
    table.loc[3, "y"] = table.loc[5, "guess"] = np.nan
    table.loc[7, "w"] = 0
    result = audit(table, actual="y", predicted=["truth", "guess"], weights="w")
    kept = table.drop([3, 5, 7])
    assert (result.record.rows.read, result.record.rows.used) == (100, 97)
    assert sums(result.record.audit[0]) == by_hand(kept.y, kept.truth, kept.w)


def test_odd_names_from_a_file(table, tmp_path):
    names = {"y": "log(y) ~ 1", "guess": "a:b `c`", "truth": "C"}
    table.rename(columns=names).to_csv(tmp_path / "odd.csv")
    result = audit(tmp_path / "odd.csv", actual="LOG(y) ~ 1", predicted=["a:b `c`", "C", "c"])
    assert list(result.audit.predicted) == ["a:b `c`", "C"]
    assert sums(result.record.audit[0]) == by_hand(table.y, table.guess)


def test_two_rows_give_sums_and_no_slope_interval():
    row = only(actual=[1, 3], predicted=[2, 2.5])
    assert sums(row) == by_hand([1, 3], [2, 2.5])
    assert (row.slope.estimate, row.slope.low, row.causes) == (approx(4), None, ())


def test_a_row_of_leverage_one_gets_no_robust_slope_interval(table):
    row = only(actual=table.y, predicted=np.arange(100) == 0, robust="hc3")
    assert row.slope.low is None and row.mean_error.low is not None


def test_points_are_a_bounded_sample_that_the_results_leave_out():
    y = np.arange(30_000.0)
    result = audit(actual=y, predicted=2 * y + 1)
    points = result.record.audit[0].points
    assert len(points.actual) == 1_500
    assert points.predicted == approx(2 * points.actual + 1)
    assert "points" not in json.dumps(result.results, allow_nan=False)


@pytest.mark.parametrize(
    ("formula", "settings", "message"),
    [
        (None, {"actual": "y"}, "needs both --actual and --predicted"),
        (None, {}, "needs both --actual and --predicted"),
        (FORMULA, {"predicted": "guess"}, "not both"),
        (FORMULA, {"bootstrap": 10}, "no use for --bootstrap"),
        (FORMULA, {"focus": "x1"}, "no use for --focus"),
        (FORMULA, {"compare": "old.json"}, "no use for --compare"),
        (None, {"actual": "y", "predicted": "guess", "factor": "shop"}, "no use for --factor"),
        (None, {"actual": "y", "predicted": "gues"}, 'Did you mean "guess"'),
        (None, {"actual": "y", "predicted": "word"}, '"word".*"high"|"high".*"word"'),
        (None, {"actual": "one", "predicted": "y"}, "is constant"),
    ],
)
def test_refusals(table, formula, settings, message):
    with pytest.raises(InputError, match=message):
        audit(table.assign(word="high", one=1), formula, **settings)


def sound_predictions(seed, fault):
    random, shop = np.random.default_rng(seed), np.repeat(np.arange(30), 20)
    guess = np.exp(random.normal(size=600))
    errors = random.normal(size=600) * guess
    if fault == "shops":
        errors = random.normal(size=600) + random.normal(size=30)[shop]
    rows = pd.DataFrame({"y": guess + errors, "guess": guess, "shop": [f"s{n}" for n in shop]})
    return rows.sample(frac=1, random_state=seed)


@pytest.mark.parametrize(
    ("fault", "asked"), [("spread", {"robust": "hc3"}), ("shops", {"cluster": "shop"})]
)
def test_an_audit_finds_the_errors_that_its_rows_call_for(fault, asked):
    chosen, wanted, plain = (
        audit(sound_predictions(1, fault), actual="y", predicted="guess", **settings).results
        for settings in ({}, asked, {"robust": "none"})
    )
    assert (chosen["errors"], chosen["units"]) == (wanted["errors"], wanted["units"])
    assert plain["errors"] == "classical"
    for figure in ("mean_error", "slope"):
        assert chosen["audit"][0][figure] == approx(wanted["audit"][0][figure])
