"""Periods, and group names as file names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anova_report import InputError
from anova_report.run.jobs.placeholders import file_names, previous_period


@pytest.mark.parametrize(
    ("period", "before"),
    [
        ("2026", "2025"),
        ("2026-Q3", "2026-Q2"),
        ("2026Q1", "2025Q4"),
        ("2026-11", "2026-10"),
        ("202601", "202512"),
        ("2026-W10", "2026-W09"),
        ("2027-W01", "2026-W53"),
        ("2026-W01", "2025-W52"),
        ("2024-03-01", "2024-02-29"),
        ("20260101", "20251231"),
    ],
)
def test_the_previous_period(period, before):
    assert previous_period(period) == before


@pytest.mark.parametrize("period", ["autumn", "2026-13", "2025-W53", "2026-02-30", "2026-Q5"])
def test_a_period_that_is_not_on_the_calendar_has_no_previous_one(period):
    with pytest.raises(InputError, match=f'before "{period}"'):
        previous_period(period)


def test_plain_names_stay_readable():
    groups = ["north", "New York", "Zürich", "東京", "2.5", "a_b-c"]
    assert list(file_names(groups).values()) == [name.replace(" ", "-") for name in groups]


def test_names_that_look_alike_get_files_of_their_own():
    groups = [
        "North",
        "north",
        "a b",
        "a-b",
        "a/b",
        "a\\b",
        "index",
        "CON",
        "é",
        "e\u0301",
        "-5",
        "5",
    ]
    names = file_names(groups)
    assert len({name.casefold() for name in names.values()} | {"index"}) == len(groups) + 1
    assert names["CON"].startswith("_CON~")


def test_a_changed_name_does_not_depend_on_the_other_groups():
    assert file_names(["C++"])["C++"] == file_names(["C#", "C++"])["C++"]
    assert file_names(["C++"])["C++"] != file_names(["C#"])["C#"]


@given(st.sets(st.text(max_size=300) | st.text("aA./\\ -~\0", max_size=4), max_size=6))
def test_no_name_collides_or_leaves_its_folder(groups):
    names = list(file_names(groups).values())
    assert len({name.casefold() for name in names}) == len(groups)
    for name in names:
        assert 0 < len(name.encode()) < 220
        assert name[0] not in ".-~"
        assert not set(name) & set('/\\:*?"<>|\0{}')
