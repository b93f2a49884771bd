"""What to advise for a cell that is not a number, by what it seems to mean."""

import re

import pyarrow as pa

from anova_report.read.cells.numbers import ABSENT
from anova_report.read.cells.units import split_units

# Excel's errors, such as #REF! and #¡DIV/0!, a column too narrow to show, and LibreOffice's.
SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[A-ZÀ-ÝА-Я][A-ZÀ-ÝА-Я/0_.]+[!?]|#NV|#N/[BD]|#{4,}|Err:\d{3}")
_MISSING = re.compile(
    r"[-–—_?.*x/]+|\.[a-z]|[nk][./]? ?a\.?|n/[dr]|m|nil|none|null|miss(ing)?|unk(nown)?|blank|empty"
    r"|refused|declined|skipped|pending|tb[acd]|dk|dn[fs]|absent|lost|void|unavailable|undefined"
    r"|(don['’]?t|do not) know|prefer not .*|no (data|answer|response|result|sample|value)"
    r"|not (applicable|available|known|done|given|stated|sure|(?!detect|quantif)\w+ed|taken)",
    re.IGNORECASE,
)
_BELOW_LIMIT = re.compile(r"(<=?|≤) ?[\d.,]*\d.*")
_TOO_LOW = re.compile(
    r"[<≤].*|n\.?d\.?|b[dq]l|blq|l?lo[dq]|trace|below .*|(not |non-?|un)detect.*", re.IGNORECASE
)


def looks_missing(value: str) -> bool:
    return value in ABSENT or bool(_MISSING.fullmatch(value.strip("()[]")))


def is_off_scale(value: str) -> bool:
    """Whether a cell stands for a value that is too low or too high to measure."""
    return bool(_TOO_LOW.fullmatch(value)) or value.startswith((">", "≥"))


def advice(column: str, value: str, unit: str | None) -> str | None:
    """The cause and the way out, for a value whose meaning is plain."""
    if SPREADSHEET_ERROR.fullmatch(value):
        return (
            f'"{value}" is a spreadsheet\'s error. Mend the formula in that cell, or declare the '
            f'value missing with --na "{column}={value}".'
        )
    if _BELOW_LIMIT.fullmatch(value):
        return (
            f'"{value}" is a low value, not a missing one, so leaving it out would raise the '
            "mean. To read such values as half their limit, add --below-limit half."
        )
    if _TOO_LOW.fullmatch(value):
        return (
            f'"{value}" seems to be a value too low to measure. Write it with its limit, such as '
            "<0.5, and add --below-limit half."
        )
    if is_off_scale(value):
        return f'"{value}" is a high value, not a missing one. Replace it with a number.'
    if looks_missing(value):
        return f'"{value}" is not a value. If it means missing, add --na "{column}={value}".'
    if split_units(pa.array([value]))[1][0].is_valid or (unit and value[-1:].isdigit()):
        others = f"are in {unit}" if unit else "have no unit"
        return f'"{value}" is not written like the other values, which {others}. Write them alike.'
    return None
