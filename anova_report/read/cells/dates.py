"""Dates and times, typed or written, as days since 1970."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from anova_report.read.arrays import Array, Floats, Mask, by_distinct, matches, to_floats

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(\d{4}|\d\d)"
_CLOCK = r"(?:[T,: ]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(z|utc|[-+]\d\d(?::?\d\d)?)?)?"
# Each layout with the order of its three parts; None is the order that countries disagree on.
_LAYOUTS = (
    (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", "ymd"),
    (r"(\d\d?)\.(\d\d?)\.(\d{4})", None),
    (r"(\d\d)\.(\d\d)\.(\d\d)", None),
    (rf"(\d\d?)[-/](\d\d?)[-/]{_YEAR}", None),
    (rf"{_WEEKDAY}{_DAY}[-. ]*({_MONTH})[-, ]*{_YEAR}", "dmy"),
    (rf"{_WEEKDAY}({_MONTH}) {_DAY},? (\d{{4}})", "mdy"),
)
_ANY_DATE = f"(?i)^(?:{'|'.join(layout for layout, _ in _LAYOUTS)}){_CLOCK}$"
_PATTERNS = [(re.compile(layout + _CLOCK, re.IGNORECASE), order) for layout, order in _LAYOUTS]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


def look_like_dates(text: Array) -> Mask:
    return matches(text, _ANY_DATE)


def need_an_order(text: Array) -> Mask:
    """Dates such as 01/02/2024, whose day may come first or second."""
    return matches(text, r"^\d\d?[-/]\d\d?[-/]\d\d")


def evident_order(text: Array) -> str | None:
    """By a day above 12 or else, for dates with dots, by the custom of those who write them."""
    if matches(text, r"^(1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d\d").any():
        return "dmy"
    if matches(text, r"^\d\d?[-/.](1[3-9]|[23]\d)[-/.]\d\d").any():
        return "mdy"
    is_dotted = matches(text, r"^\d\d?\.\d\d?\.\d\d").any()
    return "dmy" if is_dotted and not need_an_order(text).any() else None


def are_iso(text: Array) -> bool:
    return bool(matches(text.drop_null()[:100], r"^\d{4}-\d\d-\d\d").all())


def typed_days(array: Array) -> Floats:
    """An array of dates, timestamps or durations, in days."""
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("ms"))
    return to_floats(array.cast(pa.int64())) / _PER_DAY[str(array.type.unit)]


def parse_dates(text: Array, order: str | None) -> Floats:
    """The days of trimmed text, with NaN for all that is not a date."""
    for iso_type in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            text[:1].cast(iso_type)  # Failing is slow for Arrow, so try one value first.
            return typed_days(text.cast(iso_type))
        except pa.ArrowInvalid:
            continue
    return by_distinct(text, lambda value: _days(value, order))


def span_of(text: str) -> tuple[float, float] | None:
    """The first and last instant of an ISO year, month, day or time."""
    if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        try:
            start = np.datetime64(text)
        except ValueError:
            return None
        span = np.ones((), f"timedelta64[{np.datetime_data(start.dtype)[0]}]")
        first, following = np.array([start, start + span]).astype("datetime64[D]").astype(float)
        return first, np.nextafter(following, -np.inf)
    instant = parse_dates(pa.array([text]), "dmy" if re.match(r"\d\d?\.", text) else None)[0]
    return None if np.isnan(instant) else (instant, instant)


def _days(text: str, order: str | None) -> float:
    for pattern, fixed_order in _PATTERNS:
        if (found := pattern.fullmatch(text)) and (parts := fixed_order or order):
            try:
                day = _midnight(dict(zip(parts, found.groups()[:3], strict=True)))
                return (day + _time_of_day(*found.groups("")[3:]) - _EPOCH) / timedelta(days=1)
            except ValueError:
                break
    return np.nan


def _midnight(parts: dict[str, str]) -> datetime:
    year, month = int(parts["y"]), parts["m"].lower()
    if len(parts["y"]) == 2:
        year += 2000 if year < 30 else 1900  # As Excel reads it.
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    return datetime(year, number, int(parts["d"]), tzinfo=UTC)


def _time_of_day(hour: str, minute: str, second: str, half: str, zone: str) -> timedelta:
    hours, minutes, seconds = int(hour or 0), int(minute or 0), float(second or 0)
    if hours > 24 or minutes > 59 or seconds >= 61:
        raise ValueError("not a time of day")
    if half:
        hours = hours % 12 + 12 * (half.lower() == "pm")
    if zone.startswith(("+", "-")):
        hours -= int(zone[:3])
        minutes -= int(zone[0] + (zone[3:].lstrip(":") or "0"))
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)
