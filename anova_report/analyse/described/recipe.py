"""The steps from the data file to the model, for another program to follow."""

import re
from dataclasses import dataclass, replace
from math import prod
from pathlib import PurePath

from anova_report.design.expressions import Expression
from anova_report.design.formula import resolve
from anova_report.design.layout import Layout
from anova_report.fit.models import Models
from anova_report.options import Options
from anova_report.read.cells.numbers import number_in
from anova_report.read.formats.statistics_files import FORMATS as LABELLED_FORMATS
from anova_report.read.source import Dialect, Source
from anova_report.read.subsets.condition import (
    ColumnTest,
    Combination,
    Condition,
    Value,
    parse_condition,
)
from anova_report.read.subsets.selection import comparisons

# Another program is told of these, or is not affected by them.
_HARMLESS_NOTES = ("hidden rows", "measured groups", "unlabelled groups")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PLAIN_TEXT = (".csv", ".tsv", ".txt", ".dat", ".tab", ".gz", ".bz2")


@dataclass(frozen=True)
class MissingCode:
    columns: tuple[str, ...]
    code: str


@dataclass(frozen=True)
class Recipe:
    """`complete` is whether the steps cover all that was done to the data.

    In the `condition`, a value of the form "name" is a column and any other is a literal.
    A private analysis has none, since it may name a person.
    """

    dialect: Dialect | None
    sheet: str | None
    names_to: str
    keeps_na: bool
    missing_codes: tuple[MissingCode, ...]
    outcome: Expression
    terms: tuple[tuple[Expression, ...], ...]
    strata: tuple[tuple[str, ...], ...]
    has_empty_cells: bool
    weights: str | None
    robust: str | None
    cluster: str | None
    pairs: str | None
    equal_weights: bool
    complete: bool
    condition: Condition | None


def recipe(models: Models, source: Source, options: Options) -> Recipe:
    layout, formula = models.layout, models.layout.formula
    condition = None
    if options.where and not options.private:
        condition = _resolved(parse_condition(options.where, options.period), formula.names)
    return Recipe(
        dialect=source.dialect,
        sheet=options.sheet,
        names_to=options.names_to,
        keeps_na=any(text.rpartition("=")[2] == "NA" for text in options.keep),
        missing_codes=tuple(_missing_code(setting, layout) for setting in options.na),
        outcome=formula.response.expression,
        terms=tuple(tuple(part.expression for part in term.parts) for term in formula.terms),
        strata=formula.strata,
        has_empty_cells=_has_empty_cells(layout),
        weights=options.weights,
        robust=options.sandwich,
        cluster=options.cluster,
        pairs=options.pairs,
        equal_weights=options.mean_weights == "equal",
        # A private source also leaves out the notes that a single cell can cause.
        complete=not options.private
        and _is_plainly_read(source, options)
        and (condition is None or _is_plain_condition(condition, source)),
        condition=condition,
    )


def _missing_code(setting: str, layout: Layout) -> MissingCode:
    name, equals, code = setting.partition("=")
    if equals and name:
        return MissingCode((resolve(name, layout.formula.names),), code)
    return MissingCode(layout.selection.columns, code if equals else name)


def _resolved(condition: Condition, names: tuple[str, ...]) -> Condition:
    """With each column under the data's own spelling."""
    if isinstance(condition, Combination):
        return replace(condition, parts=tuple(_resolved(part, names) for part in condition.parts))
    values = tuple(
        Value(resolve(value.text, names), "name")
        if value.form != "text" and resolve(value.text, names) in names
        else value
        for value in condition.values
    )
    return ColumnTest(resolve(condition.column, names), condition.operator, values)


def _has_empty_cells(layout: Layout) -> bool:
    """Whether some term's factors, nested ones too, leave combinations without rows."""
    return any(
        len(layout.cells[factors]) < prod(len(layout.levels[name]) for name in factors)
        for factors in {layout.roles.block_of(term).factors for term in layout.formula.terms}
    )


def _is_plainly_read(source: Source, options: Options) -> bool:
    """Whether a reader that skips and converts nothing would get the same values."""
    if options.letter_case == "merge" or options.date_order or options.decimal:
        return False
    notes = {note.kind for note in source.reading}.difference(_HARMLESS_NOTES)
    if source.dialect is None:
        # Another program takes the first sheet, and not the one that has the columns.
        guessed_sheet = _suffix(source) in _WORKBOOKS and not options.sheet
        return not (notes or options.header_line or guessed_sheet)
    told = {"title rows", "decimal comma"} if source.dialect.decimal == "," else {"title rows"}
    # Programs differ on how they read a date from text, even an ISO one.
    dated = any(column.kind == "date" for column in source.columns.values())
    return notes <= told and not dated and _suffix(source) in _PLAIN_TEXT


def _is_plain_condition(condition: Condition, source: Source) -> bool:
    """Here a month stands for all its days, levels have an order, and labels stand for codes."""
    return _suffix(source) not in LABELLED_FORMATS and all(
        value.form == "name"
        or number_in(value.text) is not None
        or (test.operator == "==" and not re.match(r"\d{4}-\d\d", value.text))
        for test in comparisons(condition)
        for value in test.values
    )


def _suffix(source: Source) -> str:
    return PurePath(source.name).suffix.lower()
