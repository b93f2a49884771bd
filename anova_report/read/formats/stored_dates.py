"""SPSS, Stata and SAS store a date as a number, and only its display format says that it is one.

pyreadstat knows some of the formats, and leaves the rest as numbers.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from anova_report.read.arrays import Array, Floats

_DAY = 86_400
_1960 = np.datetime64("1960-01-01", "ms")
_1582 = np.datetime64("1582-10-14", "ms")


def _instants(origin: np.datetime64, seconds: float, values: Floats) -> Array:
    return pa.array(origin + np.round(values * seconds * 1_000).astype("m8[ms]"))


def _months(length: int, values: Floats) -> Array:
    """The first day of each month, quarter or half-year since 1960."""
    months = _1960.astype("M8[M]") + (np.floor(values) * length).astype("m8[M]")
    return pa.array(months.astype("M8[ms]"))


def _weeks(values: Floats) -> Array:
    """Each of Stata's years has 52 weeks, of which the first starts on 1 January."""
    years, weeks = np.divmod(np.floor(values), 52)
    starts = (_1960.astype("M8[Y]") + years.astype("m8[Y]")).astype("M8[ms]")
    return pa.array(starts + weeks.astype("m8[W]"))


def _clock(seconds: float, values: Floats) -> Array:
    """Times as a text file has them. Hours may pass 24."""

    def text(value: float) -> str:
        minutes, rest = divmod(round(abs(value) * seconds, 6), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")
        return f"-{clock}" if value < 0 else clock

    return pa.array([None if np.isnan(value) else text(value) for value in values], pa.string())


def _time_of_day(values: Floats) -> Array:
    return _clock(0.001, values % (_DAY * 1_000))


_WIDTH = r"\d*\.?\d*"
# The first pattern that matches the whole format decides.
_FORMATS: dict[str, dict[str, Callable[[Floats], Array]]] = {
    "Stata": {
        r"%-?t[cC][Hh]{1,2}[:.]MM[:.Ss_aApPmM]*": _time_of_day,
        r"%-?t[cC].*": partial(_instants, _1960, 0.001),
        r"%-?t?d.*": partial(_instants, _1960, _DAY),
        r"%-?tw.*": _weeks,
        r"%-?tm.*": partial(_months, 1),
        r"%-?tq.*": partial(_months, 3),
        r"%-?th.*": partial(_months, 6),
    },
    "SPSS": {
        rf"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR){_WIDTH}": partial(_instants, _1582, 1),
        rf"[DM]?TIME{_WIDTH}": partial(_clock, 1),
    },
    "SAS": {
        r"(?i)(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|EURDFDT"
        rf"|(B|E|IS)8601(D[NTXZ]|LX)){_WIDTH}": partial(_instants, _1960, 1),
        r"(?i)(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|YEAR"
        r"|(WEEK|WORD)DAT[EX]|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|YYWEEK[UVW]|WEEK[UVW]"
        rf"|(B|E|IS)8601DA){_WIDTH}": partial(_instants, _1960, _DAY),
        rf"(?i)(TIME|TIMEAMPM|HHMM|MMSS|TOD|(B|E|IS)8601TM){_WIDTH}": partial(_clock, 1),
    },
}


def conversion(program: str, display_format: str | None) -> Callable[[Floats], Array] | None:
    """From stored numbers, NaN where missing, to dates or times. None for a plain number."""
    for pattern, convert in _FORMATS[program].items():
        if re.fullmatch(pattern, display_format or ""):
            return convert
    return None
