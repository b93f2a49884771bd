"""A mixed model as a source of errors, with Satterthwaite's degrees of freedom."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from anova_report.analyse.mixed.groups import GroupSums, Varying, sum_groups
from anova_report.analyse.mixed.reml import NoConvergenceError, Optimum, minimise, trial
from anova_report.analyse.mixed.weighing import Weighing
from anova_report.analyse.uncertainty.covariance import Joint
from anova_report.design.expressions import Floats
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.linear import independent, invert, lengths
from anova_report.fit.models import Comparison, Fit, Models, Terms
from anova_report.read.source import Source

# Of a column's squared length, what is under this is rounding.
_NOTHING = 1e-10


@dataclass(frozen=True)
class MixedFit:
    """The covariance of a model's generalised least-squares estimates.

    `weights` takes the columns of W to their coordinates in that fit.
    """

    fit: Fit
    optimum: Optimum
    weights: Floats

    def among(self, directions: Floats) -> Floats:
        along = self.fit.basis.vectors.T @ directions
        return np.asarray(along.T @ self.optimum.best.covariance @ along * self.fit.ss_residual)

    def each(self, directions: Floats) -> tuple[Floats, Floats]:
        along = self.fit.basis.vectors.T @ directions
        matrices = [self.optimum.best.covariance, *self.optimum.doubts]
        variances, *doubts = (np.einsum("ij,ij->j", along, each @ along) for each in matrices)
        unsure = sum((doubt / np.where(variances, variances, 1)) ** 2 for doubt in doubts)
        dfs = 1 / (np.full(len(variances), 1 / self.fit.df_residual) + unsure / 2)
        return variances * self.fit.ss_residual, dfs

    def test(self, directions: Floats, values: Floats) -> Joint | None:
        """By Fai and Cornelius (1996). The directions need not be orthonormal."""
        axes = np.linalg.eigh(self.among(directions))[1]
        variances, dfs = self.each(directions @ axes)
        df = float(dfs.mean())
        if np.ptp(dfs) > 1e-4 * df:
            df = 2.0 if dfs.min() <= 2 else 2 + 1 / float(np.mean(1 / (dfs - 2)))
        return Joint(float(np.mean((values @ axes) ** 2 / variances)), df)


class Mixed:
    """Any submodel is fitted afresh, with the same random terms, from the same sums."""

    def __init__(
        self, models: Models, kinds: Sequence[Varying], source: Source, driver: Driver
    ) -> None:
        if not models.full.ss_residual:
            raise InputError("The predictors fit every row exactly, so take out the random terms.")
        self.models, self.kinds = models, kinds
        self.sums = sum_groups(models, kinds, source.partitions, driver)
        self.weighing = Weighing(kinds, self.sums)
        # W, on the factor's rows.
        self.frame = self._with_residual(models.full)
        self._known: dict[Terms, MixedFit] = {}
        self._require_distinct()
        self.best = self.of(models.full).optimum.best
        self.roots = dict(zip(kinds, self.weighing.roots(self.best.theta), strict=True))
        self.row_variance = float(self.best.variance * models.full.ss_residual)
        # The shares of the variation left: that of a root of size 1, and that of an average row.
        row = models.survey.used / models.survey.weight
        self.unit_share = 1 / (row + float(self.best.theta @ self.best.theta))
        self.row_share = row * self.unit_share

    def _with_residual(self, fit: Fit) -> Floats:
        residual = self.models.span(fit.terms).residual
        return np.column_stack([fit.basis.vectors, residual / np.linalg.norm(residual)])

    def of(self, fit: Fit) -> MixedFit:
        if fit.terms not in self._known:
            columns = self.frame.T @ self._with_residual(fit)
            attempt = partial(trial, self.weighing.of(columns), fit.df_residual)
            start = np.concatenate([np.eye(len(k.slopes))[k.free] for k in self.kinds])
            if self._known:
                # A smaller model mostly adds to the rows' variance, which `theta` is relative to.
                rise = attempt(self.best.theta).variance * fit.ss_residual / self.row_variance
                start = np.where(self.best.theta, self.best.theta / np.sqrt(rise), 0.1)
            try:
                optimum = minimise(attempt, start)
            except NoConvergenceError:
                raise InputError(
                    "The mixed model did not converge, so there is nothing sound to report. That "
                    "happens where the outcome hardly varies within a group, or the random terms "
                    "ask more than the rows can tell. Drop a slope or a grouping, or use --cluster."
                ) from None
            across = columns[:, :-1].T @ self.weighing.at(optimum.best.theta)[0]
            weights = optimum.best.covariance @ across / optimum.best.variance
            self._known[fit.terms] = MixedFit(fit, optimum, weights)
        return self._known[fit.terms]

    def fitted(self, columns: Floats, fit: Fit) -> Floats:
        return fit.basis.vectors @ (self.of(fit).weights @ (self.frame.T @ columns))

    def written(self, added: Floats, comparison: Comparison) -> Floats:
        """The df depend a little on how a hypothesis is written, so it is written as in lmerTest:
        by the term's coefficients if it comes last, and else by each after those before it.
        """
        columns = self.models.coded.matrix
        own = independent(added.T @ columns, 1e-8 * lengths(columns))
        factor = np.triu(own.vectors.T @ added.T @ columns[:, own.kept])
        if len(factor) < added.shape[1] or np.linalg.cond(factor) > 1e4:
            return added
        last = comparison.smaller and comparison.larger == self.models.all
        return added @ own.vectors @ invert(factor if last else np.diag(np.diag(factor))).T

    def of_kind(self, kind: Varying) -> slice:
        """Its columns of Z."""
        start = sum(each.size for each in self.kinds[: self.kinds.index(kind)])
        return slice(start, start + kind.size)

    def is_constant(self, columns: Floats, kind: Varying) -> bool:
        """Whether these columns never vary within a group."""
        if kind.slopes[0] is not None:
            return False
        levels = self.of_kind(kind).start + np.arange(kind.grouping.count)
        sums = self.sums.zw[levels] @ (self.frame.T @ columns)
        between = 1 / self.sums.zz.diagonal()[levels] @ sums**2
        return bool(np.all(between >= (1 - _NOTHING) * lengths(columns) ** 2))

    @cached_property
    def outermost(self) -> list[Varying]:
        """The kinds of group that lie in no other. There are several if they cross."""
        return [k for k in self.kinds if not any(self._lies_in(k, other) for other in self.kinds)]

    def _lies_in(self, inner: Varying, outer: Varying) -> bool:
        return inner.grouping.count > outer.grouping.count and self._is_nested(inner, outer)

    def _is_nested(self, inner: Varying, outer: Varying) -> bool:
        """Whether each of the one's groups lies in a single group of the other."""
        crossings = self.sums.zz[self.of_kind(inner), self.of_kind(outer)].tocoo()
        pairs = crossings.row % inner.grouping.count, crossings.col % outer.grouping.count
        return bool(sparse.csr_array((np.ones(crossings.nnz), pairs)).nnz <= inner.grouping.count)

    def predicted(self) -> Floats:
        """Each group's likeliest values, a number for each column of Z."""
        response, sums = self.models.coded.response, self.sums
        misses = self.frame.T @ (response - self.fitted(response, self.models.full))
        spread, totals = self.weighing.spread(self.best.theta), sums.zw @ misses
        among = spread.T @ sums.zz @ spread + sparse.eye_array(len(totals))
        # The largest kind comes first, which is the best order unless the others are sparse too.
        order = "MMD_AT_PLUS_A" if self.weighing.is_sparse else "NATURAL"
        factor = splu(among.tocsc(), order, diag_pivot_thresh=0)
        return np.asarray(spread @ factor.solve(spread.T @ totals))

    def _require_distinct(self) -> None:
        """A variance that the data cannot tell from something else would come out at random."""
        for kind in self.kinds:
            if _is_fitted(self.sums, self.of_kind(kind), len(kind.slopes)):
                raise InputError(
                    f'The predictors already give each "{kind.name}" a value of its own, so no '
                    "variation among them is left. Make it a predictor or a grouping, not both."
                )
            if not _has_slopes(self.sums.blocks(self.of_kind(kind).start, kind)):
                raise InputError(
                    f'A slope for each "{kind.name}" needs a predictor that varies within one, '
                    f"and this does not. Write (1 | {kind.name}) instead."
                )
        for a, b in combinations(self.kinds, 2):
            if set(a.slopes) & set(b.slopes) and self._is_nested(a, b) and self._is_nested(b, a):
                raise InputError(f'"{a.name}" and "{b.name}" make the same groups. Keep only one.')


def _is_fitted(sums: GroupSums, own: slice, width: int) -> bool:
    """Whether the fixed columns span one of a kind's columns in every group."""
    fitted = np.sum(sums.zw[own, :-1] ** 2, axis=1).reshape(width, -1).sum(axis=1)
    whole = sums.zz.diagonal()[own].reshape(width, -1).sum(axis=1)
    return bool(np.any(fitted >= (1 - _NOTHING) * whole))


def _has_slopes(blocks: Floats) -> bool:
    """Whether the columns after the first all vary apart from it, in some group or other."""
    shares = blocks[:, :1] / np.maximum(blocks[:, :1, :1], np.finfo(float).tiny)
    within = (blocks - blocks[:, :, :1] * shares).sum(axis=0)[1:, 1:]
    return bool(np.all(np.linalg.eigvalsh(within) > _NOTHING * blocks[:, 0, 0].sum()))
