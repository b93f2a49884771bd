import math

import numpy as np
import pytest

from anova_report.explain.charts import Panel, Scatter
from anova_report.explain.wording.notation import Notation
from anova_report.render.figures import drawing
from anova_report.render.figures.ticks import Ticks, limits
from tests.render.figures.looking import figure


def labels(low, high, gaps=5, dates=False):
    return list(Ticks(Notation(), gaps, dates).within(low, high).values())


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-1.1, 1.1, "−1.0|−0.5|0|0.5|1.0"),
        (0, 0.22, "0|0.05|0.10|0.15|0.20"),
        (0, 45_000, "0|10,000|20,000|30,000|40,000"),
        (1989, 2021, "1990|2000|2010|2020"),
        (-3.5e-9, 3.5e-9, "−2 × 10⁻⁹|0|2 × 10⁻⁹"),
        (0, 6.6e8, "0|200 million|400 million|600 million"),
        (1e12 - 0.5, 1e12 + 2.5, "1,000,000,000,000|1,000,000,000,001|1,000,000,000,002"),
    ],
)
def test_ticks_are_round_and_each_reads_alone(low, high, expected):
    assert labels(low, high) == expected.split("|")


@pytest.mark.parametrize("power", [-200, -12, -5, 0, 7, 15, 300])
@pytest.mark.parametrize("centre", [0, 3, -1e6])
def test_ticks_are_distinct_at_any_size(power, centre):
    found = labels(*limits([(centre - 1) * 10.0**power, (centre + 1.3) * 10.0**power]))
    assert len(set(found)) == len(found) >= 2


@pytest.mark.parametrize("values", [[], [math.nan], [0, 0], [-5, -5], [1, 1 + 2e-16, math.inf]])
def test_limits_are_never_empty(values):
    low, high = limits(values)
    assert 0.1 < high - low < 10
    assert all(low < value < high for value in values if math.isfinite(value))


def test_dates_stand_at_the_days_that_they_name_at_any_span():
    assert labels(18_200, 19_400, dates=True) == ["2020", "2021", "2022", "2023"]
    for span in np.geomspace(1e-4, 1e7, 150):
        found = Ticks(Notation(), 4, dates=True).within(19_000.3, 19_000.3 + span)
        assert len(set(found.values())) == len(found) >= 2
        for day, label in found.items() if 0.01 < span < 1e6 else ():
            seconds = np.datetime64(label, "s").astype(float)
            assert seconds / 86_400 == pytest.approx(day, abs=1e-6)


def test_ticks_are_in_the_reports_notation():
    notation = Notation(decimal=",", thousands=".", powers={"6": "Mio."})
    panel = Panel("", "", "", 0, np.array([0, 1.0]), np.array([0, 6e8]))
    (axes,) = drawing.figure(Scatter((panel,)), notation).axes
    assert axes.get_xticklabels()[1].get_text() == "0,2"
    assert axes.get_yticklabels()[-1].get_text() == "600 Mio."


def test_ticks_follow_limits_that_the_user_sets():
    (axes,) = figure(Scatter((Panel("", "", "", 0, np.arange(2.0), np.arange(2.0)),))).axes
    axes.set_xlim(0, 40_000)
    assert axes.get_xticklabels()[-1].get_text() == "40,000"
