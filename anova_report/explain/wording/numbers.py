"""How far each kind of number is rounded."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor, isfinite, log10

from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Estimate
from anova_report.explain.wording.notation import Number, Range

# Outside these sizes a number is written with a power of ten.
_PLAIN = (1e-4, 1e9)
_MOST_DIGITS = 13


def _magnitude(value: float) -> int:
    return floor(log10(abs(value))) if value else 0


@dataclass(frozen=True)
class Scale:
    """One rounding for numbers that are read together."""

    decimals: int
    exponent: int = 0

    @classmethod
    def of(cls, values: Iterable[float | None], digits: int = 4, detail: float = 0.0) -> "Scale":
        """`digits` significant digits of the largest value, and at least two of `detail`."""
        largest = max((abs(v) for v in values if v is not None and isfinite(v)), default=0.0)
        if not largest and not detail:
            return cls(0)
        top = _magnitude(largest or detail)
        last = min(top - digits + 1, _magnitude(detail) - 1) if detail else top - digits + 1
        last = max(last, top - _MOST_DIGITS)
        exponent = 0 if _PLAIN[0] <= (largest or detail) < _PLAIN[1] else 3 * (top // 3)
        return cls(max(0, exponent - last), exponent)

    @classmethod
    def for_squares(cls, total: float, digits: int, detail: float) -> "Scale":
        """Sums of squares run large, and nobody reads them to the last unit."""
        scale = cls.of([total], digits, detail)
        if scale.exponent or total < 1e7:
            return scale
        return cls(cls.of([total / 1e6], digits, detail / 1e6).decimals, 6)

    @classmethod
    def for_estimates(cls, estimates: Iterable[Estimate]) -> "Scale":
        """Two digits of the narrowest interval's half-width, or four of a value with none."""
        listed = list(estimates)
        ends = [value for e in listed for value in (e.estimate, e.low, e.high)]
        margins = [(e.high - e.low) / 2 for e in listed if e.low is not None and e.high is not None]
        largest = max((abs(value) for value in ends if value), default=0.0)
        margin = max(min(margins), 1e-9 * largest) if margins else 0.0
        scale = cls.of(ends, 4 if not margin else 3 if 10 <= largest < 100 else 2, margin)
        if len(listed) == 1:
            # A bound that looks like zero would hide which side of zero it is on.
            return scale.showing(*filter(None, ends))
        return scale

    def showing(self, *values: float) -> "Scale":
        """The fewest extra digits, up to two, at which none of these values looks like zero."""
        finer = (replace(self, decimals=self.decimals + extra) for extra in range(3))
        return next((each for each in finer if all(map(each.round, values))), self)

    def round(self, value: float) -> float:
        return round(value, self.decimals - self.exponent)

    def __call__(self, value: float | None, sign: bool = False) -> Number:
        shown = None if value is None else round(value / 10.0**self.exponent, self.decimals) + 0.0
        return Number(value, shown, self.decimals, self.exponent, sign)

    def closing(self, parts: Sequence[float], total: float) -> "Scale":
        """The fewest extra digits, up to two, at which the rounded parts add up by themselves."""
        for extra in range(3):
            finer = replace(self, decimals=self.decimals + extra)
            if finer(sum(map(finer.round, parts))) == finer(total):
                return finer
        return self

    def adding_up(self, parts: Sequence[float], total: float) -> list[Number]:
        """The parts as `closed` shows them, each with its own value."""
        return list(map(self.shown_as, parts, self.closed(parts, total)))

    def shown_as(self, value: float | None, rounded: float | None, sign: bool = False) -> Number:
        return replace(self(rounded, sign), value=value)

    def between(self, earlier: float, now: float) -> float:
        """The difference of two values as they are shown, which a reader will check."""
        return self.round(now) - self.round(earlier)

    def change(self, earlier: float, now: float) -> Number:
        return self.shown_as(now - earlier, self.between(earlier, now), sign=True)

    def closed(self, parts: Sequence[float], total: float) -> list[float]:
        """The parts rounded so that they add up to the rounded total, by largest remainders."""
        unit = 10.0 ** (self.exponent - self.decimals)
        rounded = [self.round(part) for part in parts]
        short = round((self.round(total) - sum(rounded)) / unit)
        step = unit if short > 0 else -unit
        wanting = largest_first(range(len(parts)), lambda i: (parts[i] - rounded[i]) / step, 1.0)
        for i in wanting[: abs(short)]:
            rounded[i] += step
        return rounded


def significant(value: float | None, digits: int = 3) -> Number:
    return Scale.of([value], digits)(value)


def exact(value: float) -> Number:
    """A round value, such as a step or a code, with no trailing zeros."""
    scales = (Scale.of([value], digits) for digits in range(1, 7))
    # Stata and Parquet files often hold single precision, in which 0.93 is 0.93000001.
    return next(
        (s for s in scales if abs(s.round(value) - value) <= 1e-7 * abs(value)), Scale.of([value])
    )(value)


def in_full(value: float) -> Number:
    """A small round value as it was typed, with no power of ten."""
    return Scale(next(d for d in range(20) if round(value, d) == value or d == 19))(value)


def plain(value: float) -> Number:
    """A column's own value. What may be a year goes without a separator."""
    return replace(exact(value), grouped=not 1500 <= value <= 2200)


def count(value: int) -> Number:
    return Number(value, value)


def percent(fraction: float | None, decimals: int = 1) -> Number:
    """A share that is not quite nothing, or not quite all, is never rounded to either."""
    if fraction is None:
        return Number(None, None)
    if abs(fraction) >= 10:  # As an audit's R² can be.
        return replace(significant(100 * fraction, 4), value=fraction, percent=True)
    number = Number(fraction, round(100 * fraction, decimals) + 0.0, decimals, percent=True)
    if fraction > 1e-12 and number.shown == 0:
        return replace(number, shown=10.0**-decimals, bound="<")
    if fraction < 1 - 1e-12 and number.shown == 100:
        return replace(number, shown=100 - 10.0**-decimals, bound=">")
    return number


def percents_adding_up(parts: Sequence[float], total: float, decimals: int) -> Iterator[Number]:
    """Rounded so that they add up to the total as it is printed."""
    rounded = Scale(decimals).closed([100 * part for part in parts], 100 * total)
    for part, shown in zip(parts, rounded, strict=True):
        # As in `percent`, what is not quite nothing or all is given by a bound.
        near = part / 1e4 if shown == 0 else 1 - (1 - part) / 1e4 if shown == 100 else shown / 100
        yield replace(percent(near, decimals), value=part)


def p_value(value: float | None) -> Number:
    if value is not None and value < 0.001:
        return Number(value, 0.001, 3, bound="<")
    # A value just under the threshold must not be shown as the threshold.
    if value is not None and 0.0495 <= value < 0.05:
        return Number(value, min(round(value, 4), 0.0499), 4)
    return Scale(3)(value)


def statistic(value: float | None) -> Number:
    """An F or a t."""
    return Scale(2)(value) if value is None or abs(value) < 1000 else significant(value, 4)


def correlation(value: float | None) -> Number:
    """With the digits that tell it from 1."""
    decimals = (2, 3, 4) if value is not None and abs(value) < 1 - 1e-12 else (2,)
    rounded = [Scale(each)(value) for each in decimals]
    return next((each for each in rounded if abs(each.shown or 0) < 1), rounded[-1])


def interval(estimate: Estimate, scale: Scale) -> Range | Number:
    low, high = scale(estimate.low), scale(estimate.high)
    return low if estimate.low is None else Range(low, high)
