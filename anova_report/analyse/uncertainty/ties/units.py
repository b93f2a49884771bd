"""Which groupings of the rows are units, such as patients, schools or days.

Residuals differ by a predictor that was left out just as they do by a unit, so it takes more:
a design that only units have, or many labels whose means jump about.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anova_report.analyse.uncertainty.ties.cells import of_model_cells, of_two_columns
from anova_report.analyse.uncertainty.ties.labels import (
    follows_label,
    has_replicates,
    has_shape,
    is_condition,
    is_label,
    is_no_curve,
    is_outcome,
    jumps_about,
    repeats,
)
from anova_report.analyse.uncertainty.ties.look import Labelling, Look
from anova_report.analyse.uncertainty.ties.signs import (
    BEYOND_CHANCE,
    IF_NESTED,
    IF_PAIRED,
    LEAST_UNITS,
    MANY_UNITS,
    MATERIAL,
    SLIGHT,
    Signs,
    means_by,
    one_way,
)

_SEVERAL_UNITS = 10
# A trait of the units is still only a trait where a few of them have two values of it.
_MOSTLY = 0.8


@dataclass(frozen=True)
class Candidates:
    """The `units` that matter most come first. `doubtful` groupings may be either."""

    units: list[Signs]
    doubtful: list[Signs]


def find_units(look: Look) -> Candidates:
    repeating = [Signs(look, each) for each in look.others.values() if repeats(look, each)]
    differing = [each for each in repeating if _differs(each) and not is_outcome(each)]
    # Each column is another chance of a false alarm.
    level = BEYOND_CHANCE / max(1, len(repeating) / 5)
    units = [each for each in differing if _is_unit(each, level)]
    doubtful = [each for each in differing if each not in units and _may_be_unit(each, level)]
    units = [*units, *_of_slopes(look, level, units)]
    units = _outermost([*units, *of_two_columns(look, units), *of_model_cells(look)])
    return Candidates(sorted(units, key=_weight, reverse=True), sorted(doubtful, key=_weight)[::-1])


def _weight(signs: Signs) -> tuple[float, bool, float]:
    """First come units that a predictor largely belongs to, then pairs, then any others."""
    inflation = signs.inflation if signs.inflation >= MATERIAL and signs.alike >= 0.5 else 0.0
    return round(inflation, 6), signs.paired, round(signs.inflation_of_mean, 6)


def _differs(signs: Signs) -> bool:
    if signs.residuals.p_value < IF_NESTED:
        return True
    return not np.ptp(signs.groups.sizes) and _is_paired(signs)


def _is_unit(signs: Signs, level: float) -> bool:
    groups, p_value = signs.groups, signs.residuals.p_value
    if is_condition(signs):
        return False
    if _is_paired(signs):
        return True
    if groups.form == "amount":
        return False
    if groups.count < LEAST_UNITS:
        designed = signs.evenness < 0.1 and groups.form != "word" and p_value < IF_PAIRED
        return designed and _is_nested(signs) and has_replicates(signs)
    if signs.look.is_whole and signs.inflation_of_mean < SLIGHT:
        return False
    if _is_nested(signs):
        return True
    if p_value >= level or not is_label(signs, level):
        return False
    if signs.constant and signs.inflation >= MATERIAL:
        return True
    return _has_many_labels(signs, level)


def _is_paired(signs: Signs) -> bool:
    if not signs.paired:
        return False
    ratio, size = signs.beside_conditions, signs.groups.sizes.mean()
    if signs.constant or ratio.p_value < BEYOND_CHANCE / 20:
        return ratio.p_value < IF_NESTED
    # A number that only counts off the rows of each condition looks paired too.
    return ratio.p_value < IF_PAIRED and (ratio.f_value - 1) / (ratio.f_value + size - 1) >= 0.3


def _has_many_labels(signs: Signs, level: float) -> bool:
    """With no design to go by, the evidence must be stronger, the less it would change."""
    groups, material = signs.groups, signs.inflation >= MATERIAL
    if signs.by_rank.p_value >= (level if material else level / 20):
        return False
    if signs.look.is_whole and signs.inflation_of_mean < MATERIAL:
        return False
    designed = signs.balanced or not np.ptp(groups.sizes)
    if designed or groups.form == "date":
        return True
    # Where a few labels hold most rows, they are kinds of thing, and too few to test by.
    if (
        groups.sizes.sum() ** 2 < _SEVERAL_UNITS * (groups.sizes @ groups.sizes)
        and signs.evenness > 1
    ):
        return False
    if groups.count >= MANY_UNITS:
        return True
    counted = groups.form != "word" and material
    return groups.count >= _SEVERAL_UNITS and (counted or signs.evenness < 0.2)


def _may_be_unit(signs: Signs, level: float) -> bool:
    if signs.groups.form == "amount" or signs.residuals.p_value >= level or is_condition(signs):
        return False
    enough = signs.constant or signs.groups.count >= 8
    return bool(enough and signs.inflation >= 2 and is_label(signs, level))


def _is_nested(signs: Signs) -> bool:
    """Whether a predictor belongs to whole groups, and is not just worked out from their label."""
    groups = signs.groups
    if not signs.constant or np.mean(groups.sizes == 1) > 0.3:
        return False
    if not np.isfinite(groups.values).any() or not np.ptp(groups.sizes):
        return has_replicates(signs) or not follows_label(signs)
    if has_shape(groups) or not follows_label(signs):
        return not has_shape(groups)
    jumping = jumps_about(groups, groups.codes, signs.look.errors, signs.residuals, IF_NESTED)
    return jumping and groups.is_counter and has_replicates(signs)


def _of_slopes(look: Look, level: float, found: list[Signs]) -> Iterator[Signs]:
    """A label or a period that is fitted as a slope, whose rows leave the line together."""
    if any(each.paired for each in found):
        return  # Its values are the conditions of those units.
    for groups in (look.predictors[name] for name in look.numbers if name in look.predictors):
        if groups.form != "whole" or groups.count < LEAST_UNITS or not repeats(look, groups):
            continue
        signs = Signs(look, groups)
        designed = signs.evenness < 0.2 and np.mean(groups.sizes == 1) < 0.1
        # A column that has a value for each period is only the period under another name.
        twins = (each for each in found if each.groups.form == "whole" and groups.is_counter)
        twinned = any(
            groups.is_inside(each.groups) and each.groups.count > 0.9 * groups.count
            for each in twins
        )
        if twinned or (designed and signs.by_rank.p_value < level / 20 and is_no_curve(signs)):
            yield signs


def _outermost(units: list[Signs]) -> list[Signs]:
    """Of units inside units, the outer ones if they differ by more than the inner make them."""
    kept: list[Signs] = []
    for outer in sorted(units, key=lambda each: (-each.groups.count, _plainness(each.groups))):
        inner = [each for each in kept if each.groups.is_inside(outer.groups, _MOSTLY)]
        if all(_adds_to(outer, each) for each in inner):
            kept = [*(each for each in kept if each not in inner), outer]
    return kept


def _plainness(groups: Labelling) -> tuple[int, int, bool]:
    """Of columns that say the same, a name is likelier to be the unit's own than a number is."""
    forms = ("date", "tag", "letter", "word", "whole", "amount")
    return len(groups.columns), forms.index(groups.form), not groups.is_counter


def _adds_to(outer: Signs, inner: Signs) -> bool:
    groups = outer.groups
    if groups.count > 0.7 * inner.groups.count:
        return False
    if groups.form in ("whole", "amount") and not (outer.constant or groups.is_counter):
        return False
    codes = inner.groups.carried(groups.codes)
    means = means_by(inner.groups.codes, outer.look.errors)
    ratio = one_way(codes, means, max(1, outer.spent))
    if _is_nested(outer):
        return ratio.p_value < IF_NESTED
    return ratio.p_value < BEYOND_CHANCE and jumps_about(groups, codes, means, ratio, 0.05)
