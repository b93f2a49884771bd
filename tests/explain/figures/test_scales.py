import math

import pytest

from anova_report.explain.figures.axes import HorizontalAxis
from anova_report.explain.figures.scales import Scale, limits


def labels(low, high, length=200):
    return list(HorizontalAxis.fitted(Scale(low, high, 0, length), "").ticks.values())


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-1.1, 1.1, "−1.0 −0.5 0 0.5 1.0"),
        (0, 0.3, "0 0.05 0.10 0.15 0.20 0.25 0.30"),
        (0, 45_000, "0 10,000 20,000 30,000 40,000"),
        (1989, 2021, "1990 1995 2000 2005 2010 2015 2020"),
        (-2.5e-9, 2.5e-9, "−2×10⁻⁹ −1×10⁻⁹ 0 1×10⁻⁹ 2×10⁻⁹"),
        (0, 3e15, "0 1×10¹⁵ 2×10¹⁵ 3×10¹⁵"),
        (1e12 - 0.5, 1e12 + 1.5, "1,000,000,000,000 1,000,000,000,001"),
    ],
)
def test_ticks_are_round_and_each_reads_alone(low, high, expected):
    assert labels(low, high) == expected.split()


def test_millions_are_in_words_as_in_the_tables():
    assert labels(0, 6.6e8) == ["0", "200 million", "400 million", "600 million"]


@pytest.mark.parametrize("power", [-300, -12, -5, 0, 7, 15, 300])
@pytest.mark.parametrize("centre", [0, 3, -1e6])
def test_ticks_are_distinct_at_any_size(power, centre):
    found = labels(*limits([(centre - 1) * 10.0**power, (centre + 1.3) * 10.0**power]))
    assert len(set(found)) == len(found) >= 2


@pytest.mark.parametrize("values", [[], [math.nan], [0, 0], [-5, -5], [1, 1 + 2e-16, math.inf]])
def test_limits_are_never_empty(values):
    low, high = limits(values)
    assert 0.1 < high - low < 10
    assert all(low < value < high for value in values if math.isfinite(value))
