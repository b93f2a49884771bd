"""Tables held in memory: pandas, polars, Arrow and plain arrays."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from anova_report.errors import InputError
from anova_report.read.arrays import Array, level_names, to_arrow
from anova_report.read.table import BATCH_ROWS, RawColumn, RawTable, numbered_chunks

NAME = "the table"


def open_frame(data: Any) -> RawTable:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        columns = [(str(name), column) for name, column in data.items()]
        named = [name for name in data.index.names if name is not None and name not in data.columns]
        return _table(columns + [(str(name), data.index.get_level_values(name)) for name in named])
    if isinstance(data, Mapping):
        return _open_arrays(data)
    if hasattr(data, "collect") and hasattr(data, "collect_schema"):
        data = data.collect()
    if hasattr(data, "get_columns"):
        return _table([(column.name, column) for column in data.get_columns()])
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        table = pa.table(data)
        return _table(list(zip(table.column_names, table.columns, strict=True)))
    raise InputError(
        f"Data of type {type(data).__name__} cannot be read. "
        "Give a path, a database URL, or a pandas, polars or Arrow table."
    )


def _open_arrays(arrays: Mapping[str, Any]) -> RawTable:
    """Columns of equal length. They are matched by position, not by any index."""
    columns = [(str(name), _one_dimensional(name, values)) for name, values in arrays.items()]
    if len({len(values) for _, values in columns}) > 1:
        lengths = ", ".join(f'"{name}" has {len(values):,}' for name, values in columns)
        raise InputError(f"The columns must have the same length, but {lengths} values.")
    return _table(columns)


def _one_dimensional(name: str, values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    shape = values.shape if hasattr(values, "shape") else np.array(values, dtype=object).shape
    if len(shape) == 2 and shape[1] == 1:
        return np.asarray(values)[:, 0]
    if len(shape) != 1:
        raise InputError(f'"{name}" must hold one value a row, but has the shape {tuple(shape)}.')
    return values


def _table(columns: Sequence[tuple[str, Any]]) -> RawTable:
    variables = tuple(_variable(name, values) for name, values in columns)
    chunks = partial(_chunks, [values for _, values in columns])
    return RawTable(NAME, None, "row", variables, chunks)


def _chunks(columns: Sequence[Any], positions: Sequence[int]) -> Iterator[Any]:
    by_position = [getattr(columns[position], "iloc", columns[position]) for position in positions]
    # Batches follow the rows, not the many small pieces in which a table may have been built.
    for start in range(0, len(columns[0]) if columns else 0, BATCH_ROWS):
        arrays = [_array(values[start : start + BATCH_ROWS]) for values in by_position]
        batches = pa.table(arrays, list(map(str, positions))).combine_chunks().to_batches()
        yield from numbered_chunks(batches, positions, start + 1)


def _variable(name: str, values: Any) -> RawColumn:
    declared = str(getattr(values, "dtype", None) or getattr(values, "type", ""))
    if not declared.startswith(("category", "dictionary", "Enum", "Categorical")):
        return RawColumn(name.strip())
    coded = pa.chunked_array(_array(values)).unify_dictionaries()
    # The order of a polars Categorical is only that of first appearance.
    ordered = coded.num_chunks and not declared.startswith("Categorical")
    levels = level_names(coded.chunk(0).dictionary) if ordered else []
    return RawColumn(
        name.strip(), levels=tuple(dict.fromkeys(filter(None, levels))), measure="nominal"
    )


def _array(values: Any) -> Array:
    """A column of any library as a chunked Arrow array."""
    if isinstance(values, pa.ChunkedArray | pa.Array):
        array = values
    elif hasattr(values, "to_arrow"):
        array = values.to_arrow()
    else:
        array = _from_pandas(values)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _from_pandas(values: Any) -> Array:
    import pandas as pd

    series = pd.Series(values)
    if isinstance(series.dtype, np.dtype) and not series.dtype.isnative:
        series = series.astype(series.dtype.newbyteorder("="))
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = _from_pandas(series.cat.categories)
        codes = series.cat.codes.to_numpy()
        dictionary = pa.chunked_array(_array(categories)).combine_chunks()
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), dictionary)
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    if series.dtype == object or isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        cells = zip(series, series.isna(), strict=True)
        return to_arrow([None if absent else _native(value) for value, absent in cells])
    if series.dtype.kind == "c":
        return pa.array(series.astype(str))
    return pa.array(series, from_pandas=True)


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
