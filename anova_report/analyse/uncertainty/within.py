"""An effect within units and the same effect across them, of which the ordinary one is a blend."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from anova_report.design.expressions import Floats
from anova_report.design.rows import Integers
from anova_report.fit.grouping import sum_by
from anova_report.fit.unit_folds import UnitFolds

# A direction with less of its variation than this on one side has none there.
_NONE = 1e-9
# With less than this share of what is known of an effect, a side is not worth telling.
_LEAST_SHARE = 0.005
# Nor is one that rests in effect on fewer units, which would leave its error all but unknown.
_LEAST_UNITS = 3


@dataclass(frozen=True)
class Side:
    """A regression on one side: what it adds to each coordinate, and each unit's pull on that."""

    shift: Floats
    pulls: Floats
    seen: Floats
    inverse: Floats
    df: int
    columns: Floats
    units: Integers

    def can_estimate(self, contrast: Floats) -> bool:
        unseen = contrast - self.seen @ (self.seen.T @ contrast)
        known = np.linalg.norm(unseen) <= 1e-6 * np.linalg.norm(contrast)
        varies = _LEAST_SHARE * contrast @ self.inverse @ contrast <= contrast @ contrast
        loads = np.bincount(self.units, (self.columns @ self.inverse @ contrast) ** 2)
        spread = loads.sum() ** 2 >= _LEAST_UNITS * np.sum(loads**2)
        return bool(self.df >= 3 and known and varies and spread)


def sides(folds: UnitFolds) -> tuple[Side, Side]:
    """Within and across. The full model's residuals are regressed, so each gives only a shift."""
    _, units = np.unique(folds.units, return_inverse=True)
    ones, count = folds.rows[:, 0], int(units.max()) + 1
    sums = sum_by(units, ones, count) @ folds.rows
    means = sums[:, 1:] / sums[:, :1]
    inside = folds.rows[:, 1:] - ones[:, None] * means[units]
    shift, inverse, seen, errors = _regress(inside)
    pulls = sum_by(units, errors, count) @ inside[:, :-1] @ inverse * np.sqrt(count / (count - 1))
    within = Side(shift, pulls, seen, inverse, count - 1, inside[:, :-1], units)
    between = means * np.sqrt(sums[:, :1])
    shift, inverse, seen, errors = _regress(between)
    pulls = between[:, :-1] @ inverse
    room = np.maximum(1 - np.sum(pulls * between[:, :-1], axis=1), 1e-8)
    pulls, df = pulls * (errors / np.sqrt(room))[:, None], count - seen.shape[1]
    return within, Side(shift, pulls, seen, inverse, df, between[:, :-1], np.arange(count))


def _regress(table: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    columns, outcome = table[:, :-1], table[:, -1]
    values, vectors = np.linalg.eigh(columns.T @ columns)
    seen = vectors[:, values > _NONE]
    inverse = seen / values[values > _NONE] @ seen.T
    shift = inverse @ (columns.T @ outcome)
    return shift, inverse, seen, outcome - columns @ shift


def p_of_gap(within: Side, across: Side, contrast: Floats) -> float:
    """That the two effects are the same."""
    error = np.linalg.norm((within.pulls - across.pulls) @ contrast)
    gap = abs((within.shift - across.shift) @ contrast)
    return float(2 * special.stdtr(across.df, -gap / error)) if error else 1.0
