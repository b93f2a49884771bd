"""What was read and lost, each column and term as it is used, and what looks like a mistake."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product, takewhile
from math import inf, prod, sqrt
from typing import Literal

from anova_report.analyse.records import about_rows
from anova_report.design.expressions import LOG_BASES
from anova_report.design.formula import Formula, Part
from anova_report.fit.models import Models
from anova_report.fit.small_groups import SMALL_GROUP
from anova_report.fit.summary import FEW_VALUES, MISSING_CODES, Summary
from anova_report.fit.survey import Survey
from anova_report.options import Options
from anova_report.read.source import Source

MANY_DROPPED = 0.1
FEW_CLUSTERS = 20
# In standard deviations of the kept rows, and in standard errors.
DROPPED_DIFFER = (0.3, 3.5)

_RATING_CODES = MISSING_CODES | {8.0}
# The share of rows from which the top of a scale is in ordinary use.
_FULL_TOP = 0.05

Role = Literal["outcome", "predictor", "predictions", "weights", "clusters", "groups", "other"]
_LISTED_CELLS = 10


@dataclass(frozen=True)
class Loss:
    """Rows that one column would cost. A row can be lost to several columns."""

    column: str
    reason: str
    rows: int


@dataclass(frozen=True)
class RowCounts:
    """`read` is `excluded` by the condition, plus `dropped`, `set_aside` and `used`."""

    read: int
    used: int
    excluded: int
    dropped: int
    total_weight: float
    clusters: int | None
    losses: tuple[Loss, ...]
    set_aside: int = 0

    @property
    def few_clusters(self) -> bool:
        return self.clusters is not None and self.clusters < FEW_CLUSTERS


@dataclass(frozen=True)
class ColumnUse:
    """Unweighted, over the rows used. An absorbed factor's `levels` are counted, not listed."""

    name: str
    role: Role
    kind: Literal["number", "date", "factor"]
    label: str | None
    levels: tuple[str, ...]
    mean: float | None
    spread: float | None
    low: float | None = about_rows(None)
    high: float | None = about_rows(None)
    unit: str | None = None
    scores: tuple[str, ...] = ()
    absorbed_levels: int | None = None


@dataclass(frozen=True)
class PartUse:
    """A variable as the formula writes it: a plain column, or a `function` of `columns`."""

    text: str
    function: str
    columns: tuple[str, ...]
    operand: str | None
    is_factor: bool


@dataclass(frozen=True)
class Response:
    """`log_base` is given where the outcome is a logarithm, so that differences are ratios.

    A `binary` outcome is 0 or 1, so that differences are between rates.
    """

    name: str
    mean: float
    log_base: float | None
    binary: bool


@dataclass(frozen=True)
class Mistake:
    """`codes`: a slope on a few whole numbers, of which there are `count`.

    `missing code`: `count` rows hold `value`, far outside the rest. A private analysis
    does not give the value of very few rows.
    `dropped differ`: the mean, or the share of `level`, is `value` in dropped rows and `kept` in
    the rows used.
    """

    kind: Literal["codes", "missing code", "many dropped", "dropped differ"]
    column: str | None
    count: int
    value: float | None = None
    kept: float | None = None
    level: str | None = None


def row_counts(survey: Survey) -> RowCounts:
    return RowCounts(
        survey.read + survey.set_aside,
        survey.used,
        survey.excluded,
        survey.read - survey.excluded - survey.used,
        survey.weight,
        len(survey.clusters) or None,
        tuple(Loss(name, reason, rows) for (name, reason), rows in sorted(survey.losses.items())),
        survey.set_aside,
    )


def column_uses(
    models: Models, source: Source, options: Options, main: Formula | None = None
) -> tuple[ColumnUse, ...]:
    layout, uses = models.layout, []
    for name in layout.selection.columns:
        column = source.columns[name]
        role: Role = "predictions" if name in options.predicted else "predictor"
        if name in layout.formula.response.expression.columns:
            role = "outcome"
        elif main and name in main.also:
            role = "other"
        elif name in set(layout.formula.groupings) - set(layout.formula.columns):
            role = "groups"
        elif name not in layout.formula.columns:
            role = "weights" if name == options.weights else "clusters"
        numbers: tuple[float | None, float | None, float | None, float | None] = (None,) * 4
        if column.kind != "factor":
            summary = models.survey.of(name)
            numbers = (summary.mean, summary.spread, summary.low, summary.high)
        levels = layout.levels.get(name, ())
        use = ColumnUse(name, role, column.kind, column.label, levels, *numbers)
        if layout.absorbed and name == layout.roles.absorbed:
            use = replace(use, absorbed_levels=len(layout.absorbed.keys))
        uses.append(replace(use, unit=column.unit, scores=column.scores))
    return tuple(uses)


def part_use(models: Models, part: Part) -> PartUse:
    expression = part.expression
    operand = expression.operands[0].column or None if len(expression.operands) == 1 else None
    is_factor = bool(models.layout.roles.factor_of(part))
    return PartUse(part.text, expression.function, expression.columns, operand, is_factor)


def response(models: Models) -> Response:
    part, ones = models.layout.formula.response, models.factor[:, 0]
    mean = models.centre + float(ones @ models.factor[:, -1] / (ones @ ones))
    column = part.expression.column
    binary = set(models.survey.of(column).values or ()) == {0, 1} if column else False
    return Response(part.text, mean, LOG_BASES.get(part.expression.function), binary)


def mistakes(models: Models, source: Source) -> tuple[Mistake, ...]:
    survey, formula = models.survey, models.layout.formula
    numbers = {n: survey.of(n) for n in formula.columns if source.columns[n].kind == "number"}
    found = [mistake for name, s in numbers.items() for mistake in _missing_codes(name, s, survey)]
    dropped = row_counts(survey).dropped - survey.weightless
    if dropped >= MANY_DROPPED * (dropped + survey.used):
        found.append(Mistake("many dropped", None, dropped))
    differing = sorted(_differences(models, numbers), key=lambda pair: -pair[0])
    return (*found, *(mistake for _, mistake in differing[:1]))


def _missing_codes(name: str, summary: Summary, survey: Survey) -> Iterator[Mistake]:
    codes = _codes_off_the_scale(summary.values or {}) or _codes_far_out(summary)
    for code, count in sorted(codes.items()):
        secret = survey.private and count < SMALL_GROUP
        yield Mistake("missing code", name, count, None if secret else code)


def _codes_off_the_scale(counts: Mapping[float, int]) -> dict[float, int]:
    """A rating takes every whole value from 0 or 1 to its top, and its codes lie past a gap."""
    scale = list(takewhile(counts.__contains__, range(int(0 not in counts), FEW_VALUES + 1)))
    codes = {value: count for value, count in counts.items() if value not in scale}
    if len(scale) < 2 or not codes.keys() <= _RATING_CODES or scale[0] - 1 in codes:
        return {}
    # A count thins out toward its top, and a stray high one is no code.
    thin = counts[scale[-1]] < max(3, _FULL_TOP * sum(counts.values())) or scale[0] == 0
    gap = min((abs(code - scale[-1]) for code in codes), default=0)
    piled = sum(codes.values()) >= max(3, counts[scale[-1]] if scale[0] == 0 else 0)
    return codes if piled or (not thin and gap > 2) else {}


def _codes_far_out(summary: Summary) -> dict[float, int]:
    low, high, found = summary.plain_low, summary.plain_high, {}
    for code, count in summary.codes.items():
        # One digit is a common real value, so it must stand further out.
        least_gap = (3 if abs(code) < 10 else 1) * (high - low)
        if count >= 3 and summary.values is None:
            # A tail of real values thins out. It does not pile up on one value past a gap.
            least_gap = min(
                least_gap, 5 if count >= 0.02 * summary.count else max(5, (high - low) / 4)
            )
            # Nor does an amount that is never negative stop just short of zero.
            if code < 0 <= low and (low >= 1 or high >= 200):
                least_gap = 0
        if low < high < inf and max(code - high, low - code) > least_gap:
            found[code] = count
    return found


def _differences(models: Models, numbers: dict[str, Summary]) -> Iterator[tuple[float, Mistake]]:
    survey = models.survey
    for name, kept in numbers.items():
        lost = survey.lost_numbers[name]
        if size := _gap(lost.mean, lost.count, kept.mean, kept.spread, kept.count):
            yield size, Mistake("dropped differ", name, lost.count, lost.mean, kept.mean)
    for name, levels in models.layout.levels.items():
        total = sum(count for (column, _), count in survey.lost_levels.items() if column == name)
        for level, count in zip(levels, models.layout.cells[name,].counts.tolist(), strict=True):
            was, share = survey.lost_levels[name, level] / max(1, total), count / survey.used
            # The wider of the two spreads, since rare levels are far from normal.
            spread = sqrt(max(share * (1 - share), was * (1 - was)))
            if size := _gap(was, total, share, spread, survey.used):
                yield size + 1e-9 * was, Mistake("dropped differ", name, total, was, share, level)


def _gap(lost: float, lost_rows: int, kept: float, spread: float, kept_rows: int) -> float:
    """The difference in standard deviations, or 0 if it is slight or could be chance."""
    if lost_rows < max(SMALL_GROUP, 0.02 * kept_rows) or not spread:
        return 0.0
    size = abs(lost - kept) / spread
    beyond_chance = size / sqrt(1 / lost_rows + 1 / kept_rows) >= DROPPED_DIFFER[1]
    return size if size >= DROPPED_DIFFER[0] and beyond_chance else 0.0


@dataclass(frozen=True)
class TermUse:
    """`empty_cells` lists the first combinations of its crossed factors that have no rows."""

    term: str
    parts: tuple[PartUse, ...]
    inside: tuple[str, ...]
    empty_cell_count: int
    empty_cells: tuple[dict[str, str], ...]


def term_use(models: Models, position: int) -> TermUse:
    layout, term = models.layout, models.terms[position]
    factors = layout.roles.block_of(term).factors
    inside = models.inside([position])
    alone = {layout.roles.block_of(models.terms[i]).factors for i in inside}
    count, listed = 0, []
    # A factor without a term of its own is nested, and is not expected to fill every cell.
    if all((name,) in alone for name in factors):
        levels, seen = [layout.levels[name] for name in factors], layout.cells[factors].positions
        count = prod(map(len, levels)) - len(seen)
        empty = (cell for cell in product(*(range(len(v)) for v in levels)) if cell not in seen)
        listed = [
            {name: layout.levels[name][code] for name, code in zip(factors, cell, strict=True)}
            for cell in islice(empty, min(count, _LISTED_CELLS))
        ]
    parts = tuple(part_use(models, part) for part in term.parts)
    return TermUse(term.name, parts, models.names(inside), count, tuple(listed))
