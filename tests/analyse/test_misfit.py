"""What a formula misses gets its right name and its right numbers, and nothing is invented."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import signal
from statsmodels.stats.anova import anova_lm

from anova_report.api import analyze
from tests.reference.study import close

FORMULA = "y ~ x + z + g + h"


def study(outcome, rows=300, seed=0):
    random = np.random.default_rng([rows, seed])
    x = random.normal(size=rows)
    frame = pd.DataFrame(
        {
            "x": x,
            "z": 0.6 * x + 0.8 * random.normal(size=rows),
            "g": random.choice(list("abc"), rows),
            "h": random.choice(list("uv"), rows),
            "e": random.normal(size=rows),
        }
    ).eval("s = x + 0.5 * z + (g == 'b') + 0.7 * (h == 'u')")
    return frame.eval(f"y = {outcome}").drop(columns=["s", "e"])


def record(frame, formula=FORMULA, **options):
    return analyze(frame, formula, **options).record


@pytest.mark.parametrize(
    ("outcome", "term", "pattern"),
    [
        ("s + e - 2 * x * (h == 'u')", "x:h", "opposite"),
        ("s + e + 2 * x * (h == 'u')", "x:h", "same"),
        ("s + e - x * (g == 'c')", "x:g", "some"),
        ("s + e - 2 * (g == 'b') * (h == 'u')", "g:h", "opposite"),
        ("s + e + 1.5 * x * z", "x:z", "opposite"),
    ],
)
def test_a_missed_interaction_is_that_of_the_larger_model(outcome, term, pattern):
    frame = study(outcome)
    results = record(frame, robust="none")
    (missed,) = results.missed_interactions
    table = anova_lm(smf.ols(FORMULA, frame).fit(), smf.ols(f"{FORMULA} + {term}", frame).fit())
    told = next(each.dependence for each in results.conclusion.topics if each.dependence)
    assert (missed.term, told.pattern) == (term, pattern)
    assert missed.test.f_value == close(table.F[1])
    assert missed.share == close(table.ss_diff[1] / (frame.y.var(ddof=0) * len(frame)))
    assert not results.missed_curves and not results.diagnostics.curvature.failed


def test_the_focus_comes_first_and_is_told_by_group():
    frame = study("s + e + 2 * x * z - 2 * (g == 'b') * (h == 'u')")
    assert record(frame).missed_interactions[0].term == "x:z"
    first = record(frame, focus="h").missed_interactions[0]
    fit = smf.ols(f"{FORMULA} + g:h", frame).fit()
    assert (first.interaction.variable, first.strongest.at) == ("h", {"g": "b"})
    assert first.strongest.value.estimate == close(
        fit.params["h[T.v]"] + fit.params["g[T.b]:h[T.v]"]
    )


def test_an_interaction_that_changes_no_belief_is_not_told():
    frame = study("s + 5 * (h == 'u') + 0.3 * e + 0.3 * x * (h == 'u')", 20_000)
    assert smf.ols(f"{FORMULA} + x:h", frame).fit().pvalues["x:h[T.v]"] < 1e-100
    assert not record(frame).missed_interactions


def in_clusters(seed):
    random = np.random.default_rng(seed)
    who = random.permutation(240) % 24
    x, z, level = random.normal(size=(3, 24))[:, who]
    frame = study("e", 240, seed).assign(id=[f"p{i}" for i in who], x=x, h=who % 2)
    return frame.assign(z=np.round(25 + 5 * z), y=frame.y + x + level)


def in_series(seed):
    noise = np.random.default_rng(seed).normal(size=(3, 300))
    x, z, e = signal.lfilter([1], [1, -0.85], noise)
    return study("e", 300, seed).assign(x=x, z=z, y=0.5 * x + e)


INNOCENT = {
    "curve": lambda seed: study("s + x**2 + e", seed=seed),
    "skew": lambda seed: study("exp(0.6 * s + 0.5 * e)", seed=seed),
    "spread": lambda seed: study("0.3 * s + e * exp(0.6 * x)", seed=seed),
    "clusters": in_clusters,
    "series": in_series,
}


@pytest.mark.parametrize("name", INNOCENT)
def test_other_faults_seldom_invent_an_interaction_or_a_label(name):
    results = [record(INNOCENT[name](seed)) for seed in range(12)]
    assert sum(bool(each.missed_interactions or each.labels) for each in results) <= 1


def test_a_private_analysis_crosses_no_groups_into_a_small_cell():
    frame = study("s + e - 3 * (g == 'b') * (h == 'u')")
    frame = frame.drop(frame.query("g == 'c' and h == 'v'").index[3:])
    assert record(frame).missed_interactions
    assert not record(frame, private=True).missed_interactions


def by_value(values, means, name="k", each=12):
    random = np.random.default_rng(1)
    y = np.repeat(means, each) + random.normal(size=each * len(means))
    return pd.DataFrame({name: np.repeat(values, each), "y": y}).sample(frac=1, random_state=1)


@pytest.mark.parametrize(
    ("values", "means"),
    [
        ([1, 2, 3], [0, 3, 0]),
        ([1, 2, 3, 4, 5, 6], [3, 1, 6, 2, 4, -2]),
        ([308, 309, 310, 330, 331, 332, 349, 351, 369, 372], [4, -5, -4, 0, 1, 1, -1, 3, -2, 2]),
    ],
)
def test_means_that_jump_about_are_those_of_a_label(values, means):
    frame = by_value(values, means)
    results = record(frame, "y ~ k", robust="none")
    (label,), fit = results.labels, smf.ols("y ~ C(k)", frame).fit()
    assert (label.groups, label.test.sum_sq) == (len(values), close(fit.ess))
    assert (label.share, label.test.f_value) == (close(fit.rsquared), close(fit.fvalue))
    assert not results.missed_curves and not results.mistakes


def test_a_rare_value_with_an_odd_row_makes_no_label():
    frame = by_value([2, 3, 4, 5, 6, 7], [0, 0, 0, 0, 9, -9], each=20)
    frame = frame[(frame.k < 6) | ~frame.k.duplicated()]
    assert not record(frame, "y ~ k").labels


def test_a_column_named_as_groups_gets_no_curve():
    results = record(by_value(range(1, 8), [0, 5, 8, 9, 8, 5, 0], "site"), "y ~ site")
    assert results.labels and not results.missed_curves


def test_six_rows_can_show_a_label():
    frame = pd.DataFrame({"lot": [1, 1, 2, 2, 3, 3], "y": [4, 5, 12, 13, 4, 5]})
    assert record(frame, "y ~ lot").labels[0].test.sum_sq == close(256 / 3)


@pytest.mark.parametrize(
    ("name", "values", "means", "bend", "middle"),
    [
        ("k", [10, 20, 30], [0, 3, 0], "peak", 20),
        ("dose", [1, 2, 3], [0, -3, 0], "trough", 2),
        ("k", range(1, 8), [0, 5, 8, 9, 8, 5, 0], "peak", 4),
        ("k", [0, 1, 2, 4, 8], [0, 3, 5, 6, 6], "flattens", 2),
    ],
)
def test_means_on_a_smooth_curve_are_those_of_an_amount(name, values, means, bend, middle):
    results = record(by_value(list(values), means, name), f"y ~ {name}")
    assert not results.labels and not results.mistakes
    assert [(each.bend, each.middle) for each in results.missed_curves] == [(bend, middle)]


@pytest.mark.parametrize(
    ("shape", "bend"),
    [
        (lambda x: -((x - 6) ** 2) / 4, "peak"),
        (lambda x: 8 - 8 * np.exp(-x), "flattens"),
        (lambda x: np.exp(x / 4), "steepens"),
    ],
)
def test_a_missed_curve_follows_the_true_shape(shape, bend):
    random = np.random.default_rng(2)
    x = random.uniform(0, 10, 600)
    frame = pd.DataFrame({"x": x, "y": shape(x) + 0.5 * random.normal(size=600)})
    (curve,) = record(frame, "y ~ x").missed_curves
    assert curve.bend == bend and (bend != "peak" or abs(curve.middle - 6) < 0.6)
    assert len(curve.predictions) == 13
    assert max(abs(each.value.estimate - shape(each.at["x"])) for each in curve.predictions) < 0.4


@pytest.mark.parametrize("count", [2, 3, 5])
def test_wild_rows_that_mask_each_other_are_found_together(count):
    random = np.random.default_rng(count)
    frame = pd.DataFrame(random.normal(size=(50, 2)), columns=["x", "y"])
    frame.iloc[:count] = [6, 8] + 0.1 * random.normal(size=(count, 2))
    results = record(frame, "y ~ x", robust="none")
    assert smf.ols("y ~ x", frame).fit().outlier_test()["bonf(p)"].min() > 0.005
    assert results.diagnostics.influential_lines == tuple(range(1, count + 1))
    ((changed,),) = (each.changed for each in results.sensitivity)
    whole, rest = (smf.ols("y ~ x", part).fit() for part in (frame, frame[count:]))
    assert (changed.fate, changed.p_value) == ("no longer clear", close(rest.pvalues["x"]))
    move = abs(whole.params["x"] - rest.params["x"]) / rest.bse["x"]
    assert results.diagnostics.largest_move == close(move)


def test_a_small_noisy_group_is_not_a_few_wild_rows():
    frame = study("0.5 * e", 65).assign(g=["a", "b"] * 30 + ["c"] * 5)
    frame.loc[60:, "y"] = [2.1, 2.0, -1.6, -0.3, 3.3]
    assert not record(frame, "y ~ g").diagnostics.influential


def ratings(rows=200):
    random = np.random.default_rng(3)
    x = random.integers(1, 6, rows)
    y = np.clip(np.round(1 + 0.6 * x + random.normal(size=rows)), 1, 5)
    return pd.DataFrame({"x": x, "y": y})


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize("codes", [[9], [8, 9], [98, 99], [-1], [-9]], ids=str)
def test_a_code_off_a_rating_scale_is_named_and_is_no_curve(column, codes):
    frame = ratings()
    # Those who give no answer are not typical.
    frame = frame.sort_values("x", ignore_index=True, ascending=codes[0] > 0)
    frame.loc[:23, column] = np.resize(codes, 24)
    results = record(frame, "y ~ x", robust="none")
    assert [(m.kind, m.column, m.value) for m in results.mistakes] == [
        ("missing code", column, code) for code in codes
    ]
    assert not (results.missed_curves or results.labels or results.diagnostics.curvature)
    ((changed,),) = (each.changed for each in results.sensitivity)
    assert changed.effect.value.estimate == close(np.polyfit(frame.x[24:], frame.y[24:], 1)[0])


@pytest.mark.parametrize(
    "values", [[0] * 60 + [1] * 30 + [2] * 6 + [3] * 3 + [9], [-1, 0, 1] * 30, [1, 2, 4, 8] * 25]
)
def test_counts_scores_and_doses_hold_no_code(values):
    frame = study("e", len(values)).assign(x=values)
    assert not [m for m in record(frame, "y ~ x").mistakes if m.kind == "missing code"]


@pytest.mark.parametrize("outcome", ["log(y + 0.00001)", "log10(1 + y)", "log1p(y)"])
def test_a_constant_added_to_zeros_is_recorded_with_the_plain_means(outcome):
    frame = study("e", 120)
    frame["y"] = np.random.default_rng(4).poisson(np.where(frame.h == "u", 0.2, 1.1))
    added = record(frame, f"{outcome} ~ h").added_constant
    assert added.zeros == close((frame.y == 0).mean())
    assert [mean.raw.estimate for mean in added.means[0].means] == close(
        frame.groupby("h").y.mean().tolist()
    )


def test_a_constant_added_to_large_values_does_not_matter():
    assert record(study("500 * exp(0.5 * e)"), "log(y + 1) ~ h").added_constant is None
