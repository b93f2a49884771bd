"""Tables from plain lists, and the columns that an estimate takes in one."""

from collections.abc import Iterable

from anova_report.analyse.records import Estimate
from anova_report.explain.document import Cell, Head, Row, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.templating.sentences import Sentences
from anova_report.explain.wording.numbers import Scale

Heads = list[Head | str]


def table(
    key: str,
    caption: str,
    heads: Iterable[Head | str],
    rows: Iterable[Row],
    notes: Iterable[str] = (),
    detail: bool = False,
) -> Table:
    """Of the headings given as text, the first is over labels and the others over numbers."""
    made = (Head(head, i > 0) if isinstance(head, str) else head for i, head in enumerate(heads))
    return Table(key, caption, tuple(made), tuple(rows), tuple(filter(None, notes)), detail)


def under(group: str, heads: Iterable[str]) -> list[Head]:
    return [Head(text, group=group) for text in heads]


def row(*items: Cell | str, total: bool = False) -> Row:
    made = tuple(Cell(item) if isinstance(item, str) else item for item in items)
    return Row(made, "total" if total else "body")


def heading(text: str) -> Row:
    return Row((Cell(text),), "heading")


def estimate(say: Sentences, value: Estimate, scale: Scale) -> Cell:
    if value.estimate is None:
        return Cell(say.words.not_estimable())
    return cells.number(value.estimate, scale)


def tested(say: Sentences, value: Estimate, scale: Scale) -> tuple[Cell, ...]:
    """An estimate, and then the columns of `cells.tested_heads`."""
    return estimate(say, value, scale), *cells.bounds(value, scale), cells.p(value.p_value)
