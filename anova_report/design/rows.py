"""Which rows every model uses, and those rows' values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from anova_report.design.expressions import Floats, Learned, evaluate
from anova_report.design.formula import Part
from anova_report.errors import InputError
from anova_report.read.source import Batch, Codes, LevelNames, Partition

Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]

# Squares of products of larger numbers would overflow.
_LARGEST = 1e60


def number_text(value: float) -> str:
    return f"{value + 0.0:.15g}"


@dataclass(frozen=True)
class Rows:
    """Rows that are complete and have weight."""

    lines: Integers
    numbers: Mapping[str, Floats]
    factors: Mapping[str, Codes]
    weights: Floats | None
    place: str

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, which: slice | Flags) -> "Rows":
        return Rows(
            self.lines[which],
            {name: values[which] for name, values in self.numbers.items()},
            {name: Codes(f.codes[which], f.levels) for name, f in self.factors.items()},
            None if self.weights is None else self.weights[which],
            self.place,
        )

    def factor(self, name: str) -> Codes:
        """A column as groups, also where the formula uses it as a number too."""
        if name in self.factors:
            return self.factors[name]
        values, codes = np.unique(self.numbers[name], return_inverse=True)
        return Codes(codes.astype(np.int32), LevelNames(map(number_text, values)))

    def keys(self, name: str) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        """A hash of each level that occurs, and which of them each row has."""
        factor = self.factor(name)
        used = np.bincount(factor.codes, minlength=len(factor.levels)) > 0
        return factor.levels.keys[used], (np.cumsum(used) - 1)[factor.codes]

    def places(self, name: str, known: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Where each row's level stands among the sorted keys of all levels."""
        factor = self.factor(name)
        return factor.levels.places(known)[factor.codes]

    def values(self, part: Part, learned: Learned) -> Floats:
        """A part's values, refusing the first row on which it is undefined."""
        values = evaluate(part.expression, self.numbers, learned)
        if len(values) and not -_LARGEST < values.min() <= values.max() < _LARGEST:
            row = int(np.argmin((np.abs(values) < _LARGEST).all(axis=1)))
            where = " and ".join(
                f'"{name}" is {number_text(self.numbers[name][row])}'
                for name in part.expression.columns
            )
            fault = "is too large" if np.isfinite(values[row]).all() else "has no finite value"
            raise InputError(
                f"{part.text} {fault} at {self.place} {self.lines[row]}, where {where}. Correct "
                "the value, mark it missing with --na, leave the row out with --where, "
                "or change the formula."
            )
        return values


@dataclass(frozen=True)
class Selection:
    """The rule for using a row: complete in the source's columns, with weight above zero."""

    columns: tuple[str, ...]
    weights: str | None
    place: str
    left_out: tuple[int, ...] = field(default=())

    def read(self, partition: Partition) -> Iterator[Rows]:
        for batch in partition.batches():
            if len(rows := Screened(self, batch).used):
                yield rows


@dataclass(frozen=True)
class Screened:
    """A batch, sorted into the rows that are used and the rest."""

    selection: Selection
    batch: Batch

    @cached_property
    def missing(self) -> dict[str, Flags]:
        """The gaps of each column that has any."""
        numbers, factors = self.batch.numbers, self.batch.factors
        gaps = {
            name: np.isnan(numbers[name]) if name in numbers else factors[name].codes < 0
            for name in self.selection.columns
        }
        return {name: flags for name, flags in gaps.items() if flags.any()}

    @cached_property
    def incomplete(self) -> Flags:
        return reduce(np.logical_or, self.missing.values(), np.zeros(len(self.batch.lines), bool))

    @cached_property
    def everything(self) -> Rows:
        batch, name = self.batch, self.selection.weights
        weights = batch.numbers[name] if name else None
        if weights is not None and (weights < 0).any():
            row = int(np.argmax(weights < 0))
            raise InputError(
                f'The weight "{name}" is {number_text(weights[row])} at {self.selection.place} '
                f"{batch.lines[row]}, and a weight cannot be negative. Correct it, "
                "or mark it missing with --na."
            )
        numbers = {n: batch.numbers[n] for n in self.selection.columns if n in batch.numbers}
        factors = {n: batch.factors[n] for n in self.selection.columns if n in batch.factors}
        return Rows(batch.lines, numbers, factors, weights, self.selection.place)

    @cached_property
    def used(self) -> Rows:
        rows, keep = self.everything, ~self.incomplete
        if rows.weights is not None:
            keep &= rows.weights > 0
        if self.selection.left_out:
            keep &= ~np.isin(rows.lines, self.selection.left_out)
        return rows if keep.all() else rows[keep]
