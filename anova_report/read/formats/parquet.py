"""Parquet: a file, a glob or a partitioned folder, read lazily by row group."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from anova_report.errors import InputError
from anova_report.read.arrays import level_names
from anova_report.read.formats.lake_tables import current_files
from anova_report.read.keeping.digests import WatchedFile
from anova_report.read.table import (
    BATCH_ROWS,
    Chunk,
    RawColumn,
    RawTable,
    numbered_chunks,
    unreadable,
)

_PIECE_ROWS = 2 * BATCH_ROWS


@dataclass(frozen=True)
class _Piece:
    """Some row groups of one file. `keys` are the columns that its folders name: year=2024."""

    file: WatchedFile
    row_groups: tuple[int, ...]
    first_row: int
    names: tuple[str, ...]
    keys: dict[str, str | None]
    encoding: str | None

    @property
    def path(self) -> Path:
        return self.file.path

    def __call__(self, positions: Sequence[int]) -> Iterator[Chunk]:
        names = [self.names[position] for position in positions]
        with self.file.unchanged():
            yield from numbered_chunks(self._batches(names), positions, self.first_row)

    def _batches(self, names: list[str]) -> Iterator[Any]:
        stored = [name for name in names if name not in self.keys]
        try:
            schema = pq.read_schema(self.path)
            if absent := [name for name in stored if name not in schema.names]:
                raise InputError(f'{self.path.name} lacks the column "{absent[0]}" of other files.')
            text = [
                name for name in stored if schema.field(name).type in ("string", "large_string")
            ]
            # A buffer keeps memory flat even where one row group holds the whole file.
            with pq.ParquetFile(
                self.path,
                read_dictionary=text,
                buffer_size=2**20,
                pre_buffer=False,
                # Spark's timestamps would wrap around in nanoseconds, after the year 2262.
                coerce_int96_timestamp_unit="us",
            ) as file:
                for batch in file.iter_batches(BATCH_ROWS, self.row_groups, stored, False):
                    yield pa.record_batch([self._column(batch, name) for name in names], names)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(self.path.name, "Parquet", error) from error

    def _column(self, batch: Any, name: str) -> Any:
        if name in self.keys:
            return pa.repeat(pa.scalar(self.keys[name], pa.string()), batch.num_rows)
        try:
            return _decoded(batch.column(name), self.encoding)
        except (pa.ArrowInvalid, UnicodeError, LookupError):
            raise InputError(
                f'{self.path.name}, column "{name}" holds bytes that are not '
                f"{self.encoding or 'UTF-8'} text. If they are text, name their encoding, as in "
                "--encoding cp1252."
            ) from None


def _decoded(array: Any, encoding: str | None) -> Any:
    """Some writers store text as bare bytes, and some call any bytes UTF-8."""
    if pa.types.is_dictionary(array.type):
        return pa.DictionaryArray.from_arrays(array.indices, _decoded(array.dictionary, encoding))
    if array.type in ("string", "large_string"):
        array.validate(full=True)
    if array.type not in ("binary", "large_binary", "binary_view"):
        return array
    coded = array.cast(pa.large_binary()).dictionary_encode()
    text = [value.decode(encoding or "utf-8") for value in coded.dictionary.to_pylist()]
    return pa.array(text, pa.string()).take(coded.indices)


def files_in(folder: Path) -> list[Path]:
    """The data files of a folder, without the markers and checksums that writers leave."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and path.suffix.lower() in (".parquet", ".parq", ".pq", "")
        and not any(_is_hidden(part) for part in path.relative_to(folder).parts)
    )


def open_parquet(
    paths: Sequence[Path], root: Path, name: str, encoding: str | None = None
) -> RawTable:
    """`root` is the folder below which a folder's name may give a column."""
    if [path.name for path in paths] != [name]:  # A file that is named is read as it is.
        paths = current_files(paths)
    files = {path: WatchedFile(path) for path in paths}
    footers = {path: _footer(path) for path in paths}
    keys = {path: _keys(path.relative_to(root)) for path in paths}
    schema = footers[paths[0]].schema.to_arrow_schema()
    from_folders = [key for key in keys[paths[0]] if key not in schema.names]
    names = (*schema.names, *from_folders)
    pieces, first_row = [], 1
    for path, footer in footers.items():
        own = {key: keys[path][key] for key in from_folders if key in keys[path]}
        for row_groups, rows in _runs(footer):
            pieces.append(_Piece(files[path], row_groups, first_row, names, own, encoding))
            first_row += rows
    variables = (
        *(_variable(field, schema, paths[0], encoding) for field in schema),
        *(RawColumn(key, untyped=True) for key in from_folders),
    )

    def chunks(positions: Sequence[int]) -> Iterator[Chunk]:
        return (chunk for piece in pieces for chunk in piece(positions))

    digest = partial(_digest, list(files.values()))
    return RawTable(name, "Parquet", "row", variables, chunks, digest, pieces=tuple(pieces))


def _is_hidden(part: str) -> bool:
    return part.startswith((".", "_")) and "=" not in part


def _footer(path: Path) -> Any:
    try:
        return pq.read_metadata(path)
    except (pa.ArrowException, OSError) as error:
        raise unreadable(path.name, "Parquet", error) from error


def _keys(path: Path) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in pairs
    }


def _runs(footer: Any) -> Iterator[tuple[tuple[int, ...], int]]:
    """Consecutive row groups that are worth a task together, and their number of rows."""
    run, rows = [], 0
    for index in range(footer.num_row_groups):
        run.append(index)
        rows += footer.row_group(index).num_rows
        if rows >= _PIECE_ROWS or (rows and index == footer.num_row_groups - 1):
            yield tuple(run), rows
            run, rows = [], 0


def _variable(field: Any, schema: Any, path: Path, encoding: str | None) -> RawColumn:
    written_by_pandas = json.loads((schema.metadata or {}).get(b"pandas", "{}"))
    categorical = pa.types.is_dictionary(field.type) or any(
        column["name"] == field.name and column["pandas_type"] == "categorical"
        for column in written_by_pandas.get("columns", ())
    )
    if not categorical:
        return RawColumn(field.name)
    with pq.ParquetFile(path) as file:
        first = next(file.iter_batches(1, columns=[field.name]), None)
    has_order = first is not None and pa.types.is_dictionary(first.column(0).type)
    levels: list[str] = []
    # Bytes that are not text are refused only if the column is used.
    with suppress(pa.ArrowInvalid, UnicodeError, LookupError):
        if first is not None and has_order:
            levels = level_names(_decoded(first.column(0).dictionary, encoding))
    return RawColumn(field.name, levels=tuple(filter(None, levels)), measure="nominal")


def _digest(files: Sequence[WatchedFile]) -> str:
    digests = [file.digest for file in files]
    return digests[0] if len(digests) == 1 else sha256("".join(digests).encode()).hexdigest()
