from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.opening import open_data
from anova_report.read.source import Request
from tests.read.reading import (
    VALUES,
    batches_of,
    days,
    lines_of,
    read,
    refusal,
    source_of,
    values_of,
)

GAPS = {"y": [1.5, None], "n": [None, 2], "g": ["NA", None], "flag": [None, True]}
MAKERS = {
    "pandas": pd.DataFrame,
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "arrow-backed": lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "record batch": pa.record_batch,
    "mapping": dict,
}


@pytest.mark.parametrize("maker", MAKERS)
def test_every_kind_of_table(maker):
    assert read(MAKERS[maker](VALUES)) == VALUES
    assert read(MAKERS[maker](GAPS)) == GAPS | {"flag": [None, "TRUE"]}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"g": pd.Categorical(["high", None, "low"], ["low", "mid", "high"])}),
        pl.DataFrame({"g": ["high", None, "low"]}, {"g": pl.Enum(["low", "mid", "high"])}),
    ],
)
def test_categories_keep_their_order(table):
    source = source_of(table)
    assert source.columns["g"].levels == ("low", "mid", "high")
    assert values_of(source) == {"g": ["high", None, "low"]}


def test_numbers_as_levels():
    frame = pd.DataFrame({"a": [1.0, 2.5, np.nan], "b": pd.Categorical([4, 6, 4])})
    assert read(frame, factor=("a",)) == {"a": ["1", "2.5", None], "b": ["4", "6", "4"]}
    assert read(frame, Request(numbers=("b",))) == {"b": [4, 6, 4]}


def test_numbers_held_as_text():
    assert read({"a": ["4", "6"], "b": ["1.5", "2"]}) == {"a": ["4", "6"], "b": [1.5, 2]}
    assert "stored as text" in refusal({"a": [str(value) for value in range(100, 200)]})
    assert 'row 3, column "a": "oops"' in refusal(pd.DataFrame({"a": [1.125, 2, "oops"]}))


def test_other_types():
    frame = pd.DataFrame(
        {
            "mixed dates": [date(2024, 1, 1), datetime(2024, 1, 1, 12)],
            "stamps": pd.to_datetime(["2024-01-01 06:00", None]),
            "lasting": pd.to_timedelta(["36h", "1D"]),
            "money": [Decimal("1.10"), Decimal("2.125")],
            "bins": pd.cut([1, 7], [0, 5, 10]),
            "huge": np.array([2**63 + 1, 1], dtype=np.uint64),
            "big-endian": np.array([1, 2], dtype=">f8"),
        }
    )
    start = days(2024, 1, 1)
    assert read(frame) == {
        "mixed dates": [start, start + 0.5],
        "stamps": [start + 0.25, None],
        "lasting": [1.5, 1],
        "money": [1.1, 2.125],
        "bins": ["(0, 5]", "(5, 10]"],
        "huge": [2.0**63, 1],
        "big-endian": [1, 2],
    }


def test_only_the_columns_in_use_are_converted():
    table = pa.table({"y": [1.0, np.inf], "x": [1, 2], "lists": [[1], [2]]})
    assert read(table, Request(numbers=("x",))) == {"x": [1, 2]}
    assert 'row 2, column "y"' in refusal(table, Request(numbers=("y",)))
    assert "not plain values" in refusal(table, Request(either=("lists",)))


def test_a_long_table_comes_in_several_partitions():
    source = source_of(pd.DataFrame({"y": np.arange(300_000.0)}))
    assert [len(batch.lines) for batch in batches_of(source)] == [131_072, 131_072, 37_856]
    assert len(source.partitions) == 3
    assert lines_of(source) == list(range(1, 300_001))


def test_the_digest_follows_the_values():
    digest = source_of(pd.DataFrame(VALUES)).digest()
    assert digest == source_of(pl.DataFrame(VALUES)).digest()
    assert digest != source_of(VALUES | {"x": [1, 2, 3, 4]}).digest()


def test_arrays_are_matched_by_position():
    arrays = {"a": pd.Series([1, 2], index=[9, 3]), "b": np.array([[3.0], [4.0]]), "c": (5, 6)}
    source = open_data(arrays, Options()).read(Request(numbers=("a", "b", "c")))
    assert values_of(source) == {"a": [1, 2], "b": [3, 4], "c": [5, 6]}


@pytest.mark.parametrize(
    ("second", "words"), [([1, 2, 3], '"a" has 2, "b" has 3'), (np.ones((2, 2)), r"shape \(2, 2\)")]
)
def test_arrays_that_do_not_line_up_are_refused(second, words):
    with pytest.raises(InputError, match=words):
        open_data({"a": [1, 2], "b": second}, Options())


def test_other_objects_are_refused():
    assert "type int cannot be read" in refusal(7)
