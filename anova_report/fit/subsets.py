"""The residual sum of squares of every subset of some groups of terms, or along given orders.

A problem is a triangular factor of the undecided columns and the response. To put its first
column in the model, drop the first row and column. To leave it out, drop the column and rotate
the rest back to a triangle. Doing both doubles the problems, and loses no digits.
Problems lie along the last axis, so that each step is one array operation over all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from anova_report.design.expressions import Floats
from anova_report.design.rows import Integers
from anova_report.fit.linear import independent, remainder, triangle, triangles
from anova_report.fit.models import NO_TERMS, Models, Terms

_CACHED_NUMBERS = 150_000
_WIDE = 12


@dataclass(frozen=True)
class Problem:
    """Groups' columns and then the response, with the constant taken out, in triangular form.

    `factors` is (row, column, problem): one problem, or one for each resample.
    """

    factors: Floats
    tolerances: Floats
    columns: tuple[Integers, ...]

    @property
    def widths(self) -> list[int]:
        return [len(columns) for columns in self.columns]


def pose(models: Models, groups: Sequence[Terms], transforms: Floats | None = None) -> Problem:
    """`transforms` are matrices that take the factor's rows to those of each resample."""
    coded = models.coded
    constant = coded.of(NO_TERMS)
    which = [coded.of(group)[len(constant) :] for group in groups]
    order = np.concatenate([constant, *which])
    matrix = np.column_stack([coded.matrix[:, order], coded.response])
    size = matrix.shape[1]
    factors = triangle(matrix)[None] if transforms is None else triangles(transforms @ matrix)
    factors = np.pad(factors, ((0, 0), (0, size - factors.shape[1]), (0, 0)))
    starts = np.cumsum([0, *map(len, which)])
    return Problem(
        np.ascontiguousarray(factors[:, len(constant) :, len(constant) :].transpose(1, 2, 0)),
        coded.tolerances[order[len(constant) :]],
        tuple(np.arange(a, b) for a, b in pairwise(starts)),
    )


def exact_cost(problem: Problem) -> float:
    """Roughly the array operations that `every_subset` needs for one problem."""
    widths = sorted(problem.widths, reverse=True)
    return sum(
        2.0**done * _step_cost(width, sum(widths[done:]) + 1) for done, width in enumerate(widths)
    )


def _step_cost(width: int, size: int) -> float:
    return 3.0 * width * size**2 if width <= _WIDE else 2e5 + size * (size - width) ** 2


def order_cost(problem: Problem) -> float:
    size = sum(problem.widths) + 1
    return 2e4 + 0.1 * size**3 + 20.0 * size**2


def every_subset(problem: Problem) -> Floats:
    """Sums by (subset, problem). Bit i of a subset's number says whether group i is in it."""
    count = len(problem.columns)
    # The widest go first, while there are few problems to carry them.
    order = sorted(range(count), key=lambda group: (-problem.widths[group], group))
    factors, tolerances = problem.factors, problem.tolerances
    if order != sorted(order):
        columns = np.concatenate([problem.columns[group] for group in order])
        moved = factors[:, np.append(columns, -1)].transpose(2, 0, 1)
        factors, tolerances = triangles(moved).transpose(1, 2, 0), tolerances[columns]
    sums = _double(factors, tolerances, [problem.widths[group] for group in order])
    axes = [count - 1 - order.index(group) for group in reversed(range(count))]
    return sums.reshape(*[2] * count, -1).transpose(*axes, count).reshape(sums.shape)


def _double(factors: Floats, tolerances: Floats, widths: Sequence[int]) -> Floats:
    count = factors.shape[2]
    if not widths:
        return np.asarray(factors[0] ** 2)
    if count > 1 and factors.size > _CACHED_NUMBERS:
        halves = np.array_split(factors, 2, axis=2)
        return np.hstack([_double(half, tolerances, widths) for half in halves])
    width = widths[0]
    both = np.concatenate([_leave_out(factors, width), _put_in(factors, tolerances[:width])], 2)
    return _double(both, tolerances[width:], widths[1:]).reshape(-1, count)


def _leave_out(factors: Floats, width: int) -> Floats:
    if width > _WIDE:
        rest = factors[:, width:].transpose(2, 0, 1)
        return triangles(rest).transpose(1, 2, 0)
    rest = factors[width:, width:].copy()
    for row in range(width):
        _absorb(rest, factors[row, width:].copy())
    return rest


def _absorb(factors: Floats, row: Floats) -> None:
    """Rotate one more row into triangles, in place."""
    for i in range(len(row)):
        length = np.sqrt(factors[i, i] ** 2 + row[i] ** 2)
        if i + 1 < len(row):
            empty = length == 0
            cosine, sine = (factors[i, i] + empty) / (length + empty), row[i] / (length + empty)
            top, bottom = factors[i, i + 1 :], row[i + 1 :]
            turned = cosine * top + sine * bottom
            bottom *= cosine
            bottom -= sine * top
            top[:] = turned
        factors[i, i] = length


def _put_in(factors: Floats, tolerances: Floats) -> Floats:
    width = len(tolerances)
    aliased = np.abs(np.diagonal(factors[:width, :width])) <= tolerances
    if not aliased.any():
        return factors[width:, width:]
    if width > _WIDE:
        return np.stack([_project(each, tolerances) for each in factors.transpose(2, 0, 1)], axis=2)
    for tolerance in tolerances:
        adds = np.abs(factors[0, 0]) > tolerance
        factors = np.where(adds, factors[1:, 1:], _leave_out(factors, 1))
    return factors


def _project(factor: Floats, tolerances: Floats) -> Floats:
    width = len(tolerances)
    basis = independent(factor[:, :width], tolerances)
    return triangle(remainder(basis.vectors, factor[:, width:]))


def along(problem: Problem, order: Sequence[int], which: int = 0) -> Floats:
    """What each group gains when they enter in this order, by group."""
    columns = np.concatenate([problem.columns[group] for group in order])
    owners = np.repeat(order, [len(problem.columns[group]) for group in order])
    factor, tolerances = problem.factors[:, :, which], problem.tolerances[columns]
    ordered = triangle(factor[:, np.append(columns, -1)])
    effects = ordered[:-1, -1]
    if (np.abs(np.diag(ordered)[:-1]) <= tolerances).any():
        basis = independent(ordered[:, :-1], tolerances)
        owners, effects = owners[basis.kept], basis.vectors.T @ ordered[:, -1]
    return np.asarray(np.bincount(owners, effects**2, len(order)), dtype=np.float64)
