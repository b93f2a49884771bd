"""Rows of cells, as text files and sheets have them before any column is known."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from anova_report.read.cells.numbers import CURRENCY

Row: TypeAlias = tuple[int, Sequence[Any]]  # Its line and its cells.

_NUMERIC = re.compile(
    rf"[-+−(]?{CURRENCY}? ?[.,]?\d[\d.,:/ \u00a0\u202f'’eE+-]*"
    rf"(?:%| ?%?\)|{CURRENCY}|(?<= )[^\s\d]{{1,5}})?"
)


def is_filled(cell: Any) -> bool:
    return bool(cell.strip(" \t\u00a0\x1a")) if isinstance(cell, str) else cell is not None


def is_blank(cells: Iterable[Any]) -> bool:
    return not any(map(is_filled, cells))


def is_numeric(cell: Any) -> bool:
    """Whether a cell is roughly a number, a date or a time."""
    if isinstance(cell, str):
        return bool(_NUMERIC.fullmatch(cell.strip()))
    return cell is not None and not isinstance(cell, bool)


def has_numbers(cells: Iterable[Any]) -> bool:
    return any(map(is_numeric, cells))


def cell_at(cells: Sequence[Any], position: int) -> Any:
    return cells[position] if position < len(cells) else None


def number_columns(rows: Sequence[Row]) -> tuple[int, ...]:
    """The columns in which most of the filled cells are numbers."""
    sample = [cells for _, cells in rows[:: max(1, len(rows) // 100)]]
    found = []
    for position in range(max(map(len, sample), default=0)):
        filled = [cell for cells in sample if is_filled(cell := cell_at(cells, position))]
        if 2 * sum(map(is_numeric, filled)) > len(filled):
            found.append(position)
    return tuple(found)
