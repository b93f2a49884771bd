"""Numbers that a column writes as text: with marks or units, as times, or as words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import Array, Floats, Lines, by_distinct, matches, may_hold
from anova_report.read.cells import durations, numbers, units
from anova_report.read.names import folded
from anova_report.read.notes import ReadingNote
from anova_report.read.table import Habits, RawColumn

BELOW_LIMIT = r"^\s*(<=?|≤) ?"
_TRUTH_VALUES = "(?i)^(true|false)$"
_DECIMAL_MARKS = {"point": ".", "comma": ","}
ANSWERS = {
    **dict.fromkeys(("no", "n", "nein", "non", "nee", "nej", "não"), 0),
    **dict.fromkeys(("yes", "y", "ja", "oui", "sí", "si", "sì", "sim"), 1),
}


@dataclass
class WrittenNumbers:
    """Reads one column's trimmed text, in the style that its first values show.

    `scale` is the user's order of its words, and `given_unit` the user's unit.
    """

    variable: RawColumn
    habits: Habits
    options: Options
    origin: str  # The start of a place in a message, such as "trial.csv, line".
    scale: tuple[str, ...] = ()
    given_unit: str | None = None
    style: Literal["decimal", "truth", "answers", "scale", "time"] | None = None
    mark: str | None = None
    suffix: str = ""
    currencies: set[str] = field(default_factory=set)
    time_form: durations.TimeForm | None = None
    answers: dict[int, str] = field(default_factory=dict)
    was_formatted: bool = False
    has_halved: bool = False

    def refusal(self, line: int, problem: str) -> InputError:
        return InputError(f'{self.origin} {line}, column "{self.variable.name}": {problem}')

    def quickly(self, text: Array) -> Floats | None:
        """The values of clean text, in a column whose decimal mark is not in doubt."""
        if self.scale or self.suffix or self.style not in (None, "decimal"):
            return None
        if self.mark is None and (may_hold(text, b".") or may_hold(text, b",")):
            return None
        if numbers.plain_numbers(text[:64], self.mark or ".") is None:
            return None  # Failing is slow for Arrow, so a few values go first.
        values = numbers.plain_numbers(text, self.mark or ".")
        if values is not None and text.null_count < len(text):
            self.style = "decimal"
        return values

    def values(self, text: Array, lines: Lines) -> Floats:
        """NaN for all that is not a number in the column's style."""
        if self.style is None and text.null_count < len(text):
            self._settle_style(text.drop_null())
        if self.style == "truth":
            return np.where(matches(text, _TRUTH_VALUES), matches(text, "^[tT]"), np.nan)
        if self.style in ("answers", "scale"):
            return self._scored(text)
        return self._times(text, lines) if self.time_form else self._decimals(text, lines)

    @property
    def unit(self) -> str | None:
        if self.time_form:
            return self.time_form.unit
        return self.suffix + "".join(self.currencies) or None

    @property
    def scores(self) -> tuple[str, ...]:
        if self.style == "answers":
            return self.answers.get(0, "No"), self.answers.get(1, "Yes")
        return self.scale if self.style == "scale" else ()

    def notes(self) -> Iterator[ReadingNote]:
        name, unit = self.variable.name, (self.unit,) if self.unit else ()
        if self.time_form or unit:
            yield ReadingNote("durations" if self.time_form else "unit", name, values=unit)
        elif self.was_formatted:
            yield ReadingNote("formatted numbers", name)
        if self.mark == ",":
            yield ReadingNote("decimal comma", name)
        if self.scores:
            yield ReadingNote("scores", name, values=self.scores)
        if self.has_halved:
            yield ReadingNote("below limit", name)

    def _settle_style(self, text: Array) -> None:
        first, sample = folded(text[0].as_py()), text[:2_000]
        if self.scale:
            self.style = "scale"
        elif first in ("true", "false"):
            self.style = "truth"
        elif first in ANSWERS and not numbers.look_like_numbers(sample).any():
            self.style = "answers"
        elif durations.look_like_times(sample).mean() >= 0.5:
            self.style, self.time_form = "time", durations.form_of(text, self.given_unit)
        else:
            self.style, self.suffix = "decimal", self._suffix_of(sample)

    def _suffix_of(self, text: Array) -> str:
        """The unit of most cells. That of a few may be a slip, unless the heading has it too."""
        if numbers.look_like_numbers(text).all():
            return ""
        unit, count = units.commonest_unit(units.split_units(text)[1])
        headings = (self.given_unit, self.variable.unit, *re.split(r"[\W_]+", self.variable.name))
        return unit if 2 * count >= len(text) or unit in headings else ""

    def _scored(self, text: Array) -> Floats:
        first = 0 if len(self.scale) == 2 else 1
        known = {folded(word): score for score, word in enumerate(self.scale, first)} or ANSWERS
        for word in pc.unique(text).drop_null().to_pylist():
            if not self.scale and folded(word) in known:
                self.answers.setdefault(known[folded(word)], word)
        return by_distinct(text, lambda word: known.get(folded(word), np.nan))

    def _times(self, text: Array, lines: Lines) -> Floats:
        assert self.time_form is not None
        values = self.time_form.values(text)
        if durations.cross_midnight(values, self.time_form):
            row = int(np.nanargmin(values))
            raise self.refusal(
                lines[row],
                f'the times seem to cross midnight, so "{text[row]}" would count as the earliest. '
                "Write those after midnight from 24:00 on, such as 25:30 for half past one.",
            )
        return values

    def _decimals(self, text: Array, lines: Lines) -> Floats:
        if self.suffix:
            text = self._amounts(text)
        if not self.options.below_limit:
            return self._bare_numbers(text, lines)
        values = self._bare_numbers(pc.replace_substring_regex(text, BELOW_LIMIT, ""), lines)
        below = matches(text, BELOW_LIMIT)
        self.has_halved |= bool(below.any())
        return np.where(below, values / 2, values)

    def _amounts(self, text: Array) -> Array:
        amounts, found = units.split_units(text)
        if self.suffix == "%" and "%" not in (self.variable.unit or self.variable.name):
            # A bare 0.5 among percentages could be 0.5% or 50%.
            text = pc.if_else(pc.equal(text, "0"), text, None)
        return pc.if_else(units.in_unit(found, self.suffix), amounts, text)

    def _bare_numbers(self, text: Array, lines: Lines) -> Floats:
        self.mark = self.mark or self._settled_mark(text, lines)
        if (values := numbers.plain_numbers(text, self.mark or ".")) is not None:
            return values
        self.currencies |= numbers.currencies(text)
        if len(self.currencies) > 1:
            symbols = " and ".join(sorted(self.currencies))
            raise InputError(f'Column "{self.variable.name}" mixes {symbols}. Use one currency.')
        self.was_formatted = True
        return numbers.parse_numbers(text, self.mark or ".")

    def _settled_mark(self, text: Array, lines: Lines) -> str | None:
        if self.options.decimal:
            return _DECIMAL_MARKS[self.options.decimal]
        doubtful = numbers.ambiguous_numbers(text)
        if not doubtful.any():
            return numbers.evident_mark(text)
        if mark := numbers.mark_despite_doubt(text, doubtful, self.habits):
            return mark
        row = int(doubtful.argmax())
        raise self.refusal(
            lines[row],
            f'"{text[row]}" is ambiguous: its mark may be a decimal mark or a thousands separator. '
            "Name the decimal mark with --decimal point or --decimal comma.",
        )
