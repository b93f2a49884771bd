"""Smaller models' own tests and effects, against statsmodels on the rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.reference.study import STUDY, analysed, close, matrix_of, projection, refusal, study

ERRORS = [{}, {"robust": "hc3"}, {"cluster": "site"}, {"robust": "hc1", "weights": "dose"}]


def fitted(terms, robust=None, cluster=None, weights=None):
    frame = study()
    model = smf.wls("y ~ " + " + ".join(terms), frame, weights=frame[weights] if weights else 1.0)
    if cluster:
        groups = {"groups": pd.factorize(frame[cluster])[0]}
        return model.fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    return model.fit(cov_type=robust.upper() if robust else "nonrobust", use_t=True)


def assert_effect(value, fit, name, size=1.0):
    expected = [fit.params[name], *fit.conf_int().loc[name]]
    assert [value.estimate / size, value.low / size, value.high / size] == close(expected)


@pytest.mark.parametrize("options", ERRORS, ids=str)
def test_the_extreme_orders_are_judged_by_their_own_models(options):
    overlap = analysed("y ~ x + z + g + h", **options).record.overlap
    for share, check in zip(overlap.shares, overlap.order_checks, strict=True):
        for after, test in ((share.min_after, check.least), (share.max_after, check.greatest)):
            fit = fitted([*after, share.term], **options)
            own = fit.params.index.str.startswith(share.term)
            expected = fit.f_test(np.eye(len(own))[own])
            assert [test.f_value, test.p_value] == close([expected.fvalue, expected.pvalue])


@pytest.mark.parametrize("options", ERRORS, ids=str)
def test_a_slope_moves_by_what_the_others_carry(options):
    terms = ["x", "z", "g", "v"]
    for move in analysed("y ~ x + z + g + v", **options).record.overlap.moves:
        assert_effect(move.raw, fitted([move.term], **options), move.term, move.change.size)
        assert_effect(move.adjusted, fitted(terms, **options), move.term, move.change.size)
        carried = sum(each.amount.estimate for each in move.carried)
        assert move.raw.estimate == close(move.adjusted.estimate + carried)


@pytest.mark.parametrize("options", ERRORS[1:], ids=str)
def test_robust_errors_change_the_tests_and_no_sum(options):
    record = analysed("y ~ x + z + g", **options).record
    classical = analysed("y ~ x + z + g", weights=options.get("weights")).record
    assert record.overall.f_value == close(fitted("xzg", **options).fvalue)
    assert [row.test.f_value for row in record.type1] == [None] * 3
    assert [row.test.sum_sq for row in record.type2] == [r.test.sum_sq for r in classical.type2]


@pytest.mark.parametrize("options", ERRORS, ids=str)
def test_an_interaction_with_an_empty_cell_is_tested_on_what_is_left(options):
    """car gives no robust test for such a model."""
    analysis = analysed("y ~ g * e + x", **options)
    fit, test = analysis.fit(), analysis.record.type3[-1].test
    own = fit.params.index.str.contains(":")
    assert (test.df, test.f_value) == close((3, fit.f_test(np.eye(len(own))[own]).fvalue))


def test_what_a_number_carries_is_its_slope_times_its_regression_on_the_subject():
    move = analysed("y ~ x + z + g").record.overlap.moves[0]
    carried, frame = move.carried[0], study()
    assert carried.slope.estimate == close(fitted("xzg").params["z"])
    assert carried.brings.estimate == close(np.polyfit(frame.x, frame.z, 1)[0] * move.change.size)
    assert carried.amount.estimate == close(carried.slope.estimate * carried.brings.estimate)


@pytest.mark.parametrize(
    "formula", ["y ~ x + g * z + h", "y ~ 0 + x + z", "y ~ log(x) + g / pen", "y ~ x + log(x):z"]
)
def test_every_decomposition_closes(formula):
    record = analysed(formula, focus="x").record
    for move in (*record.overlap.moves, *record.focus):
        carried = sum(each.amount.estimate for each in move.carried)
        assert move.raw.estimate == close(move.adjusted.estimate + carried)


@pytest.mark.parametrize("options", ERRORS, ids=str)
def test_the_focus_is_followed_through_each_block(options):
    (move,) = analysed("y ~ x + h + z + g", focus="h", block=("x + z",), **options).record.focus
    assert [step.added for step in move.steps] == [(), ("x", "z"), ("g",)]
    for step, terms in zip(move.steps, ["h", "hxz", "hxzg"], strict=True):
        assert_effect(step.value, fitted(terms, **options), "h[T.v]")


def test_added_variable_points_are_what_the_others_leave():
    frame, plot = study(), analysed("y ~ x + z + g").record.overlap.added_variables[0]
    leaves = np.eye(len(frame)) - projection(matrix_of(frame, "zg"))
    assert plot.points[0] == close(leaves @ frame.x)
    assert plot.points[1] == close(leaves @ frame.y)
    assert [plot.slope, plot.raw_slope] == close([fitted(t).params["x"] for t in ("xzg", "x")])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"focus": "g:h"}, "one predictor"),
        ({"focus": "v"}, "not in the formula"),
        ({"block": ["g:h"]}, 'before "g"'),
        ({"block": ["x", "x"]}, "adds no term"),
    ],
)
def test_a_focus_or_block_that_cannot_be_followed_is_refused(options, words):
    assert words in refusal(STUDY, "y ~ x + g * h", **options)
