"""Tests and intervals, from whatever errors are in force. It knows no kinds of error.

A statistic is the response's inner product with a `direction` on the factor's rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special
from scipy.linalg import qr

from anova_report.analyse.distributions import Allowance, student
from anova_report.analyse.records import Estimate, Test
from anova_report.analyse.uncertainty.covariance import ErrorSource, Joint, Reweighting, mean_square
from anova_report.analyse.uncertainty.kinds import Classical, Sandwiched
from anova_report.design.expressions import Floats
from anova_report.fit.grouping import Grouping
from anova_report.fit.models import Comparison, Fit, Models, Terms


@dataclass(frozen=True)
class Statistics:
    """Values, NaN where the data cannot give one, and their directions as columns."""

    values: Floats
    directions: Floats


@dataclass(frozen=True)
class Sampled:
    """`column` is None for stretches of neighbouring rows."""

    column: str | None
    grouping: Grouping


@dataclass(frozen=True)
class Inference:
    """Any submodel can be judged, against its own error or a larger model's.

    `sampled` are the units by which a mean of all the rows varies, where they are not the rows.
    `inner` gives, for a term that is constant within the units of another term, that other term.
    `declared` errors are the formula's own, and so serve any test that classical ones do.
    """

    models: Models
    errors: ErrorSource = field(default_factory=Classical)
    sampled: Sampled | None = None
    inner: Mapping[int, int] = field(default_factory=dict)
    declared: bool = False

    def units_inside(self, terms: Terms) -> Terms:
        """These terms are judged against the variation among such units, not adjusted for them."""
        return frozenset(self.inner[i] for i in terms if i in self.inner)

    @property
    def robust(self) -> bool:
        return not isinstance(self.errors, Classical)

    @property
    def unit_totals(self) -> Floats | None:
        """Those of the `sampled` units, if they were gathered with the errors."""
        totals = self.errors.totals if isinstance(self.errors, Sandwiched) else None
        is_theirs = totals and self.sampled and totals.grouping is self.sampled.grouping
        return totals.values if totals and is_theirs else None

    def fitted(self, columns: Floats, fit: Fit) -> Floats:
        """Columns whose inner product with a direction inside `fit` is that model's estimate."""
        return self.errors.fitted(columns, fit) if isinstance(self.errors, Reweighting) else columns

    def _shift(self, fit: Fit) -> Floats:
        response = self.models.coded.response
        return self.fitted(response, fit) - response

    def values(self, statistics: Statistics, fit: Fit) -> Floats:
        """Least-squares statistics inside `fit`, as these errors would have them estimated."""
        return statistics.values + self._shift(fit) @ statistics.directions

    def params(self, fit: Fit, error: Fit | None = None) -> Floats:
        """A model's, under its own errors or those of a larger one."""
        return fit.params + fit.inverse @ (self._shift(error or fit) @ fit.basis.vectors)

    def test(self, comparison: Comparison, model: Terms | None = None) -> Test:
        """A comparison against the error of `model`, by default the full one, as car makes it."""
        model = self.models.all if model is None else model
        return self._test(comparison, model, as_car=not self.declared)

    def test_of_effect(self, comparison: Comparison) -> Test:
        """The test that agrees with the interval of what a comparison adds.

        It differs from `test` only under robust errors, for a term inside an interaction. There
        car's test is of another estimate, which is reweighted by the robust covariance.
        """
        return self._test(comparison, self.models.all, as_car=False)

    def _test(self, comparison: Comparison, model: Terms, as_car: bool) -> Test:
        span, df = self.models.span(model), comparison.df
        df_residual, joint = self.models.survey.used - span.rank, None
        if df and span.ss_residual and df_residual > 0:
            # No robust covariance is known for an absorbed factor's levels. Tables then give
            # no test, and its finding has the ordinary one.
            if self.robust and not self.models.hidden(comparison.larger - comparison.smaller):
                joint = self._wald(comparison, self.models.fit(model), as_car)
            elif not (self.robust and as_car):
                # Sums of squares need no fit, and keep more digits than a quadratic form.
                joint = Joint(
                    comparison.sum_sq / df / (span.ss_residual / df_residual), df_residual
                )
        if joint is None:
            return Test(df, comparison.sum_sq, None, None)
        epsilon = joint.epsilon or 1.0
        p_value = float(special.fdtrc(df * epsilon, joint.df * epsilon, joint.f_value))
        return Test(df, comparison.sum_sq, joint.f_value, p_value, joint.df, joint.epsilon)

    def _wald(self, comparison: Comparison, fit: Fit, as_car: bool) -> Joint | None:
        coded, own, covariance = self.models.coded, comparison.own_columns, self.errors.of(fit)
        smaller = coded.basis(comparison.smaller).vectors if own is None else own
        larger = coded.basis(comparison.larger).vectors
        added = _beyond(smaller, larger)
        if as_car and (rest := _beyond(larger, fit.basis.vectors)).size:
            # Of all that the smaller model lacks, the part uncorrelated with what the larger lacks.
            size, matrix = rest.shape[1], covariance.among(np.hstack([rest, added]))
            if np.linalg.eigvalsh(matrix[:size, :size]).min() <= 1e-10 * mean_square(fit):
                return None
            added = added - rest @ np.linalg.solve(matrix[:size, :size], matrix[:size, size:])
            added = qr(added, mode="economic")[0]
        if isinstance(self.errors, Reweighting) and added.size:
            added = self.errors.written(added, comparison)
        values = added.T @ self.fitted(coded.response, fit)
        return covariance.test(added, values) if added.size else None

    def spreads(self, directions: Floats, fit: Fit) -> tuple[Floats, Floats]:
        """Standard errors, NaN where there are none, and their degrees of freedom."""
        if fit.df_residual <= 0:
            return np.full(directions.shape[1], np.nan), np.zeros(directions.shape[1])
        errors = self.errors if fit.ss_residual and fit.rank else Classical()
        variances, dfs = errors.of(fit).each(directions)
        return np.sqrt(variances), dfs

    def estimates(
        self,
        statistics: Statistics,
        fit: Fit,
        rows: Sequence[int | None] | None = None,
        allowance: Allowance = student,
    ) -> list[Estimate]:
        """With the error of `fit`."""
        errors, dfs = self.spreads(statistics.directions, fit)
        return intervals(self.values(statistics, fit), errors, dfs, rows, allowance)


def intervals(
    values: Floats,
    errors: Floats,
    dfs: Floats,
    rows: Sequence[int | None] | None = None,
    allowance: Allowance = student,
) -> list[Estimate]:
    usable = np.isfinite(values) & (errors > 0) & (dfs > 0)
    margins, p_values = np.full((2, len(values)), np.nan)
    if usable.any():
        critical, p_values[usable] = allowance(values[usable] / errors[usable], dfs[usable])
        margins[usable] = critical * errors[usable]
    errors = np.where(np.isfinite(values), errors, np.nan)
    table = np.column_stack([values, errors, values - margins, values + margins, p_values])
    cells = np.where(np.isfinite(table), table, np.array(None)).tolist()
    sizes = rows or [None] * len(values)
    return [Estimate(*row, rows=size) for row, size in zip(cells, sizes, strict=True)]  # type: ignore[misc]


def _beyond(part: Floats, whole: Floats) -> Floats:
    """An orthonormal basis of what one has beyond another."""
    size = part.shape[1]
    return np.asarray(whole @ qr(whole.T @ part)[0][:, size:]) if size else whole
