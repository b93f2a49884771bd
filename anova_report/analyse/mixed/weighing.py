"""W'V⁻¹W and log |V| for V = I + ZΛΛ'Z', from sums by group (Bates et al. 2015, section 3).

The largest kind of group is taken out in closed form, all its groups at once. Any other kinds
are then taken out together, by factoring what is left of their columns.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.linalg import splu

from anova_report.analyse.mixed.groups import GroupSums, Varying
from anova_report.design.expressions import Floats
from anova_report.errors import InputError

# Groups that cross fill their matrix, whose factor costs the cube of their number.
_MOST_CROSSED = 3_000
_SPARSE_FROM = 200
# Where this share of the pairs of groups occur, dense products are the faster.
_DENSE_FROM = 0.1


class Weighing:
    """Arrays by group have the group as their last axis. `theta` fills each kind's root Λ."""

    def __init__(self, kinds: Sequence[Varying], sums: GroupSums) -> None:
        self.kinds, first = kinds, kinds[0]
        width, count, size = len(first.slopes), first.grouping.count, first.size
        squares, axes = np.linalg.eigh(sums.blocks(0, first))
        squares[squares <= 1e-12 * squares[:, -1:]] = 0
        # Each group's Z is an orthonormal Q times `shape`. The other columns are kept along Q.
        shape = (axes * np.sqrt(squares)[:, None]).T
        self.products = np.einsum("iag,jbg->abijg", shape, shape).reshape(width**2, -1)
        to_q = _by_group((axes / np.sqrt(np.where(squares, squares, np.inf))[:, None]).T)
        self.along, self.rest = to_q @ sums.zw[:size], to_q @ sums.zz[:size, size:]
        self.within = np.eye(sums.zw.shape[1]) - self.along.T @ self.along
        self.rest_across = sums.zw[size:] - self.rest.T @ self.along
        self.rest_within = sums.zz[size:, size:] - self.rest.T @ self.rest
        self.along = np.ascontiguousarray(self.along.reshape(width, count, -1).transpose(0, 2, 1))
        others = self.rest.shape[1]
        self.is_sparse = others > _SPARSE_FROM and self.rest_within.nnz < 10 * others
        if not self.is_sparse and self.rest.nnz > _DENSE_FROM * size * others:
            self.rest = self.rest.toarray()
        if others > _MOST_CROSSED and not self.is_sparse:
            raise InputError(
                f'Beside "{first.name}", the groups that cross it have {others:,} values to fit; '
                f"the limit is {_MOST_CROSSED:,}. Use fewer groups or slopes, or --cluster."
            )

    def of(self, columns: Floats) -> "Weighing":
        """The same for combinations of W's columns. A small model needs few, and is quicker so."""
        part = copy(self)
        part.along, part.rest_across = columns.T @ self.along, self.rest_across @ columns
        part.within = columns.T @ self.within @ columns
        return part

    def roots(self, theta: Floats) -> list[Floats]:
        frees = [kind.free for kind in self.kinds]
        roots = [np.zeros(free.shape) for free in frees]
        pieces = np.split(theta, np.cumsum([free.sum() for free in frees]))
        for root, free, piece in zip(roots, frees, pieces, strict=False):
            root[free] = piece
        return roots

    def spread(self, theta: Floats, start: int = 0) -> sparse.csr_array:
        """Λ for every group of the kinds from `start` on."""
        pairs = list(zip(self.roots(theta), self.kinds, strict=True))[start:]
        blocks = [sparse.kron(root, sparse.eye_array(kind.grouping.count)) for root, kind in pairs]
        return sparse.block_diag(blocks, format="csr")

    def at(self, theta: Floats) -> tuple[Floats, float]:
        root = self.roots(theta)[0]
        width = len(root)
        inner = ((root @ root.T).ravel() @ self.products).reshape(width, width, -1)
        inverse, log_det = _inverse_roots(inner)
        weighed = np.einsum("ijg,jcg->icg", inverse, self.along)
        gram = self.within + sum(each @ each.T for each in weighed)
        if len(self.kinds) == 1:
            return gram, log_det
        rest, spread = _by_group(inverse) @ self.rest, self.spread(theta, 1)
        across = spread.T @ (self.rest_across + rest.T @ np.hstack(list(weighed)).T)
        among = spread.T @ (self.rest_within + rest.T @ rest) @ spread
        among = among + sparse.eye_array(len(across))
        if self.is_sparse:
            factor = splu(among.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
            log_det += float(np.log(np.abs(factor.U.diagonal())).sum())
            return gram - across.T @ factor.solve(across), log_det
        among = among.toarray() if sparse.issparse(among) else among
        lower = cholesky(among, lower=True, overwrite_a=True, check_finite=False)
        taken = solve_triangular(lower, across, lower=True, check_finite=False)
        return gram - taken.T @ taken, log_det + 2 * float(np.log(np.diag(lower)).sum())


def _inverse_roots(inner: Floats) -> tuple[Floats, float]:
    """For every group, L⁻¹ where LL' = I + inner, and the sum of those log determinants.

    LAPACK, called once a group, would take many times longer over matrices this small.
    """
    width, log_det = len(inner), 0.0
    inverse = np.zeros_like(inner)
    inverse[range(width), range(width)] = 1
    for j in range(width):
        pivot = 1 + inner[j, j]
        for i in range(j + 1, width):
            share = inner[i, j] / pivot
            inner[i, j + 1 :] -= share * inner[j, j + 1 :]
            inverse[i, : j + 1] -= share * inverse[j, : j + 1]
        inverse[j, : j + 1] /= np.sqrt(pivot)
        log_det += float(np.log(pivot).sum())
    return inverse, log_det


def _by_group(blocks: Floats) -> sparse.csr_array:
    """A matrix that applies each group's block to that group's columns of Z."""
    width, _, count = blocks.shape
    columns = np.tile(np.arange(width * count).reshape(width, count).T.ravel(), width)
    entries = blocks.transpose(0, 2, 1).ravel(), columns, np.arange(0, blocks.size + 1, width)
    return sparse.csr_array(entries, shape=(width * count, width * count))
