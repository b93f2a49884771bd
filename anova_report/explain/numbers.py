"""Numbers as text: sensible rounding, thousands separators and real minus signs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import floor, isfinite, log10

from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Estimate

NOTHING = "–"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Outside these sizes a number is written with a power of ten.
_PLAIN = (1e-4, 1e9)
_MOST_DIGITS = 13
_SMALL_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_WORDS = {6: "million", 9: "billion", 12: "trillion"}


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

    def __call__(self, value: float | None, sign: bool = False) -> str:
        if value is None:
            return NOTHING
        shown = round(value / 10.0**self.exponent, self.decimals) + 0.0
        text = f"{shown:{'+' if sign and shown else ''},.{self.decimals}f}".replace("-", "−")
        if self.exponent in _WORDS and shown:
            return f"{text} {_WORDS[self.exponent]}"
        if self.exponent and shown:
            return f"{text} × 10{str(self.exponent).translate(_SUPERSCRIPTS)}"
        return text

    def closing(self, parts: Sequence[float], total: float) -> "Scale":
        """The fewest extra digits, up to two, at which the rounded parts add up by themselves."""
        for extra in range(3):
            finer = replace(self, decimals=self.decimals + extra)
            if finer(sum(map(finer.round, parts))) == finer(total):
                return finer
        return self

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


def significant(value: float | None, digits: int = 3) -> str:
    return Scale.of([value], digits)(value)


def exact(value: float) -> str:
    """A round value, such as a step or a code, with no trailing zeros."""
    scales = (Scale.of([value], digits) for digits in range(1, 7))
    return next(
        (s for s in scales if abs(s.round(value) - value) <= 1e-9 * abs(value)), Scale.of([value])
    )(value)


def count(value: int) -> str:
    return f"{value:,}"


def spelt(value: int) -> str:
    """A count in running text."""
    return _SMALL_COUNTS[value] if value < len(_SMALL_COUNTS) else count(value)


def percent(fraction: float | None, decimals: int = 1) -> str:
    """A share that is not quite nothing, or not quite all, is never rounded to either."""
    if fraction is None:
        return NOTHING
    scale, unit = Scale(decimals), 10.0**-decimals
    if fraction > 1e-12 and scale.round(100 * fraction) == 0:
        return f"< {scale(unit)}%"
    if fraction < 1 - 1e-12 and scale.round(100 * fraction) == 100:
        return f"> {scale(100 - unit)}%"
    return f"{scale(100 * fraction)}%"


def p_value(value: float | None) -> str:
    if value is None:
        return NOTHING
    if value < 0.001:
        return "< 0.001"
    # A value just under the threshold must not be shown as the threshold.
    return f"{value:.4f}".replace("0.0500", "0.0499") if 0.0495 <= value < 0.05 else f"{value:.3f}"


def p_clause(value: float | None) -> str:
    text = p_value(value)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def p_aside(value: float | None) -> str:
    """ " (p = 0.012)", or nothing where there is no test."""
    return "" if value is None else f" ({p_clause(value)})"


def statistic(value: float | None) -> str:
    """An F or a t."""
    return Scale(2)(value) if value is None or abs(value) < 1000 else significant(value, 4)


def correlation(value: float | None) -> str:
    nearly_one = value is not None and 0.995 <= abs(value) < 1 - 1e-12
    return Scale(4 if nearly_one else 2)(value)


def interval(estimate: Estimate, scale: Scale) -> str:
    return NOTHING if estimate.low is None else f"{scale(estimate.low)} to {scale(estimate.high)}"
