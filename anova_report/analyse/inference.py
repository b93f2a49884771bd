"""Tests and intervals, classical or robust. No other module knows which is in force.

A statistic is the response's inner product with a `direction` on the factor's rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special
from scipy.linalg import qr

from anova_report.analyse.distributions import tukey_critical, tukey_p
from anova_report.analyse.records import ALPHA, Estimate, Test
from anova_report.design.expressions import Floats
from anova_report.fit.models import Comparison, Fit, Models, Terms


@dataclass(frozen=True)
class Statistics:
    """Values, NaN where the data cannot give one, and their directions as columns."""

    values: Floats
    directions: Floats


@dataclass(frozen=True)
class Inference:
    """With `covariances`, of each fit's orthonormal coordinates, tests are Wald tests."""

    models: Models
    covariances: Mapping[Terms, Floats] = field(default_factory=dict)
    clusters: int | None = None

    @property
    def robust(self) -> bool:
        return bool(self.covariances)

    def df(self, fit: Fit) -> int:
        return self.clusters - 1 if self.clusters else fit.df_residual

    def can_judge(self, terms: Terms) -> bool:
        return not self.robust or terms in self.covariances

    def test(self, comparison: Comparison, model: Terms | None = None) -> Test:
        """A comparison against the error of `model`, by default the full one."""
        model = self.models.all if model is None else model
        span = self.models.span(model)
        df_residual = self.models.survey.used - span.rank
        f_value = None
        if comparison.df and span.ss_residual and df_residual > 0 and self.can_judge(model):
            if self.robust:
                f_value = self._wald_f(comparison, self.models.fit(model))
            else:
                f_value = comparison.sum_sq / comparison.df / (span.ss_residual / df_residual)
        df_error = self.clusters - 1 if self.clusters else df_residual
        p_value = (
            None if f_value is None else float(special.fdtrc(comparison.df, df_error, f_value))
        )
        return Test(comparison.df, comparison.sum_sq, f_value, p_value)

    def test_of_effect(self, comparison: Comparison) -> Test:
        """The test that agrees with the interval of what a comparison adds.

        It differs from `test` only under robust errors, for a term inside an interaction. There
        car's test is of another estimate, which is reweighted by the robust covariance.
        """
        full = self.models.full
        testable = comparison.df and full.ss_residual and self.can_judge(full.terms)
        if not (self.robust and testable) or comparison.larger == full.terms:
            return self.test(comparison)
        smaller, larger = (
            self.models.coded.basis(terms).vectors
            for terms in (comparison.smaller, comparison.larger)
        )
        wald = self._wald(full.basis.vectors.T @ larger @ _complement(smaller, larger), full)
        if wald is None:
            return Test(comparison.df, comparison.sum_sq, None, None)
        f_value = wald / comparison.df
        p_value = float(special.fdtrc(comparison.df, self.df(full), f_value))
        return Test(comparison.df, comparison.sum_sq, f_value, p_value)

    def _wald_f(self, comparison: Comparison, fit: Fit) -> float | None:
        """As in car: the statistic of all that the smaller model lacks, less the larger's."""
        coded, own, whole = self.models.coded, comparison.own_columns, fit.basis.vectors
        smaller = coded.basis(comparison.smaller).vectors if own is None else own
        lacking = self._wald(_complement(smaller, whole), fit)
        beyond: float | None = 0.0
        if comparison.larger != fit.terms:
            beyond = self._wald(_complement(coded.basis(comparison.larger).vectors, whole), fit)
        if lacking is None or beyond is None:
            return None
        return max(0.0, lacking - beyond) / comparison.df

    def _wald(self, rest: Floats, fit: Fit) -> float | None:
        """None where the covariance is singular, as with fewer clusters than hypotheses."""
        vectors = fit.basis.vectors
        variances, axes = np.linalg.eigh(rest.T @ self.covariances[fit.terms] @ rest)
        if (variances <= 1e-10 * fit.ss_residual / fit.df_residual).any():
            return None
        effects = axes.T @ (rest.T @ (vectors.T @ self.models.coded.response))
        return float(np.sum(effects**2 / variances))

    def estimates(
        self,
        statistics: Statistics,
        fit: Fit,
        rows: Sequence[int | None] | None = None,
        groups: int = 2,
    ) -> list[Estimate]:
        """With the error of `fit`. Differences among more `groups` get Tukey's adjustment."""
        values, errors = statistics.values, self._errors(statistics.directions, fit)
        usable = np.isfinite(values) & (errors > 0)
        margins, p_values = np.full((2, len(values)), np.nan)
        if usable.any():
            df, t_values = self.df(fit), values[usable] / errors[usable]
            if groups > 2:
                margins[usable] = tukey_critical(ALPHA, groups, df) * errors[usable]
                p_values[usable] = tukey_p(t_values, groups, df)
            else:
                margins[usable] = -special.stdtrit(df, ALPHA / 2) * errors[usable]
                p_values[usable] = 2 * special.stdtr(df, -np.abs(t_values))
        errors = np.where(np.isfinite(values), errors, np.nan)
        table = np.column_stack([values, errors, values - margins, values + margins, p_values])
        cells = np.where(np.isfinite(table), table, np.array(None)).tolist()
        sizes = rows or [None] * len(values)
        return [Estimate(*row, rows=size) for row, size in zip(cells, sizes, strict=True)]  # type: ignore[misc]

    def _errors(self, directions: Floats, fit: Fit) -> Floats:
        if fit.df_residual <= 0 or not self.can_judge(fit.terms):
            return np.full(directions.shape[1], np.nan)
        classical = (
            np.einsum("ij,ij->j", directions, directions) * fit.ss_residual / fit.df_residual
        )
        if not self.robust or not fit.ss_residual:
            return np.asarray(np.sqrt(classical))
        along = fit.basis.vectors.T @ directions
        variances = np.einsum("ij,ij->j", along, self.covariances[fit.terms] @ along)
        # A group that is one cluster has no variation between clusters to measure.
        return np.sqrt(np.where(variances > 1e-10 * classical, variances, np.nan))


def _complement(part: Floats, whole: Floats) -> Floats:
    """What one orthonormal basis has beyond another, in its own coordinates."""
    size = part.shape[1]
    return np.asarray(qr(whole.T @ part)[0][:, size:] if size else np.eye(whole.shape[1]))
