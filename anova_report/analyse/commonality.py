"""Two readings of every subset's fit: commonality parts and dominance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from anova_report.analyse.shares import Orders, gains_of, split
from anova_report.design.expressions import Floats
from anova_report.fit.models import NO_TERMS, Models

_LISTED = 4_095
_LARGEST_SHARED = 500
_SEARCHED_FOR_PAIRS = 14


@dataclass(frozen=True)
class CommonPart:
    """What just these terms have in common: any of them explains it, and no other does."""

    terms: tuple[str, ...]
    sum_sq: float


@dataclass(frozen=True)
class Commonality:
    """`rest` is the sum of the parts that are not listed, so that all add up to `total`."""

    parts: tuple[CommonPart, ...]
    rest: float
    total: float


@dataclass(frozen=True)
class Dominance:
    """`conditional_gains` is a term's average gain after 0, 1, 2… others. The other fields
    name the terms that it dominates: after every subset, at every size, and on average.
    """

    term: str
    conditional_gains: tuple[float, ...]
    complete: tuple[str, ...]
    conditional: tuple[str, ...]
    general: tuple[str, ...]


def commonality(models: Models, orders: Orders) -> Commonality:
    """For groups of which none is inside another."""
    names = list(orders.groups)
    total = models.compare(NO_TERMS, orders.terms_of(names)).sum_sq
    parts = _pairs(models, orders) if orders.sums is None else _all_parts(orders.sums, names)
    complete = len(parts) == 2 ** len(names) - 1
    return Commonality(parts, 0.0 if complete else total - sum(p.sum_sq for p in parts), total)


def _all_parts(sums: Floats, names: Sequence[str]) -> tuple[CommonPart, ...]:
    # Möbius inversion of what is lost by leaving each set out.
    parts = sums[::-1] - sums[-1]
    for group in range(len(names)):
        without, with_it = split(parts, group)
        with_it -= without
    listed = set(range(1, min(len(parts), _LISTED + 1)))
    if len(parts) > _LISTED + 1:
        largest = np.argpartition(-np.abs(parts), _LARGEST_SHARED)[:_LARGEST_SHARED]
        listed = {*largest.tolist(), *(1 << group for group in range(len(names)))} - {0}
    sets = sorted(
        (mask.bit_count(), [j for j in range(len(names)) if mask >> j & 1], mask) for mask in listed
    )
    return tuple(
        CommonPart(tuple(names[j] for j in members), float(parts[mask]))
        for _, members, mask in sets
    )


def _pairs(models: Models, orders: Orders) -> tuple[CommonPart, ...]:
    """Without every subset: the unique parts, and pairs of the terms whose order matters most."""
    whole = orders.terms_of(list(orders.groups))

    def lost(*names: str) -> float:
        return models.compare(whole - orders.terms_of(names), whole).sum_sq

    widest = sorted(orders.shares, key=lambda share: share.min - share.max)[:_SEARCHED_FOR_PAIRS]
    chosen = [name for name in orders.groups if name in {share.term for share in widest}]
    return (
        *(CommonPart((name,), lost(name)) for name in orders.groups),
        *(CommonPart((a, b), lost(a, b) - lost(a) - lost(b)) for a, b in combinations(chosen, 2)),
    )


def dominance(orders: Orders) -> tuple[Dominance, ...]:
    sums, names = orders.sums, list(orders.groups)
    if sums is None or any(orders.inside):
        return ()
    count, tie = len(names), 1e-12 * sums[0]
    sizes = np.bitwise_count(np.arange(2 ** (count - 1))).astype(np.intp)
    subsets = [comb(count - 1, size) for size in range(count)]
    averages = np.array([np.bincount(sizes, gains_of(sums, i)) / subsets for i in range(count)])
    rows = []
    for i, name in enumerate(names):
        leads = averages[i] - averages
        conditional = np.flatnonzero((leads > tie).all(axis=1)).tolist()
        rows.append(
            Dominance(
                name,
                tuple(averages[i].tolist()),
                tuple(names[j] for j in conditional if _always_ahead(sums, i, j, tie)),
                tuple(names[j] for j in conditional),
                tuple(names[j] for j in np.flatnonzero(leads.mean(axis=1) > tie)),
            )
        )
    return tuple(rows)


def _always_ahead(sums: Floats, ahead: int, behind: int, tie: float) -> bool:
    low, high = sorted((ahead, behind))
    grid = sums.reshape(-1, 2, 1 << (high - low - 1), 2, 1 << low)
    with_low, with_high = grid[:, 0, :, 1], grid[:, 1, :, 0]
    ours, theirs = (with_low, with_high) if ahead == low else (with_high, with_low)
    return bool((ours < theirs - tie).all())
