"""Each kind of error against an answer that was worked out another way."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

from anova_report import analyze
from anova_report.analyse.distributions import tukey
from tests.analyse.uncertainty.studies import drift, finding, plain, table, trial
from tests.reference.study import STUDY, close, refusal

CLUB_SANDWICH = json.loads((Path(STUDY).with_name("clustered.json")).read_text())


@pytest.mark.parametrize("case", CLUB_SANDWICH, ids=lambda case: case["formula"])
def test_cr2_matches_clubsandwich(case):
    weights = "w" if case["weighted"] else None
    results = analyze(STUDY, case["formula"], cluster="site", robust="hc2", weights=weights).results
    assert [row["std_error"] for row in results["coefficients"]] == approx(case["std_errors"], 1e-8)
    assert [row["p_value"] for row in results["coefficients"]] == approx(case["p_values"], 1e-7)
    rows = {row["term"]: row for row in results["type2"]}
    for expected in case["tests"]:
        assert {key: rows[expected["term"]][key] for key in expected} == close(expected, 1e-7)


def test_cr0_is_the_unscaled_cluster_sandwich():
    rows = trial()
    settings = {"groups": rows.who, "use_correction": False}
    expected = smf.ols("y ~ x", rows).fit(cov_type="cluster", cov_kwds=settings).bse
    found = analyze(rows, "y ~ x", cluster="who", robust="hc0").coefficients.std_error
    assert found.tolist() == approx(expected.tolist())


def test_pairs_get_the_paired_t_test_and_the_tables_stay_classical():
    random = np.random.default_rng(0)
    before, after = 2 * random.normal(size=10) + random.normal(size=(2, 10)) + [[0], [1]]
    when, who = np.repeat(["1st", "2nd"], 10), np.tile(np.arange(10), 2)
    record = analyze(table(random, y=np.r_[before, after], when=when, who=who), "y ~ when").record
    paired, effect = stats.ttest_rel(after, before), record.findings[0].effects[0].value
    assert (effect.low, effect.high) == approx(tuple(paired.confidence_interval()))
    assert record.errors.units.paired
    assert record.type2[0].test.p_value == approx(stats.ttest_ind(after, before).pvalue)
    assert record.type2[0].findings_p_value == approx(paired.pvalue)
    assert record.coefficients[1].findings_p_value == approx(paired.pvalue)


@pytest.mark.parametrize("formula", ["y ~ arm", "y ~ arm/mouse", "y ~ arm + mouse", "y ~ arm/pen"])
def test_nested_units_get_the_t_test_of_their_means(formula):
    rows = trial(people=8)
    rows = rows.assign(
        mouse="m" + rows.who.astype(str), pen="p" + ((rows.who + 1) // 2).astype(str)
    )
    means = rows.groupby(["arm", "who"]).y.mean()
    expected = stats.ttest_ind(means["old"], means["new"])
    record = analyze(rows.drop(columns="who"), formula).record
    found = finding(record, "arm")
    assert found.test.p_value == approx(expected.pvalue)
    interval = found.effects[0].value.low, found.effects[0].value.high
    assert interval == approx(tuple(expected.confidence_interval()))
    assert len(record.errors.fitted_units) == (formula != "y ~ arm")


def test_a_small_noisy_group_gets_welchs_error_on_few_df():
    random = np.random.default_rng(3)
    noisy, quiet = 6 * random.normal(size=8), random.normal(size=80)
    rows = table(random, y=np.r_[noisy, quiet], g=np.repeat(["a", "b"], [8, 80]))
    record, welch = analyze(rows, "y ~ g").record, stats.ttest_ind(noisy, quiet, equal_var=False)
    assert record.errors.why == "spread"
    assert record.findings[0].test.f_value == approx(welch.statistic**2)
    bell_mccaffrey = (1 / 8 + 1 / 80) ** 2 / (1 / (8**2 * 7) + 1 / (80**2 * 79))
    assert record.findings[0].test.df_residual == approx(bell_mccaffrey)


def test_a_factor_with_more_levels_than_there_are_units_still_has_a_test():
    rows = trial(people=8, visits=60)
    rows["kind"] = np.random.default_rng(0).choice(list("abcdefghijkl"), len(rows))
    rows["y"] += 3 * (rows.kind == "a")
    test = finding(analyze(rows, "y ~ arm + kind").record, "kind").test
    assert test.clear and 0 < test.epsilon < 1
    asked = analyze(rows, "y ~ arm + kind", cluster="who", robust="hc2").record
    assert finding(asked, "kind").test.p_value is None


def test_any_submodel_has_the_cr2_that_it_would_have_alone():
    rows, options = trial(), {"cluster": "who", "robust": "hc2"}
    inference = analyze(rows, "y ~ arm + x + rating", **options).effects.inference
    arm = frozenset({0})
    test = inference.test(inference.models.gain(arm, frozenset()), arm)
    alone = analyze(rows, "y ~ arm", **options).record.type2[0].test
    assert (test.f_value, test.df_residual) == approx((alone.f_value, alone.df_residual))


def test_an_unlisted_submodel_has_nearly_its_own_sandwich():
    rows = plain(4_000)
    inference = analyze(rows, "y ~ arm + x", robust="hc1").effects.inference
    arm = frozenset({0})
    test = inference.test(inference.models.gain(arm, frozenset()), arm)
    assert test.f_value == approx(analyze(rows, "y ~ arm", robust="hc1").type2.f_value[0], 0.01)


@pytest.mark.parametrize("predictor", ["drifting", "step", "trend"])
def test_serial_errors_are_near_the_true_ones(predictor):
    size, ratios = 300, []
    correlations = 0.6 ** np.abs(np.subtract.outer(np.arange(size), np.arange(size))) / (1 - 0.6**2)
    for seed in range(50):
        random, time = np.random.default_rng(seed), np.arange(size)
        x = {"drifting": drift(random, size, 0.7), "step": time // 260, "trend": time}[predictor]
        record = analyze({"y": drift(random, size, 0.6), "x": x, "t": time + 1700}, "y ~ x").record
        effect, weights = record.findings[0].effects[0], (x - x.mean()) / (size * x.var())
        truth = (effect.change.size or 1) ** 2 * weights @ correlations @ weights
        ratios.append(effect.value.std_error**2 / truth)
    # Classical variances are about 0.4 of the true ones for the first, and 0.25 for the others.
    assert 0.75 < np.mean(ratios) < 1.25


def test_tukey_with_a_df_for_each_difference():
    dfs = np.linspace(2.5, 90, 40)
    critical, p_values = tukey(5)(np.full(40, 3.0), dfs)
    some = [1, 7, 30]
    assert critical[some] == approx(stats.studentized_range.ppf(0.95, 5, dfs[some]) / 2**0.5, 1e-5)
    assert p_values[some] == approx(stats.studentized_range.sf(3 * 2**0.5, 5, dfs[some]), 1e-5)


def test_counts_give_the_numbers_of_the_expanded_table():
    rows = plain(30)[["y", "x", "arm"]].assign(n=np.arange(30) % 7)
    whole = rows.loc[rows.index.repeat(rows.n)].sample(frac=1, random_state=0)
    for robust in ("none", "hc3"):
        counted = analyze(rows, "y ~ x * arm", weights="n", weight_kind="counts", robust=robust)
        expanded = analyze(whole, "y ~ x * arm", robust=robust)
        for name in ("overall", "type3", "coefficients", "nested_models", "effect_sizes"):
            pd.testing.assert_frame_equal(
                getattr(counted, name), getattr(expanded, name), rtol=1e-8
            )
    assert counted.record.errors.weights == "counts"


def test_weights_that_cannot_be_read_so_are_refused():
    rows = plain().assign(n=1.5)
    assert "whole number" in refusal(rows, "y ~ x", weights="n", weight_kind="counts")
    assert "survey" in refusal(rows.assign(n=1e9), "y ~ x", weights="n", weight_kind="counts")
    assert "--weights" in refusal(rows, "y ~ x", weight_kind="survey")


def test_survey_weights_get_the_sandwich_and_misread_ones_are_caught():
    rows = plain(400).assign(w=np.random.default_rng(0).lognormal(size=400))
    expected = smf.wls("y ~ x", rows, weights=rows.w).fit(cov_type="HC1").bse
    survey = analyze(rows, "y ~ x", weights="w", weight_kind="survey")
    assert survey.coefficients.std_error.tolist() == approx(expected.tolist())
    assert survey.record.errors.why == "survey weights"
    assert analyze(rows, "y ~ x", weights="w").record.errors.why == "spread"


def test_effects_within_and_across_units():
    rows = trial(people=40)
    level = np.random.default_rng(0).normal(size=41)[rows.who]
    rows = rows.assign(x=rows.x + level, y=rows.y + 2 * level - 0.5 * rows.x)
    (both,) = analyze(rows, "y ~ x").record.errors.within_and_across
    within = smf.ols("y ~ x + C(who)", rows).fit().params.x
    across = smf.ols("y ~ x", rows.groupby("who")[["y", "x"]].mean()).fit(cov_type="HC2")
    assert both.opposite
    assert both.within.estimate == approx(both.change.size * within)
    assert both.across.estimate == approx(both.change.size * across.params.x)
    assert both.across.std_error == approx(both.change.size * across.bse.x)
    assert not analyze(trial(), "y ~ x").record.errors.within_and_across


def test_a_trait_of_the_units_is_not_taken_for_them_though_a_few_have_two_values():
    random = np.random.default_rng(0)
    teacher = np.repeat(np.arange(90), 5)
    looks, own = random.normal(size=(2, 90))
    rated = np.clip(np.round(5.5 + 4 * (looks + 0.3 * random.normal(size=90))), 1, 10)
    own, rated = own + 0.7 * (-1) ** rated, rated[teacher]
    rated[::30] = random.integers(1, 11, 15)
    y = 0.2 * looks[teacher] + own[teacher] + random.normal(0, 0.7, 450)
    rows = table(random, y=y, looks=looks[teacher], teacher=teacher, rated=rated.astype(int))
    assert analyze(rows, "y ~ looks").record.errors.units.columns == ("teacher",)
