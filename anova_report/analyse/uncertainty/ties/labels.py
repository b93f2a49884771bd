"""Whether a column's values are labels, or an amount, a condition or a band of the outcome."""

from functools import reduce

import numpy as np
from numpy.polynomial import Polynomial

from anova_report.analyse.uncertainty.ties.look import Labelling, Look
from anova_report.analyse.uncertainty.ties.signs import LEAST_UNITS, Ratio, Signs, jumps, means_by
from anova_report.design.expressions import Floats
from anova_report.design.rows import Integers


def repeats(look: Look, groups: Labelling) -> bool:
    rows = len(groups.codes)
    enough = max(5, 0.2 * rows) if look.is_whole else 200
    repeated = np.count_nonzero(groups.sizes > 1)
    return bool(repeated >= 4 and rows - groups.count >= enough and groups.sizes.max() <= rows / 2)


def is_outcome(signs: Signs) -> bool:
    """Whether the groups were cut from the outcome or the residuals, and so do not overlap.

    Real units may lie far apart too, but a design shows them, and their labels are in no order.
    """
    groups = signs.groups
    for ranks in signs.look.ranks:
        codes = np.sort(ranks * groups.count + groups.codes) % groups.count
        firsts = np.append(True, np.diff(codes) != 0)
        if firsts.sum() <= 1.02 * groups.count:
            steps = np.diff(groups.values[codes[firsts]])
            ordered = groups.count >= LEAST_UNITS and ((steps > 0).all() or (steps < 0).all())
            return not signs.paired and bool(ordered or not signs.constant)
    return False


def is_condition(signs: Signs) -> bool:
    """Whether the groups are just the cells of some of the model's factors under another name."""
    predictors = [signs.look.predictors[name] for name in signs.constant]
    few = [each for each in predictors if each.count < signs.groups.count]
    few = [each for each in few if each.columns[0] in signs.look.factors or each.count == 2]
    return bool(few) and reduce(Labelling.crossed, few).count >= signs.groups.count


def is_label(signs: Signs, level: float) -> bool:
    """Whether the values name things, where an amount's would lie on a scale."""
    groups, look = signs.groups, signs.look
    if has_shape(groups) and not (signs.constant and not follows_label(signs)):
        return False
    if measures_a_predictor(signs):
        return False
    # Rounded measurements often coincide, and leave many values alone in between.
    stray = look.is_whole and np.mean(groups.sizes == 1) > 0.3
    if groups.form == "whole" and stray and not (groups.is_counter or signs.constant):
        return False
    return jumps_about(groups, groups.codes, look.errors, signs.residuals, 10 * level)


def jumps_about(
    groups: Labelling, codes: Integers, values: Floats, ratio: Ratio, level: float
) -> bool:
    local = jumps(groups, codes, values, ratio)
    if local is None:
        return True
    return local.p_value < level and local.f_value - 1 >= 0.3 * (ratio.f_value - 1)


def is_no_curve(signs: Signs) -> bool:
    groups, means = signs.groups, means_by(signs.groups.codes, signs.look.errors)
    degree = 2 if groups.count < 8 else 3 if groups.count < 15 else 5
    curve = Polynomial.fit(groups.values, means, degree)(groups.values)
    left = groups.sizes @ (means - curve) ** 2 / (groups.count - degree - 1)
    jumping = jumps_about(groups, groups.codes, signs.look.errors, signs.residuals, 0.05)
    return bool(jumping and left >= 0.6 * signs.residuals.between)


def has_shape(groups: Labelling) -> bool:
    """Whether sizes rise and fall smoothly with the value, like the histogram of an amount."""
    sizes = groups.sizes[np.argsort(groups.values)[: np.isfinite(groups.values).sum()]]
    if groups.form == "tag" or len(sizes) < 4 or sizes.std() < 0.4 * sizes.mean():
        return False
    logs = np.log(sizes) - np.log(sizes).mean()
    return bool(logs[1:] @ logs[:-1] > max(0.2, min(0.5, 2.5 / np.sqrt(len(logs)))) * (logs @ logs))


def follows_label(signs: Signs) -> bool:
    """Whether the constant predictors all rise or fall with the label, as a band of it would."""
    groups = signs.groups
    ordered = np.argsort(groups.values)[: np.isfinite(groups.values).sum()]
    if (groups.form == "tag" and has_replicates(signs)) or len(ordered) < 3:
        return False
    for predictor in (signs.look.predictors[name] for name in signs.constant):
        codes = groups.carried(predictor.codes)[ordered]
        if predictor.columns[0] in signs.look.factors:
            steady = bool(np.count_nonzero(np.diff(codes)) < predictor.count)
        else:
            steps = np.diff(predictor.values[codes])
            steady = bool((steps >= 0).all() or (steps <= 0).all())
        if not steady:
            return False
    return True


def measures_a_predictor(signs: Signs) -> bool:
    """Whether uneven groups go up and down with a predictor, as a rating or years of school do."""
    groups = signs.groups
    known = np.isfinite(groups.values)
    if groups.form != "whole" or signs.constant or signs.evenness < 0.2 or known.sum() < 4:
        return False
    means = (means_by(groups.codes, v)[known] for v in signs.look.numbers.values())
    products = (np.cov(groups.values[known], m, aweights=groups.sizes[known]) for m in means)
    return any(p[0, 1] ** 2 > 0.8**2 * p[0, 0] * p[1, 1] for p in products)


def has_replicates(signs: Signs) -> bool:
    return signs.groups.count >= 2 * _settings(signs).count


def _settings(signs: Signs) -> Labelling:
    return reduce(Labelling.crossed, (signs.look.predictors[name] for name in signs.constant))
