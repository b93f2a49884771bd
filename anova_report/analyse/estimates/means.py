"""A factor's means and their differences, and for a trial its letters, SED, LSD and CV."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod
from string import ascii_letters

import numpy as np

from anova_report.analyse.described.data import response
from anova_report.analyse.described.variables import Variable, group_means, indicators
from anova_report.analyse.estimates.effects import Effects, Finding, Mean, Means
from anova_report.analyse.inference import intervals
from anova_report.analyse.ranking import ascending, largest_first
from anova_report.analyse.records import Estimate
from anova_report.analyse.uncertainty.record import Errors
from anova_report.design.expressions import Floats

# Means this share of their range apart are a near tie.
_NEAR_TIE = 0.12
# The rarest level of an evenly replicated factor has this share of the commonest's rows.
_EVEN = 0.65


def adjusted_means(effects: Effects, variable: Variable) -> Means:
    models, levels, counts = effects.inference.models, variable.levels, variable.counts
    at = effects.level_profiles(variable)
    raw = group_means(indicators(models, variable), models.factor[:, -1]) + models.centre
    adjusted = effects.estimates(at, counts)
    heights = np.array([each.estimate for each in adjusted], dtype=np.float64)
    steps = np.diff(heights)
    return Means(
        variable.name,
        levels[variable.reference],
        tuple(
            Mean(level, Estimate(float(mean), rows=count), value)
            for level, mean, count, value in zip(levels, raw, counts, adjusted, strict=True)
        ),
        effects.compared(variable.name, models.full, models.full),
        int((steps > 0).all()) - int((steps < 0).all()),
        _at_the_top(levels, heights),
        _at_the_top(levels, -heights),
    )


def _at_the_top(levels: Sequence[str], heights: Floats) -> tuple[str, ...]:
    if not np.isfinite(heights).all():
        return ()
    least = heights.max() - _NEAR_TIE * np.ptp(heights)
    return tuple(levels[j] for j in ascending(-heights) if heights[j] >= least)


@dataclass(frozen=True)
class Precision:
    """Averages over the pairs that are compared. Levels that share a letter do not clearly differ.

    `lsd` is half a plain 95% interval, and `margin` half one that allows for the other pairs.
    `cv` is the root of the error mean square that the pairs are judged against, over the mean.
    """

    variable: str
    letters: Mapping[str, str]
    sed: float
    least_sed: float
    greatest_sed: float
    df: float
    lsd: float
    margin: float
    cv: float | None


def trial_precision(
    effects: Effects, findings: Mapping[str, Finding], means: Sequence[Means], errors: Errors
) -> Iterator[Precision]:
    held = {f.variables for f in findings.values() if f.control}
    treatments = [each for each in means if (each.variable,) not in held]
    if effects.pairs or _is_designed(effects, means, treatments, errors):
        yield from filter(None, (_precision(effects, each) for each in treatments))


def _is_designed(
    effects: Effects, factors: Sequence[Means], treatments: Sequence[Means], errors: Errors
) -> bool:
    """Over two treatments, in strata, or in blocks that each hold a treatment at most once."""
    models, units = effects.inference.models, errors.units if errors.why == "formula" else None
    if prod(len(each.means) for each in treatments) <= 2 or (units and units.repeated):
        return False
    counts = [effects.profiles.variables[each.variable].counts for each in factors]
    even = all(min(each) >= _EVEN * max(each) for each in counts)
    blocked = bool(units) or len(treatments) < len(factors) or (even and len(factors) > 1)
    cells = prod(map(len, counts)) * (units.count if units else 1)
    return bool(models.layout.formula.strata) or (blocked and models.survey.used <= cells)


def _precision(effects: Effects, factor: Means) -> Precision | None:
    models, survey = effects.inference.models, effects.inference.models.survey
    pairs = [each for each in factor.differences if each.value.low is not None]
    if not pairs:
        return None
    directions = effects.differences([each.change for each in pairs], models.full).directions
    errors, dfs = effects.inference.spreads(directions, models.full)
    outcome, mean = models.layout.formula.response.expression, response(models)
    # A share of the mean says nothing of a log, a rate, or a scale that passes zero.
    sized = outcome.function == "column" and not mean.binary and survey.weight == survey.used
    sized = sized and survey.of(outcome.column).low >= 0
    square = np.mean(errors**2 / np.sum(directions**2, axis=0))
    return Precision(
        variable=factor.variable,
        letters=_letters(factor),
        sed=float(errors.mean()),
        least_sed=float(errors.min()),
        greatest_sed=float(errors.max()),
        df=float(dfs.mean()),
        lsd=_half_width(intervals(0 * errors, errors, dfs)),
        margin=_half_width([each.value for each in pairs]),
        cv=float(np.sqrt(square) / mean.mean) if sized else None,
    )


def _half_width(values: Sequence[Estimate]) -> float:
    return float(np.mean([(each.high or 0) - (each.low or 0) for each in values])) / 2


def _letters(factor: Means) -> dict[str, str]:
    """From the highest mean down. There are none unless every pair was tested."""
    known = (each for each in factor.means if each.value.estimate is not None)
    levels = [each.level for each in largest_first(known, lambda m: m.value.estimate or 0)]
    tests = {frozenset((e.change.start, e.change.end)): e.value for e in factor.differences}
    pairs = [frozenset(pair) for pair in combinations(levels, 2)]
    if not all(pair in tests and tests[pair].p_value is not None for pair in pairs):
        return {}
    alike = {level: {level} for level in levels}
    for first, second in (pair for pair in pairs if not tests[pair].clear):
        alike[str(first)].add(str(second))
        alike[str(second)].add(str(first))
    groups: list[set[str]] = []
    for level in levels:
        for other in [each for each in levels if each in alike[level]]:
            if not any({level, other} <= group for group in groups):
                group = {level, other}
                for further in levels:
                    group |= {further} if group <= alike[further] else set()
                groups.append(group)
    if len(groups) > len(ascii_letters):
        return {}
    lettered = list(zip(ascii_letters, groups, strict=False))
    return {level: "".join(name for name, group in lettered if level in group) for level in levels}
