"""Measures of association and inflation, and the steps that effects are given for."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency

from anova_report import Report, analyze


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(3)
    g = random.integers(4, size=300)
    h = (g + random.integers(2, size=300)) % 3
    x = g + random.normal(size=300)
    y = x + h + random.normal(size=300)
    return pd.DataFrame(
        {"y": y, "x": x, "g": np.array(list("abcd"))[g], "h": np.array(list("uvw"))[h]}
    )


def association(data, formula):
    return analyze(data, formula).record.overlap.pairs[0].association


def test_two_factors_have_cramers_v(data):
    expected = contingency.association(pd.crosstab(data.g, data.h))
    found = association(data, "y ~ g + h")
    assert (found.measure, found.strength) == ("v", pytest.approx(expected))


def test_a_number_and_a_factor_have_the_correlation_ratio(data):
    expected = data.groupby("g").x.transform("mean").std() / data.x.std()
    found = association(data, "y ~ x + g")
    assert (found.measure, found.strength) == ("eta", pytest.approx(expected))
    assert found.imbalance.high == pytest.approx(data.x[data.g == "d"].mean())


def test_inflation_is_the_generalised_one_per_df(data):
    rows = analyze(data, "y ~ x + g + h").record.collinearity
    assert [row.df for row in rows] == [1, 3, 2]
    assert [row.vif for row in rows] == pytest.approx([row.gvif ** (1 / row.df) for row in rows])


@pytest.mark.parametrize(("high", "ratio"), [(100, 2), (2, 1.1), (1.1, 1.01)])
def test_a_logged_predictor_moves_by_a_ratio_that_fits_its_range(high, ratio):
    x = np.geomspace(1, high, 50)
    data = pd.DataFrame({"x": x, "y": 3 * np.log(x) + 1e-4 * np.cos(np.arange(50))})
    (effect,) = analyze(data, "y ~ log(x)").record.findings[0].effects
    assert effect.change.size == ratio
    assert effect.value.estimate == pytest.approx(3 * np.log(ratio), rel=1e-3)


@pytest.mark.parametrize(("spread", "step"), [(0.08, 0.05), (2.5, 1), (21, 10), (7000, 5000)])
def test_a_slope_is_for_a_round_step_within_one_standard_deviation(spread, step):
    x = np.linspace(-1, 1, 50) / np.linspace(-1, 1, 50).std(ddof=1) * spread
    data = pd.DataFrame({"x": x, "y": x + spread * np.cos(np.arange(50))})
    assert analyze(data, "y ~ x").record.findings[0].effects[0].change.size == step


@pytest.mark.parametrize("spread", [0, 0.5, 5])
def test_partial_eta_squared_has_no_interval_where_chance_inflates_it(spread):
    random, units = np.random.default_rng(3), np.repeat(np.arange(3_000), 2)
    x, noise = random.normal(size=(2, len(units)))
    y = x + random.normal(0, spread, 3_000)[units] + noise
    data = pd.DataFrame({"y": y, "x": x, "unit": units})
    analysis = analyze(data, "y ~ x + unit", absorb="unit", robust="none")
    slope, factor = analysis.record.effect_sizes
    assert b"chance alone inflates it" in Report(analysis).render("a.html").popitem()[1]
    assert slope.partial_low < slope.partial_eta_squared < slope.partial_high
    assert factor.partial_eta_squared > 0.45
    assert (factor.partial_low, factor.partial_high) == (None, None)
