"""Find the table among rows of cells: its header, its width and its rows of data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from anova_report.errors import InputError
from anova_report.read.numbers import habits_of
from anova_report.read.table import Chunk, Habits, Variable, level_text, to_arrow

Row: TypeAlias = tuple[int, Sequence[Any]]  # Its line and its cells.

HEAD_ROWS = 1000
_CHUNK_CELLS = 500_000
_HABIT_COLUMNS = 200
_LONGEST_PREAMBLE = 10
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,:/ eE+-]*")
_SUMMARY = re.compile(
    r"(grand |sub)?totals?:?|(sum|mean|average|summe|gesamt|totaal|totale|moyenne):?", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    """A name for each cell of a usual row. Those after the first `named` are empty."""

    header_line: int
    names: tuple[str, ...]
    named: int

    def fits(self, cells: Sequence[str]) -> bool:
        """A row may lack the usual trailing separator, but must not have it and lack a field."""
        return len(cells) == len(self.names) or (len(cells) == self.named and _is_filled(cells[-1]))

    def variables(self) -> tuple[Variable, ...]:
        return tuple(Variable(name, untyped=True) for name in self.names)


def is_blank(cells: Iterable[Any]) -> bool:
    return not any(map(_is_filled, cells))


def find_layout(
    head: Sequence[Row], name: str, header_line: int, row_names: bool = False
) -> Layout:
    """`row_names` allows R's layout, in which the header has no cell above the first column."""
    rows = [row for row in head if not is_blank(row[1])]
    if not rows:
        raise InputError(f"{name} is empty: it has no column names and no rows.")
    if header_line and header_line not in dict(rows):
        raise InputError(f"--header-line {header_line} is blank or beyond the start of {name}.")
    line, header = (
        (header_line, dict(rows)[header_line]) if header_line else _header(rows, row_names)
    )
    names = [" ".join(level_text(cell).split()) if _is_filled(cell) else "" for cell in header]
    body = [cells for place, cells in rows if place > line]
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(names)
    if row_names and usual == len(names) + 1 and _has_row_names(body):
        return Layout(line, ("", *names), usual)
    named = max(position for position, text in enumerate(names) if text) + 1
    spare = (cells[len(names) :] for cells in body if len(cells) == usual)
    if usual < named or not all(map(is_blank, spare)):
        usual = len(names)
    return Layout(line, tuple([*names, *[""] * usual][:usual]), named)


def find_habits(head: Sequence[Row], layout: Layout, habits: Habits) -> Habits:
    width = len(layout.names)
    body = [cells for line, cells in head if line > layout.header_line and len(cells) == width]
    columns = (
        [cell for cell in column if isinstance(cell, str)] for column in zip(*body, strict=True)
    )
    return habits_of(
        (pa.array(column, pa.string()) for column in islice(columns, _HABIT_COLUMNS)), habits
    )


def chunks_of(rows: Iterable[Row], positions: Sequence[int], width: int) -> Iterator[Chunk]:
    """Rows of data, none of them blank, as chunks."""
    rows = iter(rows)
    while block := list(islice(rows, max(1000, _CHUNK_CELLS // width))):
        cells = {position: _column(block, position) for position in positions}
        lines = np.array([line for line, _ in block], dtype=np.int64)
        yield Chunk(lines, cells, summary_row(block[-HEAD_ROWS:]))


def is_summary_label(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_SUMMARY.fullmatch(cell.strip()))


def summary_row(rows: Sequence[Row]) -> tuple[int, str] | None:
    """The last row, if it alone carries a label such as "Total"."""
    line, last = rows[-1]
    for position, cell in enumerate(last):
        if is_summary_label(cell):
            above = (cells[position] for _, cells in rows[:-1] if position < len(cells))
            if len(rows) > 2 and cell not in above:
                return line, cell.strip()
    return None


def _column(block: Sequence[Row], position: int) -> Any:
    values = [cells[position] if position < len(cells) else None for _, cells in block]
    return to_arrow([None if value == "" else value for value in values])


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip(" \t\u00a0\x1a")) if isinstance(cell, str) else cell is not None


def _has_numbers(cells: Sequence[Any]) -> bool:
    return any(_NUMERIC.fullmatch(str(cell).strip()) for cell in cells)


def _has_row_names(body: Sequence[Sequence[Any]]) -> bool:
    return len({cells[0] for cells in body}) == len(body) and any(cells[-1] for cells in body)


def _header(rows: Sequence[Row], row_names: bool) -> Row:
    """The first row with a name for each column that the rows below it fill."""
    while len(rows) > 1 and str(rows[0][1][0]).startswith("#") and not _has_numbers(rows[1][1]):
        rows = rows[1:]  # A comment, since more words follow; "# of visits" could be a name.
    filled = [
        {position for position, cell in enumerate(cells) if _is_filled(cell)} for _, cells in rows
    ]
    lower = filled[len(filled) // 2 :]
    uses = Counter(position for positions in lower for position in positions)
    columns = sorted(position for position, count in uses.items() if 2 * count >= len(lower))
    # Row names have no name, so their column may be bare or, in R's layout, push the rest along.
    needed = [set(columns)]
    if len(columns) > 2:
        needed += [set(columns[1:]), set(columns[:-1])][: 1 + row_names]
    full = [index for index, own in enumerate(filled) if any(wanted <= own for wanted in needed)]
    first = full[0] if full else 0
    for index in full[1:]:
        if index <= _LONGEST_PREAMBLE and _follows_preamble(rows, index):
            return rows[index]
    if first and _has_numbers(rows[first][1]):
        # The first full row is data, so the header above it leaves some column unnamed.
        above = rows[first - 1][1]
        named = len(filled[first - 1]) + is_blank(above[:1])
        if 2 * named > len(columns) and not _has_numbers(above):
            return rows[first - 1]
    return rows[first]


def _follows_preamble(rows: Sequence[Row], index: int) -> bool:
    """Whether new words stand between a gap and numbers: a header under notes as wide as it."""
    line, cells = rows[index]
    below = rows[index + 1 :]
    after_gap = line > rows[index - 1][0] + 1 and bool(below) and _has_numbers(below[0][1])
    if not after_gap or _has_numbers(cells):
        return False
    others = (cell for _, other in (*rows[:index], *below) for cell in other)
    return set(filter(_is_filled, cells)).isdisjoint(others)
