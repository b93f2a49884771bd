import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anova_report.analyse.records import Estimate
from anova_report.explain.wording import numbers
from anova_report.explain.wording.numbers import Scale


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-1234.56, "−1,235"),
        (0.07412, "0.0741"),
        (1.234e-9, "1.23 × 10⁻⁹"),
        (2.5e12, "2.50 trillion"),
        (4.2e16, "42.0 × 10¹⁵"),
        (0.0, "0"),
    ],
)
def test_significant_digits(value, text):
    assert str(numbers.significant(value)) == text


def test_a_value_that_rounds_to_zero_has_no_sign():
    assert str(Scale(1)(-0.04)) == "0.0"


@pytest.mark.parametrize(
    ("value", "text"), [(1e-9, "< 0.001"), (0.0123, "0.012"), (0.04996, "0.0499"), (0.05, "0.050")]
)
def test_a_p_value_stays_on_its_side_of_the_threshold(value, text):
    assert str(numbers.p_value(value)) == text


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0.0%"), (1e-5, "< 0.1%"), (0.99999, "> 99.9%"), (1, "100.0%")]
)
def test_a_share_is_not_rounded_to_nothing_or_all(value, text):
    assert str(numbers.percent(value)) == text


def test_a_bound_near_zero_gets_the_digits_that_show_its_side():
    estimate = Estimate(0.32, 0.16, 0.003, 0.637, 0.048)
    assert str(numbers.interval(estimate, Scale.for_estimates([estimate]))) == "0.003 to 0.637"


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.floats(0, 1000), min_size=2, max_size=6))
def test_closed_parts_add_up_and_stay_within_a_unit(parts):
    scale = Scale(1)
    closed = scale.closed(parts, sum(parts))
    assert scale(sum(closed)) == scale(sum(parts))
    assert closed == pytest.approx(parts, abs=0.1 + 1e-9)


@pytest.mark.parametrize(
    ("parts", "texts"),
    [
        ([1 / 3, 1 / 3, 1 / 3], ["34%", "33%", "33%"]),
        ([0.999, 0.0005], ["> 99%", "< 1%"]),
        ([1, 0], ["100%", "0%"]),
    ],
)
def test_shares_that_add_up_are_not_rounded_to_nothing_or_all(parts, texts):
    shares = list(numbers.percents_adding_up(parts, sum(parts), 0))
    assert (list(map(str, shares)), [each.value for each in shares]) == (texts, parts)
