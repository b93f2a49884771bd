"""What one column of numbers is like, in a form that merges across batches."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf, sqrt

import numpy as np

from anova_report.design.expressions import Floats

Few = Counter[float] | None
FEW_VALUES = 12
# Values that by custom stand for "not known".
MISSING_CODES = frozenset(
    [-1.0, 97.0, 98.0, 99.9, 777.0, 888.0, 997.0, 998.0, 999.9, 8888.0, 9998.0, -999.9, -99.9]
    + [77.0, 88.0, -2.0, -3.0, -7.0, -8.0, -77.0, -88.0, -98.0]
    + [sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(1, 10)]
)


@dataclass(frozen=True)
class Summary:
    """Unweighted. `values` counts each value, if there are few. `codes` counts the extreme
    values that are customary missing-value codes, and the `plain` bounds leave those out.
    """

    count: int = 0
    mean: float = 0.0
    sum_sq: float = 0.0
    low: float = inf
    high: float = -inf
    plain_low: float = inf
    plain_high: float = -inf
    codes: Counter[float] = field(default_factory=Counter)
    values: Few = field(default_factory=Counter)

    @property
    def spread(self) -> float:
        return sqrt(self.sum_sq / (self.count - 1)) if self.count > 1 else 0.0

    def rescaled(self, origin: float, unit: float) -> "Summary":
        """That of the values less `origin`, in this `unit`. No such value is a code."""
        mean, low, high = ((each - origin) / unit for each in (self.mean, self.low, self.high))
        few = self.values and Counter({(v - origin) / unit: n for v, n in self.values.items()})
        return Summary(self.count, mean, self.sum_sq / unit**2, low, high, low, high, values=few)

    def __add__(self, other: "Summary") -> "Summary":
        if not self.count or not other.count:
            return self if self.count else other
        count, step = self.count + other.count, other.mean - self.mean
        return Summary(
            count,
            self.mean + step * other.count / count,
            self.sum_sq + other.sum_sq + step * step * self.count * other.count / count,
            min(self.low, other.low),
            max(self.high, other.high),
            min(self.plain_low, other.plain_low),
            max(self.plain_high, other.plain_high),
            self.codes + other.codes,
            still_few(self.values, other.values, FEW_VALUES),
        )


def summarise(values: Floats) -> Summary:
    if not len(values):
        return Summary()
    low, high = float(values.min()), float(values.max())
    mean = low if low == high else float(values.mean())
    deviations = values - mean
    codes: Counter[float] = Counter()
    plain, plain_low, plain_high = values, low, high
    while code := next((end for end in (plain_low, plain_high) if end in MISSING_CODES), None):
        others = plain[plain != code]
        codes[code], plain = len(plain) - len(others), others
        plain_low, plain_high = float(plain.min(initial=inf)), float(plain.max(initial=-inf))
    sum_sq = float(deviations @ deviations)
    counted = few_values(values, FEW_VALUES)
    return Summary(len(values), mean, sum_sq, low, high, plain_low, plain_high, codes, counted)


def few_values(values: Floats, most: int) -> Few:
    """How often each value occurs, or None if there are more than `most` different ones."""
    # The first rows settle most columns without sorting them all.
    if len(np.unique(values[:100])) > most:
        return None
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > most:
        return None
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


def still_few(a: Few, b: Few, most: int) -> Few:
    return None if a is None or b is None or len(a + b) > most else a + b


def pooled_marks(values: Floats) -> Floats:
    """Near the tenth, middle and ninetieth percentiles, but each a mean of five rows or more."""
    ordered, size = np.sort(values), max(5, len(values) // 5)
    starts = (0, max(0, len(values) - size) // 2, max(0, len(values) - size))
    means = [ordered[start : start + size].mean() for start in starts]
    # Rounding can put the mean of equal values just outside them.
    return np.array(means).clip(ordered[0], ordered[-1])
