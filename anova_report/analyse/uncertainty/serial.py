"""Errors for a series: CR2 over stretches of neighbouring rows, steadied where they are few.

A step or a trend leans on two or three stretches, from which CR2 alone would learn its variance.
But a series is taken to vary alike throughout, so the other stretches can speak for those.
"""

from dataclasses import dataclass

import numpy as np

from anova_report.analyse.uncertainty.covariance import Covariance, Estimated, Joint, mean_square
from anova_report.analyse.uncertainty.freedom import FixedFreedom
from anova_report.analyse.uncertainty.kinds import BiasReduced
from anova_report.design.expressions import Floats
from anova_report.fit.grouping import sum_by
from anova_report.fit.models import Fit

# A contrast that has this share of the stretches' df needs no steadying.
_ENOUGH = 0.7


@dataclass(frozen=True)
class Serial:
    stretches: BiasReduced

    def of(self, fit: Fit) -> Covariance:
        """The pooled covariance gives every stretch a level of its own, at random."""
        folds, (basis, errors) = self.stretches.folds, self.stretches.rows_of(fit)
        ones, count = folds.rows[:, 0], int(folds.units.max()) + 1
        sums = sum_by(folds.units, ones, count) @ np.column_stack([ones, errors, basis])
        sums = sums[sums[:, 0] > 0]
        levels = sums[:, 1:] / np.sqrt(sums[:, :1])
        left = np.eye(len(levels)) - levels[:, 1:] @ levels[:, 1:].T
        own, df = self.stretches.of(fit), float(np.trace(left))
        if df < 1:
            return own
        within = mean_square(fit)
        excess = max(0.0, levels[:, 0] @ levels[:, 0] - df * within) / np.sum(left**2)
        pooled = within * np.eye(fit.rank) + excess * levels[:, 1:].T @ levels[:, 1:]
        return _Steadied(own, Estimated(fit, pooled, FixedFreedom(df), df), df)


@dataclass(frozen=True)
class _Steadied:
    """No variance is below the classical one, since the neighbours were found to be alike."""

    own: Covariance
    pooled: Estimated
    df: float

    def _trust(self, dfs: Floats) -> tuple[Floats, Floats]:
        """The weight of a contrast's own variance, and the df of the blend."""
        trust = np.minimum(1, dfs / (_ENOUGH * self.df))
        return trust, np.maximum(dfs, trust * dfs + (1 - trust) * self.df)

    def among(self, directions: Floats) -> Floats:
        return (self.own.among(directions) + self.pooled.among(directions)) / 2

    def each(self, directions: Floats) -> tuple[Floats, Floats]:
        variances, dfs = self.own.each(directions)
        trust, dfs = self._trust(np.where(np.isnan(variances), 0, dfs))
        blend = trust * np.nan_to_num(variances) + (1 - trust) * self.pooled.each(directions)[0]
        classical = np.sum(directions**2, axis=0) * mean_square(self.pooled.fit)
        return np.maximum(blend, classical), dfs

    def test(self, directions: Floats, values: Floats) -> Joint | None:
        """A few stretches cannot give covariances, so the pooled matrix says which are none."""
        _, axes = np.linalg.eigh(self.pooled.among(directions))
        variances, dfs = self.each(directions @ axes)
        f_value = float(np.mean((axes.T @ values) ** 2 / variances))
        return Joint(f_value, float(1 / np.mean(1 / dfs)))
