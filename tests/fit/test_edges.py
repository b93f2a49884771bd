"""Designs at the edge of what least squares, or a double, can do."""

import json
import time
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from anova_report.api import analyze
from tests.reference.study import STUDY, analysed, close, column, refusal, residual_sum, study


def untested(results):
    rows = [results["overall"], *results["type1"], *results["type2"], *results["type3"]]
    json.dumps(results, allow_nan=False)
    return all(row["f_value"] is None and row["p_value"] is None for row in rows)


@pytest.mark.parametrize("options", [{}, {"robust": "hc3"}, {"cluster": "site", "bootstrap": 20}])
def test_a_perfect_fit_has_sums_but_no_tests(options):
    frame = study().assign(y=lambda f: 1e6 + 0.1 * f.x + (f.g == "b") / 3)
    results = analyze(frame, "y ~ x + g + z", **options).results
    assert (results["overall"]["ss_residual"], results["type2"][2]["sum_sq"]) == (0, 0)
    assert results["overall"]["r_squared"] == close(1)
    assert untested(results) and results["diagnostics"] is None


@pytest.mark.parametrize(
    ("rows", "formula"),
    [(2, "y ~ x"), (2, "y ~ x * z"), (5, "y ~ x * z * v + site"), (90, "y ~ C(y2)")],
)
def test_a_saturated_fit_even_with_more_columns_than_rows(rows, formula):
    results = analyze(study().head(rows).assign(y2=range(rows)), formula).results
    overall = results["overall"]
    assert (overall["df_model"], overall["df_residual"]) == (rows - 1, 0)
    assert sum(column(results["type1"], "sum_sq")) == close(overall["ss_total"])
    assert untested(results)


@pytest.mark.parametrize("value", [0.0, 0.1, 1e12 / 3, "only"])
@pytest.mark.parametrize("formula", ["y ~ same + x", "y ~ same * x", "y ~ same"])
def test_a_constant_predictor_adds_nothing(value, formula):
    frame = study().assign(same=value)
    rows = analyze(frame, formula).results["type1"]
    assert [(row["term"], row["sum_sq"]) for row in rows if row["df"]] == (
        [("x", close(residual_sum(frame, []) - residual_sum(frame, "x")))] if "x" in formula else []
    )


def test_a_column_as_number_and_factor_splits_trend_from_the_rest():
    rows = analysed("y ~ dose + C(dose)").results["type1"]
    assert column(rows, "df") == [1, 2]
    assert sum(column(rows, "sum_sq")) == close(analysed("y ~ C(dose)").record.overall.ss_model)


@pytest.mark.parametrize(
    "formula", ["y ~ g * x", "y ~ x * z * h", "y ~ g / x", "y ~ poly(x, 3) * h"]
)
def test_timestamps_lose_no_digits_in_products(formula):
    near = study().assign(x=lambda f: (f.x * 100).round(), z=lambda f: (f.z * 100).round())
    far = near.assign(x=near.x + 1.7e9, z=near.z + 1.7e12)
    ours, expected = (analyze(frame, formula).results for frame in (far, near))
    for table in ("type1", "type2"):
        for key in ("df", "sum_sq"):
            assert column(ours[table], key) == close(column(expected[table], key))


@pytest.mark.parametrize("scale", [1e-9, 1e12])
@pytest.mark.parametrize("name", ["y", "w"])
def test_the_units_of_the_outcome_and_weights_change_no_test(name, scale):
    formula, frame = "y ~ g * x + z", study()
    frame[name] *= scale
    ours = analyze(frame, formula, robust="hc3", weights="w").results
    expected = analysed(formula, robust="hc3", weights="w").results
    for table in ("type3", "coefficients"):
        assert column(ours[table], "p_value") == close(column(expected[table], "p_value"))
    assert ours["diagnostics"]["spread"] == close(expected["diagnostics"]["spread"])


def test_a_sum_of_large_columns_is_aliased_in_every_order():
    frame = study().assign(start=lambda f: 1.7e9 + 1e3 * f.x, end=lambda f: f.start + f.z)
    for formula in ("y ~ start + z + end", "y ~ start + end + z"):
        results = analyze(frame, formula).results
        assert column(results["type1"], "df") == [1, 1, 0]
        assert column(results["type2"], "df") == [0, 0, 0]


def test_rows_of_leverage_one_are_counted_and_stop_hc3():
    frame = study().assign(g=lambda f: f.g.mask(f.index >= 10, f.index.astype(str) + "th"))
    assert analyze(frame, "y ~ g + x", robust="hc1").record.errors.full_leverage_rows >= 80
    assert "has leverage 1" in refusal(frame, "y ~ g + x", robust="hc3")


def test_too_few_clusters():
    record = analysed("y ~ x + site", cluster="g").record
    assert record.errors.df == 2
    assert [row.test.p_value is None for row in record.type2] == [False, True]
    assert "at least two clusters" in refusal(study().assign(g="a"), "y ~ x", cluster="g")


def test_levels_and_the_reference_can_be_set():
    formula = "y ~ g + C(dose)"
    names = analysed(formula).coefficients.name.tolist()
    assert names == ["Intercept", "g[b]", "g[c]", "C(dose)[2]", "C(dose)[4]", "C(dose)[10]"]
    table = analyze(STUDY, "y ~ g", levels={"g": ["c", "a"]}, reference={"g": "b"}).coefficients
    means = study().groupby("g").y.mean()
    assert table.name.tolist() == ["Intercept", "g[c]", "g[a]"]
    assert table.estimate.tolist() == close([means.b, means.c - means.b, means.a - means.b])


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ log(v)", {}, "log(v) has no finite value at line"),
        ("y ~ exp(100 * x)", {}, "exp(100 * x)"),
        ("y ~ x", {"weights": "v"}, "cannot be negative"),
        ("I(0 * y) ~ x", {}, "is constant"),
        ("y ~ x", {"where": "g == 'a'", "weights": "given"}, "no usable rows"),
        ("y ~ poly(dose, 4)", {}, "distinct values"),
        ("y ~ scale(given)", {"where": "g == 'a'"}, "values that vary"),
        ("y ~ g", {"reference": "g=d"}, 'no usable row has "d"'),
        ("y ~ x", {"reference": "x=1"}, "--factor x"),
    ],
)
def test_refusals(formula, options, words):
    assert words in refusal(STUDY, formula, **options)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x + id", '"id" has more than 2,000 levels'),
        ("y ~ g * h", '"g" by "h"'),
        ("y ~ g * poly(x, 30)", '"g:poly(x, 30)" takes'),
        ("y ~ bs(x, 99):bs(z, 99):poly(x, 9)", "limit is 2,000"),
    ],
)
def test_too_many_columns_are_refused_quickly_and_cheaply(formula, words):
    random, rows = np.random.default_rng(0), 20_000
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("xyz"))
    frame["g"], frame["h"] = np.char.add("level ", random.integers(100, size=(2, rows)).astype(str))
    frame["id"] = "person " + frame.index.astype(str)
    start = time.process_time()
    tracemalloc.start()
    try:
        assert words in refusal(frame, formula)
        assert tracemalloc.get_traced_memory()[1] < 300e6
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < 5
