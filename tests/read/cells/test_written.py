"""Numbers that are written with units, as times, as words or as limits."""

from datetime import timedelta

import pandas as pd
import pytest

from anova_report import analyze
from anova_report.read.source import Request
from tests.read.reading import days, notes_of, read, refusal, source_of, values_of

V = Request(either=("v",))
NUMBER = Request(numbers=("v",))


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["62 kg", "65.5kg", "70 Kg", "71", "NA"], [62, 65.5, 70, 71, None], "kg"),
        (["31.5%", "-2 %", "0"], [31.5, -2, 0], "%"),
        (["(2.5%)", "3%", "(4 %)"], [-2.5, 3, -4], "%"),
        (["1,5\u00a0%", "2,25\u00a0%"], [1.5, 2.25], "%"),
        (["1 day", "2 days", "3 days"], [1, 2, 3], "days"),
        (["1.5 mg/L", "2mg/L"], [1.5, 2], "mg/L"),
        (["20°C", "-3.5 °C"], [20, -3.5], "°C"),
        (["12 apples", "7 apples"], [12, 7], "apples"),
        (["$1,200.50", "$3"], [1200.5, 3], "$"),
        (["CHF 1'200.50", "CHF 3"], [1200.5, 3], "CHF"),
        (["2:09:30", "0:00:45", "-0:01:00", "26:00:00"], [129.5, 0.75, -1, 1560], "minutes"),
        (["59:30", "1:02:15"], [59.5, 62.25], "minutes"),
        (["1:23.4", "2:00.0"], [1.39, 2], "minutes"),
        (["12:30", "9:15"], [12.5, 9.25], None),
        (["9:15 am", "12:30 PM", "3 pm"], [9.25, 12.5, 15], "hours"),
        (["1h 30m", "2h 5m", "45m"], [90, 125, 45], "minutes"),
        (["0 days 00:07:30", "1 day, 0:00:00"], [7.5, 1440], "minutes"),
    ],
)
def test_cells_give_their_numbers_and_their_unit(column, cells, expected, unit):
    source = source_of(column(*cells, separator=";"), V, separator=";")
    assert values_of(source)["v"] == pytest.approx(expected)
    assert source.columns["v"].unit == unit
    assert notes_of(source).keys() & {"unit", "durations"}


def test_a_unit_of_time_converts(column):
    assert read(column("1:30:00", "0:06:00"), V, unit={"v": "hours"})["v"] == [1.5, 0.1]
    assert read(column("1:30", "0:06"), V, unit={"v": "s"})["v"] == [90, 6]
    frame = pd.DataFrame({"v": [timedelta(hours=12), timedelta(hours=6)]})
    assert read(frame)["v"] == [0.5, 0.25]
    assert read(frame, unit={"v": "h"})["v"] == pytest.approx([12, 6])


@pytest.mark.parametrize(
    "cells",
    [
        ("62 kg", "65 kg", "140 lb"),
        ("62", "65", "140 lb"),
        ("5%", "7%", "0.5"),
        ("5 m", "7 m", "9 ms"),
        ("1:30:00", "2:10:00", "9:30"),
    ],
)
def test_a_cell_in_another_unit_is_refused(column, cells):
    message = refusal(column(*cells), V)
    assert f'line 4, column "v": "{cells[2]}"' in message
    assert "--na" not in message


def test_times_that_cross_midnight_are_refused(column):
    assert "cross midnight" in refusal(column("23:30", "22:15", "00:45"), V)
    assert read(column("23:30", "22:15", "24:45"), V)["v"] == [23.5, 22.25, 24.75]


def test_the_few_doses_of_a_design_are_groups(column):
    path = column(*["10 mg", "20 mg", "40 mg"] * 4)
    source = source_of(path, V)
    assert (source.columns["v"].kind, notes_of(source)["measured groups"].count) == ("factor", 3)
    assert read(path, NUMBER)["v"][:3] == [10, 20, 40]


def test_many_doses_are_groups_where_the_user_speaks_of_levels(column):
    path = column(*(f"{dose} mg" for dose in range(9)))
    assert read(path, V, reference={"v": "0 mg"})["v"][1] == "1 mg"
    assert read(path, V, where='v == "3 mg"')["v"] == [3]
    assert read(path, V, where="v > 6")["v"] == [7, 8]


@pytest.mark.parametrize(
    "cells",
    [
        ("1 Low", "2 Middle", "3 High"),
        ("1st", "2nd", "3rd"),
        ("1A", "2A", "3A"),
        ("<18", "18-30", "31+"),
    ],
)
def test_names_that_start_with_digits_stay_groups(column, cells):
    assert read(column(*cells), V)["v"] == list(cells)


@pytest.mark.parametrize(
    "choices", [[*(f"{hours} hours" for hours in range(4, 10)), "10 or more"], ["50-", "55-"]]
)
def test_the_choices_of_a_question_stay_groups(column, choices):
    assert read(column(*choices * 4), V)["v"] == choices * 4


def test_yes_and_no_are_one_and_zero_where_a_number_is_needed(column):
    path = column("no", "Yes", "", "YES")
    source = source_of(path, NUMBER)
    assert values_of(source)["v"] == [0, 1, None, 1]
    assert source.columns["v"].scores == ("no", "Yes")
    assert '"Maybe"' in refusal(column("No", "Yes", "Maybe"), NUMBER)


def test_rating_words_are_scored_in_the_order_given(column):
    path = column("Good", "poor", "Fair")
    assert '--levels "v=Good,poor,Fair"' in refusal(path, NUMBER)
    assert read(path, NUMBER, levels="v=Bad,Poor,Fair,Good")["v"] == [4, 2, 3]
    assert '"Fair" is not among' in refusal(path, NUMBER, levels="v=Poor,Good")
    assert read(column("pass", "fail"), NUMBER, levels="v=fail,pass")["v"] == [1, 0]


def test_values_below_a_limit_can_be_halved(column):
    path = column("<0.5", "0.8", "< 0.2", "<0.5")
    message = refusal(path, V)
    assert "--below-limit half" in message
    assert "--na" not in message
    source = source_of(path, V, below_limit="half")
    assert values_of(source)["v"] == [0.25, 0.8, 0.1, 0.25]
    assert "below limit" in notes_of(source)


@pytest.mark.parametrize("cell", ["-", "?", "missing", "n.a.", "not recorded", "#DIV/0!"])
def test_na_is_advised_for_what_looks_missing(column, cell):
    assert f'--na "v={cell}"' in refusal(column("1.5", "2.5", cell), V)


@pytest.mark.parametrize("cell", [">100", "ND", "not detected", "1.2.3", "l2", "twelve", "3-4"])
def test_na_is_not_advised_for_a_value(column, cell):
    assert "--na" not in refusal(column("1.5", "2.5", cell), V)


def test_a_spreadsheet_error_is_never_a_group(column):
    path = column("ash", "#REF!", "elm")
    assert 'line 3, column "v": "#REF!"' in refusal(path, V)
    assert read(path, V, na="#REF!")["v"] == ["ash", None, "elm"]


def test_counted_rows_keep_the_note_on_values_below_a_limit(saved):
    path = saved("y,g,n\n<0.5,a,2\n0.9,a,3\n1.4,b,2\n2.5,b,3\n")
    analysis = analyze(path, "y ~ g", below_limit="half", weights="n", weight_kind="counts")
    assert [note["kind"] for note in analysis.results["reading"]] == ["below limit"]


@pytest.mark.parametrize(
    "cell",
    [
        "Tuesday, 5 March 2024",
        "Tue, Mar 5, 2024",
        "5th March 2024",
        "March 5th, 2024",
        "05MAR2024:00:00:00",
    ],
)
def test_long_dates_are_dates_and_not_groups(column, cell):
    assert read(column(cell, cell), V)["v"] == [days(2024, 3, 5)] * 2


def test_full_width_digits_are_numbers(column):
    wide = [
        text.translate({code: code + 0xFEE0 for code in range(33, 127)}) for text in ("12.5", "-3")
    ]
    assert read(column(*wide), V)["v"] == [12.5, -3]
    assert read(column("7", *wide), V)["v"] == [7, 12.5, -3]
