"""The data's own words: labels, units and names of levels, and small pieces of grammar."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from anova_report.analyse.data import ColumnUse, PartUse
from anova_report.design.formula import resolve
from anova_report.explain import numbers
from anova_report.options import Options

Named = TypeVar("Named")

_LEVEL_DIGITS = 9
_CURRENCIES = ("$", "£", "€", "¥", "₹")
_SINGULAR = {
    "inches": "inch",
    "feet": "foot",
    "people": "person",
    "percentage points": "percentage point",
}
_PLURALS = (
    *("units", "rows", "points", "degrees", "dollars", "pounds", "ounces", "grams", "tons"),
    *("years", "months", "weeks", "days", "hours", "minutes", "seconds"),
    *("miles", "metres", "meters", "litres", "liters"),
)
_SAYS_LITTLE = ("yes", "true", "false", "low", "high", "medium", "none", "other", "off")
_FUNCTIONS = {
    "log": "log of {}",
    "log2": "log₂ of {}",
    "log10": "log₁₀ of {}",
    "sqrt": "square root of {}",
    "exp": "exponential of {}",
    "abs": "absolute {}",
    "center": "{} (centred)",
    "scale": "{} (standardised)",
    "poly": "{} (curve)",
    "powers": "{} (curve)",
    "bs": "{} (curve)",
    "C": "{}",
}


def listing(items: Sequence[str], most: int = 0, joint: str = "and") -> str:
    """ "a, b and c". Past `most` items, the rest are counted."""
    if most and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} others"]
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def capital(text: str) -> str:
    """For the start of a sentence. A name such as "pH" or "x1" is left as it is."""
    ordinary = re.match(
        r"(?:[a-z][a-z'’-]{2,}|at|by|in|it|no|of|on|so)(?![\w.(])|[a-z]{3,}\.$", text
    )
    return text[0].upper() + text[1:] if ordinary else text


def sentence(*clauses: str) -> str:
    """Clauses joined by commas, with a capital and a full stop. Empty ones are left out."""
    return capital(", ".join(filter(None, clauses))) + "."


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def plural(count: int, one: str, many: str | None = None) -> str:
    return one if count == 1 else many or f"{one}s"


def _singular(unit: str) -> str:
    return _SINGULAR.get(unit, unit[:-1] if unit in _PLURALS else unit)


class Words:
    def __init__(self, columns: Sequence[ColumnUse], options: Options) -> None:
        self.columns = {column.name: column for column in columns}
        self.noun = options.row_noun
        self._labels = {c.name: c.label for c in columns if c.label} | self._keyed(options.label)
        self._units = self._keyed(options.unit)
        self._levels = self._keyed(options.value_label)

    def _keyed(self, given: Mapping[str, Named]) -> dict[str, Named]:
        return {resolve(name, self.columns): value for name, value in given.items()}

    def label(self, name: str) -> str:
        return self._labels.get(name, name)

    def part(self, part: PartUse) -> str:
        """A function of a column in words, or as written with its columns' labels put in."""
        if part.text in self._labels or part.function == "column":
            return self._labels.get(part.text) or self.label(part.columns[0])
        if part.operand and part.function in _FUNCTIONS:
            return _FUNCTIONS[part.function].format(self.label(part.operand))
        text = part.text[2:-1].strip() if part.function == "I" else part.text
        text = re.sub(r"\s*(?:\^|\*\*)\s*([23])(?![\d.])", lambda m: "²³"[int(m[1]) - 2], text)
        text = text.replace("**", "^").replace("*", " × ").replace("  ", " ")
        return re.sub(r"`([^`]+)`|([\w.]+?)(?![^\W²³]|[.(])", self._relabel, text)

    def _relabel(self, match: re.Match[str]) -> str:
        return self.label(resolve(match[1] or match[2], self.columns))

    def is_date(self, name: str) -> bool:
        return name in self.columns and self.columns[name].kind == "date"

    def unit(self, name: str) -> str:
        return self._units.get(name, "days" if self.is_date(name) else "")

    def squared_unit(self, name: str) -> str:
        """Only a short symbol reads well when squared."""
        unit = self.unit(name)
        return f"{unit}²" if unit.isalpha() and len(unit) <= 3 else ""

    def axis(self, name: str, text: str | None = None) -> str:
        unit = "days since 1970" if self.is_date(name) else self.unit(name)
        return capital(text or self.label(name)) + (f" ({unit})" if unit else "")

    def amount(self, name: str, text: str, difference: bool = False) -> str:
        """A number with the column's unit."""
        unit = self.unit(name)
        if unit in _CURRENCIES:
            return re.sub(r"^[−+]?", lambda sign: sign[0] + unit, text)
        if unit == "%" and not difference:
            return f"{text}%"
        unit = "percentage points" if unit == "%" else unit
        return f"{text} {_singular(unit) if text == '1' else unit}" if unit else text

    def bare(self, name: str, text: str) -> str:
        """A second number in the same unit, which only a currency repeats."""
        return self.amount(name, text) if self.unit(name) in _CURRENCIES else text

    def step(self, name: str, size: float) -> str:
        """ "inch", "10 lb" or "5 units", to follow "each extra"."""
        text = numbers.exact(size)
        if not self.unit(name):
            return "unit" if size == 1 else f"{text} units"
        amount = self.amount(name, text, difference=True)
        return amount.removeprefix("1 ") if size == 1 else amount

    def value(self, name: str, value: float | str, repeat: bool = False) -> str:
        """A level's name, a date, or a number with its unit, unless that would only `repeat`."""
        if isinstance(value, str):
            return self.level(name, value)
        if self.is_date(name):
            moment = datetime(1970, 1, 1) + timedelta(minutes=round(value * 1440))
            return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
        return (self.bare if repeat else self.amount)(name, numbers.exact(value))

    def is_named(self, name: str, value: float | str) -> bool:
        """Whether the analyst has given this level a name, such as "smokers"."""
        return value in self._levels.get(name, {})

    def level(self, name: str, level: str) -> str:
        if self.is_named(name, level):
            return self._levels[name][level]
        measured = name in self.columns and self.columns[name].kind == "number"
        # A number that happens to take two values may have many digits.
        if measured and "." in level and len(level) > _LEVEL_DIGITS:
            return numbers.exact(float(level))
        return level

    def group(self, name: str, value: float | str) -> str:
        """A level or setting as it can stand alone after "for": smokers, “Male”, wool “A”."""
        if not isinstance(value, str):
            return f"{self.label(name)} of {self.value(name, value)}"
        if self.is_named(name, value):
            return self.level(name, value)
        if re.fullmatch(r"[-+]?[\d.]+(e[-+]\d+)?", value):
            return f"{self.label(name)} {self.amount(name, self.level(name, value))}"
        levels = self.columns[name].levels if name in self.columns else (value,)
        speaks = all(len(level) > 2 and level.lower() not in _SAYS_LITTLE for level in levels)
        return f"“{value}”" if speaks else f"{self.label(name)} “{value}”"

    def sizes(self, first: int, second: int) -> str:
        """The sizes of two groups."""
        if first == second:
            return f"{self.rows(first)} each"
        if second == 1:
            return f"{self.rows(first)} and 1"
        return f"{numbers.count(first)} and {numbers.count(second)} {self.noun}"

    def rows(self, count: int) -> str:
        noun = _singular(self.noun) if count == 1 else self.noun
        if count == 1 and noun == self.noun:
            noun = "row"
        return f"{numbers.count(count)} {noun}"
