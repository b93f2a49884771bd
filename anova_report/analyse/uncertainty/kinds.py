"""The kinds of standard error: classical, sandwiches, and CR2. Nested errors are in `nesting`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from anova_report.analyse.uncertainty.covariance import (
    Covariance,
    Estimated,
    Spherical,
    mean_square,
)
from anova_report.analyse.uncertainty.freedom import BLIND, FixedFreedom, Freedom, Satterthwaite
from anova_report.design.expressions import Floats
from anova_report.fit.grouping import sum_by
from anova_report.fit.models import Fit, Models, Terms
from anova_report.fit.sandwich import UnitTotals
from anova_report.fit.unit_folds import UnitFolds

_REMEMBERED_FITS = 4


class Classical:
    def of(self, fit: Fit) -> Covariance:
        return Spherical(fit)


@dataclass(frozen=True)
class Sandwiched:
    """From sums over the rows: `covariances` of the full model's coordinates, and some others'.

    Any other model takes the full one's, plus the even spread of what it leaves unexplained.
    `slight` gives Satterthwaite's df for the full model. Errors are `chosen` by the checks, or
    else asked for, and then they follow R where that gives no answer.
    """

    models: Models
    covariances: Mapping[Terms, Floats]
    clusters: int | None = None
    totals: UnitTotals | None = None
    chosen: bool = False
    slight: Satterthwaite | None = None

    def of(self, fit: Fit) -> Covariance:
        df, full = self.clusters - 1 if self.clusters else fit.df_residual, self.models.full
        freedom: Freedom = self.slight or FixedFreedom(df, self.chosen)
        matrix = self.covariances.get(fit.terms)
        if matrix is None:
            turn = full.basis.vectors.T @ fit.basis.vectors
            excess = max(0.0, mean_square(fit) - (mean_square(full) if full.ss_residual else 0))
            matrix = turn.T @ self.covariances[full.terms] @ turn + excess * np.eye(fit.rank)
            if self.slight:
                freedom = _turned(self.slight, turn)
        return Estimated(fit, matrix, freedom, df if self.chosen else None)


def _turned(rows: Satterthwaite, turn: Floats) -> Satterthwaite:
    """Single rows, as a smaller model sees them."""
    places = rows.axes @ turn
    sizes = np.sum(places**2, axis=1)
    axes = places / np.sqrt(np.maximum(sizes, 1e-300))[:, None]
    return replace(rows, axes=axes, leverage=rows.leverage * sizes)


@dataclass(frozen=True)
class Likeness:
    """How alike a unit's errors are, for contrasts that lie wholly inside one unit.

    A mean of many rows has at `most` this multiple of the classical variance.
    """

    correlation: float = 0.0
    most: float = np.inf


@dataclass(frozen=True)
class BiasReduced:
    """CR2, from each submodel's own residuals. It has `likeness` if the checks chose it."""

    models: Models
    folds: UnitFolds
    likeness: Likeness | None = None
    _known: dict[Terms, Covariance] = field(default_factory=dict, compare=False)

    def of(self, fit: Fit) -> Covariance:
        if fit.terms not in self._known:
            for terms in [key for key in self._known if key != self.models.all][:-_REMEMBERED_FITS]:
                del self._known[terms]
            self._known[fit.terms] = self._estimate(fit)
        return self._known[fit.terms]

    def _estimate(self, fit: Fit) -> Covariance:
        freedom, errors, ones = self._axes(fit)
        leverage, count = freedom.leverage, int(self.folds.units.max()) + 1
        blind = leverage >= BLIND
        amounts = errors * np.sqrt(leverage / np.where(blind, np.inf, 1 - leverage))
        scores = sum_by(freedom.units, amounts, count) @ freedom.axes
        if not (likeness := self.likeness):
            return Estimated(fit, scores.T @ scores, freedom)
        rows = ones[blind] ** 2 * self.models.survey.used / self.models.survey.weight
        inflation = np.clip(1 + likeness.correlation * (rows - 1), 1, likeness.most)
        unseen = freedom.axes[blind].T * np.sqrt(inflation * mean_square(fit))
        return Estimated(
            fit,
            scores.T @ scores + unseen @ unseen.T,
            replace(freedom, ceiling=count - 1),
            count - 1,
        )

    def rows_of(self, fit: Fit) -> tuple[Floats, Floats]:
        """A submodel's orthonormal basis and its residual, on the folded rows."""
        rows, vectors = self.folds.rows, self.models.full.basis.vectors
        turn, explained = vectors.T @ fit.basis.vectors, vectors.T @ self.models.coded.response
        omitted = explained - turn @ (turn.T @ explained)
        return rows[:, 1:-1] @ turn, rows[:, -1] + rows[:, 1:-1] @ omitted

    def _axes(self, fit: Fit) -> tuple[Satterthwaite, Floats, Floats]:
        """Each unit's singular vectors, and the residuals and the constant along them."""
        folds, (basis, errors) = self.folds, self.rows_of(fit)
        both, parts = np.column_stack([errors, folds.rows[:, 0]]), []
        for places in folds.by_size():
            left, sizes, right = np.linalg.svd(basis[places], full_matrices=False)
            along = left.transpose(0, 2, 1) @ both[places]
            units = folds.units[places[:, : sizes.shape[1]]]
            parts.append((right, sizes**2, units, along))
        axes, leverage, units, along = (
            np.concatenate([piece.reshape(-1, *piece.shape[2:]) for piece in pieces])
            for pieces in zip(*parts, strict=True)
        )
        return Satterthwaite(axes, leverage, units), along[:, 0], along[:, 1]
