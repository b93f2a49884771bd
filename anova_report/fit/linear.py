"""Orthogonal factors and ranks: the linear algebra that the rest builds on."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, qr, solve_triangular

from anova_report.design.expressions import Floats
from anova_report.design.rows import Integers

# A column is aliased when what is left of it is under this share of its own length,
ALIASED = 1e-11
# or under this share of the length that it had before centring: the data's own rounding.
ROUNDING = 1e-14

_ROWS_PER_CALL = 4_096


def lengths(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.norm(matrix, axis=0))


def triangle(matrix: Floats) -> Floats:
    """An upper triangle with the same cross-products as the matrix."""
    count, width = matrix.shape
    step = max(_ROWS_PER_CALL, 8 * width)
    if count > step:
        pieces = [triangle(matrix[start : start + step]) for start in range(0, count, step)]
        return triangle(np.vstack(pieces))
    if not matrix.size:
        return matrix[:0]
    return np.asarray(np.triu(lapack.dgeqrf(matrix, lwork=64 * width)[0][:width]))


def triangles(matrices: Floats) -> Floats:
    """The same for a stack of matrices."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def remainder(basis: Floats, columns: Floats) -> Floats:
    """What an orthonormal basis leaves of the columns. Twice, as once loses orthogonality."""
    for _ in range(2):
        columns = columns - basis @ (basis.T @ columns)
    return columns


@dataclass(frozen=True)
class Basis:
    """An orthonormal basis, and the columns that it was built from."""

    vectors: Floats
    kept: Integers


def independent(columns: Floats, tolerances: Floats) -> Basis:
    """Keep each column that adds more than its tolerance to those before it, as R does."""
    alive = np.flatnonzero(lengths(columns) > tolerances)
    if not len(alive):
        return Basis(columns[:, :0], alive)
    vectors, factor = qr(columns[:, alive], mode="economic", check_finite=False)
    adds = np.abs(np.diag(factor)) > tolerances[alive[: len(factor)]]
    if adds.all():
        return Basis(vectors, alive[: len(factor)])
    # Past the first aliased column the factor is not to be trusted. The rest goes in halves,
    # so that many aliased columns do not cost a whole decomposition each.
    good = int(np.argmin(adds))
    vectors, kept = vectors[:, :good], alive[:good]
    for half in np.array_split(alive[good + 1 :], 2):
        more = independent(remainder(vectors, columns[:, half]), tolerances[half])
        vectors, kept = np.hstack([vectors, more.vectors]), np.append(kept, half[more.kept])
    return Basis(vectors, kept)


def invert(factor: Floats) -> Floats:
    """The inverse of an upper triangle."""
    return np.asarray(lapack.dtrtri(np.triu(factor))[0]) if factor.size else factor


def alias_tolerances(columns: Floats, rounding: Floats) -> Floats:
    """How little must be left of each column for it to be aliased, in any order of entry.

    If `end` is `start + hours`, the rounding of the two large columns is all that is left of
    the small one. So each column in a dependence answers for the rounding of all of them.
    """
    sizes = lengths(columns)
    tolerances = np.maximum(ALIASED * sizes, rounding)
    while True:
        basis = independent(columns, tolerances)
        factor = np.triu(basis.vectors.T @ columns[:, basis.kept])
        hidden = np.flatnonzero(lengths(rounding[basis.kept, None] * invert(factor)) >= 1)
        if not len(hidden):
            break
        first = hidden[0]
        tolerances[basis.kept[first]] = 2 * abs(factor[first, first])
    for aliased in np.setdiff1d(np.flatnonzero(sizes > rounding), basis.kept):
        before = int(np.searchsorted(basis.kept, aliased))
        members = np.append(basis.kept[:before], aliased)
        along = basis.vectors[:, :before].T @ columns[:, aliased]
        amounts = np.abs(np.append(solve_triangular(factor[:before, :before], along), 1))
        noise = float(np.linalg.norm(amounts * rounding[members]))
        real = amounts * sizes[members] > 1e4 * noise
        tolerances[members[real]] = np.maximum(tolerances[members[real]], noise / amounts[real])
    return np.asarray(tolerances)
