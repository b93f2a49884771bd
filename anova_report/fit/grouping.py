"""Ways to tell which unit each row belongs to, and to sum rows by unit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from anova_report.design.expressions import Floats
from anova_report.design.rows import Integers, Rows, Selection
from anova_report.fit.driver import Driver
from anova_report.read.bystanders import LineKeys
from anova_report.read.source import Partition, Source

Keys = NDArray[np.uint64]


class Grouping(Protocol):
    @property
    def count(self) -> int: ...

    def places(self, rows: Rows) -> NDArray[np.intp]:
        """Each row's unit, as a number below `count`."""


@dataclass(frozen=True, eq=False)
class ByColumns:
    """By columns `inside` the model and others `outside` it, whose keys together are `known`."""

    inside: tuple[str, ...]
    known: Keys
    outside: LineKeys | None = None

    @classmethod
    def of(
        cls, names: Sequence[str], selection: Selection, source: Source, driver: Driver
    ) -> "ByColumns":
        inside = tuple(name for name in names if name in selection.columns)
        others = [name for name in names if name not in inside]
        outside = source.bystanders.keys(others) if others and source.bystanders else None
        unknown = cls(inside, np.empty(0, np.uint64), outside)

        def pieces(partition: Partition) -> Iterator[Keys]:
            return (union(unknown.keys(rows)) for rows in selection.read(partition))

        return replace(unknown, known=driver.reduce(pieces, union, source.partitions))

    @property
    def count(self) -> int:
        return len(self.known)

    def keys(self, rows: Rows) -> Keys:
        keys = self.outside.at(rows.lines) if self.outside else np.zeros(len(rows), np.uint64)
        for factor in map(rows.factor, self.inside):
            keys = keys * np.uint64(1_000_003) + factor.levels.keys.take(factor.codes)
        return keys

    @cached_property
    def _index(self) -> "pd.Index[int]":
        index = pd.Index(self.known)
        index.get_indexer(index[:1])  # Its table is built on first use, which threads cannot share.
        return index

    def places(self, rows: Rows) -> NDArray[np.intp]:
        return self._index.get_indexer(pd.Index(self.keys(rows), copy=False))


def union(*keys: Keys) -> Keys:
    """Sorted, as by `np.union1d`, which is several times slower."""
    return np.sort(pd.unique(np.concatenate(keys)))


@dataclass(frozen=True)
class Stretches:
    """Runs of equally many rows in use. All but the first begin at one of the lines in `starts`."""

    starts: Integers

    @classmethod
    def of(cls, count: int, used: int, selection: Selection, source: Source) -> "Stretches":
        ranks, starts = np.round(np.arange(1, count) * used / count).astype(np.int64), []
        for partition in source.partitions:
            for rows in selection.read(partition):
                starts.append(rows.lines[ranks[(ranks >= 0) & (ranks < len(rows))]])
                ranks -= len(rows)
        return cls(np.concatenate(starts))

    @property
    def count(self) -> int:
        return len(self.starts) + 1

    def places(self, rows: Rows) -> NDArray[np.intp]:
        return np.searchsorted(self.starts, rows.lines, side="right")


def sum_by(groups: NDArray[Any], amounts: Floats, size: int) -> sparse.csc_array:
    """A matrix that sums rows by group, each times its amount."""
    return sparse.csc_array((amounts, groups, np.arange(len(groups) + 1)), (size, len(groups)))


@dataclass(frozen=True)
class Met:
    """The `units` that some rows are in, of so many in all, and each row's place among them."""

    total: int
    units: NDArray[np.intp]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, grouping: Grouping, rows: Rows) -> "Met":
        places = grouping.places(rows)
        met = np.bincount(places, minlength=grouping.count) > 0
        return cls(grouping.count, np.flatnonzero(met), (np.cumsum(met) - 1).take(places))

    def sums(self, amounts: Floats, values: Floats) -> Floats:
        """Of each row's values times its amount."""
        return np.asarray(sum_by(self.codes, amounts, len(self.units)) @ values)

    def sums_by_cell(self, amounts: Floats, cell: Integers, values: Floats) -> Floats:
        """The same, for values that have a row for each cell."""
        shape = len(self.units), len(values)
        return np.asarray(sparse.coo_array((amounts, (self.codes, cell)), shape) @ values)


@dataclass(frozen=True)
class UnitSums:
    """A row of `values` for each unit that was `met`, or with None, for every unit.

    A sum with every unit is added to in place, so give `Driver.reduce` its size.
    """

    met: Met | None
    values: Floats

    def __add__(self, other: "UnitSums") -> "UnitSums":
        whole = self.whole()
        whole[other.met.units if other.met else ...] += other.values
        return UnitSums(None, whole)

    def whole(self) -> Floats:
        if self.met is None:
            return self.values
        whole = np.zeros((self.met.total, self.values.shape[1]))
        whole[self.met.units] = self.values
        return whole
