"""The data's own words: labels, units and names of levels."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import TypeVar

from anova_report.analyse.described.data import ColumnUse, PartUse
from anova_report.design.formula import resolve
from anova_report.explain.templating.sentences import Sentences
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.options import Options
from anova_report.read.tidying.stacking import ROW

Named = TypeVar("Named")

_LEVEL_DIGITS = 9

_WIDEST_SPREAD_OF_YEARS = 150


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


class Words:
    def __init__(self, columns: Sequence[ColumnUse], options: Options, say: Sentences) -> None:
        self.columns = {column.name: column for column in columns}
        self.say, self._options = say, options
        self._labels = {c.name: c.label for c in columns if c.label} | self._keyed(options.label)
        self._units = {c.name: c.unit for c in columns if c.unit} | self._keyed(options.unit)
        self._ordered = self._keyed(options.levels)
        self._levels = self._keyed(options.value_label)

    def _keyed(self, given: Mapping[str, Named]) -> dict[str, Named]:
        return {resolve(name, self.columns): value for name, value in given.items()}

    @cached_property
    def noun(self) -> str:
        return self._options.settings().get("row_noun") or self.say.words.row_noun()

    def label(self, name: str) -> str:
        row = self.columns.get(ROW) if name == ROW and self._options.stack else None
        is_subject = row and row.role == "groups"
        return self._labels.get(name, self.say.strata.stacked_row() if is_subject else name)

    @staticmethod
    def unit_key(part: PartUse) -> str:
        """The name under which its unit is kept."""
        return part.columns[0] if part.function == "column" else part.text

    def part(self, part: PartUse) -> str:
        """A function of a column in words, or as written with its columns' labels put in."""
        if part.text in self._labels or part.function == "column":
            return self._labels.get(part.text) or self.label(part.columns[0])
        if part.operand and (
            named := self.say.words.function(part.function, self.label(part.operand))
        ):
            return named
        text = part.text[2:-1].strip() if part.function == "I" else part.text
        text = re.sub(r"\s*(?:\^|\*\*)\s*([23])(?![\d.])", lambda m: "²³"[int(m[1]) - 2], text)
        text = text.replace("**", "^").replace("*", " × ").replace("  ", " ")
        return re.sub(r"`([^`]+)`|([\w.]+?)(?![^\W²³]|[.(])", self._relabel, text)

    def _relabel(self, match: re.Match[str]) -> str:
        return self.label(resolve(match[1] or match[2], self.columns))

    def is_date(self, name: str) -> bool:
        return name in self.columns and self.columns[name].kind == "date"

    def unit(self, name: str) -> str:
        return self._units.get(name, self.say.words.days() if self.is_date(name) else "")

    def axis(self, name: str, text: str | None = None) -> str:
        return self.say.words.axis(text or self.label(name), self.unit(name), self.is_date(name))

    def amount(self, name: str, number: Number) -> str:
        """A number with the column's unit."""
        return self.say.words.amount(number, self.unit(name))

    def value(self, name: str, value: float | str) -> str:
        """A level's name, a date, or a number with its unit."""
        if isinstance(value, str):
            return self.level(name, value)
        if self.is_date(name):
            moment = datetime(1970, 1, 1) + timedelta(minutes=round(value * 1440))
            return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
        column = self.columns.get(name)
        is_amount = column is not None and (column.spread or 0) > _WIDEST_SPREAD_OF_YEARS
        return self.amount(name, numbers.exact(value) if is_amount else numbers.plain(value))

    def is_named(self, name: str, value: float | str) -> bool:
        """Whether the analyst has given this level a name, such as "smokers"."""
        return value in self._levels.get(name, {})

    def level(self, name: str, level: str) -> str:
        if self.is_named(name, level):
            return self._levels[name][level]
        # A number that happens to take two values may have many digits.
        measured = name in self.columns and self.columns[name].kind == "number"
        if measured and "." in level and len(level) > _LEVEL_DIGITS:
            return self.say.notation.write(numbers.exact(float(level)))
        return level

    def bare_value(self, name: str, value: float | str) -> str:
        """A level or setting without its column's label: smokers, “Male”, 5 cm."""
        if not isinstance(value, str) or self.is_named(name, value):
            return self.value(name, value)
        if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]\d+)?", value):
            return self.say.words.quoted(value)
        return self.value(name, float(value)) if self.unit(name) else self.level(name, value)

    def is_vague(self, name: str, value: float | str) -> bool:
        if not isinstance(value, str) or self.is_named(name, value):
            return not isinstance(value, str)
        levels, vague = self.columns[name].levels or (value,), self.say.words.each("vague_levels")
        negated = re.compile(r"(?i)({})\b".format("|".join(self.say.words.each("negations"))))
        shared = {level for c in self.columns.values() if c.name != name for level in c.levels}
        return any(
            len(level) < 3
            or level in shared
            or level.lower() in vague
            or negated.match(level)
            or not re.search(r"[^\W\d]{2}", level)
            for level in levels
        )

    def group(self, name: str, value: float | str) -> str:
        """A level or setting as it can stand alone after "for": smokers, “Male”, wool “A”."""
        text = self.bare_value(name, value)
        return (
            self.say.words.labelled(self.label(name), text) if self.is_vague(name, value) else text
        )

    def key(self, name: str, value: float | str) -> str:
        """A level or setting in a chart. A bare number or letter gets its column's label."""
        text = self.value(name, value)
        bare = self.is_vague(name, value) and not text.startswith(self.label(name))
        return self.say.words.labelled(self.label(name), text) if bare else text

    def event(self, name: str) -> str:
        """The word for a 1 in an outcome that was written in two words."""
        return "".join(self.columns[name].scores[1:]) if name in self.columns else ""

    def is_ordered(self, name: str) -> bool:
        """Whether the analyst gave its levels an order, or their numbers alone sort them."""
        levels = self.columns[name].levels
        patterns = {re.sub(r"[-+]?\d+(\.\d+)?", "0", level) for level in levels}
        return name in self._ordered or len(patterns) == 1 or all(p[:1] == "0" for p in patterns)

    def listing(self, items: Sequence[str], most: int = 0) -> str:
        """ "a, b and c". Past `most` items, the rest are counted."""
        return self.say.words.listing(list(items), most)

    def rows(self, count: int) -> str:
        return self.say.words.rows(count, self.noun)
