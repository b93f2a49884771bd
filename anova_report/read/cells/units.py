"""Numbers that are written with their unit: 62 kg, 31.1% or CHF 12.50."""

import re
from collections import Counter

import pyarrow.compute as pc

from anova_report.read.arrays import Array, matches, to_mask
from anova_report.read.cells.numbers import CURRENCY

# Only these may touch their number, since 12b and 3rd are names.
_SYMBOLS = (
    r"[%‰]|°[CF]?|(?i:[kcmµμund]?[gml]|km|[mµμn]?mol|ms|s|secs?|mins?|h|hrs?|yrs?|days?|weeks?"
    r"|months?|years?|lbs?|oz|ft|ha|mph|bpm|ppm|ppb|mmHg|k?cal|k?Hz|k?Pa|kWh?|[kmg]B|k)"
)
_SYMBOL = rf"(?:{_SYMBOLS})[²³]?(?:/\w+[²³]?)*"
_WORD = r"[\pL%°‰][\pL\pN%°/·.^-]*"
_LONGEST = 16  # Not in the pattern, which would take milliseconds to compile.
_CODES = (
    r"USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|BRL|ZAR|[SND][EOK]K|(?:R|US|A|C|NZ)\$|kr\.?|Rs\.?"
)
_SPACE = "[ \u00a0\u202f]"
_AMOUNT = rf"[<(+−-]* ?{CURRENCY}?(?:[\d.,'’]|{_SPACE})*\d\)?"
_FORMS = (
    rf"^(?P<amount>{_AMOUNT})(?P<unit>{_SYMBOL}|{_SPACE}{_WORD})$",
    rf"^(?P<unit>{_CODES}){_SPACE}?(?P<amount>{_AMOUNT})$",
)
_NOT_UNITS = r"(?i)^([ap]m|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$"


def split_units(text: Array) -> tuple[Array, Array]:
    """Each cell's amount and its unit, both null where it has no unit."""
    text = pc.replace_substring_regex(text, r"^(\(.*\d) ?%\)$", r"\1)%")  # An accountant's (2.5%).
    found = [pc.extract_regex(text, form) for form in _FORMS]
    amounts, units = (
        pc.coalesce(*(pc.struct_field(each, part) for each in found)) for part in ("amount", "unit")
    )
    units = pc.utf8_trim_whitespace(units)
    wrong = matches(units, _NOT_UNITS) | to_mask(pc.greater(pc.utf8_length(units), _LONGEST))
    return pc.if_else(wrong, None, amounts), pc.if_else(wrong, None, units)


def commonest_unit(units: Array) -> tuple[str, int]:
    """The unit of most cells, as it is most often spelt, and the number of those cells."""
    tally = pc.value_counts(units.drop_null()).to_pylist()
    spellings = Counter({entry["values"]: entry["counts"] for entry in tally})
    totals = Counter[str]()
    for spelling, count in spellings.items():
        totals[_stem(spelling)] += count
    for stem, total in totals.most_common(1):
        return next(unit for unit, _ in spellings.most_common() if _stem(unit) == stem), total
    return "", 0


def in_unit(units: Array, unit: str) -> Array:
    """Which cells have this unit, in any of its spellings."""
    seen = pc.unique(units)
    same = [other is not None and _stem(other) == _stem(unit) for other in seen.to_pylist()]
    return pc.is_in(units, seen.filter(same))


def is_symbol(text: str) -> bool:
    return bool(re.fullmatch(f"{_SYMBOL}|{CURRENCY}|{_CODES}", text))


def _stem(unit: str) -> str:
    """1 day and 2 days have one unit, as have kg and Kg, but not m and ms, nor mW and MW."""
    if re.fullmatch(r"[mM][A-Z]?[a-z]?", unit) and unit.lower() not in ("ml", "mg"):
        return unit
    return re.sub(r"(?<=\w\w)s?\.?$", "", unit.casefold())
