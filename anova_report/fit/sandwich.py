"""Each row's place in a fitted model, and the robust covariances that follow from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from anova_report.design.absorbed import Absorbed
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Rows
from anova_report.fit.grouping import Grouping, Met, UnitSums, sum_by
from anova_report.fit.models import Fit, Models

FULL_LEVERAGE = 1 - 1e-10
# Past so many far coordinates, a unit has few of the cells, and its sums are kept by cell.
_MOST_FAR = 64
# The numbers that one pass may keep by unit, for the errors and for the totals.
_MOST_SUMS, _MOST_TOTALS = 3_000_000, 1_000_000


@dataclass(frozen=True)
class Seen:
    """`fitted` is centred like the response. `errors` are residuals times root weights."""

    model: "Whitened"
    rows: Encoded
    near: Floats
    fitted: Floats
    errors: Floats

    @cached_property
    def leverage(self) -> Floats:
        model, rows = self.model, self.rows
        distance = np.einsum("ij,ij->i", self.near, self.near) + model.far_leverage.take(rows.cell)
        if model.absorbed and model.hidden:
            distance += model.absorbed.leverage.take(rows.level)
        return np.asarray(rows.weights * distance)

    @property
    def places(self) -> Floats:
        """All of each row's coordinates, times its root weight."""
        both = np.hstack([self.near, self.model.far[self.rows.cell]])
        return np.asarray(both * np.sqrt(self.rows.weights)[:, None])


@dataclass(frozen=True)
class Whitened:
    """A fit's orthonormal basis as a function of a row, turned so that most of it is cheap.

    Only the `near` coordinates depend on a row's `within` columns. The `far` ones, which are
    many when a factor has many levels, depend on its cell alone. The last column of `within`
    and `near` gives the fitted value. `hidden` is the fit's, and adds to leverage.
    """

    rotation: Floats
    within: Floats
    near: Floats
    far: Floats
    far_leverage: Floats
    absorbed: Absorbed | None
    hidden: int = 0

    @classmethod
    def of(cls, models: Models, fit: Fit) -> "Whitened":
        basis, fitted = fit.in_layout(fit.inverse), fit.in_layout(fit.params)
        fitted[0] += models.offset - models.centre
        return replace(cls.spanning(models.layout, basis, fitted), hidden=fit.hidden)

    @classmethod
    def spanning(cls, layout: Layout, basis: Floats, fitted: Floats) -> "Whitened":
        """From an orthonormal basis and centred fitted values, both in the layout's columns."""
        within = basis[layout.by_cell :]
        rotation = qr(within.T)[0] if within.size else np.eye(basis.shape[1])
        size = min(within.shape)
        by_cell = layout.cell_values(basis) @ rotation
        far = by_cell[:, size:]
        return cls(
            rotation,
            np.column_stack([within @ rotation[:, :size], fitted[layout.by_cell :]]),
            np.column_stack([by_cell[:, :size], layout.cell_values(fitted)]),
            far,
            np.einsum("ij,ij->i", far, far),
            layout.absorbed,
        )

    def see(self, rows: Encoded) -> Seen:
        values = rows.times(self.within, self.absorbed)
        values += self.near.T.take(rows.cell, axis=1).T
        near, fitted = values[:, :-1], values[:, -1]
        errors = np.sqrt(rows.weights) * (rows.within[:, -1] - fitted)
        return Seen(self, rows, near, fitted, errors)

    def hidden_hat(self, first: Encoded, second: Encoded) -> Floats:
        """What the hat matrix has between these rows, beyond the fit's columns."""
        if not (self.absorbed and self.hidden):
            return np.zeros((len(first), len(second)))
        roots = np.sqrt(np.outer(first.weights, second.weights))
        return np.asarray(roots * self.absorbed.hat(first.level, second.level))


@dataclass(frozen=True)
class UnitTotals:
    """A row for each unit, with its weighted sums of the layout's columns and the response."""

    grouping: Grouping
    values: Floats


@dataclass(frozen=True)
class Robust:
    covariances: list[Floats]
    totals: UnitTotals | None


@dataclass(frozen=True)
class Sandwich:
    """A covariance of the coordinates of each of some `models`. `kind` is hc0 to hc3.

    With a `grouping`, "hc0" is unscaled (CR0) and any other kind has the usual scaling (CR1).
    With a `layout` too, the same pass may give the units' totals.
    """

    models: Sequence[Whitened]
    kind: str
    used: int
    grouping: Grouping | None = None
    layout: Layout | None = None

    @property
    def size(self) -> int:
        """About how many numbers the sums by unit take."""
        widths = (m.near.shape[1] - 1 + min(m.far.shape[1], _MOST_FAR) for m in self.models)
        return self.grouping.count * sum(widths) if self.grouping else 0

    def in_turns(self) -> list["Sandwich"]:
        """Its models in order, with as many in each turn as one pass has room for."""
        turns = [replace(self, models=self.models[:1])]
        for model in self.models[1:]:
            if (fuller := replace(self, models=[*turns[-1].models, model])).size <= _MOST_SUMS:
                turns[-1] = fuller
            else:
                turns.append(replace(self, models=[model], layout=None))
        return turns

    def scores(self, rows: Rows, encoded: Encoded, views: Iterable[Seen]) -> tuple[Any, ...]:
        """These rows' part of the sums, to be `added` to other rows'."""
        if not self.grouping:
            return 0, tuple(map(self._of_rows, views))
        met = Met.of(self.grouping, rows)
        totals = np.ones((len(met.units), 1))
        if layout := self._totalled:
            cells = len(layout.cells[layout.grouping])
            pairs = met.codes * cells + encoded.cell
            by_cell = np.bincount(pairs, encoded.weights, len(met.units) * cells)
            within = met.sums(encoded.weights, encoded.within)
            totals = np.hstack([by_cell.reshape(-1, cells), within])
        return UnitSums(met, totals), tuple(_of_units(met, seen) for seen in views)

    @property
    def _totalled(self) -> Layout | None:
        layout = self.layout
        if not (layout and self.grouping) or layout.absorbed:
            return None
        width = len(layout.cells[layout.grouping]) + layout.width
        return layout if self.grouping.count * width <= _MOST_TOTALS else None

    def _totals(self, scores: tuple[Any, ...]) -> UnitTotals | None:
        if not (self.grouping and (layout := self._totalled)):
            return None
        indicators = layout.indicators
        by_cell, within = np.hsplit(scores[0].whole(), [len(indicators)])
        return UnitTotals(self.grouping, np.hstack([by_cell @ indicators, within]))

    def _of_rows(self, seen: Seen) -> Floats:
        amounts = seen.errors * np.sqrt(seen.rows.weights)
        if power := {"hc2": 0.5, "hc3": 1.0}.get(self.kind):
            room = np.where(seen.leverage < FULL_LEVERAGE, 1 - seen.leverage, np.inf)
            amounts = amounts / room**power
        scaled = np.empty((len(amounts), seen.near.shape[1] + 1))
        np.multiply(seen.near, amounts[:, None], out=scaled[:, :-1])
        scaled[:, -1] = amounts
        by_cell = sum_by(seen.rows.cell, amounts, len(seen.model.far)) @ scaled
        return np.vstack([(scaled.T @ scaled)[:-1], by_cell])

    def finish(self, scores: tuple[Any, ...]) -> Robust:
        present, sums = scores
        units = int(np.count_nonzero(present.whole().any(axis=1))) if self.grouping else 0
        matrices = []
        for model, own in zip(self.models, sums, strict=True):
            df = max(1, self.used - len(model.rotation) - model.hidden)
            if self.grouping:
                meat = _meat_of_units(model.far, own[0].whole(), own[1])
                usual = units / max(1, units - 1) * (self.used - 1) / df
                scale = 1 if self.kind == "hc0" else usual
            else:
                meat = _meat_of_rows(model.far, own)
                scale = self.used / df if self.kind == "hc1" else 1
            matrices.append(scale * model.rotation @ meat @ model.rotation.T)
        return Robust(matrices, self._totals(scores))


def _of_units(met: Met, seen: Seen) -> tuple[UnitSums, Any]:
    """Each unit's score, and apart from it any part that is kept by cell."""
    far, cell = seen.model.far, seen.rows.cell
    amounts = seen.errors * np.sqrt(seen.rows.weights)
    sums, by_cell = met.sums(amounts, seen.near), 0
    if far.shape[1] > _MOST_FAR:
        by_cell = sparse.csr_array((amounts, (met.units[met.codes], cell)), (met.total, len(far)))
    elif far.size:
        sums = np.hstack([sums, met.sums_by_cell(amounts, cell, far)])
    return UnitSums(met, sums), by_cell


def _meat_of_units(far: Floats, sums: Floats, by_cell: Any) -> Floats:
    if not sparse.issparse(by_cell):
        return sums.T @ sums
    return _meat(far, sums.T @ sums, by_cell.T @ sums, by_cell.T @ by_cell @ far)


def _meat_of_rows(far: Floats, sums: Floats) -> Floats:
    near, by_cell = np.split(sums, [sums.shape[1] - 1])
    return _meat(far, near[:, :-1], by_cell[:, :-1], by_cell[:, -1:] * far)


def _meat(far: Floats, near: Floats, across: Floats, by_cell: Floats) -> Floats:
    """From the products of the near coordinates, of cells with those, and of cells with the far."""
    return np.block([[near, across.T @ far], [far.T @ across, far.T @ by_cell]])
