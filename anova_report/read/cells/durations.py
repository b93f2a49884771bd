"""Durations and times of day: 2:09:35, 12:30, 9:15 pm, 1h 30m or 1 day, 2:00:00."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from anova_report.read.arrays import Array, Floats, Mask, matches, to_floats

_SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
_SPELLINGS = {
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "minutes": ("min", "mins", "minute", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
}
_SIXTY = r"[0-5]\d(?:[.,]\d+)?"
_HALF = r"(?: ?(?P<half>[ap])\.?m\.?)"
_FULL = (
    rf"(?P<sign>-)?(?:(?P<days>\d+) days?,? )?(?P<hours>\d+):(?P<minutes>[0-5]\d):"
    rf"(?P<seconds>{_SIXTY}){_HALF}?"
)
_CLOCK = rf"(?P<hours>1[0-2]|0?\d)(?::(?P<minutes>[0-5]\d))?{_HALF}"
_SPELT = (
    r"(?:(?P<hours>\d+) ?h(?:rs?|ours?)? ?)?(?:(?P<minutes>\d+) ?m(?:ins?|inutes?)? ?)?"
    r"(?:(?P<seconds>\d+(?:\.\d+)?) ?s(?:ecs?|econds?)?)?"
)
_SHORT = rf"(?P<sign>-)?(?P<minutes>\d+):(?P<seconds>{_SIXTY})"
# One part alone, such as 30m, is a number with a unit.
_TWO_SPELT = r"\d+ ?[hm][a-z]* ?\d[\d.]* ?[ms][a-z]*(?: ?\d[\d.]* ?s[a-z]*)?"


@dataclass(frozen=True)
class TimeForm:
    """How a column's times are read. `short_is` is what the 12 of 12:30 counts, if that is known.

    With no `unit`, 12:30 is 12.5 of whatever it counts.
    """

    unit: str | None
    short_is: str | None

    def values(self, text: Array) -> Floats:
        seconds = np.full(len(text), np.nan)
        for pattern in (_FULL, _CLOCK, _SPELT) if self.unit else ():
            seconds = np.fmax(seconds, _seconds(text, pattern))
        if self.short_is or not self.unit:
            short = _seconds(text, _SHORT) * (60 if self.short_is == "hours" else 1)
            seconds = np.fmax(seconds, short)
        values: Floats = seconds / _SECONDS_IN[self.unit or "minutes"]
        return values


def look_like_times(text: Array) -> Mask:
    return matches(text, f"(?i)^(?:{_FULL}|{_CLOCK}|{_SHORT}|{_TWO_SPELT})$")


def time_unit(given: str | None) -> str | None:
    """The unit of time that a user's word names, if it names one."""
    return next(
        (unit for unit, words in _SPELLINGS.items() if (given or "").lower() in words), None
    )


def days_in(unit: str) -> float:
    return _SECONDS_IN[unit] / _SECONDS_IN["days"]


def form_of(text: Array, given: str | None) -> TimeForm:
    """Times are in minutes, unless they are on a 12-hour clock or the user names another unit."""
    short, unit = matches(text, f"^{_SHORT}$"), time_unit(given)
    if matches(text, f"(?i){_HALF}$").any():
        return TimeForm(unit or "hours", None)
    # Hours of a day stop at 24, and only seconds have decimals.
    in_minutes = matches(text, r"^(2[5-9]|[3-5]\d):\d\d$|^\d+:\d\d[.,]").any()
    if (look_like_times(text) & ~short).any():
        return TimeForm(unit or "minutes", "minutes" if in_minutes else None)
    if matches(text, r"^\d+:\d\d[.,]").any() or unit == "seconds":
        return TimeForm(unit or "minutes", "minutes")
    return TimeForm(unit, unit) if unit in ("minutes", "hours") else TimeForm(None, None)


def cross_midnight(values: Floats, form: TimeForm) -> bool:
    """Whether these are times of one night, so that the latest of them would count as least."""
    hours = values[~np.isnan(values)] * _SECONDS_IN[form.unit or "hours"] / _SECONDS_IN["hours"]
    by_day = (hours >= 9) & (hours < 17)
    return bool(len(hours) and 0 <= hours.min() < 4 and 20 <= hours.max() < 24 and not by_day.any())


def _seconds(text: Array, pattern: str) -> Floats:
    found = pc.extract_regex(text, f"(?i)^{pattern}$")
    parts = {part.name: pc.struct_field(found, part.name) for part in found.type}
    sizes = {name: _number(parts[name]) for name in _SECONDS_IN if name in parts}
    if "half" in parts:
        on_clock = sizes["hours"] % 12 + 12 * matches(parts["half"], "(?i)p")
        sizes["hours"] = np.where(matches(parts["half"], "."), on_clock, sizes["hours"])
    seconds: Floats = np.sum([size * _SECONDS_IN[name] for name, size in sizes.items()], axis=0)
    return np.where(matches(parts["sign"], "-"), -seconds, seconds) if "sign" in parts else seconds


def _number(digits: Array) -> Floats:
    """A part that is left out is 0."""
    return to_floats(pc.utf8_lpad(pc.replace_substring(digits, ",", "."), 1, "0"))
