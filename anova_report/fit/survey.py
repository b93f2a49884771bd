"""The first pass: rows kept and lost, each number's range, and the cells of the factors."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from math import prod

import numpy as np
from numpy.typing import NDArray

from anova_report.design.expressions import Expression, column
from anova_report.design.formula import Part
from anova_report.design.layout import Factors, cell_keys
from anova_report.design.rows import Flags, Rows, Screened, Selection
from anova_report.fit.driver import added
from anova_report.fit.grouping import union
from anova_report.fit.small_groups import Rule
from anova_report.fit.split import Split, level_counts, merge_splits, split_of
from anova_report.fit.summary import Summary, summarise
from anova_report.read.source import MAX_COLUMNS, Partition, TooManyLevelsError

_MAX_GROUPING_CELLS = 4_096

# Rows and total weight, by combination of levels.
Tally = dict[tuple[str, ...], tuple[int, float]]


@dataclass(frozen=True)
class Survey:
    """`numbers` has a summary for each column of each expression, over the rows used.

    `lost_numbers` and `lost_levels` describe the incomplete rows. `tallies` leaves out
    a set of factors that no term needs once it has too many cells. `crossings` are the
    cells of each interaction, where a number with two values counts as a factor.
    A `private` survey is of the rows that remain, so `read` leaves out those `set_aside`.
    """

    read: int
    excluded: int
    used: int
    weightless: int
    weight: float
    log_weight: float
    lines: tuple[float, float]
    losses: Counter[tuple[str, str]]
    numbers: Mapping[Expression, tuple[Summary, ...]]
    lost_numbers: Mapping[str, Summary]
    lost_levels: Counter[tuple[str, str]]
    tallies: Mapping[Factors, Tally]
    clusters: NDArray[np.uint64]
    crossings: Mapping[Factors, Tally] = field(default_factory=dict)
    private: bool = False
    set_aside: int = 0
    split: Split = None

    def of(self, name: str) -> Summary:
        return self.numbers[column(name)][0]

    def smallest_cell(self, columns: Collection[str] = ()) -> int | None:
        """Among the interactions that involve all these columns."""
        tallies = (tally for key, tally in self.crossings.items() if set(columns) <= set(key))
        return min((count for tally in tallies for count, _ in tally.values()), default=None)


@dataclass(frozen=True)
class Surveyor:
    """What to look at. `needed` are the terms' sets of factors; `wanted` is all of them at once."""

    selection: Selection
    parts: tuple[Part, ...]
    needed: tuple[Factors, ...]
    wanted: Factors
    cluster: str | None
    private: Rule | None = None
    focus: str | None = None

    def pieces(self, partition: Partition) -> Iterator[Survey]:
        for batch in partition.batches():
            yield self._survey(Screened(self.selection, batch))

    def _survey(self, screened: Screened) -> Survey:
        missing = self._missing(screened)
        incomplete = reduce(np.logical_or, missing.values(), np.zeros_like(screened.incomplete))
        rows, lost = screened.used, screened.everything[incomplete]
        parts = dict.fromkeys([*self.parts, *(Part(column(name), name) for name in rows.numbers)])
        tallies = {
            key: self._tally(rows, key) for key in dict.fromkeys([*self.needed, self.wanted])
        }
        return Survey(
            read=len(screened.batch.lines) + screened.batch.excluded,
            excluded=screened.batch.excluded,
            used=len(rows),
            weightless=len(screened.batch.lines) - len(rows) - len(lost),
            weight=len(rows) if rows.weights is None else float(rows.weights.sum()),
            log_weight=0.0 if rows.weights is None else float(np.log(rows.weights).sum()),
            lines=(int(rows.lines[0]), int(rows.lines[-1])) if len(rows) else (np.inf, -np.inf),
            losses=self._losses(screened, missing),
            numbers={p.expression: tuple(map(summarise, rows.values(p, {}).T)) for p in parts},
            lost_numbers={name: summarise(v[~np.isnan(v)]) for name, v in lost.numbers.items()},
            lost_levels=level_counts(lost, [name for name in self.wanted if name in lost.factors]),
            tallies={factors: tally for factors, tally in tallies.items() if tally is not None},
            clusters=np.sort(rows.keys(self.cluster)[0])
            if self.cluster
            else np.empty(0, np.uint64),
            split=split_of(rows, self.focus, self.wanted),
        )

    def merge(self, a: Survey, b: Survey) -> Survey:
        both = {
            key: _together(a.tallies[key], b.tallies[key]) for key in a.tallies if key in b.tallies
        }
        return Survey(
            read=a.read + b.read,
            excluded=a.excluded + b.excluded,
            used=a.used + b.used,
            weightless=a.weightless + b.weightless,
            weight=a.weight + b.weight,
            log_weight=a.log_weight + b.log_weight,
            lines=(min(a.lines[0], b.lines[0]), max(a.lines[1], b.lines[1])),
            losses=a.losses + b.losses,
            numbers={key: added(ours, b.numbers[key]) for key, ours in a.numbers.items()},
            lost_numbers={name: s + b.lost_numbers[name] for name, s in a.lost_numbers.items()},
            lost_levels=a.lost_levels + b.lost_levels,
            tallies={key: tally for key, tally in both.items() if self._fits(key, len(tally))},
            clusters=union(a.clusters, b.clusters),
            split=merge_splits(a.split, b.split),
        )

    def _missing(self, screened: Screened) -> dict[str, Flags]:
        """An outcome that a private source has blanked is no cause of a row's loss."""
        if not self.private:
            return screened.missing
        outcomes, unfit = self.private.outcomes, self.private.unfit(screened.batch)
        return {n: gaps & ~unfit if n in outcomes else gaps for n, gaps in screened.missing.items()}

    def _losses(self, screened: Screened, missing: Mapping[str, Flags]) -> Counter[tuple[str, str]]:
        losses: Counter[tuple[str, str]] = Counter()
        for name, gaps in missing.items():
            coded = int(np.sum(screened.batch.declared_missing.get(name, 0) & gaps))
            losses[name, "missing"] = int(gaps.sum()) - coded
            losses[name, "missing code"] = coded
        if (weights := screened.everything.weights) is not None:
            losses[str(self.selection.weights), "zero weight"] = int((weights == 0).sum())
        return +losses

    def _tally(self, rows: Rows, factors: Factors) -> Tally | None:
        columns = [rows.factor(name) for name in factors]
        shape = [max(1, len(each.levels)) for each in columns] or [1]
        if prod(shape) > 2**62:
            return {} if self._fits(factors, prod(shape)) else None
        codes = [each.codes for each in columns] or [np.zeros(len(rows), dtype=np.int32)]
        keys = cell_keys(codes, shape)
        if prod(shape) > 1_000_000:
            cells, keys = np.unique(keys, return_inverse=True)
        else:
            cells = np.arange(prod(shape))
        counts = np.bincount(keys)
        weights = counts if rows.weights is None else np.bincount(keys, rows.weights)
        seen = np.flatnonzero(counts)
        if not self._fits(factors, len(seen)):
            return None
        grid = np.column_stack(np.unravel_index(cells[seen], shape)).tolist()
        names = (tuple(f.levels[c] for f, c in zip(columns, cell, strict=False)) for cell in grid)
        sizes = zip(counts[seen].tolist(), weights[seen].astype(float).tolist(), strict=True)
        return dict(zip(names, sizes, strict=True))

    def _fits(self, factors: Factors, cells: int) -> bool:
        if factors in self.needed and cells > MAX_COLUMNS:
            raise TooManyLevelsError(*factors)
        return cells <= _MAX_GROUPING_CELLS


def _together(a: Tally, b: Tally) -> Tally:
    return a | {cell: added(a.get(cell, (0, 0.0)), size) for cell, size in b.items()}
