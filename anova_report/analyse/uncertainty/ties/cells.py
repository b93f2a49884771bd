"""Units that are the cells of two columns."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from anova_report.analyse.uncertainty.ties.fitted import BLOCK_WORD
from anova_report.analyse.uncertainty.ties.labels import (
    has_shape,
    is_outcome,
    repeats,
)
from anova_report.analyse.uncertainty.ties.look import Labelling, Look
from anova_report.analyse.uncertainty.ties.signs import (
    BEYOND_CHANCE,
    IF_NESTED,
    LEAST_UNITS,
    MANY_UNITS,
    SLIGHT,
    Ratio,
    Signs,
    jumps,
    means_by,
    one_way,
)
from anova_report.design.expressions import Floats

_MOST_HALVES = 10
_LARGEST_PLOT = 100


def of_two_columns(look: Look, found: list[Signs]) -> Iterator[Signs]:
    """Such as day within month, or mice that are numbered afresh in each arm."""
    pairs = _pairs(look)
    level = BEYOND_CHANCE / max(1, len(pairs))
    for first, second in pairs:
        cells = first.crossed(second)
        if cells.count < max(LEAST_UNITS, 1.5 * first.count, 1.5 * second.count):
            continue
        if not repeats(look, cells) or (look.is_whole and np.mean(cells.sizes == 1) > 0.2):
            continue
        if one_way(cells.codes, look.evened).p_value >= 10 * level:
            continue
        signs = Signs(look, cells)
        known = any(each.groups.is_inside(cells) and cells.is_inside(each.groups) for each in found)
        shaped = cells.count >= MANY_UNITS or signs.constant
        if shaped and not known and signs.evenness < 0.5 and not is_outcome(signs):
            both = _beyond_both(signs, first, second)
            rough = _is_rough(signs, first, second) and _is_rough(signs, second, first)
            # Cells of equal size were planned. Any two columns make cells of chance sizes.
            needed = level / 20 if np.ptp(cells.sizes) else level
            if both.p_value < needed and both.f_value >= SLIGHT and rough:
                yield signs


def _pairs(look: Look) -> list[tuple[Labelling, Labelling]]:
    """Two columns of few values, of which one outside the model is counted off."""
    small = [each for each in look.others.values() if 2 <= each.count <= len(look.rows) / 4]
    small = [each for each in small if each.form != "amount" and not has_shape(each)]
    halves = sorted(small, key=lambda each: not each.is_counter)[:_MOST_HALVES]
    inside = [p for name, p in look.predictors.items() if name in look.factors or p.count <= 12]
    afresh = [each for each in halves if each.is_counter and _starts_afresh(each)]
    outside = [(a, b) for a, b in combinations(halves, 2) if a.is_counter or b.is_counter]
    return [*outside, *product(inside[:_MOST_HALVES], afresh)]


def _starts_afresh(groups: Labelling) -> bool:
    return groups.form == "tag" or bool((groups.values <= 1).any())


def _beyond_both(signs: Signs, first: Labelling, second: Labelling) -> Ratio:
    """The cells' F test, after all that each column explains alone."""
    errors = _without_margins(signs.look.evened, first, second)
    ratio = one_way(signs.groups.codes, errors, max(signs.spent, first.count + second.count - 1))
    return Ratio(ratio.between, signs.by_rank.within, ratio.df, signs.by_rank.df_within)


def _without_margins(errors: Floats, first: Labelling, second: Labelling) -> Floats:
    for codes in (first.codes, second.codes) * 6:
        errors = errors - means_by(codes, errors)[codes]
    return errors


def _is_rough(signs: Signs, outer: Labelling, inner: Labelling) -> bool:
    """Whether cells jump about along the inner label, as an interaction of amounts would not."""
    cells = signs.groups
    if inner.count < 4 or not np.isfinite(inner.values).all():
        return True
    ranks = np.argsort(np.argsort(inner.values))
    places = cells.carried(outer.codes) * inner.count + cells.carried(ranks[inner.codes])
    along = Labelling(cells.columns, cells.codes, places.astype(float), "whole")
    errors = _without_margins(signs.look.errors, outer, inner)
    local = jumps(along, cells.codes, errors, signs.residuals)
    return local is None or local.between >= 0.4 * one_way(cells.codes, errors).between


def of_model_cells(look: Look) -> Iterator[Signs]:
    """Plots: the cells of a block and a treatment. Other cells that differ are an interaction."""
    crossed = [set(term.columns) for term in look.models.terms]
    factors = [each for each in look.factors.values() if each.count > 1][:_MOST_HALVES]
    for first, second in combinations(factors, 2):
        cells = first.crossed(second)
        if any(set(cells.columns) <= columns for columns in crossed) or not repeats(look, cells):
            continue
        if look.models.survey.used > _LARGEST_PLOT * cells.count:
            continue
        signs = Signs(look, cells)
        if signs.evenness > 0.2 or cells.count <= max(first.count, second.count):
            continue
        # Rows of one block under the very same conditions are samples from one plot.
        if any(map(BLOCK_WORD.search, cells.columns)) and set(signs.constant) == {*look.predictors}:
            if cells.count >= 8 and signs.residuals.p_value < IF_NESTED:
                yield signs
            continue
        counted = max((each.count for each in (first, second) if each.is_counter), default=0)
        lettered = max((each.count for each in (first, second) if each.form == "letter"), default=0)
        blocked = (counted >= 3 or lettered >= 4) if signs.paired else counted >= LEAST_UNITS
        designed = signs.paired or cells.sizes.std() < 0.15 * cells.sizes.mean()
        differ = cells.count >= 12 and signs.residuals.p_value < 2 * BEYOND_CHANCE
        if blocked and designed and differ:
            yield signs
