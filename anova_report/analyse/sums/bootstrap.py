"""How much the shares would vary from one sample to the next."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import ALPHA
from anova_report.analyse.sums.shares import Orders, chances, gains_of, is_exact, sample_orders
from anova_report.design.expressions import Floats
from anova_report.errors import InputError
from anova_report.fit.models import Models
from anova_report.fit.subsets import along, every_subset, pose

_RESAMPLES = (20, 100_000)
# Each resample keeps a square matrix of the model's columns.
_MAX_NUMBERS = 20_000_000
_SUBSETS_AT_ONCE = 2**22
_ORDERS_A_RESAMPLE = 30


@dataclass(frozen=True)
class ShareInterval:
    """A Shapley share as a fraction of the total. `ranks` is how often it came first, second…"""

    term: str
    share: float
    low: float
    high: float
    ranks: tuple[float, ...]


@dataclass(frozen=True)
class ShareDifference:
    term: str
    other: str
    difference: float
    low: float
    high: float
    clear: bool


@dataclass(frozen=True)
class Bootstrap:
    """Percentile intervals. `orders` is how many were sampled a resample, if not all were used."""

    resamples: int
    seed: int
    orders: int | None
    shares: tuple[ShareInterval, ...]
    differences: tuple[ShareDifference, ...]


def bootstrap(
    models: Models, orders: Orders, count: int, seed: int, resample: Callable[[], Floats]
) -> Bootstrap:
    most = min(_RESAMPLES[1], _MAX_NUMBERS // len(models.factor) ** 2)
    if not _RESAMPLES[0] <= count <= most:
        allowed = f"from {_RESAMPLES[0]} to {most:,}" if most >= _RESAMPLES[0] else "no"
        raise InputError(
            f"--bootstrap takes {allowed} resamples for a model of {models.full.rank:,} columns, "
            f"not {count:,}."
        )
    draws, sampled = _shares(models, orders, resample(), seed)
    names = list(orders.groups)
    shares = [share.shapley / models.ss_total for share in orders.shares]
    places = np.argsort(np.argsort(-draws, axis=0, kind="stable"), axis=0)
    return Bootstrap(
        count,
        seed,
        sampled,
        tuple(
            ShareInterval(
                name,
                shares[i],
                *_interval(draws[i]),
                tuple((np.bincount(places[i], minlength=len(names)) / count).tolist()),
            )
            for i, name in enumerate(names)
        ),
        tuple(
            ShareDifference(names[i], names[j], shares[i] - shares[j], low, high, clear=low > 0)
            for i, j in combinations(largest_first(range(len(names)), shares.__getitem__), 2)
            for low, high in [_interval(draws[i] - draws[j])]
        ),
    )


def _interval(draws: Floats) -> tuple[float, float]:
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _shares(
    models: Models, orders: Orders, transforms: Floats, seed: int
) -> tuple[Floats, int | None]:
    """Shares by (group, resample). A resample in which the outcome is constant has none."""
    problem, count = pose(models, list(orders.groups.values()), transforms), len(transforms)
    totals = np.sum(problem.factors[:, -1] ** 2, axis=0)
    totals[totals <= 1e-20 * models.ss_total] = np.inf
    if is_exact(problem, count / 4):
        step, pieces = max(1, _SUBSETS_AT_ONCE >> len(orders.groups)), []
        weights = list(chances(orders.inside))
        for start in range(0, count, step):
            sums = every_subset(
                replace(problem, factors=problem.factors[..., start : start + step])
            )
            pieces.append([chance @ gains_of(sums, i) for i, chance in enumerate(weights)])
        return np.hstack(pieces) / totals, None
    # The same orders serve every resample, and the shift takes out what their choice adds.
    drawn = sample_orders(orders.inside, _ORDERS_A_RESAMPLE, seed).tolist()
    draws = [np.mean([along(problem, o, which) for o in drawn], axis=0) for which in range(count)]
    original = pose(models, list(orders.groups.values()))
    sampled = np.mean([along(original, o) for o in drawn], axis=0)
    shift = [share.shapley for share in orders.shares] - sampled
    shares = np.transpose(draws) / totals + shift[:, None] / models.ss_total
    return np.maximum(shares, 0), _ORDERS_A_RESAMPLE
