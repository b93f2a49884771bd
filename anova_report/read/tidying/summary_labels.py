"""The words that may label a row of totals or means, and the statistics that they name."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.read.arrays import Array, Floats, is_text

_WORDS = {
    "total": "(?:sub-?)?totals?|sums?|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|(?:gesamt)?ergebnis"
    "|totaal|totale|totalt|somme|suma|итого|всего|合計|合计|overall|all",
    "mean": "means?|averages?|avg|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio"
    "|gemiddelde|平均",
    "median": "median|m[eé]dian[ae]",
    "spread": r"s\.?d|s\.?e\.?m?|st(?:an)?d?(?:ard)?[. ]*(?:dev(?:iation)?|err(?:or)?)|std"
    "|var(?:iance)?|cv|range",
    "least": "min(?:imum)?",
    "most": "max(?:imum)?",
    "count": "count|n|anzahl",
}
_ANY_WORD = "|".join(_WORDS.values())
_LABEL = rf"(?i)^\W*(?:(?:{_ANY_WORD})(?:[ :(_].{{0,40}})?|.{{1,40}}[ _](?:{_ANY_WORD}))\W*$"
_TELLING = f"(?i){_WORDS['total']}|{_WORDS['mean']}"
_MANY_ROWS = 5_000
_FILLER = r"(?i)\b(?:grand|sub|group|overall|general|général|column|of|for)\b"
# Words that name a state, a person or a setting as often as a statistic.
_COMMON = ("all", "overall", "media")

STATISTICS: dict[str, Callable[[Floats], list[float]]] = {
    "total": lambda values: [values.sum(), values.mean()],
    "mean": lambda values: [values.mean()],
    "median": lambda values: [float(np.median(values))],
    "spread": lambda values: _spreads(values) if len(values) > 1 else [],
    "least": lambda values: [values.min()],
    "most": lambda values: [values.max()],
    "count": lambda values: [len(values)],
}


@dataclass(frozen=True)
class SummaryLabel:
    """`rest` is what stands beside the word, such as the North of "North Total".

    A `telling` word is seldom anything but a statistic.
    """

    text: str
    statistic: str
    rest: str
    telling: bool


def labels_in(column: Array) -> list[SummaryLabel]:
    data = column.buffers()[2] if is_text(column) else None
    # Most columns hold no letter at all, which their bytes show at once.
    if not data or np.frombuffer(data, np.uint8).max() < ord("A"):
        return []
    if len(column) > _MANY_ROWS:
        # One search through all the bytes is several times quicker than one a cell.
        whole = pa.array([data.to_pybytes()], pa.string())
        if not pc.match_substring_regex(whole, _TELLING)[0].as_py():
            return []
    distinct = pc.unique(column)
    found = distinct.filter(pc.match_substring_regex(distinct, _LABEL))
    return [label for text in found.cast(pa.string()).to_pylist() if (label := _label(text))]


def _label(text: str) -> SummaryLabel | None:
    spaced = text.replace("_", " ")
    for statistic, words in _WORDS.items():
        if found := list(re.finditer(rf"(?i)\b(?:{words})\b", spaced))[-1:]:
            rest = re.sub(_FILLER, "", spaced[: found[0].start()] + spaced[found[0].end() :])
            telling = statistic in ("total", "mean") and found[0][0].lower() not in _COMMON
            return SummaryLabel(text, statistic, rest.strip(" :.()*-"), telling)
    return None


def _spreads(values: Floats) -> list[float]:
    spread, ratio = values.std(ddof=1), values.std(ddof=1) / (values.mean() or np.inf)
    error, span = spread / np.sqrt(len(values)), np.ptp(values)
    return [spread, values.std(), error, spread**2, span, ratio, 100 * ratio]
