"""Fit a table to the room it has: wrap its words, then shrink its type, then split it.

WeasyPrint and browsers size the columns themselves. Word and a terminal need the widths.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, inf

from anova_report.explain.document import Cell, Head, Table
from anova_report.render.digits import Piece, Written, aligned
from anova_report.render.measure import Measure, ems


@dataclass(frozen=True)
class Room:
    """The space for a table, in the units of `measure`.

    Words wrap to `narrowest` before type shrinks, and type shrinks to `smallest` times its size
    before the table splits. Spare room widens each column by up to `stretch`.
    Words are given `bold` times their width, since heads and totals are heavier. Words that follow
    numbers stand a further `indent` from them.
    """

    width: float
    measure: Measure
    gutter: float
    swatch: float
    narrowest: float
    smallest: float = 1.0
    stretch: float = 0.0
    bold: float = 1.0
    indent: float = 0.0


_SHORT_LINES = 9
TABLE_POINTS = 8.5
TEXT_POINTS = 6.5 * 72
PAGE = Room(
    TEXT_POINTS / TABLE_POINTS,
    ems,
    gutter=1.1,
    swatch=1.0,
    narrowest=8,
    smallest=0.84,
    stretch=9,
    bold=1.06,
    indent=1.2,
)
SCREEN = Room(inf, ems, gutter=0, swatch=0, narrowest=0)


@dataclass(frozen=True)
class GridEntry:
    """A cell as it is set. One that does not `wrap` is a number."""

    cell: Cell
    pieces: tuple[Piece, ...]
    numeric: bool
    wrap: bool

    @property
    def text(self) -> str:
        return str(self.cell.text)


@dataclass(frozen=True)
class GridLine:
    """A row as it is set. The first total under a run of rows is `ruled` off from them."""

    role: str
    entries: tuple[GridEntry, ...]
    ruled: bool


@dataclass(frozen=True)
class ColumnSpan:
    text: str
    count: int


@dataclass(frozen=True)
class Grid:
    """A table, or as many of its columns as fit. `groups` is empty if no head has a group.

    Each width but the first includes the gutter on its left. They shrink with the type, by `scale`.
    A `short` one can move whole to the next page without leaving a hole.
    """

    heads: tuple[Head, ...]
    groups: tuple[ColumnSpan, ...]
    lines: tuple[GridLine, ...]
    widths: tuple[float, ...]
    scale: float
    short: bool


@dataclass(frozen=True)
class _Column:
    """Its width at the least, with its cells unbroken, and with its head unbroken too."""

    head: Head
    entries: tuple[GridEntry, ...]
    least: float
    cells: float
    whole: float


def grids(table: Table, room: Room) -> list[Grid]:
    """The table in one part, or in several that each repeat its first column."""
    first, *others = (_column(table, index, room) for index in range(len(table.heads)))
    parts = [[first]]
    for run in _runs(first, others, room):
        if len(parts[-1]) > 1 and not _fits([*parts[-1], *run], room):
            parts.append([first])
        parts[-1] += run
    return [_grid(table, part, room) for part in parts]


def length(text: str) -> str:
    """Tells a style sheet how narrow a cell may get. A short one does not wrap."""
    width = _words_width(text, PAGE)
    return "short" if width <= PAGE.narrowest else "medium" if width <= 20 else "long"


def spans(heads: Sequence[Head]) -> tuple[ColumnSpan, ...]:
    """The row of group headings, if there is one."""
    if not any(head.group for head in heads):
        return ()
    runs = groupby(head.group for head in heads)
    return tuple(ColumnSpan(group, len(list(run))) for group, run in runs)


def _column(table: Table, index: int, room: Room) -> _Column:
    head = table.heads[index]
    cells = [row.cells[index] for row in table.rows if row.role != "heading"]
    entries = _numbers(cells, room.measure) if head.numeric else _words(cells)
    widths = [_width(entry, room) for entry in entries]
    least = [
        min(width, room.narrowest) if entry.wrap else width
        for entry, width in zip(entries, widths, strict=True)
    ]
    sharing = sum(other.group == head.group for other in table.heads)
    least += [min(_words_width(word, room), room.narrowest) for word in head.text.split()]
    least += [
        min(_words_width(word, room), room.narrowest) / sharing for word in head.group.split()
    ]
    unbroken = max([1.0, *least, *widths])
    whole = max(unbroken, _words_width(head.text, room))
    whole = max(whole, _words_width(head.group, room) / sharing)
    indent = room.indent if index and table.heads[index - 1].numeric > head.numeric else 0.0
    return _Column(head, entries, max([1.0, *least]) + indent, unbroken + indent, whole + indent)


def _words(cells: Sequence[Cell]) -> tuple[GridEntry, ...]:
    return tuple(
        GridEntry(cell, (Piece(str(cell.text)),), numeric=False, wrap=True) for cell in cells
    )


def _numbers(cells: Sequence[Cell], measure: Measure) -> tuple[GridEntry, ...]:
    pieces = aligned([cell.text for cell in cells], measure)
    return tuple(
        GridEntry(cell, parts, numeric=True, wrap=not isinstance(cell.text, Written))
        for cell, parts in zip(cells, pieces, strict=True)
    )


def _width(entry: GridEntry, room: Room) -> float:
    swatch = 0.0 if entry.cell.colour is None else room.swatch
    if entry.wrap:
        return swatch + _words_width(entry.text, room)
    return swatch + sum(room.measure(piece.text) + piece.gap for piece in entry.pieces)


def _words_width(text: str, room: Room) -> float:
    return room.measure(text) * room.bold


def _runs(first: _Column, others: Sequence[_Column], room: Room) -> Iterator[list[_Column]]:
    """The columns that should stay together: a group, where it fits."""
    for group, members in groupby(others, lambda column: column.head.group):
        run = list(members)
        if group and _fits([first, *run], room):
            yield run
        else:
            yield from ([column] for column in run)


def _least_width(columns: Sequence[_Column], room: Room) -> float:
    return sum(column.least for column in columns) + room.gutter * (len(columns) - 1)


def _fits(columns: Sequence[_Column], room: Room) -> bool:
    return _least_width(columns, room) * room.smallest <= room.width


def _grid(table: Table, columns: Sequence[_Column], room: Room) -> Grid:
    scale = min(max(room.width / _least_width(columns, room), room.smallest), 1.0)
    heads = tuple(column.head for column in columns)
    lines, widths = _lines(table, columns), _widths(columns, room, scale)
    height = sum(_height(line, widths, room) for line in lines)
    return Grid(heads, spans(heads), lines, widths, scale, short=height <= _SHORT_LINES)


def _height(line: GridLine, widths: Sequence[float], room: Room) -> int:
    """About how many lines of text a row takes."""
    if line.role == "heading":
        return 1
    shares = (
        _width(entry, room) / width for entry, width in zip(line.entries, widths, strict=True)
    )
    return max(1, *map(ceil, shares))


def _lines(table: Table, columns: Sequence[_Column]) -> tuple[GridLine, ...]:
    body = zip(*(column.entries for column in columns), strict=True)
    lines, above = [], ""
    for row in table.rows:
        entries = _words(row.cells) if row.role == "heading" else next(body)
        lines.append(GridLine(row.role, entries, ruled=(above, row.role) == ("body", "total")))
        above = row.role
    return tuple(lines)


def _widths(columns: Sequence[_Column], room: Room, scale: float) -> tuple[float, ...]:
    """Room goes first to cells, since each one that wraps costs a line, and then to heads."""
    total = room.width / scale - room.gutter * (len(columns) - 1)
    widths = [column.least for column in columns]
    widths = _grown(widths, [column.cells for column in columns], total)
    widths = _grown(widths, [column.whole for column in columns], total)
    widths = _grown(widths, [width + room.stretch for width in widths], total)
    return (widths[0], *(width + room.gutter for width in widths[1:]))


def _grown(widths: Sequence[float], wishes: Sequence[float], total: float) -> list[float]:
    """Share what is left of `total` evenly, and give no column more than its wish."""
    grown = list(widths)
    waiting = sorted(range(len(grown)), key=lambda index: wishes[index] - widths[index])
    for served, index in enumerate(waiting):
        share = max(total - sum(grown), 0.0) / (len(waiting) - served)
        grown[index] = min(wishes[index], grown[index] + share)
    return grown
