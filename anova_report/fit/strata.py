"""The strata of Error(): orthogonal pieces of the rows' space, each with its own residual.

All of it is done on sums by cell, where a cell is one combination of the grouping columns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from anova_report.design.expressions import Floats
from anova_report.design.rows import Flags
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import ByColumns, Keys, Met, UnitSums, sum_by
from anova_report.fit.models import Models
from anova_report.fit.sandwich import Whitened
from anova_report.read.source import Partition, Source

Codes = NDArray[np.intp]

ROUNDING = 1e-8
_MOST_NUMBERS = 100_000_000


@dataclass(frozen=True)
class Stratum:
    """`columns` is None for the rows inside the cells, and empty for the grand mean.

    `projector` is the stratum's part of the model's space, in its orthonormal coordinates.
    `residuals` is its part of each cell's mean residual.
    """

    columns: tuple[str, ...] | None
    groups: int
    df: int
    projector: Floats
    residuals: Floats
    ss_residual: float

    @property
    def df_residual(self) -> int:
        return self.df - round(float(np.trace(self.projector)))


@dataclass(frozen=True)
class Strata:
    """From the grand mean to the rows. `holds[i, j]` if each group of j lies in one group of i.

    `basis` is the model's orthonormal basis in the `cells`, which have these `keys` by column.
    """

    strata: tuple[Stratum, ...]
    holds: Flags
    cells: ByColumns
    keys: dict[str, Keys]
    basis: Floats

    def codes(self, columns: Sequence[str]) -> Codes:
        return _codes(self.keys, columns)


def split(models: Models, source: Source, driver: Driver) -> Strata | None:
    """None unless the groups are balanced and each contrast of the model has its own stratum."""
    formula, survey, full = models.layout.formula, models.survey, models.full
    if survey.weight != survey.used or survey.log_weight or not models.has_constant:
        return None
    cells = ByColumns.of(formula.groupings, models.layout.selection, source, driver)
    if survey.used % cells.count:
        return None
    sums, keys = _sums(models, cells, source.partitions, driver)
    groups = {columns: _codes(keys, columns) for columns in ((), *formula.strata)}
    groups = dict(sorted(groups.items(), key=lambda entry: entry[1].max()))
    holds = _nesting(list(groups.values()))
    if holds is None or np.ptp(sums[:, 0]):
        return None
    each = sums[0, 0]
    table = sums[:, 1:] / np.sqrt(each)
    basis, strata = table[:, :-1].copy(), list[Stratum]()
    for j, (columns, codes) in enumerate(groups.items()):
        part, count = _means(codes, table), int(codes.max()) + 1
        table -= part
        df = count - sum(s.df for s, held in zip(strata, holds[:, j], strict=False) if held)
        gram, residuals = part.T @ part, part[:, -1] / np.sqrt(each)
        strata.append(Stratum(columns, count, df, gram[:-1, :-1], residuals, float(gram[-1, -1])))
    strata.append(
        Stratum(
            None,
            survey.used,
            survey.used - sum(s.df for s in strata),
            np.eye(full.rank) - sum(s.projector for s in strata),
            np.zeros(cells.count),
            max(0.0, full.ss_residual - sum(s.ss_residual for s in strata)),
        )
    )
    if any(np.abs(s.projector @ s.projector - s.projector).max() > ROUNDING for s in strata):
        return None
    holds = np.pad(holds, (0, 1))
    holds[:, -1] = True
    kept = [j for j, stratum in enumerate(strata) if stratum.df]
    return Strata(tuple(strata[j] for j in kept), holds[np.ix_(kept, kept)], cells, keys, basis)


def _sums(
    models: Models, cells: ByColumns, partitions: Sequence[Partition], driver: Driver
) -> tuple[Floats, dict[str, Keys]]:
    """Each cell's rows, and its sums of the orthonormal basis and of the residuals."""
    layout, width, model = models.layout, models.full.rank + 2, Whitened.of(models, models.full)
    if cells.count * width > _MOST_NUMBERS:
        raise InputError(
            f"Error() needs too much memory with {cells.count:,} cells and {width - 2:,} columns. "
            "Drop some interactions, or write the groups as (1 | g)."
        )

    def pieces(partition: Partition) -> Iterator[tuple[UnitSums, Keys]]:
        for rows, encoded in layout.read(partition):
            seen, met, ones = model.see(encoded), Met.of(cells, rows), encoded.weights
            basis = [met.sums(ones, seen.near), met.sums_by_cell(ones, encoded.cell, model.far)]
            sums = [np.bincount(met.codes), np.hstack(basis) @ model.rotation.T]
            keys = np.zeros((len(cells.inside), cells.count), np.uint64)
            for own, (known, levels) in zip(keys, map(rows.keys, cells.inside), strict=True):
                own[met.units[met.codes]] = known[levels]
            yield UnitSums(met, np.column_stack([*sums, met.sums(ones, seen.errors)])), keys

    sums, keys = driver.reduce(
        pieces, lambda a, b: (a[0] + b[0], a[1] | b[1]), partitions, cells.count * width
    )
    return sums.whole(), dict(zip(cells.inside, keys, strict=True))


def _codes(keys: dict[str, Keys], columns: Sequence[str]) -> Codes:
    """Which combination of some columns each cell has."""
    codes = np.zeros(len(next(iter(keys.values()))), np.intp)
    for name in columns:
        own = np.unique(keys[name], return_inverse=True)[1]
        codes = np.unique(codes * len(codes) + own, return_inverse=True)[1]
    return codes


def _means(codes: Codes, values: Floats) -> Floats:
    """In each cell, the means of its group."""
    sizes = np.bincount(codes)
    return np.asarray(sum_by(codes, 1 / sizes[codes], len(sizes)) @ values)[codes]


def _nesting(groups: list[Codes]) -> Flags | None:
    """Which groupings hold which, if their groups are of even sizes and cross evenly.

    Then averaging by one and again by another is averaging by a third. One vector that has no
    pattern shows whether it is.
    """
    if any(np.ptp(np.bincount(codes)) for codes in groups):
        return None
    probe = np.random.default_rng(0).normal(size=len(groups[0]))
    once, holds = [_means(codes, probe) for codes in groups], np.eye(len(groups), dtype=bool)
    for i, j in product(range(len(groups)), repeat=2):
        twice = _means(groups[j], once[i])
        same = [np.abs(twice - means).max() < 1e-11 for means in once]
        if not any(same):
            return None
        holds[i, j] = same[i]
    return holds
