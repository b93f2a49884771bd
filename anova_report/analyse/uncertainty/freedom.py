"""Denominator degrees of freedom, for one contrast or for several at once.

Contrasts are columns, in the orthonormal coordinates of a fit.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from anova_report.design.expressions import Floats
from anova_report.fit.grouping import sum_by

# A direction with this leverage lies inside one unit, whose residuals then say nothing of it.
BLIND = 1 - 1e-8
_MOST_PRODUCTS = 3e9


class Freedom(Protocol):
    def each(self, contrasts: Floats) -> Floats: ...

    def jointly(self, contrasts: Floats) -> tuple[float, float]:
        """The df of F for orthonormal contrasts, and what Wald's F is to be multiplied by."""


@dataclass(frozen=True)
class FixedFreedom:
    """With `hotelling`, several contrasts pay for the covariances estimated among them."""

    df: float
    hotelling: bool = False

    def each(self, contrasts: Floats) -> Floats:
        return np.full(contrasts.shape[1], self.df)

    def jointly(self, contrasts: Floats) -> tuple[float, float]:
        return _hotelling(self.df, contrasts.shape[1]) if self.hotelling else (self.df, 1.0)


@dataclass(frozen=True)
class Satterthwaite:
    """Of a bias-reduced sandwich, were the errors independent and of even spread.

    The rows of `axes` are the eigenvectors of each unit's part of the hat matrix, and `leverage`
    its eigenvalues. Units may be left out if they are too slight to add noise. With a `ceiling`,
    the covariance has been given a variance for its blind directions, and very many contrasts
    may be approximated. Bell and McCaffrey (2002); Pustejovsky and Tipton (2018).
    """

    axes: Floats
    leverage: Floats
    units: NDArray[np.intp]
    ceiling: float | None = None

    @cached_property
    def _count(self) -> int:
        return int(self.units.max(initial=0)) + 1

    @cached_property
    def _seen(self) -> Floats:
        return np.where(self.leverage < BLIND, self.leverage, 0)

    @cached_property
    def _leak(self) -> Floats:
        """How much of a direction reaches the other units' residuals."""
        return np.asarray(self._seen / np.sqrt(1 - self._seen))

    def _sums(self, amounts: Floats, values: Floats) -> Floats:
        return np.asarray(sum_by(self.units, amounts, self._count) @ values)

    def _unseen(self, along: Floats) -> Floats:
        return along[:0] if self.ceiling else along[self.leverage >= BLIND]

    def each(self, contrasts: Floats) -> Floats:
        rank, count = contrasts.shape
        work = count * rank * (len(self.axes) * 10 + self._count * min(rank, self._count))
        exact = not self.ceiling or work < _MOST_PRODUCTS
        step = max(1, 2_000_000 // max(1, len(self.axes)))
        parts = [self._each(contrasts[:, at : at + step], exact) for at in range(0, count, step)]
        return np.asarray(np.minimum(np.concatenate([[], *parts]), self.ceiling or np.inf))

    def _each(self, contrasts: Floats, exact: bool) -> Floats:
        along = self.axes @ contrasts
        expected = np.sum(contrasts**2, axis=0) - np.sum(self._unseen(along) ** 2, axis=0)
        own, leaked = self._sums(self._seen, along**2), self._sums(self._leak**2, along**2)
        if exact:
            leaks = (self._sums(self._leak * column, self.axes) for column in along.T)
            shared = np.array(list(map(_gram_squares, leaks))) - np.sum(leaked**2, axis=0)
        else:
            # This is exact for the groups of a one-way layout, whence most contrasts come.
            shared = np.sum(own * leaked, axis=0)
        noise = np.sum(own**2, axis=0) + np.maximum(shared, 0)
        return np.asarray(expected**2 / np.maximum(noise, 1e-30 * expected**2 + 1e-300))

    def jointly(self, contrasts: Floats) -> tuple[float, float]:
        """Hotelling's T², with the df that match the total variance of the sandwich (HTZ)."""
        size, along = contrasts.shape[1], self.axes @ contrasts
        unseen = self._unseen(along)
        values, vectors = np.linalg.eigh(np.eye(size) - unseen.T @ unseen)
        units, rank = self._count, len(contrasts)
        work = size**2 * units * rank * min(units, rank)
        if values.min() < 1 - BLIND or (self.ceiling and work > _MOST_PRODUCTS):
            return 0.0, 0.0
        along = along @ (vectors / np.sqrt(values))
        leaks = np.stack([self._sums(self._leak * column, self.axes) for column in along.T], 2)
        noise = _cross_noise(leaks) + self._own_noise(self._seen, along)
        noise -= self._own_noise(self._leak**2, along)
        df = min(size * (size + 1) / max(noise, 1e-30), self.ceiling or np.inf)
        return _hotelling(df, size)

    def _own_noise(self, amounts: Floats, along: Floats) -> float:
        squares = sum(np.sum(self._sums(amounts * column, along) ** 2) for column in along.T)
        return float(squares + np.sum(self._sums(amounts, along**2).sum(axis=1) ** 2))


def _hotelling(df: float, size: int) -> tuple[float, float]:
    return df - size + 1, (df - size + 1) / df


def _gram_squares(matrix: Floats) -> float:
    gram = matrix.T @ matrix if matrix.shape[1] < len(matrix) else matrix @ matrix.T
    return float(np.sum(gram**2))


def _cross_noise(leaks: Floats) -> float:
    """Over all pairs of units, tr(P)² + tr(P²), where P is one's leak times the other's.

    The second sum is the same with units and coordinates exchanged, so the fewer are paired.
    """
    total = _gram_squares(leaks.reshape(len(leaks), -1))
    if len(leaks) > leaks.shape[1]:
        leaks = leaks.transpose(1, 0, 2)
    flat = leaks.transpose(1, 0, 2).reshape(leaks.shape[1], -1)
    for leak in leaks:
        products = (leak.T @ flat).reshape(leak.shape[1], len(leaks), -1)
        total += np.einsum("sgt,tgs->", products, products)
    return float(total)
