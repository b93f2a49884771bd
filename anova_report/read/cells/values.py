"""The cells of one column as numbers: typed, or written with marks or units, as times or words.

Each choice (the style, the decimal mark, the order of dates) is made on the first chunk that bears
on it. A later value that disagrees is unreadable, so one pass is enough and nothing is misread.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.errors import InputError
from anova_report.read import arrays
from anova_report.read.arrays import Array, Floats, Lines, Mask, among, matches, may_hold, to_mask
from anova_report.read.cells import dates, durations, numbers, units
from anova_report.read.cells.kinds import Kind, kind_of_type
from anova_report.read.cells.rules import ColumnRules
from anova_report.read.names import folded
from anova_report.read.notes import ReadingNote

BELOW_LIMIT = r"^\s*(<=?|≤) ?"
_DECIMAL_MARKS = {"point": ".", "comma": ","}
_TRUTH_VALUES = {"false": 0, "true": 1}
_ANSWERS = {
    **dict.fromkeys(("no", "n", "nein", "non", "nee", "nej", "não"), 0),
    **dict.fromkeys(("yes", "y", "ja", "oui", "sí", "si", "sì", "sim"), 1),
}


@dataclass(frozen=True)
class Numbers:
    """Values, NaN where missing or unreadable, and which of them are coded or unreadable."""

    values: Floats
    declared: Mask
    unreadable: Mask

    @property
    def has_some(self) -> bool:
        return not self.unreadable.any() or not np.isnan(self.values).all()


@dataclass
class NumberReader:
    """It remembers what the chunks have shown. `scale` is the user's order of the words."""

    rules: ColumnRules
    scale: tuple[str, ...]
    style: Literal["decimal", "truth", "answers", "scale", "time"] | None = None
    mark: str | None = None
    suffix: str = ""
    currencies: set[str] = field(default_factory=set)
    time_form: durations.TimeForm | None = None
    duration_unit: str | None = None
    date_order: str | None = None
    answers: dict[int, str] = field(default_factory=dict)
    missing_words: set[str] = field(default_factory=set)
    was_formatted: bool = False
    has_halved: bool = False
    has_written_dates: bool = False

    def read(self, array: Array, lines: Lines, kind: Kind) -> Numbers:
        array = arrays.plain(array)
        declared = unreadable = np.zeros(len(array), dtype=bool)
        if not arrays.is_text(array):
            values = self._typed(array, lines, kind)
        elif kind == "number" and (quick := self._quickly(array)) is not None:
            values = quick
        else:
            text = arrays.trimmed(array)
            declared, wordy = among(text, self.rules.coded_text), among(text, numbers.ABSENT)
            self.missing_words.update(pc.unique(text.filter(wordy)).to_pylist())
            text = pc.if_else(declared | wordy, None, text)
            values = self._dates(text, lines) if kind == "date" else self._written(text, lines)
            unreadable = np.isnan(values) & to_mask(text.is_valid())
        for low, high in self.rules.coded_ranges if kind == "number" else ():
            coded = (low <= values) & (values <= high)
            values, declared = np.where(coded, np.nan, values), declared | coded
        return Numbers(values, declared, unreadable)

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
        name, unit = self.rules.name, (self.unit,) if self.unit else ()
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
        if self.has_written_dates:
            order = (self.date_order,) if self.date_order else ()
            yield ReadingNote("written dates", name, values=order)

    def _typed(self, array: Array, lines: Lines, kind: Kind) -> Floats:
        if array.null_count == len(array):
            return np.full(len(array), np.nan)
        if kind_of_type(array.type) != kind and not pa.types.is_boolean(array.type):
            row = int(to_mask(array.is_valid()).argmax())
            expected = "dates" if kind == "date" else "numeric"
            problem = f'the column must be {expected}, not "{array[row]}".'
            raise self.rules.refusal(lines[row], problem)
        if pa.types.is_duration(array.type):
            self.duration_unit = durations.time_unit(self.rules.given_unit) or "days"
            return dates.typed_days(array) / durations.days_in(self.duration_unit)
        return dates.typed_days(array) if kind == "date" else arrays.to_floats(array)

    def _quickly(self, text: Array) -> Floats | None:
        """The values of clean text, in a column whose decimal mark is not in doubt."""
        if self.scale or self.suffix or self.style not in (None, "decimal"):
            return None
        words = [code for code in self.rules.coded_text if numbers.number_in(code) is None]
        if words and among(text, words).any():
            return None
        if self.mark is None and (may_hold(text, b".") or may_hold(text, b",")):
            return None
        if numbers.plain_numbers(text[:64], self.mark or ".") is None:
            return None  # Failing is slow for Arrow, so a few values go first.
        values = numbers.plain_numbers(text, self.mark or ".")
        if values is not None and text.null_count < len(text):
            self.style = "decimal"
        return values

    def _dates(self, text: Array, lines: Lines) -> Floats:
        given = self.rules.options.date_order
        self.date_order = self.date_order or given or dates.evident_order(text)
        if self.date_order is None and (doubtful := dates.need_an_order(text)).any():
            row = int(doubtful.argmax())
            raise self.rules.refusal(
                lines[row],
                f'the date "{text[row]}" is ambiguous: the day or the month may come first. '
                "Say which with --date-order dmy or --date-order mdy.",
            )
        self.has_written_dates |= not dates.are_iso(text)
        return dates.parse_dates(text, self.date_order)

    def _written(self, text: Array, lines: Lines) -> Floats:
        """NaN for all that is not a number in the column's style."""
        if self.style is None and text.null_count < len(text):
            self._settle_style(text.drop_null())
        if self.style in ("truth", "answers", "scale"):
            return self._scored(text)
        return self._times(text, lines) if self.time_form else self._decimals(text, lines)

    def _scored(self, text: Array) -> Floats:
        scores = enumerate(self.scale, 0 if len(self.scale) == 2 else 1)
        known = {folded(word): score for score, word in scores}
        known = known or (_TRUTH_VALUES if self.style == "truth" else _ANSWERS)
        for word in pc.unique(text).drop_null().to_pylist():
            if folded(word) in known:
                self.answers.setdefault(known[folded(word)], word)
        return arrays.by_distinct(text, lambda word: known.get(folded(word), np.nan))

    def _settle_style(self, text: Array) -> None:
        first, sample = folded(text[0].as_py()), text[:2_000]
        if self.scale:
            self.style = "scale"
        elif first in _TRUTH_VALUES:
            self.style = "truth"
        elif first in _ANSWERS and not numbers.look_like_numbers(sample).any():
            self.style = "answers"
        elif durations.look_like_times(sample).mean() >= 0.5:
            self.style, self.time_form = "time", durations.form_of(text, self.rules.given_unit)
        else:
            self.style, self.suffix = "decimal", self._suffix_of(sample)

    def _suffix_of(self, text: Array) -> str:
        """The unit of most cells. That of a few may be a slip, unless the heading has it too."""
        if numbers.look_like_numbers(text).all():
            return ""
        unit, count = units.commonest_unit(units.split_units(text)[1])
        rules = self.rules
        headings = (rules.given_unit, rules.variable.unit, *re.split(r"[\W_]+", rules.name))
        return unit if 2 * count >= len(text) or unit in headings else ""

    def _times(self, text: Array, lines: Lines) -> Floats:
        assert self.time_form is not None
        values = self.time_form.values(text)
        if durations.cross_midnight(values, self.time_form):
            row = int(np.nanargmin(values))
            raise self.rules.refusal(
                lines[row],
                f'the times seem to cross midnight, so "{text[row]}" would count as the earliest. '
                "Write those after midnight from 24:00 on, such as 25:30 for half past one.",
            )
        return values

    def _decimals(self, text: Array, lines: Lines) -> Floats:
        if self.suffix:
            text = self._amounts(text)
        if not self.rules.options.below_limit:
            return self._bare_numbers(text, lines)
        values = self._bare_numbers(pc.replace_substring_regex(text, BELOW_LIMIT, ""), lines)
        below = matches(text, BELOW_LIMIT)
        self.has_halved |= bool(below.any())
        return np.where(below, values / 2, values)

    def _amounts(self, text: Array) -> Array:
        amounts, found = units.split_units(text)
        if self.suffix == "%" and "%" not in (self.rules.variable.unit or self.rules.name):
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
            raise InputError(f'Column "{self.rules.name}" mixes {symbols}. Use one currency.')
        self.was_formatted = True
        return numbers.parse_numbers(text, self.mark or ".")

    def _settled_mark(self, text: Array, lines: Lines) -> str | None:
        if self.rules.options.decimal:
            return _DECIMAL_MARKS[self.rules.options.decimal]
        if numbers.evident_mark(text[:64]) == "." and numbers.plain_numbers(text) is not None:
            return "."  # The usual case, which needs no search of every cell.
        doubtful = numbers.ambiguous_numbers(text)
        if not doubtful.any():
            return numbers.evident_mark(text)
        if mark := numbers.mark_despite_doubt(text, doubtful, self.rules.habits):
            return mark
        row = int(doubtful.argmax())
        raise self.rules.refusal(
            lines[row],
            f'"{text[row]}" is ambiguous: its mark may be a decimal mark or a thousands separator. '
            "Name the decimal mark with --decimal point or --decimal comma.",
        )
