"""The factor as it would be with rows left out or resampled, without folding them again.

In coordinates where the model's columns and the response are orthonormal, the cross-products
of reweighted rows are near the identity, so their square root loses no digits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from anova_report.design.absorbed import Absorbed
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded
from anova_report.design.rows import Integers
from anova_report.fit.driver import Driver, added
from anova_report.fit.grouping import Grouping
from anova_report.fit.linear import independent, remainder
from anova_report.fit.models import Models
from anova_report.fit.sandwich import Whitened
from anova_report.read.source import Partition

_PRODUCTS_AT_ONCE = 2_000_000
_DRAWS_AT_ONCE = 2_000_000


def _frame(models: Models, model: Whitened) -> tuple[Callable[[Encoded], Floats], Floats]:
    """Rows' orthonormal coordinates in the full model and its residual, and those axes."""
    vectors = models.full.basis.vectors
    residual = remainder(vectors, models.coded.response)
    length = float(np.linalg.norm(residual)) if models.full.ss_residual else np.inf

    def coordinates(rows: Encoded) -> Floats:
        seen = model.see(rows)
        return np.column_stack([seen.places, seen.errors / length])

    return coordinates, np.column_stack([vectors @ model.rotation, residual / length])


def indicators_of(models: Models, model: Whitened, rows: Encoded) -> Floats:
    """Each row's indicator on the factor's rows, as far as the model and its residual span it."""
    coordinates, axes = _frame(models, model)
    return np.asarray(axes @ coordinates(rows).T)


def without(models: Models, model: Whitened, rows: Encoded) -> Models:
    if models.layout.absorbed:
        models = _singling_out(models, models.layout.absorbed, rows)
        model = Whitened.of(models, models.full)
    coordinates, axes = _frame(models, model)
    _, sizes, directions = np.linalg.svd(coordinates(rows), full_matrices=False)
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
    coordinates, axes = _frame(models, model)
    layout, used, size = models.layout, models.survey.used, axes.shape[1]
    step = max(64, min(2 * _PRODUCTS_AT_ONCE // size**2, _DRAWS_AT_ONCE // count))
    first, second = np.tril_indices(size)

    def products(rows: Encoded, times: NDArray[np.uint8]) -> Floats:
        own = coordinates(rows)
        return np.asarray(times.astype(np.float64) @ (own[:, first] * own[:, second]))

    def of_units(units: Grouping, partition: Partition) -> Iterator[Floats]:
        # The same draw in every partition, since a unit's rows may lie in several.
        random = np.random.default_rng([seed, 2])
        times = _times_drawn(random, np.full(count, units.count), units.count)
        for rows, encoded in layout.read(partition, step):
            yield products(encoded, times[:, units.places(rows)])

    def of_rows(task: tuple[int, tuple[Partition, int, Integers]]) -> Iterator[Floats]:
        """`draws` is how many of each resample's rows fall in this partition."""
        number, (partition, remaining, draws) = task
        random = np.random.default_rng([seed, 1, number])
        for rows, encoded in layout.read(partition, step):
            here = random.binomial(draws, len(rows) / remaining)
            draws, remaining = draws - here, remaining - len(rows)
            yield products(encoded, _times_drawn(random, here, len(rows)))

    grams = np.zeros((count, size, size))
    if grouping:
        grams[:, first, second] = driver.reduce(partial(of_units, grouping), added, partitions)
    else:
        sizes = list(
            driver.map(lambda each: sum(map(len, layout.selection.read(each))), partitions)
        )
        draws = np.random.default_rng([seed, 0]).multinomial(used, np.divide(sizes, used), count)
        tasks = list(enumerate(zip(partitions, sizes, draws.T, strict=True)))
        grams[:, first, second] = driver.reduce(of_rows, added, tasks)
    values, vectors = np.linalg.eigh(grams)
    # A resample that loses a level has nothing in that direction.
    roots = np.sqrt(np.where(values > 1e-11, values, 0))
    return np.asarray(roots[:, :, None] * vectors.transpose(0, 2, 1) @ axes.T)


def _times_drawn(
    random: np.random.Generator, draws: NDArray[np.int64], size: int
) -> NDArray[np.uint8]:
    """How often each of `size` things comes up, in each run of so many draws."""
    times = np.empty((len(draws), size), dtype=np.uint8)
    for row, count in zip(times, draws.tolist(), strict=True):
        row[:] = np.bincount(random.integers(size, size=count), minlength=size)
    return times
