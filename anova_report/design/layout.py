"""The columns that rows are folded in, from which every model's columns can be made.

They come in blocks. A block is a product of centred numbers, split over the observed cells of
some factors. Each term has a block for every subset of its numbers, so centring can be undone.

Indicators cost their count squared. So the blocks that depend only on a row's cell of the
`grouping` factors are never built row by row: a row carries its cell's number instead.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import combinations
from math import prod

import numpy as np
from numpy.typing import NDArray

from anova_report.design.absorbed import Absorbed
from anova_report.design.expressions import Floats, Learned, evaluate
from anova_report.design.formula import Formula, Part, Term
from anova_report.design.rows import Integers, Rows, Selection
from anova_report.read.source import Partition

Factors = tuple[str, ...]

# Slices of about this many numbers stay in the processor's cache.
_SLICE_SIZE = 400_000


@dataclass(frozen=True)
class Block:
    numbers: tuple[Part, ...]
    factors: Factors
    absorbed: bool = False

    @property
    def width(self) -> int:
        """Columns for each cell."""
        return prod(part.expression.width for part in self.numbers)


CONSTANT = Block((), ())


@dataclass(frozen=True)
class Cells:
    """The observed combinations of some factors' levels, with the rows and weight in each."""

    codes: Integers
    counts: Integers
    weights: Floats

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def positions(self) -> dict[tuple[int, ...], int]:
        return {tuple(cell): position for position, cell in enumerate(self.codes.tolist())}


@dataclass(frozen=True)
class Roles:
    """Which of a formula's parts are factors, given the columns that hold groups.

    The `absorbed` one has a block of stand-in columns, and is not among the `factors`.
    """

    formula: Formula
    factor_columns: frozenset[str]
    absorbed: str | None = None
    _blocks: dict[frozenset[Part], Block] = field(default_factory=dict, init=False, compare=False)

    def factor_of(self, part: Part) -> str | None:
        expression = part.expression
        if expression.function == "C" or expression.column in self.factor_columns:
            return expression.columns[0]
        return None

    @cached_property
    def numbers(self) -> tuple[Part, ...]:
        return tuple(part for part in self.formula.parts if not self.factor_of(part))

    @cached_property
    def factors(self) -> Factors:
        names = dict.fromkeys(map(self.factor_of, self.formula.parts))
        return tuple(name for name in names if name and name != self.absorbed)

    def block_of(self, term: Term) -> Block:
        if term.key not in self._blocks:
            factors = set(map(self.factor_of, term.parts))
            self._blocks[term.key] = Block(
                tuple(part for part in self.numbers if part in term.key),
                tuple(name for name in self.factors if name in factors),
                self.absorbed in term.columns,
            )
        return self._blocks[term.key]

    def blocks(self) -> Iterator[Block]:
        """Every block, some more than once."""
        yield CONSTANT
        for part in self.formula.parts:
            yield self.block_of(Term((part,)))
        for term in self.formula.terms:
            whole = self.block_of(term)
            yield from (replace(whole, numbers=numbers) for numbers in subsets(whole.numbers))


def subsets(parts: Sequence[Part]) -> Iterator[tuple[Part, ...]]:
    for size in range(len(parts) + 1):
        yield from combinations(parts, size)


@dataclass(frozen=True)
class Encoded:
    """Rows as their cell and their `within` columns, of which the last is the centred response.

    `level` is a row's place among the levels of an absorbed factor, and 0 if there is none.
    """

    lines: Integers
    cell: Integers
    within: Floats
    weights: Floats
    numbers: Mapping[str, Floats]
    level: Integers

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, which: Integers) -> "Encoded":
        numbers = {name: values[which] for name, values in self.numbers.items()}
        own = self.lines[which], self.cell[which], self.within[which], self.weights[which]
        return Encoded(*own, numbers, self.level[which])

    def __add__(self, other: "Encoded") -> "Encoded":
        return Encoded(
            np.concatenate([self.lines, other.lines]),
            np.concatenate([self.cell, other.cell]),
            np.concatenate([self.within, other.within]),
            np.concatenate([self.weights, other.weights]),
            {name: np.concatenate([v, other.numbers[name]]) for name, v in self.numbers.items()},
            np.concatenate([self.level, other.level]),
        )

    def times(self, coefficients: Floats, absorbed: Absorbed | None) -> Floats:
        """Combinations of the columns that do not go by cell."""
        own = self.within.shape[1] - 1
        # Column by column in memory, as `within` is.
        values = (coefficients[:own].T @ self.within[:, :own].T).T
        if absorbed:
            values += absorbed.columns.take(self.level, axis=0) @ coefficients[own:]
        return values


Slice = tuple[Rows, Encoded]
# How far each row's groups lift its outcome.
UnitEffects = Callable[[Rows, Encoded], Floats]


@dataclass(frozen=True)
class Layout:
    """The blocks by cell come first, then the `within` blocks, any stand-ins, and the response.

    Any `unit_effects` are taken from the response.
    """

    roles: Roles
    selection: Selection
    learned: Learned
    centres: Mapping[Part, Floats]
    levels: Mapping[str, tuple[str, ...]]
    cells: Mapping[Factors, Cells]
    grouping: Factors
    unit_effects: UnitEffects | None = None
    absorbed: Absorbed | None = None

    @property
    def formula(self) -> Formula:
        return self.roles.formula

    def _is_by_cell(self, block: Block) -> bool:
        return not (block.numbers or block.absorbed) and set(block.factors) <= set(self.grouping)

    @cached_property
    def places(self) -> dict[Block, slice]:
        """Where each block's columns are: cell by cell, its numbers' columns within each."""
        places, start = {}, 0
        blocks = dict.fromkeys(self.roles.blocks())
        for block in sorted(blocks, key=lambda each: (each.absorbed, not self._is_by_cell(each))):
            width = self._stand_ins if block.absorbed else block.width
            places[block] = slice(start, start + len(self.cells[block.factors]) * width)
            start = places[block].stop
        return places

    @property
    def _stand_ins(self) -> int:
        return self.absorbed.columns.shape[1] if self.absorbed else 0

    @cached_property
    def width(self) -> int:
        """The number of columns, not counting the response."""
        return int(max(place.stop for place in self.places.values()))

    @cached_property
    def by_cell(self) -> int:
        """The number of columns that depend on a row's cell alone."""
        return int(max(at.stop for block, at in self.places.items() if self._is_by_cell(block)))

    @cached_property
    def _cell_columns(self) -> list[Integers]:
        """For each block by cell, the column that is 1 in each cell of the grouping."""
        grid = self.cells[self.grouping].codes
        codes = dict(zip(self.grouping, grid.T, strict=True))
        return [
            place.start + self._cell_numbers(block.factors, codes, len(grid))
            for block, place in self.places.items()
            if self._is_by_cell(block)
        ]

    @property
    def indicators(self) -> Floats:
        """The columns by cell, with a row for each cell."""
        return self.cell_values(np.eye(self.by_cell))

    def cell_values(self, coefficients: Floats) -> Floats:
        """What the blocks by cell contribute to a combination of columns, in each cell."""
        return reduce(np.add, (coefficients[columns] for columns in self._cell_columns))

    def values(self, rows: Encoded, coefficients: Floats) -> Floats:
        """Combinations of the columns, row by row."""
        within = rows.times(coefficients[self.by_cell :], self.absorbed)
        return np.asarray(self.cell_values(coefficients)[rows.cell] + within)

    def read(self, partition: Partition, most_rows: int = _SLICE_SIZE) -> Iterator[Slice]:
        within = self.width - self.by_cell + 1
        size = min(most_rows, max(_SLICE_SIZE // within, 4 * within))
        for batch in self.selection.read(partition):
            codes = {name: self._level_codes(batch, name) for name in self.roles.factors}
            if self.absorbed and (many := self.roles.absorbed):
                codes[many] = batch.places(many, self.absorbed.keys)
            for start in range(0, len(batch), size):
                which = slice(start, start + size)
                rows = batch[which]
                yield rows, self._encode(rows, {name: c[which] for name, c in codes.items()})

    def _level_codes(self, rows: Rows, name: str) -> Integers:
        factor, known = rows.factor(name), self.level_positions[name]
        return np.array([known.get(level, -1) for level in factor.levels]).take(factor.codes)

    @cached_property
    def level_positions(self) -> dict[str, dict[str, int]]:
        return {name: {v: i for i, v in enumerate(levels)} for name, levels in self.levels.items()}

    @cached_property
    def _products(self) -> list[Block]:
        """The `within` blocks that are more than one number."""
        blocks = (block for block in self.places if not (self._is_by_cell(block) or block.absorbed))
        return [block for block in blocks if block.factors or len(block.numbers) > 1]

    def _encode(self, rows: Rows, codes: Mapping[str, Integers]) -> Encoded:
        count, offset = len(rows), self.by_cell
        within = np.empty((count, self.width - self._stand_ins - offset + 1), order="F")

        def own(block: Block) -> Floats:
            return within[:, self.places[block].start - offset : self.places[block].stop - offset]

        def centre(part: Part, out: Floats) -> Floats:
            values = evaluate(part.expression, rows.numbers, self.learned)
            return np.asarray(np.subtract(values, self.centres[part], out=out))

        centre(self.formula.response, within[:, -1:])
        centred = {part: centre(part, own(Block((part,), ()))) for part in self.roles.numbers}
        for block in self._products:
            values = product([centred[part] for part in block.numbers], count)
            if block.factors:
                first = self._cell_numbers(block.factors, codes, count) * block.width
                columns = first[:, None] + np.arange(block.width)
                own(block)[:] = 0
                np.put_along_axis(own(block), columns, values, axis=1)
            else:
                own(block)[:] = values
        weights = np.ones(count) if rows.weights is None else rows.weights
        cell = self._cell_numbers(self.grouping, codes, count)
        level = codes[str(self.roles.absorbed)] if self.absorbed else np.zeros(count, np.int64)
        encoded = Encoded(rows.lines, cell, within, weights, rows.numbers, level)
        if self.unit_effects:
            within[:, -1] -= self.unit_effects(rows, encoded)
        return encoded

    def _cell_numbers(
        self, factors: Factors, codes: Mapping[str, Integers], count: int
    ) -> Integers:
        if len(factors) < 2:
            return codes[factors[0]] if factors else np.zeros(count, dtype=np.int64)
        shape = [len(self.levels[name]) for name in factors]
        known = np.ravel_multi_index(tuple(self.cells[factors].codes.T), shape)
        keys = cell_keys([codes[name] for name in factors], shape)
        return keys if len(known) == prod(shape) else np.searchsorted(known, keys)


def cell_keys(codes: Sequence[NDArray[np.integer]], shape: Sequence[int]) -> Integers:
    """As `np.ravel_multi_index`, whose checks take several times as long as the sums."""
    keys = codes[0].astype(np.int64)
    for each, size in zip(codes[1:], shape[1:], strict=True):
        keys *= size
        keys += each
    return keys


def product(parts: Sequence[Floats], count: int) -> Floats:
    """Row by row, every product of one column from each part, the last part varying fastest."""
    if not parts:
        return np.ones((count, 1))
    return reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(count, -1), parts)
