import pytest

from anova_report.read.source import Request
from tests.read.reading import CLEAN, VALUES, batches_of, days, read, refusal, source_of

V = Request(either=("v",))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u00a0234,5", "2 000", "0,5"], [1234.5, 2000, 0.5]),
        (["1'234.5", "1,23,456.5"], [1234.5, 123456.5]),
        (["1.200", "1.200.000"], [1200, 1200000]),
        (["1.200", "0.200"], [1.2, 0.2]),
        (["−1.5", "(2.5)", "3.5-", "+4", "-.5", "-1e-2"], [-1.5, -2.5, -3.5, 4, -0.5, -0.01]),
        (["$1,200.50", "-$3", "$-4", "($5)"], [1200.5, -3, -4, -5]),
        (["1,5 €", "2,5E+02"], [1.5, 250]),
        (["1", "", "NA", "n/a", "NaN", ".", "#N/A", "NULL"], [1, *[None] * 7]),
    ],
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_written_numbers(column, cells, expected, separator):
    assert read(column(*cells, separator=separator), V)["v"] == expected


@pytest.mark.parametrize(("value", "separator"), [("1.200", ";"), ("1,200", ";"), ("1,200", ",")])
def test_a_mark_that_nothing_settles_is_refused(column, value, separator):
    path = column("950", value, separator=separator)
    assert f'line 3, column "v": "{value}" is ambiguous' in refusal(path, V)
    readings = [read(path, V, decimal=mark)["v"][1] for mark in ("point", "comma")]
    assert readings == ([1.2, 1200] if "." in value else [1200, 1.2])


def test_the_file_settles_a_mark(saved, column):
    assert read(column("2.620", "3.215"), V)["v"] == [2.62, 3.215]
    assert read(saved('y,v\n1.5,"1,200"\n2.5,950\n'), V)["v"] == [1200, 950]
    assert read(saved("y;v\n1,5;1,200\n2,5;3,125\n"), V)["v"] == [1.2, 3.125]


def test_one_slip_does_not_turn_decimals_into_thousands(saved, column):
    assert "ambiguous" in refusal(saved('y,v\n1.5,2.620\n2.5,"3,2"\n3.5,1.125\n'), V)
    assert "ambiguous" in refusal(column("2.620", "3,2", "1.125"), V)


@pytest.mark.parametrize("cell", ["see note", "<0.5", "#DIV/0!", "-", "1,5", "1.2.3", "None", "5%"])
def test_stray_text_is_refused(column, cell):
    assert f'line 4, column "v": "{cell}"' in refusal(column("1.5", "2.5", cell), V)


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e999"])
def test_infinities_are_refused(column, cell):
    assert f'line 3, column "v": "{cell}" is infinite' in refusal(column("1.5", cell), V)


def test_two_currencies_are_refused(column):
    assert "mixes $ and €" in refusal(column("$1", "€2"), V)


def test_text_is_refused_where_numbers_are_needed(saved):
    assert 'must be numeric, but holds "ash"' in refusal(saved(CLEAN), Request(numbers=("g",)))


def test_truth_values(column):
    path = column("TRUE", "false", "", "True")
    assert read(path, V)["v"] == ["TRUE", "FALSE", None, "TRUE"]
    assert read(path, Request(numbers=("v",)))["v"] == [1, 0, None, 1]


def test_identifiers_keep_their_zeros(column):
    path = column("007", "07", "7")
    assert read(path, V, factor=("V",))["v"] == ["007", "07", "7"]
    assert "--factor" in refusal(path, V)
    assert read(column("01", "02", "10"), V)["v"] == [1, 2, 10]


def test_levels_are_tidied_but_none_is_one(column):
    cells = ("None", " caf\u00e9", "cafe\u0301 ", "", "nan")
    assert read(column(*cells), V)["v"] == ["None", "café", "café", None, None]


def test_na_in_text_follows_the_habit_of_the_file(saved, column):
    assert read(saved("y,v\nNA,EU\n2,NA\n"), V)["v"] == ["EU", None]
    assert read(saved('"y","v"\n1,"EU"\n2,NA\n3,"NA"\n'), V)["v"] == ["EU", None, "NA"]
    path = column("EU", "NA")
    assert all(way in refusal(path, V) for way in ("line 3", '--na "v=NA"', '--keep "v=NA"'))
    assert read(path, V, na=("v=NA",))["v"] == ["EU", None]
    assert read(path, V, keep=("NA",))["v"] == ["EU", "NA"]


def test_letter_case_of_levels(column):
    path = column("wet", "Wet", "dry")
    assert 'line 3, column "v": the levels "Wet" and "wet"' in refusal(path, V)
    assert read(path, V, letter_case="merge")["v"] == ["wet", "wet", "dry"]
    assert read(path, V, letter_case="keep")["v"] == ["wet", "Wet", "dry"]


@pytest.mark.parametrize("slip", ["red oak.", "red  oak", "\uff52ed oak"])
def test_near_spellings_of_a_level_are_ambiguous(column, slip):
    path = column("red oak", slip)
    assert "--letter-case" in refusal(path, V)
    assert read(path, V, letter_case="merge")["v"] == ["red oak", "red oak"]


def test_a_missing_code_belongs_to_its_column(saved):
    path = saved("a,b,g\n99,99,?\n99.0,?,x\n1,2,99\n3,4,y\n5,6,z\n")
    (batch,) = batches_of(source_of(path, na=("a=99", "?")))
    assert {
        name: marks.nonzero()[0].tolist() for name, marks in batch.declared_missing.items()
    } == {
        "a": [0, 1],
        "b": [1],
        "g": [0],
    }
    assert read(path, na=("a=99", "?"))["b"] == [99, None, 2, 4, 6]


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-05", "2024-01-25"),
        ("2024/3/5", "2024/1/25"),
        ("05.03.2024", "25.01.2024"),
        ("5/3/2024", "25/1/2024"),
        ("3/5/24", "1/25/24"),
        ("5 March 2024", "25-Jan-24"),
        ("Mar 5, 2024", "January 25, 2024"),
        ("2024-03-05T05:30+05:30", "2024-01-24 19:00:00-0500"),
        ("3/5/2024 12:00 AM", "1/25/2024 0:00"),
    ],
)
def test_dates(column, cells):
    path = column(*cells)
    assert source_of(path, V).columns["v"].kind == "date"
    assert read(path, V)["v"] == [days(2024, 3, 5), days(2024, 1, 25)]


def test_dotted_dates_follow_the_option_or_the_evidence(column):
    path = column("01.02.2024", "03.04.2024")
    assert read(path, V)["v"][0] == days(2024, 2, 1)
    assert read(path, V, date_order="mdy")["v"][0] == days(2024, 1, 2)
    assert read(column("01.02.2024", "12.25.2024"), V)["v"][0] == days(2024, 1, 2)


def test_dates_in_doubt(column):
    path = column("01/02/2024", "03/04/2024 18:00")
    assert "--date-order" in refusal(path, V)
    assert read(path, V, date_order="mdy")["v"] == [days(2024, 1, 2), days(2024, 3, 4) + 0.75]
    assert '"2024-02-30" is not a date' in refusal(column("2024-02-03", "2024-02-30"), V)
    assert '"1/25/2024" is not a date' in refusal(column("25/1/2024", "1/25/2024"), V)


def test_columns_are_keyed_as_the_caller_spelt_them(saved):
    assert read(saved(CLEAN), Request(("Y",), ("G",))) == {"Y": VALUES["y"], "G": VALUES["g"]}
    assert read(saved("n,N\n1,2\n"), Request(("N",))) == {"N": [2]}


def test_a_column_can_be_both_a_number_and_groups(saved):
    (batch,) = batches_of(source_of(saved(CLEAN), Request(factors=("x",), either=("x",))))
    assert batch.numbers["x"].tolist() == VALUES["x"]
    assert batch.factors["x"].levels == ("10", "-20", "30", "40")


@pytest.mark.parametrize(
    "options",
    [
        {"request": Request(("hieght",))},
        {"factor": ("hieght",)},
        {"na": ("hieght=99",)},
        {"label": {"hieght": "Height"}},
        {"where": "hieght > 1"},
    ],
)
def test_a_misspelt_column_gets_the_nearest_name(saved, options):
    assert 'Did you mean "height"?' in refusal(saved("y,height\n1,2\n"), **options)
