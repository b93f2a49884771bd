"""The range of an axis, and the numbers along it in the report's own format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import numpy as np
from matplotlib.dates import AutoDateLocator, date2num
from matplotlib.ticker import Locator, MaxNLocator
from numpy.typing import ArrayLike

from anova_report.explain.wording.notation import Notation, Number
from anova_report.explain.wording.numbers import Scale, exact
from anova_report.render.figures.canvas import Limits

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Days from 1970 that Python's dates can hold, with room for a tick beyond each end.
_CALENDAR = (-350_000, 2_000_000)


def limits(*values: ArrayLike, margin: float = 0.05) -> Limits:
    """The range of the finite values, with a margin. It is never empty."""
    pooled = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
    finite = pooled[np.isfinite(pooled)]
    if not (abs(finite) > 1e-280).any():
        return (-1.0, 1.0) if margin else (0.0, 1.0)
    low, high = float(finite.min()), float(finite.max())
    # Values that differ only by rounding are one value.
    if high - low <= 2e-13 * abs(high):
        return low - abs(low) / 10, high + abs(high) / 10
    return low - margin * (high - low), high + margin * (high - low)


@dataclass(frozen=True)
class Ticks:
    """Round values that part a range into at most `gaps`, and their labels. No gaps is one tick."""

    notation: Notation
    gaps: int
    dates: bool = False
    log: bool = False

    def within(self, low: float, high: float) -> dict[float, str]:
        dated = self.dates and _CALENDAR[0] < low < high - 1e-3 and high < _CALENDAR[1]
        found = (_dates if dated else _powers if self.log else _numbers)(
            low, high, max(self.gaps, 1)
        )
        labels = {place: self.notation.write(label) for place, label in found.items()}
        return labels if self.gaps else dict([list(labels.items())[len(labels) // 2]])


class TickPlaces(Locator):
    """Follows the limits, which the user of a figure may change."""

    def __init__(self, ticks: Ticks) -> None:
        self.ticks = ticks
        self.labels: dict[float, str] = {}

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        self.labels = self.ticks.within(*sorted(map(float, self.axis.get_view_interval())))
        return list(self.labels)

    def label(self, x: float, _: object) -> str:
        return self.labels.get(x) or f"{x:g}"


@lru_cache(maxsize=256)
def _numbers(low: float, high: float, gaps: int) -> dict[float, Number]:
    """Each label stands alone: there is no offset or multiplier to look for elsewhere."""
    # matplotlib takes a very small range for none, so it is given one of about 1 to 10.
    unit = 10.0 ** math.floor(math.log10(high - low))
    found = unit * np.array(
        MaxNLocator(gaps, steps=[1, 2, 5, 10]).tick_values(low / unit, high / unit)
    )
    step = found[1] - found[0]
    values = [float(x) for x in found if low - step / 1e6 <= x <= high + step / 1e6]
    if step > 0.99 and all(1700 <= value <= 2100 for value in values):
        return {year: Number(year, year, grouped=False) for year in values}
    last = math.floor(math.log10(1.1 * step))
    power = math.floor(math.log10(max(step, *map(abs, values))) + 1e-9)
    exponents = [0] if -4 <= power < 7 else [3 * (power // 3), 0]
    scales = (Scale(max(0, exponent - last), exponent) for exponent in exponents)
    choices = (
        {x: scale(x) if abs(x) > step / 2 else Number(0, 0) for x in values} for scale in scales
    )
    return min(choices, key=lambda labels: max(len(str(label)) for label in labels.values()))


@lru_cache(maxsize=64)
def _powers(low: float, high: float, gaps: int) -> dict[float, Number]:
    """For logarithms: powers of ten, with 2 and 5 times each where there is room."""
    powers = range(math.floor(low), math.ceil(high) + 1)
    for leads in ((1, 2, 5), (1, 3), (1,)):
        values = [lead * 10.0**power for power in powers for lead in leads]
        values = [value for value in values if low <= math.log10(value) <= high]
        if len(values) <= gaps + 1:
            break
    return {math.log10(v): exact(v) for v in values[:: math.ceil(len(values) / (gaps + 1)) or 1]}


@lru_cache(maxsize=64)
def _dates(low: float, high: float, gaps: int) -> dict[float, str]:
    """In ISO 8601, which is in no language, to the coarsest unit that shows them whole."""
    locator = AutoDateLocator(UTC, minticks=3, maxticks=12)  # type: ignore[no-untyped-call]
    ends = (_EPOCH + timedelta(days) for days in (low, high))
    found = locator.tick_values(*ends) - date2num(_EPOCH)  # type: ignore[no-untyped-call]
    days = found[(found >= low) & (found <= high)]
    days = days[:: max(1, math.ceil(len(days) / (gaps + 1)))]
    times = np.round(days * 86_400).astype(np.int64).astype("datetime64[s]")
    units = (times.astype(f"datetime64[{unit}]") for unit in "YMDms")
    shown = next(coarse for coarse in units if (coarse == times).all())
    return {float(x): str(time).replace("T", " ") for x, time in zip(days, shown, strict=True)}
