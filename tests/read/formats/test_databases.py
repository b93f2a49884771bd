import os
import sqlite3
import sys
from contextlib import closing

import pytest

from anova_report.options import Options
from anova_report.read.opening import describe, open_data
from anova_report.read.source import Request
from tests.read.reading import VALUES, batches_of, days, read, refusal, source_of, values_of

EVERYTHING = "select * from trial"


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "trial.db")) as connection, connection:
        connection.execute("create table trial (y real, x text, g text)")
        connection.executemany(
            "insert into trial values (?, ?, ?)", zip(*VALUES.values(), strict=True)
        )
    return f"sqlite:///{tmp_path}/trial.db"


@pytest.fixture
def postgres():
    if url := os.environ.get("ANOVA_REPORT_TEST_POSTGRES"):
        return url
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop("ANOVA_REPORT_TEST_POSTGRES is not set: source .ci/postgres")


def test_a_query_can_be_read_twice(sqlite):
    dataset = open_data(sqlite, Options(query=EVERYTHING))
    for _ in range(2):
        source = dataset.read(Request(either=dataset.names))
        assert values_of(source) == VALUES
    assert source.name == "sqlite database trial.db"


@pytest.mark.parametrize("test", ["= {period}", "= '{period}'", "like '{period}%' and ':a' != ''"])
def test_the_period_is_bound(sqlite, test):
    query = f"select y from trial where g {test}"
    assert read(sqlite, query=query, period="ash") == {"y": [1.5, 3.5]}
    assert "no rows" in refusal(sqlite, query=query, period="' or ''='")


def test_refusals(sqlite, tmp_path):
    assert "--query" in refusal(sqlite)
    assert "no such table" in refusal(sqlite, query="select * from absent")
    assert "--period" in refusal(sqlite, query="select {period}")
    assert "not found" in refusal(sqlite + "x", query=EVERYTHING)
    assert [path.name for path in tmp_path.iterdir()] == ["trial.db"]


def test_a_query_cannot_change_the_database(sqlite):
    assert "readonly" in refusal(sqlite, query="drop table trial")
    assert read(sqlite, query=EVERYTHING) == VALUES


def test_a_missing_extra_is_named(sqlite, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert 'pip install "anova-report[sql]"' in refusal(sqlite, query=EVERYTHING)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("postgresql+psycopg://ann:secret@host:5432/sales", "postgresql database sales"),
        ("postgresql://ann:se/c@ret@host/sales?sslmode=require", "postgresql database sales"),
        ("postgresql://host/sales?password=se@c/ret", "postgresql database"),
        ("/home/ann/private/trial.csv", "trial.csv"),
        ("-", "standard input"),
    ],
)
def test_names_are_safe_to_print(data, name):
    assert describe(data) == name


def test_postgres_types(postgres):
    query = """
        select 1.25::numeric as y, null::int as x, 'NA' as g, true as flag,
            date '2024-01-05' as day, timestamptz '2024-01-05 08:00+02' as at
        union all select 2, 7, null, false, null, null
    """
    assert read(postgres, query=query) == {
        "y": [1.25, 2],
        "x": [None, 7],
        "g": ["NA", None],
        "flag": ["TRUE", "FALSE"],
        "day": [days(2024, 1, 5), None],
        "at": [days(2024, 1, 5) + 0.25, None],
    }


def test_postgres_streams_with_a_bound_period(postgres):
    query = """
        select n, case when n > 40000 then n / 2.0 end as late from generate_series(1, 50000) n
        where date '2024-02-10' >= '{period}-01' and 'a%' like 'a%' and n % 1 = 0;
    """
    source = source_of(postgres, query=query, period="2024-02")
    assert len(batches_of(source)) > 1
    assert values_of(source)["late"] == [None] * 40_000 + [n / 2 for n in range(40_001, 50_001)]


def test_a_postgres_password_is_never_shown(postgres):
    message = refusal(postgres.replace("@", ":wrong-horse@"), query="select 1")
    assert "authentication failed" in message
    assert "wrong-horse" not in message


@pytest.mark.parametrize(
    "aside",
    ["-- this month's rows\n", "/* it's {period} */", 'as "it\'s"', "as [it's]", "as `it's`"],
)
def test_an_apostrophe_outside_text_opens_nothing(sqlite, aside):
    query = f"select y from trial {aside} where g = {{period}} and g != 'elm' -- isn't {{period}}"
    assert read(sqlite, query=query, period="ash") == {"y": [1.5, 3.5]}


def test_a_period_in_a_comment_or_a_name_is_not_filled(sqlite):
    assert read(sqlite, query=f"{EVERYTHING} -- where g = {{period}}") == VALUES
    assert "quoted name" in refusal(sqlite, query='select "{period}" from trial', period="y")


@pytest.mark.parametrize(
    ("test", "period", "expected"),
    [
        ("year + 0 <= {period}", "2024", [1, 2]),
        ("{period} > year * 1.0", "2024", [1]),
        ("untyped <= {period}", "2024", [1, 2]),
        ("year - 2014 <= {period}", "10", [1, 2]),
        ("strftime('%Y', day) = {period}", "2024", [2]),
        ("substr(day, 1, 4) >= {period}", "2024", [2, 3]),
        ("strftime('%m', day) = {period}", "02", [2]),
        ("day like '%-' || {period} || '-%'", "02", [2]),
        ("t.day >= {period}", "2024", [2, 3]),
        ("date(day) >= {period}", "2024", [2, 3]),
        ("{period} > date(day)", "2024", [1]),
        ("year + 0 between {period} - 1 and {period}", "2024", [1, 2]),
        ("year in ({period})", "2024", [2]),
        ("{period} = year", "2024", [2]),
        ("day < {period}", "2024-03", [1, 2]),
    ],
)
def test_on_sqlite_the_period_compares_with_numbers_and_text(sqlite, test, period, expected):
    with closing(sqlite3.connect(sqlite.removeprefix("sqlite:///"))) as connection, connection:
        connection.execute("create table t (y real, year integer, untyped, day text)")
        rows = [(n, 2022 + n, 2022 + n, f"{2022 + n}-0{n}-15") for n in (1, 2, 3)]
        connection.executemany("insert into t values (?, ?, ?, ?)", rows)
    assert read(sqlite, query=f"select y from t where {test}", period=period) == {"y": expected}


def test_postgres_quotes_and_numeric_periods(postgres):
    query = r"""
        select n /* one /* it's */ isn't */ from generate_series(8, 12) n -- the year's rows
        where $a$it's$a$ = E'it\'s' and n + 0 <= {period} and n::text != {period} and 'a' = 'a'
    """
    assert read(postgres, query=query, period="10") == {"n": [8, 9]}
