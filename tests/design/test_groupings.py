"""Error() and random terms in a formula."""

import pytest

from anova_report.design.formula import parse
from anova_report.errors import InputError

NAMES = ["y", "a", "b", "c", "id"]


def test_error_expands_to_strata_and_leaves_the_terms():
    formula = parse("y ~ a * b + Error(factor(ID) / (a * b))", NAMES)
    assert [term.name for term in formula.terms] == ["a", "b", "a:b"]
    assert formula.strata == (("id",), ("id", "a"), ("id", "b"), ("id", "a", "b"))
    assert formula.groupings == ("id", "a", "b")


def test_random_terms_nest_and_have_slopes():
    formula = parse("y ~ (1 | id / c) + a + (0 + a | b) - 1", NAMES)
    found = [(r.name, [s.name for s in r.slopes], r.intercept) for r in formula.random]
    assert found == [("id", [], True), ("id:c", [], True), ("b", ["a"], False)]
    assert not formula.intercept


def test_a_dot_leaves_out_the_groups():
    assert [term.name for term in parse("y ~ . + (1 | id)", NAMES).terms] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("a * Error(id)", "must stand alone"),
        ("a - (1 | id)", "must stand alone"),
        ("a + log((1 | id))", "must stand alone"),
        ("a + Error(id) + (1 | b)", "one Error"),
        ("a + Error(log(id))", "named by columns"),
        ("a + Error(1)", "named by columns"),
        ("a + (1 | y)", "The outcome cannot"),
        ("a + (a || id)", r"not supported.* write \(1 \| g\) \+ \(0 \+ x \| g\)"),
        ("a + (0 | id)", "Nothing varies"),
        ("a + (b | id)", "add it to the predictors"),
        ("a + 1 | id", "belongs in brackets"),
        ("Error(id)", "no predictor"),
        ("1 + (1 | id)", r"as in y ~ x \+ \(1 \| id\).* write y ~ C\(id\)"),
    ],
)
def test_refusals(right, message):
    with pytest.raises(InputError, match=message):
        parse(f"y ~ {right}", NAMES)
