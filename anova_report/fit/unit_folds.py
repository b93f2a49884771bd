"""Each unit's rows, folded into a few that have the same cross-products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded
from anova_report.design.rows import Rows
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import Grouping
from anova_report.fit.linear import triangles
from anova_report.fit.models import Models
from anova_report.fit.sandwich import Whitened
from anova_report.read.source import Partition

_NUMBERS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class UnitFolds:
    """The columns of `rows` are a constant, the full model's orthonormal basis and its residual.

    All are times the root of the weight. `units` rises, and gives each row's unit.
    """

    units: NDArray[np.intp]
    rows: Floats

    @classmethod
    def of(cls, units: NDArray[np.intp], rows: Floats) -> "UnitFolds":
        order = np.argsort(units, kind="stable")
        whole, width = cls(units[order], rows[order]), rows.shape[1]
        kept = np.ones(len(units), dtype=bool)
        for places in whole.by_size(above=2 * width):
            whole.rows[places[:, :width]] = triangles(whole.rows[places])
            kept[places[:, width:]] = False
        return cls(whole.units[kept], whole.rows[kept])

    def __add__(self, other: "UnitFolds") -> "UnitFolds":
        return UnitFolds.of(np.append(self.units, other.units), np.vstack([self.rows, other.rows]))

    def by_size(self, above: int = 0) -> Iterator[NDArray[np.intp]]:
        """For each number of rows, the places of the units that have so many, a unit a row."""
        _, starts, sizes = np.unique(self.units, return_index=True, return_counts=True)
        for size in np.unique(sizes[sizes > above]):
            yield starts[sizes == size, None] + np.arange(size)


def fold_size(models: Models, units: int) -> int:
    """About how many numbers the folds hold."""
    width = models.full.rank + 2
    return min(models.survey.used, units * width) * width


def fold_units(
    models: Models,
    model: Whitened,
    grouping: Grouping,
    partitions: Sequence[Partition],
    driver: Driver,
) -> UnitFolds:
    layout, step = models.layout, max(1_000, _NUMBERS_AT_ONCE // (models.full.rank + 2))

    def piece(rows: Rows, encoded: Encoded) -> UnitFolds:
        seen = model.see(encoded)
        table = np.column_stack([np.sqrt(encoded.weights), seen.places, seen.errors])
        return UnitFolds.of(grouping.places(rows), table)

    def pieces(partition: Partition) -> Iterator[UnitFolds]:
        return starmap(piece, layout.read(partition, step))

    folds = driver.reduce(pieces, UnitFolds.__add__, partitions)
    folds.rows[:, 1:-1] = folds.rows[:, 1:-1] @ model.rotation.T
    return folds
