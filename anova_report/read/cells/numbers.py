"""Numbers as people write them: decimal commas, thousands separators and words for missing."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.read.arrays import Array, Floats, Mask, matches, to_floats
from anova_report.read.table import Habits

# No one calls a group by these names.
NEVER_LEVELS = frozenset({"NaN", "nan", "#N/A", "<NA>", "\\N"})
# These are missing among numbers, but could each be a group among text.
MISSING_WORDS = frozenset({"NA", "na", "N/A", "n/a", "N/a", "NULL", "null", "NAN", "."})
ABSENT = MISSING_WORDS | NEVER_LEVELS

CURRENCY = "[$€£¥₹]"
_OTHER_MARK = {".": ",", ",": "."}
_SPACING = "[ \u00a0\u202f\u2009'’]"


def _pattern(mark: str) -> str:
    between = f"(?:[{_OTHER_MARK[mark]}]|{_SPACING})"
    grouped = rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+"
    if mark == ".":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # India's lakhs and crores.
    digits = rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:{CURRENCY} ?{digits}|{digits}(?:{_SPACING}?{CURRENCY})?)"
    return rf"^(?:[-+−–]?{amount}|{CURRENCY}-{digits}|\({amount}\)|{amount}-)$"


_NUMBER = {mark: _pattern(mark) for mark in ".,"}


def plain_numbers(text: Array, mark: str = ".") -> Floats | None:
    """The values, if every cell is null or a number with nothing but digits and this mark."""
    if mark == ",":
        text = pc.replace_substring(pc.replace_substring(text, ".", "!"), ",", ".")
    try:
        return to_floats(text)
    except pa.ArrowInvalid:
        return None


def parse_numbers(text: Array, mark: str) -> Floats:
    """The values of trimmed text, with NaN for all that is not a number under this mark."""
    if (values := plain_numbers(text, mark)) is not None:
        return values
    digits = pc.if_else(pc.match_substring_regex(text, _NUMBER[mark]), text, None)
    negative = matches(digits, rf"^{CURRENCY}?[-−–(]|-$")
    digits = pc.replace_substring_regex(digits, rf"^{CURRENCY}?[-+]|-$|[^-+\deE{mark}]", "")
    sizes = to_floats(pc.replace_substring(digits, ",", "."))
    return np.where(negative, -sizes, sizes)


def look_like_numbers(text: Array) -> Mask:
    return matches(text, f"{_NUMBER['.']}|{_NUMBER[',']}|^[-+]?(?i:inf|infinity)$")


def currencies(text: Array) -> set[str]:
    found = pc.extract_regex(text, f"(?P<symbol>{CURRENCY})").drop_null()
    return set(pc.unique(found.field(0)).to_pylist())


def evident_mark(text: Array) -> str | None:
    """The decimal mark that most values allow and that the other mark would not."""
    point, comma = (matches(text, _NUMBER[mark]) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points == commas == 0:
        return None
    return "." if points >= commas else ","


def ambiguous_numbers(text: Array) -> Mask:
    """Values such as 1.200, which are numbers under either mark, but not the same number."""
    return matches(text, r"^\D{0,3}[1-9]\d{0,2}[.,]\d{3}\D{0,2}$") & look_like_numbers(text)


def mark_despite_doubt(text: Array, doubtful: Mask, habits: Habits) -> str | None:
    """The decimal mark of a column with ambiguous values, if there are grounds for one.

    Taking a mark for a thousands separator needs the stronger grounds: one slip such as 3,2 must
    not turn a column of 2.620 and 1.125 into thousands.
    """
    mark = evident_mark(text) or habits.mark or habits.usual_mark
    if mark is None:
        return None
    grouping = matches(text, f"[{_OTHER_MARK[mark]}]")
    proving = matches(text, _NUMBER[mark]) & ~doubtful
    if not (grouping & doubtful).any() or (grouping & proving).any():
        return mark
    if habits.mark != mark:
        return None
    decimals = matches(text, ",").sum()
    return mark if mark == "." or decimals >= doubtful.sum() else None


def number_in(text: str) -> float | None:
    """The finite number that an option or a condition spells, if it spells one."""
    try:
        value = float(unicodedata.normalize("NFKC", text).replace("−", "-").replace("_", "!"))
    except ValueError:
        return None
    return value if np.isfinite(value) else None
