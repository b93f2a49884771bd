"""The factor as it would be with rows left out or resampled, without folding them again.

In coordinates where the model's columns and the response are orthonormal, the cross-products
of reweighted rows are near the identity, so their square root loses no digits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from anova_report.design.absorbed import Absorbed
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Rows
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import Grouping
from anova_report.fit.linear import independent, remainder
from anova_report.fit.models import Models
from anova_report.fit.sandwich import Whitened
from anova_report.read.source import Partition

_PRODUCTS_AT_ONCE = 2_000_000
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class _Frame:
    """Orthonormal coordinates for the full model's columns and its residual."""

    model: Whitened
    residual_length: float

    def of_rows(self, rows: Encoded) -> Floats:
        seen = self.model.see(rows)
        return np.column_stack([seen.places, seen.errors / self.residual_length])


def _frame(models: Models, model: Whitened) -> tuple[_Frame, Floats]:
    """The frame, and its axes on the factor's rows."""
    vectors = models.full.basis.vectors
    residual = remainder(vectors, models.coded.response)
    length = float(np.linalg.norm(residual)) if models.full.ss_residual else np.inf
    return _Frame(model, length), np.column_stack([vectors @ model.rotation, residual / length])


def indicators_of(models: Models, model: Whitened, rows: Encoded) -> Floats:
    """Each row's indicator on the factor's rows, as far as the model and its residual span it."""
    frame, axes = _frame(models, model)
    return np.asarray(axes @ frame.of_rows(rows).T)


def without(models: Models, model: Whitened, rows: Encoded) -> Models:
    if models.layout.absorbed:
        models = _singling_out(models, models.layout.absorbed, rows)
        model = Whitened.of(models, models.full)
    frame, axes = _frame(models, model)
    _, sizes, directions = np.linalg.svd(frame.of_rows(rows), full_matrices=False)
    left = np.sqrt(np.where(1 - sizes**2 > 1e-14, 1 - sizes**2, 0))
    removed = axes @ directions.T
    factor = models.factor - (removed * (1 - left)) @ (removed.T @ models.factor)
    selection = replace(models.layout.selection, left_out=tuple(rows.lines.tolist()))
    return Models(
        replace(models.layout, selection=selection),
        replace(models.survey, used=models.survey.used - len(rows)),
        factor,
        models.references,
    )


def _singling_out(models: Models, absorbed: Absorbed, rows: Encoded) -> Models:
    """With a stand-in for each of these rows' levels, whose means move once the rows are gone."""
    levels, roots = np.unique(rows.level), np.sqrt(absorbed.weights)[:, None]
    indicators = np.arange(len(roots))[:, None] == levels
    left = remainder(roots * absorbed.with_constant, indicators.astype(np.float64))
    added = independent(left, np.full(len(levels), 1e-7)).vectors / roots
    absorbed = replace(
        absorbed,
        weights=absorbed.weights - np.bincount(rows.level, rows.weights, len(roots)),
        columns=np.hstack([absorbed.columns, added]),
        leverage=absorbed.leverage - np.sum(added**2, axis=1),
    )
    # They were hidden, so they are at right angles to every other column.
    wider = block_diag(models.factor[:, :-1], np.eye(added.shape[1]))
    factor = np.column_stack([wider, np.pad(models.factor[:, -1], (0, added.shape[1]))])
    layout = replace(models.layout, absorbed=absorbed)
    return Models(layout, models.survey, factor, models.references)


def resample(
    models: Models,
    model: Whitened,
    partitions: Sequence[Partition],
    driver: Driver,
    grouping: Grouping | None,
    count: int,
    seed: int,
) -> Floats:
    """For each resample, a matrix that takes the factor's rows to the resample's."""
    frame, axes = _frame(models, model)
    random = np.random.default_rng([seed, 0])
    survey = models.survey
    if grouping:
        shares: list[Floats | None] = [None] * len(partitions)
    else:
        sizes = np.array(list(driver.map(_Counter(models.layout), partitions)))
        shares = list(random.multinomial(survey.used, sizes / survey.used, count).T)
    resampler = _Resampler(models.layout, frame, grouping, count, seed)
    tasks = list(enumerate(zip(partitions, shares, strict=True)))
    packed = driver.reduce(resampler.pieces, lambda a, b: a + b, tasks)
    grams = np.zeros((count, axes.shape[1], axes.shape[1]))
    grams[:, *np.tril_indices(axes.shape[1])] = packed
    values, vectors = np.linalg.eigh(grams)
    # A resample that loses a level has nothing in that direction.
    roots = np.sqrt(np.where(values > 1e-11, values, 0))
    return np.asarray(roots[:, :, None] * vectors.transpose(0, 2, 1) @ axes.T)


@dataclass(frozen=True)
class _Counter:
    layout: Layout

    def __call__(self, partition: Partition) -> int:
        return sum(map(len, self.layout.selection.read(partition)))


@dataclass(frozen=True)
class _Resampler:
    layout: Layout
    frame: _Frame
    grouping: Grouping | None
    count: int
    seed: int

    def pieces(self, task: tuple[int, tuple[Partition, Floats | None]]) -> Iterator[Floats]:
        """Cross-products by resample. `draws` is how many of each one's rows fall here."""
        number, (partition, draws) = task
        random = np.random.default_rng([self.seed, 1, number])
        remaining = _Counter(self.layout)(partition)
        times = self._unit_times(self.grouping.count) if self.grouping else None
        for rows, coordinates in self._chunks(partition):
            if times is None or self.grouping is None:
                assert draws is not None
                here = random.binomial(draws.astype(np.int64), len(rows) / remaining)
                draws, remaining = draws - here, remaining - len(rows)
                weights = _times_drawn(random, here, len(rows))
            else:
                weights = times[:, self.grouping.places(rows)]
            first, second = np.tril_indices(coordinates.shape[1])
            yield weights.astype(np.float64) @ (coordinates[:, first] * coordinates[:, second])

    def _chunks(self, partition: Partition) -> Iterator[tuple[Rows, Floats]]:
        size = len(self.frame.model.rotation) + 1
        step = max(64, min(2 * _PRODUCTS_AT_ONCE // size**2, _DRAWS_AT_ONCE // self.count))
        for rows, encoded in self.layout.read(partition):
            for start in range(0, len(rows), step):
                which = np.arange(start, min(start + step, len(rows)))
                yield rows[start : start + step], self.frame.of_rows(encoded[which])

    def _unit_times(self, size: int) -> NDArray[np.uint8]:
        """The same draw in every partition, since a unit's rows may lie in several."""
        random = np.random.default_rng([self.seed, 2])
        return _times_drawn(random, np.full(self.count, size), size)


def _times_drawn(
    random: np.random.Generator, draws: NDArray[np.int64], size: int
) -> NDArray[np.uint8]:
    """How often each of `size` things comes up, in each run of so many draws."""
    times = np.empty((len(draws), size), dtype=np.uint8)
    for row, count in zip(times, draws.tolist(), strict=True):
        row[:] = np.bincount(random.integers(size, size=count), minlength=size)
    return times
