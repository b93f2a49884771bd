"""The step that makes a report private: set aside the rows of small groups before any fit.

Nothing later sees those rows, so nothing later can depend on their outcomes.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from pandas import factorize

from anova_report.design.rows import Flags, Screened, Selection, number_text
from anova_report.errors import InputError, TooFewRowsError
from anova_report.fit.driver import Driver
from anova_report.fit.summary import Few, few_values, still_few
from anova_report.read.source import Batch, Partition, Source
from anova_report.read.subsets.groups import take

SMALL_GROUP = 5
# What the reader notes of a whole column. Any other note may come from a single cell.
_SHARED = ("unit", "durations", "scores", "decimal comma", "stacked")

Columns = tuple[str, ...]
Cell = tuple[str | float, ...]


@dataclass(frozen=True)
class Rule:
    """What makes a group. Each of `factors` does, and each term crosses those that it holds.

    A number counts too while it has at most `most_values`, as the model then fits each value a
    mean of its own. With `counts`, a row stands for as many people as its weight. With
    `stacked`, a person has up to so many rows, one for each level of the column `stacked_names`.
    """

    selection: Selection
    outcomes: Columns
    factors: Columns
    most_values: Mapping[str, int]
    terms: tuple[Columns, ...]
    counts: bool
    stacked: int
    stacked_names: str

    def fewest_rows(self, crossing: Columns) -> int:
        """As many as must come from five people. All the rows hold any one level's people."""
        each = 1 if self.stacked_names in (crossing or self.factors) else self.stacked
        return (SMALL_GROUP - 1) * each + 1

    def crossings(self, numbers: Collection[str]) -> set[Columns]:
        grouped = [*self.factors, *(name for name in self.most_values if name in numbers)]
        crossed = {tuple(name for name in grouped if name in term) for term in self.terms}
        return {(), *((name,) for name in grouped), *crossed}

    def people(self, batch: Batch) -> int:
        if not (self.counts and self.selection.weights):
            return len(batch.lines)
        counts = batch.numbers[self.selection.weights]
        return round(float(counts[np.isfinite(counts) & (counts > 0)].sum()))

    def unfit(self, batch: Batch) -> Flags:
        """The rows that would be dropped whatever their outcome."""
        flags = np.zeros(len(batch.lines), dtype=bool)
        for name, gaps in Screened(self.selection, batch).missing.items():
            flags |= gaps & (name not in self.outcomes)
        if self.selection.weights:
            flags |= batch.numbers[self.selection.weights] == 0
        return flags


@dataclass(frozen=True, kw_only=True)
class PrivateSource(Source):
    """`set_aside` rows are gone, and with them the `absent` levels.

    A row that would be dropped anyway has lost its outcome too: such rows may be few.
    """

    rule: Rule
    set_aside: int
    absent: frozenset[tuple[str, str]]


def set_aside_small_groups(source: Source, rule: Rule, driver: Driver) -> PrivateSource:
    """Losing one cell can leave another too small, so this counts until nothing changes."""
    small: dict[Columns, frozenset[Cell]] = dict.fromkeys(rule.crossings(()), frozenset())
    while True:
        partitions = tuple(_Remaining(each, rule, small) for each in source.partitions)
        census = driver.reduce(_Remaining.censuses, _Census.__add__, partitions)
        few = [name for name, values in census.values.items() if values is not None]
        found = {key: small.get(key, frozenset()) for key in {*small, *rule.crossings(few)}}
        for key, sizes in census.sizes.items():
            found[key] |= {cell for cell, size in sizes.items() if size < rule.fewest_rows(key)}
        if found[()] or not census.sizes[()]:
            raise TooFewRowsError(
                f"There is no report: every row is in a group or cell of fewer than {SMALL_GROUP} "
                "usable rows, which --private sets aside."
            )
        if found == small:
            break
        small = found
    if census.unreadable:
        raise InputError(
            f'Column "{min(census.unreadable)}" holds a value that is not a finite number. '
            "A private run quotes no row, so run it without --private to see which."
        )
    absent = frozenset(
        (name, level if isinstance(level, str) else number_text(level))
        for name in rule.factors
        for (level,) in small[name,]
    )
    reading = tuple(
        note for note in source.reading if note.column not in rule.outcomes or note.kind in _SHARED
    )
    kept = vars(replace(source, partitions=partitions, reading=reading))
    return PrivateSource(**kept, rule=rule, set_aside=census.set_aside, absent=absent)


@dataclass(frozen=True)
class _Census:
    """`sizes` counts usable rows, and has a zero for a cell that holds only others.

    `values` is None for a number with too many to be groups.
    """

    set_aside: int
    sizes: Mapping[Columns, Counter[Cell]]
    values: Mapping[str, Few]
    unreadable: frozenset[str]
    most_values: Mapping[str, int] = field(repr=False)

    def __add__(self, other: "_Census") -> "_Census":
        sizes = {key: own.copy() for key, own in self.sizes.items()}
        for key, own in sizes.items():
            own.update(other.sizes[key])
        most = self.most_values
        values = {n: still_few(self.values[n], other.values[n], most[n]) for n in most}
        set_aside, unreadable = self.set_aside + other.set_aside, self.unreadable | other.unreadable
        return _Census(set_aside, sizes, values, unreadable, most)


@dataclass(frozen=True)
class _Remaining:
    """A partition without the rows of the `small` cells."""

    whole: Partition
    rule: Rule
    small: Mapping[Columns, frozenset[Cell]]

    def batches(self) -> Iterator[Batch]:
        return map(self._remaining, self.whole.batches())

    def censuses(self) -> Iterator[_Census]:
        rule = self.rule
        for whole in self.whole.batches():
            batch = self._remaining(whole)
            usable = ~Screened(rule.selection, batch).incomplete
            people = usable.astype(float)
            if rule.counts and rule.selection.weights:
                people = np.where(usable, batch.numbers[rule.selection.weights], 0)
            yield _Census(
                rule.people(whole) - rule.people(batch),
                {key: _sizes(batch, key, people) for key in self.small},
                {
                    n: few_values(batch.numbers[n][usable], most)
                    for n, most in rule.most_values.items()
                },
                # A private reading leaves text among numbers as infinity, to be judged here.
                frozenset(name for name, each in batch.numbers.items() if np.isinf(each).any()),
                rule.most_values,
            )

    def _remaining(self, batch: Batch) -> Batch:
        gone = np.zeros(len(batch.lines), dtype=bool)
        for key, small in self.small.items():
            if small:
                cells, places = _cells(batch, key)
                gone |= np.array([cell in small for cell in cells], dtype=bool)[places]
        if gone.any():
            batch = replace(take(batch, np.flatnonzero(~gone)), excluded=batch.excluded)
        if not (unfit := self.rule.unfit(batch)).any():
            return batch
        blanked = {n: np.where(unfit, np.nan, batch.numbers[n]) for n in self.rule.outcomes}
        return replace(batch, numbers={**batch.numbers, **blanked})


def _sizes(batch: Batch, columns: Columns, people: NDArray[np.float64]) -> Counter[Cell]:
    cells, places = _cells(batch, columns)
    totals = np.bincount(places, people, len(cells)).tolist()
    return Counter({cell: n for cell, n in zip(cells, totals, strict=True) if cell is not None})


def _cells(batch: Batch, columns: Columns) -> tuple[list[Cell | None], NDArray[np.intp]]:
    """The cells that occur, with None where a value is missing, and each row's place among them."""
    cells: list[Cell | None] = [()] * min(1, len(batch.lines))
    places = np.zeros(len(batch.lines), dtype=np.intp)
    for name in columns:
        codes, values = _coded(batch, name)
        levels = [None, *values]
        places, keys = factorize(places * len(levels) + codes + 1)
        pairs = [(cells[key // len(levels)], levels[key % len(levels)]) for key in keys.tolist()]
        cells = [None if cell is None or level is None else (*cell, level) for cell, level in pairs]
    return cells, places


def _coded(batch: Batch, name: str) -> tuple[NDArray[np.integer], Cell]:
    if name not in batch.numbers:
        return batch.factors[name].codes, batch.factors[name].levels
    codes, values = factorize(batch.numbers[name])
    return codes, tuple(values.tolist())
