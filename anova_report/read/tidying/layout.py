"""Find the table among rows of cells: its header, its width and its rows of data."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from anova_report.errors import InputError
from anova_report.read.arrays import among, to_arrow, trimmed
from anova_report.read.cells.numbers import ABSENT, evident_mark, look_like_numbers
from anova_report.read.notes import MOST_LINES, NoteKind, ReadingNote
from anova_report.read.table import Chunk, Habits, RawColumn
from anova_report.read.tidying.headers import Header, find_header
from anova_report.read.tidying.rows import (
    Row,
    cell_at,
    has_numbers,
    is_blank,
    is_filled,
    number_columns,
)

HEAD_ROWS = 1000
_CHUNK_CELLS = 500_000
_HABIT_COLUMNS = 200


@dataclass(frozen=True)
class TableLayout:
    """A name for each cell of a usual row. Those after the first `named` are empty.

    `words` are the texts in the first rows of data, sorted.
    """

    header: Header
    last_heading: int  # The line after which the data starts.
    names: tuple[str, ...]
    named: int
    number_columns: tuple[int, ...]
    words: tuple[str, ...]
    title_lines: tuple[int, ...]

    def fits(self, cells: Sequence[str]) -> bool:
        """A row may lack the usual trailing separator, but must not have it and lack a field."""
        return len(cells) == len(self.names) or (len(cells) == self.named and is_filled(cells[-1]))

    def has_seen(self, text: str) -> bool:
        """Whether the data holds this text, or one that starts with it."""
        following = cell_at(self.words, bisect_left(self.words, text))
        return following is not None and following.startswith(text)

    def variables(self) -> tuple[RawColumn, ...]:
        units = {position: cell_at(self.header.units, position) for position in self.number_columns}
        return tuple(
            RawColumn(name, untyped=True, unit=units.get(position) or None)
            for position, name in enumerate(self.names)
        )

    def notes(self, summaries: Iterable[int], footnotes: Iterable[int]) -> tuple[ReadingNote, ...]:
        """On the rows that are not data: those above it, and those at these lines."""
        skipped: dict[NoteKind, list[int]] = {
            "title rows": list(self.title_lines),
            "header rows": list(self.header.others),
            "units row": list(filter(None, [self.header.units_line])),
            "summary rows": sorted(summaries),
            "footnotes": sorted(footnotes),
        }
        return tuple(
            ReadingNote(kind, None, len(lines), tuple(lines[:MOST_LINES]))
            for kind, lines in skipped.items()
            if lines
        )


def find_layout(
    head: Sequence[Row], name: str, header_line: int, row_names: bool = False
) -> TableLayout:
    """`row_names` allows R's layout, in which the header has no cell above the first column."""
    rows = [row for row in head if not is_blank(row[1])]
    if not rows:
        raise InputError(f"{name} is empty: it has no column names and no rows.")
    if header_line and header_line not in dict(rows):
        raise InputError(f"--header-line {header_line} is blank or beyond the start of {name}.")
    header = find_header(rows, header_line, row_names)
    last = max(header.line, header.units_line or 0, *header.others)
    body = [row for row in rows if row[0] > last]
    names, named = _names(header.names, [cells for _, cells in body], row_names)
    numeric = tuple(position for position in number_columns(body) if position < named)
    full = (cells for _, cells in body if _is_data(cells, len(names), numeric))
    words = sorted({cell for cells in full for cell in cells if isinstance(cell, str)})
    titles = tuple(line for line, _ in rows if line < header.line)
    return TableLayout(header, last, names, named, numeric, tuple(words), titles)


def find_habits(head: Sequence[Row], layout: TableLayout, habits: Habits) -> Habits:
    """Those that the columns of numbers show in the first rows."""
    width, marks, words = len(layout.names), [], set[str]()
    body = [cells for line, cells in head if line > layout.last_heading and len(cells) == width]
    for column in islice(zip(*body, strict=True), _HABIT_COLUMNS):
        cells = [cell for cell in column if isinstance(cell, str)]
        text = trimmed(pa.array(cells, pa.string())).drop_null()
        absent, numeric = among(text, ABSENT), look_like_numbers(text)
        if numeric.any() and (numeric | absent).all():
            marks.append(evident_mark(text))
            words.update(text.filter(absent).to_pylist())
    lead = marks.count(".") - marks.count(",")
    mark = "." if lead > 0 else "," if lead < 0 else None
    return replace(habits, mark=mark, missing_words=frozenset(words))


def chunks_of(rows: Iterable[Row], positions: Sequence[int], width: int) -> Iterator[Chunk]:
    """Rows of data, none of them blank, as chunks."""
    rows = iter(rows)
    while block := list(islice(rows, max(1000, _CHUNK_CELLS // width))):
        cells = {position: _column(block, position) for position in positions}
        yield Chunk(np.array([line for line, _ in block], dtype=np.int64), cells)


def _is_data(cells: Sequence[Any], width: int, numeric: Sequence[int]) -> bool:
    if numeric and len(cells) == width:
        return has_numbers(cells[position] for position in numeric)
    return len(cells) == width and sum(map(is_filled, cells)) > 1


def _names(
    names: list[str], body: Sequence[Sequence[Any]], row_names: bool
) -> tuple[tuple[str, ...], int]:
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(names)
    if row_names and usual == len(names) + 1 and _has_row_names(body):
        return ("", *names), usual
    named = max(position for position, text in enumerate(names) if text) + 1
    spare = (cells[len(names) :] for cells in body if len(cells) == usual)
    if usual < named or not all(map(is_blank, spare)):
        usual = len(names)
    return tuple([*names, *[""] * usual][:usual]), named


def _column(block: Sequence[Row], position: int) -> Any:
    values = (cell_at(cells, position) for _, cells in block)
    return to_arrow([None if value == "" else value for value in values])


def _has_row_names(body: Sequence[Sequence[Any]]) -> bool:
    return len({cells[0] for cells in body}) == len(body) and any(cells[-1] for cells in body)
