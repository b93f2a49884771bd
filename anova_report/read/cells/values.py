"""Turn the raw cells of one column into numbers or levels.

Each choice (the kind, the decimal mark, the order of dates) is made on the first chunk that bears
on it. A later value that disagrees is unreadable, so one pass is enough and nothing is misread.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import (
    Array,
    Floats,
    Lines,
    Mask,
    among,
    is_text,
    level_names,
    plain,
    to_floats,
    to_mask,
    trimmed,
)
from anova_report.read.cells import dates, durations
from anova_report.read.cells.numbers import MISSING_WORDS, NEVER_LEVELS, number_in
from anova_report.read.cells.written import WrittenNumbers
from anova_report.read.source import Codes, LevelNames
from anova_report.read.table import Habits, RawColumn

Kind: TypeAlias = Literal["number", "date", "factor"]


@dataclass(frozen=True)
class Numbers:
    """Values, NaN where missing or unreadable, and which of them are coded or unreadable."""

    values: Floats
    declared: Mask
    unreadable: Mask


@dataclass
class Converter:
    """Converts the chunks of one column, and remembers what they have shown."""

    variable: RawColumn
    habits: Habits
    options: Options
    written: WrittenNumbers
    missing_codes: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    date_order: str | None = None
    has_written_dates: bool = False
    duration_unit: str | None = None
    missing_words: set[str] = field(default_factory=set)

    def refusal(self, line: int, problem: str) -> InputError:
        return self.written.refusal(line, problem)

    def present(self, text: Array) -> Array:
        """Trimmed text, with null for all that would be missing among numbers."""
        text = trimmed(text)
        absent = among(text, (MISSING_WORDS | NEVER_LEVELS) - self.kept | self._coded_text())
        return pc.if_else(pa.array(absent), None, text)

    def numbers(self, array: Array, lines: Lines, kind: Kind) -> Numbers:
        array = plain(array)
        declared = unreadable = np.zeros(len(array), dtype=bool)
        if not is_text(array):
            values = self._typed_numbers(array, lines, kind)
        elif kind == "number" and (quick := self._plain_numbers(array)) is not None:
            values = quick
        else:
            values, declared, unreadable = self._written_numbers(array, lines, kind)
        if (ranges := self._coded_ranges()) and kind == "number":
            coded = np.any([(low <= values) & (values <= high) for low, high in ranges], axis=0)
            values, declared = np.where(coded, np.nan, values), declared | coded
        return Numbers(values, declared, unreadable)

    def codes(self, array: Array, labelled: bool = True) -> tuple[Codes, Mask]:
        """The levels of these cells, and which of the cells hold a code for missing."""
        if pa.types.is_nested(array.type):
            raise InputError(f'Column "{self.variable.name}" holds {array.type}, not plain values.')
        is_coded = pa.types.is_dictionary(array.type)
        coded = array if is_coded else plain(array).dictionary_encode()
        positions = pc.fill_null(coded.indices.cast(pa.int32()), -1).to_numpy()
        names = level_names(coded.dictionary)
        typed = not is_text(plain(coded.dictionary))
        declared = np.zeros(len(names) + 1, dtype=bool)
        if self.missing_codes or self.variable.missing:
            declared[:-1] = [self._is_coded(name, typed) for name in names]
        labels = self.labels() if labelled else {}
        absent = NEVER_LEVELS - self.kept if self.variable.untyped else frozenset()
        # With very many levels, it pays to see first whether any needs a new name.
        distinct = set(names)
        as_they_are = len(distinct) == len(names) and distinct.isdisjoint({"", *absent})
        if as_they_are and not (labels or declared.any()):
            return Codes(positions, LevelNames(names)), declared[positions]
        renamed = [
            None if gone or not name or name in absent else labels.get(name, name)
            for name, gone in zip(names, declared, strict=False)
        ]
        return rename(positions, renamed), declared[positions]

    def labels(self) -> dict[str, str]:
        """The level for each labelled code. Codes that share a label stay apart."""
        given = self.variable.value_labels
        uses = Counter(label.casefold() for label in given.values())
        return {
            code: label if uses[label.casefold()] == 1 and label else f"{label} ({code})".strip()
            for code, label in given.items()
        }

    def _coded_text(self) -> frozenset[str]:
        declared = {low for low, _ in self.variable.missing if isinstance(low, str)}
        return self.missing_codes | declared

    def _coded_ranges(self) -> list[tuple[float, float]]:
        given = [number_in(code) for code in self.missing_codes]
        declared = [span for span in self.variable.missing if not isinstance(span[0], str)]
        return declared + [(value, value) for value in given if value is not None]

    def _is_coded(self, name: str, typed: bool) -> bool:
        if {name, self.variable.value_labels.get(name)} & self._coded_text():
            return True
        # The code 7 is also 7.0, but not the identifier 007.
        value = number_in(name) if typed or not re.match(r"0\d", name) else None
        return value is not None and any(low <= value <= high for low, high in self._coded_ranges())

    def _typed_numbers(self, array: Array, lines: Lines, kind: Kind) -> Floats:
        if array.null_count == len(array):
            return np.full(len(array), np.nan)
        if kind_of_type(array.type) != kind and not pa.types.is_boolean(array.type):
            row = int(to_mask(array.is_valid()).argmax())
            expected = "dates" if kind == "date" else "numeric"
            raise self.refusal(lines[row], f'the column must be {expected}, not "{array[row]}".')
        if pa.types.is_duration(array.type):
            self.duration_unit = durations.time_unit(self.written.given_unit) or "days"
            return dates.typed_days(array) / durations.days_in(self.duration_unit)
        if pa.types.is_temporal(array.type):
            return dates.typed_days(array)
        return to_floats(array)

    def _plain_numbers(self, text: Array) -> Floats | None:
        words = (code for code in self._coded_text() if number_in(code) is None)
        return None if any(among(text, [w]).any() for w in words) else self.written.quickly(text)

    def _written_numbers(self, array: Array, lines: Lines, kind: Kind) -> tuple[Floats, Mask, Mask]:
        text = trimmed(array)
        declared = among(text, self._coded_text())
        wordy = among(text, MISSING_WORDS | NEVER_LEVELS)
        self.missing_words.update(pc.unique(text.filter(pa.array(wordy))).to_pylist())
        text = pc.if_else(pa.array(declared | wordy), None, text)
        if kind == "date":
            values = dates.parse_dates(text, self._settled_order(text, lines))
            self.has_written_dates |= not dates.are_iso(text)
        else:
            values = self.written.values(text, lines)
        return values, declared, np.isnan(values) & to_mask(text.is_valid())

    def _settled_order(self, text: Array, lines: Lines) -> str | None:
        self.date_order = self.date_order or self.options.date_order or dates.evident_order(text)
        if self.date_order is None and (doubtful := dates.need_an_order(text)).any():
            row = int(doubtful.argmax())
            raise self.refusal(
                lines[row],
                f'the date "{text[row]}" is ambiguous: the day or the month may come first. '
                "Say which with --date-order dmy or --date-order mdy.",
            )
        return self.date_order


def kind_of_type(type: Array) -> Kind:
    if pa.types.is_date(type) or pa.types.is_timestamp(type):
        return "date"
    numeric = pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_duration(type)
    return "number" if numeric else "factor"


def rename(codes: NDArray[np.int32], names: list[str | None]) -> Codes:
    """Codes for new names of their levels, which may coincide, or be None for missing."""
    positions: dict[str, int] = {}
    new = [-1 if name is None else positions.setdefault(name, len(positions)) for name in names]
    return Codes(np.array([*new, -1], dtype=np.int32)[codes], LevelNames(positions))
