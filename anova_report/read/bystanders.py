"""The columns that the model does not use, which may show that some rows belong together.

They are read apart from the rest and matched to it by line. Nothing in them is ever refused.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array

from anova_report.errors import AnovaReportError, InputError
from anova_report.read.arrays import Array, Floats, Lines, among, is_text, plain
from anova_report.read.cells.numbers import MISSING_WORDS, NEVER_LEVELS
from anova_report.read.keeping.storage import KeptChunks, Store
from anova_report.read.table import Chunk, Chunks, RawTable

MOST_COLUMNS = 200
# Text is slow to parse, so its other columns are kept from the one reading, unless they would
# take more than this many bytes of the temporary folder for each row.
_MOST_KEPT = 256
_MEMORY_SHARE = 0.1
UNREADABLE = (InputError, pa.ArrowException, ValueError, TypeError, OverflowError)
# Whole numbers with more digits than a float holds are told apart as text.
_NUMBER = r"^[-+]?(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?$"


@dataclass(frozen=True)
class Bystanders:
    """`positions` are those that `chunks` takes, by name."""

    positions: Mapping[str, int]
    chunks: Chunks

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot reach the table, so it is sent the cells.
        positions, kept, store = self.readable(), KeptChunks(), Store()
        with suppress(*UNREADABLE):
            for chunk in self.chunks(sorted(positions.values())) if positions else ():
                kept.add(chunk, store)
        return Bystanders, (positions, kept)

    def readable(self) -> dict[str, int]:
        return {name: self.positions[name] for name in self.at(np.zeros(1, np.int64))}

    def at(self, lines: Lines) -> dict[str, Array]:
        """The cells on these lines, of every column that can be read."""
        if not self.positions:
            return {}
        try:
            cells = Cursor(self.chunks(sorted(self.positions.values()))).take(lines)
        except UNREADABLE:
            # One bad column spoils a reading of several, so those are tried again in halves.
            entries, half = list(self.positions.items()), len(self.positions) // 2
            parts = (entries[:half], entries[half:]) if half else ()
            found = (Bystanders(dict(part), self.chunks).at(lines) for part in parts)
            return {name: cells for each in found for name, cells in each.items()}
        return {name: cells[at] for name, at in self.positions.items() if at in cells}

    def keys(self, names: Sequence[str]) -> "LineKeys":
        """A key for every row. A row with a gap in these columns is like no other."""
        store, firsts, pieces = Store(_MEMORY_SHARE), [], []
        for chunk in self.chunks(sorted(self.positions[name] for name in names)):
            if len(chunk.lines):
                pieces.append(store.keep((chunk.lines, _row_keys(chunk)), 2 * chunk.lines.nbytes))
                firsts.append(int(chunk.lines[0]))
        return LineKeys(firsts, pieces)


@dataclass(frozen=True)
class LineKeys:
    """Each piece has some lines and their keys, and starts at its line in `firsts`."""

    firsts: Sequence[int]
    pieces: Sequence[Callable[[], tuple[Lines, NDArray[np.uint64]]]]

    def at(self, lines: Lines) -> NDArray[np.uint64]:
        first, last = (bisect_right(self.firsts, int(lines[end])) for end in (0, -1))
        pieces = [piece() for piece in self.pieces[max(0, first - 1) : last]]
        known, keys = map(np.concatenate, zip(*pieces, strict=True))
        start = np.searchsorted(known, lines[0])
        unbroken = slice(start, start + len(lines))
        is_unbroken = np.array_equal(known[unbroken], lines)
        return np.asarray(keys[unbroken if is_unbroken else np.searchsorted(known, lines)])


class Cursor:
    """Hands out the cells on ever later lines, reading no further than it must."""

    def __init__(self, chunks: Iterator[Chunk]) -> None:
        self._chunks = (chunk for chunk in chunks if len(chunk.lines))
        self._chunk = next(self._chunks, None)

    def take(self, lines: Lines) -> dict[int, Array]:
        pieces = []
        while len(lines) and (chunk := self._chunk):
            here, lines = np.split(lines, [np.searchsorted(lines, chunk.lines[-1], side="right")])
            if len(here):
                places = pa.array(np.searchsorted(chunk.lines, here))
                pieces.append({at: _taken(cells, places) for at, cells in chunk.cells.items()})
            if len(lines):
                self._chunk = next(self._chunks, None)
        if len(lines) or not pieces:
            return {}
        return {at: _joined([piece[at] for piece in pieces]) for at in pieces[0]}


class Shares:
    """Divides the bystanders among groups of rows, each share fit to send to another process."""

    def __init__(self, whole: Bystanders | None) -> None:
        self._positions = whole.readable() if whole else {}
        wanted = sorted(self._positions.values())
        self._cursor = Cursor(whole.chunks(wanted) if whole and wanted else iter(()))
        self._store = Store()
        self._kept = defaultdict[str | None, KeptChunks](KeptChunks)

    def add(self, lines: Lines, groups: Mapping[str | None, NDArray[np.intp]]) -> None:
        with suppress(*UNREADABLE):
            if cells := self._cursor.take(lines):
                table = pa.record_batch(list(cells.values()), list(map(str, cells)))
                for group, rows in groups.items():
                    own = dict(zip(cells, table.take(rows).columns, strict=True))
                    self._kept[group].add(Chunk(lines[rows], own), self._store)

    def of(self, group: str | None) -> Bystanders:
        return Bystanders(self._positions, self._kept[group])


def watched(table: RawTable, used: Collection[int]) -> tuple[RawTable, Bystanders]:
    """The table to read the columns in use from, and all its other columns."""
    named = [(v.name, at) for at, v in enumerate(table.variables) if v.name and at not in used]
    if len(named) > MOST_COLUMNS:
        named = named[: MOST_COLUMNS // 2] + named[-MOST_COLUMNS // 2 :]
    positions = dict(named)
    others = _Others(table, positions.values())
    return replace(table, chunks=others.keeping), Bystanders(positions, others.chunks)


class _Others:
    """A query run again may give other rows, so its columns are always kept from its one run."""

    def __init__(self, table: RawTable, positions: Collection[int]) -> None:
        self._table, self._positions = table, positions
        self._is_query = table.format == "SQL query"
        is_narrow_text = table.dialect and 0 < 8 * len(positions) <= _MOST_KEPT
        self._kept = KeptChunks() if self._is_query or is_narrow_text else None

    def keeping(self, wanted: Sequence[int]) -> Iterator[Chunk]:
        store, also = Store(_MEMORY_SHARE), self._positions if self._kept else ()
        for chunk in self._table.chunks(sorted({*wanted, *also})):
            if self._kept:
                own = _only(self._positions, chunk)
                size = sum(cells.nbytes for cells in own.cells.values())
                if self._is_query or size <= _MOST_KEPT * len(own.lines):
                    with self._while_there_is_room():
                        self._kept.add(own, store)
                else:
                    self._kept = None
            yield chunk
        with self._while_there_is_room():
            store.finish()

    @contextmanager
    def _while_there_is_room(self) -> Iterator[None]:
        """A file can be read again instead."""
        try:
            yield
        except AnovaReportError:
            if self._is_query:
                raise
            self._kept = None

    def chunks(self, wanted: Sequence[int]) -> Iterator[Chunk]:
        return (_only(wanted, chunk) for chunk in (self._kept or self._table.chunks)(wanted))


def _only(positions: Collection[int], chunk: Chunk) -> Chunk:
    """A chunk may hold more than was asked for. Batches know stacked rows by their numbers."""
    lines = chunk.lines if chunk.numbers is None else chunk.numbers
    return Chunk(lines, {at: chunk.cells[at] for at in positions})


def distinct(cells: Array) -> tuple[NDArray[np.int64], Floats, Array]:
    """Each cell's position among the different cells, or −1; their numbers, or NaN; their text.

    The text is None for a column that holds nothing but numbers.
    """
    coded = cells.dictionary_encode()
    codes = pc.fill_null(coded.indices, -1).to_numpy().astype(np.int64)
    values = coded.dictionary
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        numbers = values.cast(pa.float64(), safe=False).to_numpy()
        if pa.types.is_floating(values.type) or np.abs(numbers).max(initial=0) < 1e15:
            return np.where(np.append(np.isfinite(numbers), False)[codes], codes, -1), numbers, None
    text = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    absent = among(text, MISSING_WORDS | NEVER_LEVELS | {""})
    numeric = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
    numbers = numeric.cast(pa.float64()).to_numpy(zero_copy_only=False)
    codes = np.where(np.append(absent, True)[codes], -1, codes)
    return codes, numbers, text if (np.isnan(numbers) & ~absent).any() else None


def cell_keys(numbers: Floats, text: Array) -> NDArray[np.uint64]:
    """One key for one value, whether a chunk holds it as a number or as text."""
    keys: NDArray[np.uint64] = hash_array(numbers + 0.0)
    if text is not None:
        words = np.isnan(numbers)
        spelt = text.filter(words).to_numpy(zero_copy_only=False)
        keys[words] = hash_array(spelt, categorize=False)
    return keys


def _row_keys(chunk: Chunk) -> NDArray[np.uint64]:
    keys, gaps = np.zeros(len(chunk.lines), np.uint64), np.zeros(len(chunk.lines), bool)
    for at in sorted(chunk.cells):
        codes, numbers, text = distinct(usable(chunk.cells[at]))
        keys = keys * np.uint64(1_000_003) + np.append(cell_keys(numbers, text), keys[:1])[codes]
        gaps |= codes < 0
    return np.where(gaps, chunk.lines.astype(np.uint64), keys)


def usable(cells: Array) -> Array:
    """Numbers or text. Cells that are neither, such as lists, count as missing."""
    with suppress(*UNREADABLE):
        cells = plain(cells)
        numeric = pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)
        return cells if numeric or is_text(cells) else cells.cast(pa.large_string())
    return pa.nulls(len(cells), pa.large_string())


def _taken(cells: Array, places: Array) -> Array:
    with suppress(*UNREADABLE):
        return usable(cells.take(places))
    return usable(cells).take(places)


def _joined(pieces: Sequence[Array]) -> Array:
    if len({piece.type for piece in pieces}) > 1:
        pieces = [piece.cast(pa.large_string()) for piece in pieces]
    return pa.concat_arrays(pieces)
