"""Numbers that were fitted as a straight line, though the outcome bends with them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from anova_report.analyse.checking.diagnostics import BEYOND_CHANCE, CURVE_SHARE, Check
from anova_report.analyse.checking.measured import Gain, Measured, Screen, bends
from anova_report.analyse.checking.retold import Retold, beside_bends
from anova_report.analyse.checking.variants import Variants
from anova_report.analyse.described.variables import Change, Variable
from anova_report.analyse.estimates.effects import Effect, Effects, Prediction
from anova_report.analyse.estimates.profiles import weighted_sum
from anova_report.analyse.records import Test
from anova_report.analyse.sums.collinearity import has_near_twin
from anova_report.analyse.uncertainty.covariance import mean_square
from anova_report.analyse.uncertainty.record import Units
from anova_report.design.expressions import Expression, Floats, column
from anova_report.design.formula import Part, Term
from anova_report.fit.small_groups import SMALL_GROUP

Bend = Literal["peak", "trough", "wave", "flattens", "steepens", "uneven"]

# A bend is told if it takes this share of the error, or of what the line itself explains.
_LARGE_BEND = 0.1
# On so few df, as with few units, a test of several contrasts can hardly reach the stricter level.
_CONFIRMED, _FEW_DF = 0.01, 12
# If the ordinary F ratio is this many times the one in force, the bend may only trace the units.
_OVERSTATED = 5
_MOST_CURVES = 3
_LEAST_PART = 0.05
_POINTS = 13
_SPREAD = np.linspace(0.05, 0.95, 10)
_FEW_VALUES = 6
# A curve turns round if it comes back by this share of its height, and clearly.
_LEAST_RETURN = 1 / 6
_SLOPE_RATIO, _STEADY = 1.5, 0.85


@dataclass(frozen=True)
class MissedCurve:
    """From the model with a bend allowed. `test` and `share` (of the total) are of the bend alone.

    `effects` run from the low end to `middle`, and on to the high end. `middle` is where a
    "peak" or "trough" turns round, and otherwise near the median. A "wave" turns twice, and has the
    effects on each side of its largest turn. `term` names the line's finding.
    The first curve's `others` are the findings that allowing for the bends changes.
    """

    term: str
    variable: str
    test: Test
    share: float
    bend: Bend
    middle: float
    effects: tuple[Effect, Effect]
    predictions: tuple[Prediction, ...]
    others: tuple[Retold, ...] = ()


def missed_curves(
    sample: Measured,
    screen: Screen,
    variants: Variants,
    skipped: Collection[str],
    units: Units | None,
) -> tuple[Check | None, tuple[MissedCurve, ...]]:
    """The check of the model's shape, and the curves that are large enough to be told."""
    variables = variants.effects.profiles.variables
    curves: dict[str | None, Floats] = {
        name: sample.columns_of(variable.parts[0])[:, 0]
        for name, variable in variables.items()
        if not (variable.levels or variable.absorbed) and name not in skipped
    }
    # Fitted values have no curve to test if a label or a code is in them, or only rounding.
    if curves and not skipped and np.ptp(sample.seen.fitted) > 1e-9 * np.ptp(sample.outcome):
        curves[None] = sample.seen.fitted
    # Where every unit has the same conditions, the differences among units cannot hide a bend.
    within = units and units.paired and curves.keys().isdisjoint(units.constant)
    part = max(1 - (units.correlation or 0), _LEAST_PART) if units and within else 1.0
    checks = list(_bent_in_turn(screen, curves, sample.screen.ss_residual, part))
    bent = {check.about: check.size for check in checks if check.failed and check.about}
    large = [name for name in bent if _is_worth_telling(variables[name], bent[name], variants)]
    if not large:
        return next(iter(checks), None), ()
    # All bends are allowed at once, or one would stand in for another that it moves with.
    values = {
        name: np.sort(sample.rows.numbers[name]) for name in bent if name in sample.rows.numbers
    }
    terms = {name: _bend_term(name, values[name]) for name in values}
    if (again := variants.with_terms(list(terms.values()))) is None:
        return checks[0], ()
    tests = {name: _test_of_bend(again, term) for name, term in terms.items()}
    real = [name for name, test in tests.items() if _is_confirmed(test, again)]
    told = []
    for name in (name for name in large if name in real):
        if shape := _shape(again, name, values):
            line, share = Term(variables[name].parts).name, tests[name].sum_sq / variants.ss_total
            told.append(MissedCurve(line, name, tests[name], share, *shape))
    if told:
        told[0] = replace(told[0], others=tuple(beside_bends(variants.effects, again, [*bent])))
    # Under the errors in force, a bend may be no more than chance.
    return checks[0] if real else replace(checks[0], failed=False), tuple(told)


def _is_confirmed(test: Test, effects: Effects) -> bool:
    if not test.clear or test.passes(_CONFIRMED):
        return test.clear
    ordinary = test.sum_sq / test.df / mean_square(effects.inference.models.full)
    return (test.df_residual or 0) < _FEW_DF and ordinary < _OVERSTATED * (test.f_value or 0)


def _bent_in_turn(
    screen: Screen, curves: Mapping[str | None, Floats], error: float, part: float
) -> Iterator[Check]:
    """The worst bend, then the worst once that is allowed for. Sizes are shares of `error`."""
    left = dict(curves)
    for _ in range(_MOST_CURVES):
        # A square is the surer test of one bend, and a spline sees an S.
        tried = {
            name: min(
                (screen.gain(each, part) for each in ((v - v.mean())[:, None] ** 2, bends(v))),
                key=_by_chance,
            )
            for name, v in left.items()
        }
        if not (gains := {name: gain for name, gain in tried.items() if gain.share}):
            return
        # A named variable is better advice than the fitted values (Tukey's test).
        about = max(gains, key=lambda name: gains[name].excess * (1 if name else 0.5))
        p_value = min(1.0, 2 * len(gains) * gains[about].p_value)
        share = gains[about].share * part * screen.ss_residual / error
        failed = share >= CURVE_SHARE and p_value < BEYOND_CHANCE
        yield Check(share, p_value, failed, about)
        if not (failed and about):
            return
        screen = screen.plus(bends(left.pop(about)))


def _is_worth_telling(variable: Variable, share: float, variants: Variants) -> bool:
    effects, term = variants.effects, Term(variable.parts).name
    if variable.shape == "range" or len(Term(variable.parts).columns) > 1:
        return False
    if term not in effects.subjects or has_near_twin(
        effects.inference.models, effects.subjects[term]
    ):
        return False
    error, line = effects.inference.models.full.ss_residual, effects.finding(term).test.sum_sq
    return share * error >= _LARGE_BEND * min(error, line)


def _test_of_bend(effects: Effects, bend: Term) -> Test:
    models = effects.inference.models
    added = frozenset({models.terms.index(bend)})
    return effects.inference.test_of_effect(models.gain(added, models.all - added))


def _by_chance(gain: Gain) -> tuple[float, float]:
    return gain.p_value, -gain.share


def _bend_term(name: str, values: Floats) -> Term:
    """A quadratic spline, since a parabola turns round where the data only level off."""
    distinct = len(np.unique(values))
    width = 3 if len(values) < 100 else 5
    expression = Expression("bs", (column(name),), degree=2, width=width)
    if distinct <= _FEW_VALUES:
        expression = Expression("poly", (column(name),), degree=distinct - 1, width=distinct - 1)
    return Term((Part(expression, f"{expression.function}({name})"),))


def _grid(ordered: Floats) -> list[float]:
    """Round values within the bulk of the data, where a spline is steady and no row stands out."""
    if len(distinct := np.unique(ordered)) <= _FEW_VALUES:
        return list(distinct.tolist())
    trim = min(max(SMALL_GROUP - 1, len(ordered) // 40), len(ordered) // 8)
    low, high = ordered[trim], ordered[-trim - 1]
    if low == high:
        low, high = distinct[0], distinct[-1]
    digits = 1 - int(np.floor(np.log10((high - low) / 2)))
    grid = np.round(
        np.linspace(low, high, _POINTS), min(digits, 0) if not (ordered % 1).any() else digits
    )
    # An end that rounds to beyond the data takes one more digit.
    fine = 10.0 ** (digits + 1)
    ends = np.ceil(distinct[0] * fine - 1e-9) / fine, np.floor(distinct[-1] * fine + 1e-9) / fine
    return list(np.unique(np.clip(grid, *ends)).tolist())


def _shape(
    effects: Effects, name: str, bent: Mapping[str, Floats]
) -> tuple[Bend, float, tuple[Effect, Effect], tuple[Prediction, ...]] | None:
    full, values, grid = effects.inference.models.full, bent[name], _grid(bent[name])
    # Another curve is averaged over, since at its mean it would lift this one off the data.
    others = [other for other in bent if other != name]
    settings = [{other: np.quantile(bent[other], share) for other in others} for share in _SPREAD]
    evenly = np.full(len(settings), 1 / len(settings))
    rows = ([effects.profiles.at({**at, name: x}) for at in settings] for x in grid)
    predicted = effects.profiles.predict([weighted_sum(row, evenly) for row in rows], full)
    heights = effects.inference.values(predicted, full)
    if len(grid) < 3 or not np.isfinite(heights).all():
        return None
    estimates = effects.inference.estimates(predicted, full)
    points = tuple(Prediction({name: x}, y) for x, y in zip(grid, estimates, strict=True))

    def legs(*places: int) -> tuple[Effect, Effect]:
        first, second = (Change(name, "range", grid[a], grid[b]) for a, b in pairwise(places))
        return effects.effect(first, full, full), effects.effect(second, full, full)

    least, ends = _LEAST_RETURN * np.ptp(heights), heights[[0, -1]]
    back, bend, (before, j, after) = max(_turn("peak", heights), _turn("trough", -heights))
    if back >= least and np.abs(heights[[before, after]] - ends).max() >= least:
        bend = "wave"
    else:
        before, after = 0, -1
    if back >= least and all(each.value.clear for each in legs(before, j, after)):
        return bend, grid[j], legs(before, j, after), points
    j = 1 + int(np.abs(np.array(grid[1:-1]) - np.median(values)).argmin())
    halves = legs(0, j, -1)
    if bend == "wave" or not any(half.value.clear for half in halves):
        return "uneven", grid[j], halves, points
    return _steady_bend(np.array(grid), heights, j), grid[j], halves, points


def _turn(bend: Bend, heights: Floats) -> tuple[float, Bend, tuple[int, int, int]]:
    """The point that stands highest above both its sides, between the lowest point on each."""
    before, after = np.minimum.accumulate(heights), np.minimum.accumulate(heights[::-1])[::-1]
    j = int((backs := heights - np.maximum(before, after)).argmax())
    return backs[j], bend, (int(heights[: j + 1].argmin()), j, j + int(heights[j:].argmin()))


def _steady_bend(grid: Floats, heights: Floats, middle: int) -> Bend:
    """The two halves differ much in slope, or the slope changes steadily from end to end."""
    ends = [0, middle, -1]
    first, second = np.abs(np.diff(heights[ends]) / np.diff(grid[ends]))
    slopes = np.abs(np.diff(heights) / np.diff(grid))
    steady = len(slopes) > 3 and abs(np.corrcoef(slopes, grid[1:])[0, 1]) >= _STEADY
    if not steady and max(first, second) < _SLOPE_RATIO * min(first, second):
        return "uneven"
    return "flattens" if first > second else "steepens"
