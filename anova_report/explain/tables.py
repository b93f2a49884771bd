"""The rows of tables, from plain values, and the columns that they fill."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

from anova_report.analyse.records import Test
from anova_report.explain.document import Cell, Head, Row
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number, Range

if TYPE_CHECKING:  # The process that compiles the sentences must not load SciPy and pandas.
    from anova_report.analyse.sums.tables import Overall

# An int is a count. None is blank, and a column of nothing else is left out.
Item = Cell | Number | Range | str | int | None
Items = Sequence[Item]

_ABSENT = Cell("")


def row(*items: Item, total: bool = False) -> Row:
    return Row(tuple(map(_cell, items)), "total" if total else "body")


def heading(text: str) -> Row:
    return Row((Cell(text),), "heading")


def when(shown: object, *items: Item) -> Items:
    """For columns that only some reports have."""
    return items if shown else [None] * len(items)


def f_and_p(test: "Test | Overall") -> Items:
    return numbers.statistic(test.f_value), numbers.p_value(test.p_value)


def _cell(item: Item) -> Cell:
    if item is None or isinstance(item, Cell):
        return item or _ABSENT
    if isinstance(item, str | Range):
        return Cell(item)
    number = item if isinstance(item, Number) else numbers.count(item)
    return Cell(number, number.value)


def arranged(
    titles: Sequence[tuple[str, str]], rows: Sequence[Row]
) -> tuple[tuple[Head, ...], tuple[Row, ...]]:
    """Each title is a heading and its group's. A short row is blank in the last columns."""
    body = [each.cells for each in rows if each.role != "heading"]
    columns = [[c for cells in body for c in cells[i : i + 1]] for i in range(len(titles))]
    kept = [any(cell is not _ABSENT for cell in column) for column in columns]
    heads = (
        Head(text, any(map(_is_figure, column)), group)
        for (text, group), column in zip(titles, columns, strict=True)
    )
    padding = (_ABSENT,) * len(titles)
    return tuple(compress(heads, kept)), tuple(
        each if each.role == "heading" else Row((*compress(each.cells + padding, kept),), each.role)
        for each in rows
    )


def _is_figure(cell: Cell) -> bool:
    return cell.value is not None or not isinstance(cell.text, str)
