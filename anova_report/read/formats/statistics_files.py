"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import mmap
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from anova_report.errors import InputError
from anova_report.read.arrays import Array, Floats, level_text, to_arrow
from anova_report.read.formats.stored_dates import conversion
from anova_report.read.table import (
    BATCH_ROWS,
    Chunk,
    RawColumn,
    RawTable,
    digest_of_file,
    missing_extra,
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


def open_statistics_file(path: Path, encoding: str | None) -> RawTable:
    format, function = FORMATS[path.suffix.lower()]
    try:
        import pyreadstat
    except ImportError:
        raise missing_extra(f"Reading {format} files", "stats-files") from None
    settings: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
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
    if function == "read_xport":
        _require_whole_transport(path, sum(metadata.variable_storage_width.values()))
    if function == "read_dta":
        _require_closing_tag(path)
    variables = tuple(_variable(metadata, name, format) for name in metadata.column_names)
    chunks = partial(_chunks, read, format, metadata.column_names)
    return RawTable(path.name, format, "row", variables, chunks, partial(digest_of_file, path))


def _require_whole_transport(path: Path, row_bytes: int) -> None:
    """ReadStat stops at the last whole row. The rows must fill records of 80 bytes, with spaces
    after the last (SAS's technical paper TS-140). Only version 8 says how many there are.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.find(b"HEADER RECORD*******OBS") + 80
        if content.find(b"HEADER RECORD*******MEMB", start) >= 0:
            raise InputError(
                f"{path.name} holds several data sets. Export one to a file of its own."
            )
        rows, rest = divmod(len(content) - start, max(1, row_bytes))
        declared = re.fullmatch(rb" *(\d+) +", content[start - 32 : start])
        ends_well = (
            len(content) % 80 == 0 and rest < 80 and not content[len(content) - rest :].strip()
        )
    if not ends_well or (declared and rows < int(declared[1])):
        raise unreadable(path.name, "a file of SAS", EOFError("it ends before its last row"))


def _require_closing_tag(path: Path) -> None:
    """Value labels come last, and ReadStat does not mind if they are cut off."""
    with path.open("rb") as file:
        is_tagged = file.read(11) == b"<stata_dta>"
        file.seek(max(0, path.stat().st_size - 4_096))
        if is_tagged and b"</stata_dta>" not in file.read():
            raise unreadable(path.name, "a file of Stata", EOFError("its end is missing"))


def _dates_of(metadata: Any, name: str, format: str) -> Callable[[Floats], Array] | None:
    is_text = metadata.readstat_variable_types[name] == "string"
    return None if is_text else conversion(format, metadata.original_variable_types[name])


def _declared_missing(metadata: Any, name: str) -> list[tuple[Any, Any]]:
    return [(span["lo"], span["hi"]) for span in metadata.missing_ranges.get(name, ())]


def _variable(metadata: Any, name: str, format: str) -> RawColumn:
    if _dates_of(metadata, name, format):
        return RawColumn(name, label=metadata.column_names_to_labels.get(name))
    labels = metadata.variable_value_labels.get(name, {})
    missing = _declared_missing(metadata, name)
    if format != "SPSS" and metadata.readstat_variable_types[name] != "string":
        missing.append((_TAGGED, _TAGGED))
        labels = {code: label for code, label in labels.items() if not isinstance(code, str)}
    return RawColumn(
        name,
        label=metadata.column_names_to_labels.get(name),
        value_labels={level_text(code): labels[code].strip() for code in sorted(labels)},
        missing=tuple(missing),
        measure=metadata.variable_measure.get(name),
    )


def _chunks(
    read: Callable[..., Any], format: str, names: list[str], positions: Sequence[int]
) -> Iterator[Chunk]:
    used = [names[position] for position in positions]
    for start in count(0, _CHUNK_ROWS):
        columns, metadata = read(usecols=used, row_offset=start, row_limit=_CHUNK_ROWS)
        rows = len(columns[used[0]])
        cells = {
            position: _array(columns[name], metadata, name, format)
            for position, name in zip(positions, used, strict=True)
        }
        yield Chunk(np.arange(start + 1, start + 1 + rows), cells)
        if rows < _CHUNK_ROWS:
            return


def _array(values: list[Any], metadata: Any, name: str, format: str) -> Array:
    if tags := metadata.missing_user_values.get(name):
        values = [_TAGGED if value in tags else value for value in values]
    if convert := _dates_of(metadata, name, format):
        numbers = np.array(values, dtype=float)
        for low, high in (*_declared_missing(metadata, name), (_TAGGED, _TAGGED)):
            numbers[(low <= numbers) & (numbers <= high)] = np.nan
        return convert(numbers)
    return to_arrow([None if value != value else value for value in values])
