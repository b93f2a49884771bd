"""Table cells that keep the unrounded number behind their text."""

from collections.abc import Callable

from anova_report.analyse.records import Estimate
from anova_report.explain.document import Cell, Head
from anova_report.explain.templating.sentences import Sentences
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number

BLANK = Cell("")


def label_head(text: str) -> Head:
    return Head(text, numeric=False)


def number(value: float | None, show: Callable[[float | None], Number]) -> Cell:
    return Cell(show(value), value)


def whole(value: int | None) -> Cell:
    return BLANK if value is None else Cell(numbers.count(value), value)


def share(fraction: float | None) -> Cell:
    return number(fraction, numbers.percent)


def p(value: float | None) -> Cell:
    return number(value, numbers.p_value)


def f(value: float | None) -> Cell:
    return number(value, numbers.statistic)


def bounds(value: Estimate, scale: numbers.Scale) -> tuple[Cell, Cell]:
    """For the two columns of `interval_heads`."""
    return number(value.low, scale), number(value.high, scale)


def tested_heads(say: Sentences) -> tuple[Head, ...]:
    return *interval_heads(say), Head(say.words.p_head())


def interval_heads(say: Sentences) -> tuple[Head, Head]:
    group = say.words.interval_head()
    return Head(say.words.from_head(), group=group), Head(say.words.to_head(), group=group)
