"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from anova_report.read.table import (
    BATCH_ROWS,
    Chunk,
    Table,
    Variable,
    digest_of_file,
    level_text,
    missing_extra,
    to_arrow,
    unreadable,
)

# By suffix: the format's name and pyreadstat's function.
FORMATS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
_CHUNK_ROWS = 4 * BATCH_ROWS
# Stands for Stata's .a to .z and SAS's .A to .Z, which arrive as letters among the numbers.
_TAGGED = sys.float_info.max


def open_statistics_file(path: Path, encoding: str | None) -> Table:
    format, function = FORMATS[path.suffix.lower()]
    try:
        import pyreadstat
    except ImportError:
        raise missing_extra(f"Reading {format} files", "stats-files") from None
    settings: dict[str, Any] = {"output_format": "dict"}
    if function not in ("read_por", "read_xport"):
        settings["user_missing"] = True
    if encoding and function != "read_por":
        settings["encoding"] = encoding

    def read(**selection: object) -> Any:
        try:
            return getattr(pyreadstat, function)(str(path), **settings, **selection)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise unreadable(path.name, f"a file of {format}", error) from error

    _, metadata = read(metadataonly=True)
    variables = tuple(_variable(metadata, name, format) for name in metadata.column_names)
    chunks = partial(_chunks, read, metadata.column_names)
    return Table(path.name, format, "row", variables, chunks, partial(digest_of_file, path))


def _variable(metadata: Any, name: str, format: str) -> Variable:
    labels = metadata.variable_value_labels.get(name, {})
    missing = [(span["lo"], span["hi"]) for span in metadata.missing_ranges.get(name, ())]
    if format != "SPSS" and metadata.readstat_variable_types[name] != "string":
        missing.append((_TAGGED, _TAGGED))
        labels = {code: label for code, label in labels.items() if not isinstance(code, str)}
    return Variable(
        name,
        label=metadata.column_names_to_labels.get(name),
        value_labels={level_text(code): labels[code].strip() for code in sorted(labels)},
        missing=tuple(missing),
        measure=metadata.variable_measure.get(name),
    )


def _chunks(
    read: Callable[..., Any], names: list[str], positions: Sequence[int]
) -> Iterator[Chunk]:
    used = [names[position] for position in positions]
    for start in count(0, _CHUNK_ROWS):
        columns, metadata = read(usecols=used, row_offset=start, row_limit=_CHUNK_ROWS)
        rows = len(columns[used[0]])
        cells = {
            position: _array(columns[name], metadata.missing_user_values.get(name, ()))
            for position, name in zip(positions, used, strict=True)
        }
        yield Chunk(np.arange(start + 1, start + 1 + rows), cells)
        if rows < _CHUNK_ROWS:
            return


def _array(values: list[Any], tags: Sequence[str]) -> Any:
    if tags:
        numeric = all(isinstance(value, str | int | float | None) for value in values)
        values = [(_TAGGED if numeric else None) if value in tags else value for value in values]
    return to_arrow([None if value != value else value for value in values])
