"""The second pass: fold the rows into one triangular factor of the layout's columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded, Layout
from anova_report.fit.driver import Driver
from anova_report.fit.gathering import gather
from anova_report.fit.linear import triangle
from anova_report.fit.survey import Survey
from anova_report.read.source import Partition


@dataclass(frozen=True)
class Fold:
    """Each cell's weight and means, and a factor of the deviations from those means."""

    weights: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, layout: Layout, rows: Encoded, weights: Floats | None) -> "Fold":
        cells, columns = len(layout.cells[layout.grouping]), rows.within.T
        if layout.absorbed:
            stand_ins = layout.absorbed.columns.take(rows.level, axis=0)
            columns = np.vstack([columns[:-1], stand_ins.T, columns[-1:]])
        totals = np.bincount(rows.cell, weights, cells).astype(np.float64)
        amounts = columns if weights is None else columns * weights
        if cells > 1:
            sums = np.array([np.bincount(rows.cell, each, cells) for each in amounts])
        else:
            sums = amounts.sum(axis=1, keepdims=True)
        means = sums / np.where(totals > 0, totals, 1)
        deviations = means.take(rows.cell, axis=1)
        np.subtract(columns, deviations, out=deviations)
        if weights is not None:
            deviations *= np.sqrt(weights)
        return cls(totals, means.T, triangle(deviations.T))

    def __add__(self, other: "Fold") -> "Fold":
        weights = self.weights + other.weights
        share = other.weights / np.where(weights > 0, weights, 1)
        step = other.means - self.means
        shared = (self.weights > 0) & (other.weights > 0)
        between = np.sqrt(self.weights * share)[shared, None] * step[shared]
        deviations = triangle(np.vstack([self.deviations, other.deviations, between]))
        return Fold(weights, self.means + share[:, None] * step, deviations)

    def rows(self, layout: Layout) -> Floats:
        """A few rows with the cross-products of all."""
        between = np.sqrt(self.weights)[:, None] * np.hstack([layout.indicators, self.means])
        return np.vstack([between, np.pad(self.deviations, ((0, 0), (layout.by_cell, 0)))])


def fold(
    layout: Layout, survey: Survey, partitions: Sequence[Partition], driver: Driver
) -> tuple[Floats, Floats]:
    """A triangle whose columns have the weighted cross-products of the layout's, and a root.

    In the root, each row counts as it does in the variance of a weighted total of independent
    rows. That is by HC2, which without weights gives the usual variance.
    """

    total = survey.weight

    def piece(_: object, rows: Encoded) -> tuple[Fold, ...]:
        if not layout.selection.weights:
            return (Fold.of(layout, rows, None),)
        amounts = rows.weights**2 / np.maximum(1 - rows.weights / total, 1e-12)
        return Fold.of(layout, rows, rows.weights), Fold.of(layout, rows, amounts)

    whole, *squared = gather(piece, layout, partitions, driver)
    factor, usual = triangle(whole.rows(layout)), np.sqrt(survey.used / (survey.used - 1))
    return factor, squared[0].rows(layout) if squared else usual * factor
