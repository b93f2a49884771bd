"""Leave out the notes that people write below a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from anova_report.read.tidying.layout import TableLayout
from anova_report.read.tidying.rows import Row, is_filled, is_numeric

_MOST_NOTES = 200
_MARKER = re.compile(r"[*`†‡§¹²³©(\[]|# |(notes?|sources?|n\.?b)\b|[^\d:]+:(\s|$)", re.IGNORECASE)


def without_footnotes(
    rows: Iterable[Row], layout: TableLayout, previous: int, skipped: set[int]
) -> Iterator[Row]:
    """The rows after line `previous`, none of them blank. What data follows is no footnote."""
    held: list[Row] = []
    above: Row = (previous, ())
    for row in rows:
        set_apart = bool(held) or _has_gap(above, row[0])
        if len(held) < _MOST_NOTES and is_note(row[1], layout, set_apart):
            held.append(row)
        else:
            yield from held
            held.clear()
            yield row
        above = row
    skipped.update(line for line, _ in held)


def _has_gap(above: Row, line: int) -> bool:
    """Whether a blank line follows a row, which may itself take several."""
    gap = line - above[0] - 1
    return gap > 0 and gap > sum(str(cell).count("\n") for cell in above[1])


def is_note(cells: Sequence[Any], layout: TableLayout, set_apart: bool) -> bool:
    """Whether a row is prose, and not a row of data with gaps or a line that was cut short."""
    fits = layout.fits(cells)
    if fits and any(is_numeric(cells[position]) for position in layout.number_columns):
        return False
    position, first = next(each for each in enumerate(cells) if is_filled(each[1]))
    if not isinstance(first, str) or is_numeric(first) or layout.has_seen(first):
        return False
    filled, marked = sum(map(is_filled, cells)), bool(_MARKER.match(first.strip()))
    if fits and filled >= layout.named:
        return marked and set_apart and bool(layout.number_columns)
    wordy = len(first.split()) > (1 if position in layout.number_columns else 2)
    if fits and filled > 1 and not layout.number_columns:
        return marked
    return marked or set_apart or (wordy and filled == 1)
