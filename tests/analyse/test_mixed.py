"""Mixed models against lmerTest, emmeans and statsmodels, and against themselves."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from anova_report import InputError, analyze
from anova_report.analyse.mixed import groups, reml, weighing

REFERENCE = Path(__file__).parents[1] / "reference"
STUDY = pd.read_csv(REFERENCE / "mixed.csv")
ANSWERS = json.loads((REFERENCE / "mixed.json").read_text())
PAIR = "y ~ x + z + (1 | school)"
CASES = pytest.mark.parametrize("case", ANSWERS, ids=lambda c: c["formula"] + " w" * c["weighted"])


@cache
def results(formula, weighted=False, **settings):
    weights = "w" if weighted else None
    return analyze(STUDY, formula, weights=weights, mean_weights="equal", **settings).results


def assert_rows(ours, theirs, rel=2e-4):
    assert len(ours) == len(theirs)
    for got, wanted in zip(ours, theirs, strict=True):
        for key, value in wanted.items():
            if key == "p_value":
                assert np.log(got[key] + 1e-9) == pytest.approx(np.log(value + 1e-9), abs=10 * rel)
            else:
                assert got[key] == (value if key == "term" else pytest.approx(value, rel=rel))


@CASES
def test_variances_and_coefficients_are_lmertests(case):
    found = results(case["formula"], case["weighted"])
    assert_rows(found["coefficients"], case["coefficients"])
    variances = sorted(part["variance"] for part in found["random"])
    assert variances == pytest.approx(case["variances"], rel=2e-4, abs=1e-8)
    correlations = [p["correlation"] for p in found["random"] if p["correlation"] is not None]
    assert correlations == pytest.approx(case["correlations"], abs=2e-4)
    assert sum(part["share"] for part in found["random"]) == pytest.approx(1)


@CASES
def test_the_tables_are_lmertests(case):
    found = results(case["formula"], case["weighted"])
    assert_rows(found["type2"], case["type2"])
    assert_rows(found["type3"], case["type3"])
    # lmerTest leaves weights out of Type I's hypotheses, and writes its last unlike Type II's.
    if not case["weighted"]:
        assert_rows(found["type1"], [*case["type1"][:-1], case["type2"][-1]])


@pytest.mark.parametrize("case", [case for case in ANSWERS if "means" in case])
def test_means_and_their_differences_are_emmeans(case):
    found = {each["variable"]: each for each in results(case["formula"], False)["means"]}
    for name, wanted in case["means"].items():
        assert_rows(found[name]["means"], wanted["means"])
        assert_rows(found[name]["differences"], wanted["differences"], rel=1e-3)


def test_statsmodels_agrees():
    theirs = smf.mixedlm("y ~ x + z", STUDY, groups="school").fit(method="powell", ftol=1e-12)
    found = results(PAIR)
    assert [c["estimate"] for c in found["coefficients"]] == pytest.approx(theirs.fe_params, 1e-4)
    variances = [theirs.cov_re.iloc[0, 0], theirs.scale]
    assert [part["variance"] for part in found["random"]] == pytest.approx(variances, rel=1e-3)


@CASES
def test_findings_are_the_rows_of_type_two(case):
    found = results(case["formula"], case["weighted"])
    for finding, row in zip(found["findings"], found["type2"], strict=True):
        assert finding["p_value"] == pytest.approx(row["p_value"], rel=1e-9)
        if row["df"] == 1:
            assert finding["effects"][0]["p_value"] == pytest.approx(row["p_value"], rel=1e-6)


def test_each_step_of_the_focus_is_its_own_mixed_model():
    (move,) = results(PAIR, focus="x")["focus"]
    size = move["change"]["end"] - move["change"]["start"]
    for step, case in zip(move["steps"], ANSWERS[:2], strict=True):
        slope = case["coefficients"][1]
        assert_rows([step], [{key: size * slope[key] for key in ("estimate", "std_error")}])
    raw, adjusted = (step["estimate"] for step in move["steps"])
    assert sum(each["amount"] for each in move["carried"]) == pytest.approx(raw - adjusted)


def test_sums_of_squares_stay_those_of_least_squares():
    mixed, plain = results(PAIR), results("y ~ x + z")
    assert [r["sum_sq"] for r in mixed["type2"]] == [r["sum_sq"] for r in plain["type2"]]
    assert mixed["importance"] == plain["importance"]
    assert plain["random"] == []


def test_a_variance_of_zero_is_exactly_zero():
    parts = results("y ~ x + z + (1 | school) + (1 | noise)", False)["random"]
    assert {part["name"]: part["variance"] for part in parts}["noise"] == 0


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [(groups, "_NUMBERS_AT_ONCE", 100), (weighing, "_SPARSE_FROM", 0)],
)
def test_the_answer_is_the_same_in_pieces_and_by_sparse_factors(monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    case = ANSWERS[2]
    found = analyze(STUDY.sample(frac=1, random_state=1), case["formula"]).results
    assert_rows(found["type2"], case["type2"])


def test_units_and_origins_change_no_test():
    moved = STUDY.assign(x=STUDY.x * 1e4 + 1e9, y=STUDY.y * 1e-6 + 1)
    assert_rows(analyze(moved, ANSWERS[4]["formula"]).results["type2"], ANSWERS[4]["type2"])


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x + (1 | one)", "same in every usable row"),
        ("y ~ x + (1 | row)", "too few rows each"),
        ("y ~ x + arm + (1 | arm)", "predictor or a grouping"),
        ("y ~ x + arm + (arm | school)", "varies within one"),
        ("y ~ x + (1 | school) + (1 | twin)", "make the same groups"),
        ("y ~ x + (1 | school) + (x | school)", "overlap"),
        ("flat ~ x + (1 | school)", "did not converge"),
        ("I(2 * x) ~ x + (1 | school)", "exactly"),
    ],
)
def test_what_cannot_be_fitted_is_refused(formula, words):
    more = {"one": 1, "row": STUDY.index, "twin": STUDY.school + 100, "flat": STUDY.school**2}
    with pytest.raises(InputError, match=words):
        analyze(STUDY.assign(**more), formula)


def test_a_fit_that_has_not_settled_is_refused(monkeypatch):
    monkeypatch.setattr(reml, "_MOST_STEPS", 1)
    with pytest.raises(InputError, match="did not converge"):
        analyze(STUDY, PAIR)


@pytest.mark.parametrize("seed", range(8))
def test_balanced_groups_give_the_mean_squares_estimate_or_zero(seed):
    random = np.random.default_rng(seed)
    y = random.normal(size=(8, 6)) + random.normal(size=(8, 1)) * (seed % 2) * 10 ** (seed / 2 - 1)
    within = (y - y.mean(0) - y.mean(1)[:, None] + y.mean()).var() * 48 / 35
    between = max(0, y.mean(1).var(ddof=1) - within / 6)
    data = pd.DataFrame({"y": y.ravel(), "g": np.repeat(range(8), 6), "f": list("abcdef") * 8})
    found = analyze(data, "y ~ f + (1 | g)").record.random[0]
    assert found.variance == pytest.approx(between, rel=1e-3)


def test_a_mean_varies_by_each_kind_of_crossed_group():
    random = np.random.default_rng(2)
    data = pd.DataFrame({"reader": np.repeat(range(20), 20), "word": np.tile(range(20), 20)})
    readers, words = random.normal(size=(2, 20))
    data["x"] = random.normal(size=400)
    data["y"] = readers[data.reader] + words[data.word] + random.normal(size=400)
    baseline = analyze(data, "y ~ x + (1 | reader) + (1 | word)").baseline
    by_kind = sum(data.groupby(kind).y.mean().var() / 20 for kind in ("reader", "word"))
    assert baseline.mean_error**2 == pytest.approx(by_kind - data.y.var() / 400)
