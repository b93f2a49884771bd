import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anova_report.errors import InputError
from anova_report.read.source import Request
from tests.read.reading import batches_of, read, refusal, source_of

TEXT = """id,x,net gain,site,day,month,flag
1,1.5,2,north,2024-01-31 18:00,2024-01,TRUE
2,2.5,2,east,2024-02-01 00:00,2024-02,FALSE
3,NA,1,O'Hare,2024-02-29 23:00,2024-02,TRUE
4,10,30,NA,2025-03-01 09:00,2025-03,
"""
ID = Request(numbers=("id",))


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("x > 2", [2, 4]),
        ("X <= 2.5", [1, 2]),
        ("x = 10.0", [4]),
        ("x != 2.5", [1, 4]),
        ("not x > 2", [1]),
        ("x is missing", [3]),
        ("site is not null and x is not missing", [1, 2]),
        ("site == 'O''Hare' or site == north", [1, 3]),
        ("site != 'east'", [1, 3]),
        ('site in ("north", "east")', [1, 2]),
        ("id not in [1, 2]", [3, 4]),
        ("id == 1 or id > 2 and x > 5", [1, 4]),
        ("(id == 1 | id > 2) & x > 5", [4]),
        ("`net gain` > x", [1, 4]),
        ("day <= 2024-01-31", [1]),
        ("day > '2024-01-31' and day < 2025", [2, 3]),
        ("day >= '2024-02-29 23:00'", [3, 4]),
        ("day == {period}", [2, 3]),
        ("day >= '{period}-02'", [3, 4]),
        ("month == '{period}'", [2, 3]),
        ("month > {period}", [4]),
        ("flag == true", [1, 3]),
        ("flag == 0", [2]),
    ],
)
def test_conditions(saved, condition, expected):
    source = source_of(saved(TEXT), ID, where=condition, period="2024-02")
    (batch,) = batches_of(source)
    assert batch.numbers["id"].tolist() == expected
    assert (batch.lines - 1).tolist() == expected
    assert batch.excluded == 4 - len(expected)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("x >", "needs a value at its end"),
        ("x + 1 > 2", 'at "+ 1 > 2"'),
        ("len(site) > 1", "needs a comparison"),
        ("site == 'north", "needs a value"),
        ("(" * 999, "less nesting"),
        ("x > many", "a number"),
        ("day > 01/02/2024", "a date such as"),
        ("site > 5", '"north" is not a number'),
        ("site != 'North'", 'holds "north"'),
        ("x > 99", "No rows are left"),
        ("month == {period}", "--period"),
    ],
)
def test_refused_conditions(saved, condition, words):
    assert words in refusal(saved(TEXT), ID, where=condition)


def test_a_period_is_a_value_and_never_syntax(saved):
    message = refusal(saved(TEXT), ID, where="month == '{period}'", period="x' or id > '0")
    assert "No rows are left" in message


def test_stray_values_matter_only_in_selected_rows(saved):
    path = saved("id,x,site\n1,1,a\n2,oops,b\n3,3,a\n")
    assert read(path, where="site == a")["x"] == [1, 3]
    assert read(path, where="x > 2 and site == a")["x"] == [3]
    assert read(path, where="x != 'oops'")["x"] == [1, 3]
    assert 'line 3, column "x": "oops"' in refusal(path, ID, where="x > 2")


def test_typed_columns():
    frame = pd.DataFrame(
        {
            "id": [1, 2],
            "single": pd.array([0.1, 0.2], "float32"),
            "size": pd.Categorical(["small", "large"], ["small", "medium", "large"]),
            "at": pd.to_datetime(["2024-01-31 23:00", "2024-02-01 01:00"]).tz_localize("-05:00"),
        }
    )
    for condition in ("single == 0.1", "size < 'medium'", "at == 2024-01"):
        assert read(frame, ID, where=condition) == {"id": [1]}


FRAME = pd.DataFrame({"id": [1, 2], "g": ["a", None], "day": pd.to_datetime(["2024", "2025"])})
WORDS = "id g day 1 'a' 2024-01 9999-99 == < != in is not missing and or ( ) , ` {period}"


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.sampled_from(FRAME.columns.tolist()), st.lists(st.sampled_from(WORDS.split()), max_size=4)
)
def test_any_condition_selects_rows_or_is_refused(name, words):
    try:
        kept = read(FRAME, ID, where=" ".join([name, *words]), period="2024")["id"]
    except InputError as error:
        assert "--where" in str(error) or "column" in str(error)
    else:
        assert kept in ([1], [2], [1, 2])
