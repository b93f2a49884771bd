"""The columns Z of the random terms, and the one pass that sums the rows by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from math import sqrt

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from anova_report.design.coding import Coding, cells_of, column_names, combinations
from anova_report.design.expressions import Floats
from anova_report.design.formula import RandomTerm
from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Flags, Rows
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import ByColumns
from anova_report.fit.linear import ALIASED, independent, invert, lengths
from anova_report.fit.models import Models
from anova_report.fit.small_groups import SMALL_GROUP
from anova_report.read.source import Partition, Source

_NUMBERS_AT_ONCE = 2_000_000
_MOST_NUMBERS = 30_000_000
_MOST_VARYING = 6


@dataclass(frozen=True, eq=False)
class Varying:
    """What varies among one kind of group. `slopes` names each column, or is None for the level.

    `coding` makes the columns from the layout's. They are the written ones times `turn`, which
    leaves each term's at right angles and of size 1. `terms` gives each column's fixed term, or −1,
    and `owners` its place in `random`.
    """

    random: tuple[RandomTerm, ...]
    grouping: ByColumns
    slopes: tuple[str | None, ...]
    terms: tuple[int, ...]
    owners: tuple[int, ...]
    coding: Floats
    turn: Floats

    @property
    def name(self) -> str:
        return self.random[0].name

    @property
    def size(self) -> int:
        return len(self.slopes) * self.grouping.count

    @property
    def free(self) -> Flags:
        """The entries of a covariance's triangular root that are fitted."""
        return np.tril(np.equal.outer(self.owners, self.owners))


def varying(
    models: Models, terms: Sequence[RandomTerm], source: Source, driver: Driver
) -> tuple[Varying, ...]:
    """One for each kind of group, the largest first."""
    alike: dict[frozenset[str], list[RandomTerm]] = {}
    for term in terms:
        alike.setdefault(frozenset(term.columns), []).append(term)
    found = []
    for own in alike.values():
        grouping = ByColumns.of(own[0].columns, models.layout.selection, source, driver)
        slopes, fixed, codings, turns = zip(*(_columns(models, term) for term in own), strict=True)
        owners = tuple(i for i, each in enumerate(slopes) for _ in each)
        names, places = sum(slopes, ()), sum(fixed, ())
        coding, turn = np.hstack(codings), block_diag(*turns)
        found.append(Varying(tuple(own), grouping, names, places, owners, coding, turn))
        _require_fittable(found[-1], models)
    return tuple(sorted(found, key=lambda each: -each.size))


def _columns(
    models: Models, term: RandomTerm
) -> tuple[tuple[str | None, ...], tuple[int, ...], Floats, Floats]:
    layout = models.layout
    names: list[str | None] = [None] * term.intercept
    pieces = [sparse.eye_array(layout.width, len(names), format="csc")]
    fixed = [-1] * term.intercept
    for slope in term.slopes:
        place = [each.key for each in models.terms].index(slope.key)
        cells = np.sort(cells_of(layout, Coding(slope), {}))
        if term.intercept:
            cells = models.as_written.cells[place]
        names += [each.name for each in column_names(layout, slope, cells.tolist())]
        fixed += [place] * (len(names) - len(fixed))
        pieces.append(combinations(layout, slope, cells, ()))
    coding = sparse.hstack(pieces, format="csc")
    columns = models.apply(coding)
    basis = independent(columns, ALIASED * lengths(columns))
    turn = invert(basis.vectors.T @ columns[:, basis.kept]) * sqrt(models.survey.weight)
    kept = basis.kept
    return (
        tuple(names[j] for j in kept),
        tuple(fixed[j] for j in kept),
        coding[:, kept] @ turn,
        turn,
    )


def _require_fittable(kind: Varying, models: Models) -> None:
    name, count, width = kind.name, kind.grouping.count, len(kind.slopes)
    if count < 2:
        raise InputError(f'"{name}" is the same in every usable row, so take its term out.')
    if models.survey.private and count < SMALL_GROUP:
        raise InputError(f'A private report needs at least {SMALL_GROUP} groups of "{name}".')
    if len(set(kind.slopes)) < width or not width:
        raise InputError(f'The terms for "{name}" overlap or are empty. Write one, as (x | g).')
    if kind.size >= models.survey.used:
        raise InputError(
            f'"{name}" makes {count:,} groups of {models.survey.used:,} rows, too few rows each to '
            f"tell groups from rows. {'Drop a slope' if width > 1 else 'Take its term out'}."
        )
    if width > _MOST_VARYING or kind.size * models.full.rank > _MOST_NUMBERS:
        raise InputError(
            f'The term for "{name}" is too large: {width} values in each of {count:,} groups, '
            f"beside {models.full.rank:,} columns. Use fewer slopes or predictors, or --cluster."
        )


def design(
    kinds: Sequence[Varying], layout: Layout, rows: Rows, coded: Encoded
) -> sparse.csr_array:
    """These rows of Z. Within a kind of group, its columns run slope by slope."""
    values = layout.values(coded, np.hstack([kind.coding for kind in kinds]))
    places, start = [], 0
    for kind in kinds:
        firsts = np.arange(start, start := start + kind.size, kind.grouping.count)
        places.append(kind.grouping.places(rows)[:, None] + firsts)
    ends = np.arange(0, values.size + 1, values.shape[1])
    return sparse.csr_array((values.ravel(), np.hstack(places).ravel(), ends), (len(rows), start))


@dataclass(frozen=True)
class GroupSums:
    """Z'Z and Z'W, weighted. W is the least-squares fit's orthonormal basis and unit residual."""

    zz: sparse.csr_array
    zw: Floats

    def __add__(self, other: "GroupSums") -> "GroupSums":
        return GroupSums(self.zz + other.zz, self.zw + other.zw)

    def blocks(self, start: int, kind: Varying) -> Floats:
        """Each group's own Z'Z, for a kind whose columns begin at `start`."""
        width, count = len(kind.slopes), kind.grouping.count
        own = np.empty((count, width, width))
        for i, j in combinations_with_replacement(range(width), 2):
            diagonal = self.zz.diagonal((j - i) * count)
            own[:, i, j] = own[:, j, i] = diagonal[start + i * count :][:count]
        return own


def sum_groups(
    models: Models, kinds: Sequence[Varying], partitions: Sequence[Partition], driver: Driver
) -> GroupSums:
    full = models.full
    fitted = full.in_layout(full.params)
    fitted[0] += models.offset - models.centre
    coding = np.column_stack([full.in_layout(full.inverse), fitted])
    pieces = partial(_pieces, models.layout, kinds, coding, sqrt(full.ss_residual))
    return driver.reduce(pieces, GroupSums.__add__, partitions)


def _pieces(
    layout: Layout, kinds: Sequence[Varying], coding: Floats, size: float, partition: Partition
) -> Iterator[GroupSums]:
    step = _NUMBERS_AT_ONCE // coding.shape[1]
    for all_rows, all_coded in layout.read(partition):
        for own in (slice(start, start + step) for start in range(0, len(all_rows), step)):
            rows, coded = all_rows[own], all_coded[own]  # type: ignore[index]
            z, w = design(kinds, layout, rows, coded), layout.values(coded, coding)
            w[:, -1] = (coded.within[:, -1] - w[:, -1]) / size
            weighted = z.T if rows.weights is None else z.T * rows.weights
            yield GroupSums(sparse.csr_array(weighted @ z), weighted @ w)
