"""Open whatever the user calls data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from anova_report.errors import InputError, suggestion
from anova_report.options import Options
from anova_report.read.source import Batch, Codes, Column, Dataset, Request, Source


@dataclass(frozen=True)
class _Held:
    batch: Batch

    def batches(self) -> Iterator[Batch]:
        yield self.batch


@dataclass(frozen=True)
class _Table:
    table: Any
    name: str
    format: str | None
    options: Options

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.table.column_names)

    def read(self, request: Request) -> Source:
        numbers, factors, columns = {}, {}, {}
        for name in (*request.numbers, *request.factors, *request.either):
            if name not in self.names:
                raise InputError(f'No column "{name}". {suggestion(name, self.names, "columns")}')
            values = self.table[name].combine_chunks()
            numeric = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
            if name in request.numbers and not numeric:
                raise InputError(f'Column "{name}" must be numeric.')
            if numeric and name not in (*request.factors, *self.options.factor):
                numbers[name] = values.cast("float64", safe=False).to_numpy(zero_copy_only=False)
                columns[name] = Column(name, "number")
            else:
                coded = values.cast("string").dictionary_encode()
                levels = tuple(coded.dictionary.to_pylist())
                factors[name] = Codes(coded.indices.fill_null(-1).to_numpy(), levels)
                columns[name] = Column(name, "factor")
        batch = Batch(np.arange(len(self.table)) + (2 if self.format else 1), numbers, factors)
        digest = sha256(repr(batch).encode()).hexdigest
        if self.format:
            return Source(self.name, self.format, "line", columns, (_Held(batch),), digest)
        return Source(self.name, None, "row", columns, (_Held(batch),), digest)


def open_data(data: object, options: Options) -> Dataset:
    if isinstance(data, str | PathLike):
        convert = pa.csv.ConvertOptions(strings_can_be_null=True, null_values=["", "NA"])
        table = pa.csv.read_csv(data, convert_options=convert)
        return _Table(table, describe(data), "CSV", options)
    return _Table(pa.table(data), describe(data), None, options)


def from_arrays(columns: Mapping[str, Any], options: Options) -> Dataset:
    return open_data(pa.table(dict(columns)), options)


def describe(data: object) -> str:
    return Path(data).name if isinstance(data, str | PathLike) else "a table in memory"
