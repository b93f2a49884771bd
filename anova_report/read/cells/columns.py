"""Decide what kind a column is, and refuse the values and levels that leave room for doubt."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anova_report.errors import InputError
from anova_report.read.arrays import Array, Lines, Mask, among, is_text, matches, plain
from anova_report.read.cells import strays
from anova_report.read.cells.numbers import MISSING_WORDS, look_like_numbers
from anova_report.read.cells.text_kinds import FEW_LEVELS, kind_of_text
from anova_report.read.cells.values import Converter, Kind, Numbers, kind_of_type
from anova_report.read.names import folded
from anova_report.read.notes import ReadingNote
from anova_report.read.source import MAX_COLUMNS, Codes, Column, like_an_id

# So many levels without one repeat stop the reading.
_ID_LEVELS = 100 * MAX_COLUMNS
# Levels may yet be lost with incomplete rows, so this is past the million that can be absorbed.
_MOST_LEVELS = 1_200_000
_OF_GROUPS = ("nominal", "identifier")
_MEASUREMENT = (
    r"^[<>≤≥~]? ?[-−]?\d[\d.,]*(?:\s?[%°]\pL?|\s\pL\S{0,9}|[kcm]?[gml]|[.,]\d+\pL{1,4}|:\d\d.*)$"
    r"|^[<>≤≥~] ?\d"
)


@dataclass
class ColumnReader:
    """Reads one column as it is wanted. `kind` is None until a value has been seen.

    `seen` are the sorted keys of the levels in `first_lines`, and `filled` counts their rows.
    """

    converter: Converter
    position: int
    wanted: Literal["number", "factor", "either"]
    kind: Kind | None = None
    first_lines: dict[str, int] = field(default_factory=dict)
    seen: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    filled: int = 0
    is_predictor: bool = False
    has_named_levels: bool = False
    assumed_groups: Literal["measured groups", "unlabelled groups"] | None = None

    def afresh(self) -> "ColumnReader":
        """With the same choices, and no memory of levels."""
        return replace(self, first_lines={}, seen=self.seen[:0], filled=0)

    def settle(self, array: Array) -> Kind | None:
        """The kind of the column, decided by these cells if it is still open."""
        if self.kind is None and self.wanted == "factor":
            self.kind = "factor"
        elif self.kind is None and array.null_count < len(array):
            kind = self._kind_of(array)
            self.kind = "number" if kind == "factor" and self.wanted == "number" else kind
        return self.kind

    def numbers(self, array: Array, lines: Lines) -> Numbers:
        numbers = self.converter.numbers(array, lines, self.kind or "number")
        if self.converter.options.private and self.wanted == "number" and _reads_some(numbers):
            # Its row may yet be set aside, so the private step judges an infinity later.
            return replace(numbers, values=np.where(numbers.unreadable, np.inf, numbers.values))
        if numbers.unreadable.any():
            row = int(numbers.unreadable.argmax())
            raise self.stray(plain(array)[row].as_py().strip(), lines[row], array)
        if (infinite := np.isinf(numbers.values)).any():
            row = int(infinite.argmax())
            raise self.converter.refusal(
                lines[row],
                f'"{array[row]}" is infinite. Correct it, or leave its row out with --where.',
            )
        return numbers

    def codes(self, array: Array, lines: Lines) -> tuple[Codes, Mask]:
        codes, declared = self.converter.codes(array)
        keys, seen = codes.levels.keys, self.seen  # Another thread may replace it meanwhile.
        known = np.append(seen, np.uint64(0))[codes.levels.places(seen)] == keys
        if not known.all():
            first = np.full(len(codes.levels) + 1, -1)
            first[codes.codes[::-1]] = lines[::-1]
            new = np.flatnonzero(~known & (first[:-1] >= 0))
            for code, line in zip(new.tolist(), first[new].tolist(), strict=True):
                self._check_not_error(codes.levels[code], line)
                self.first_lines[codes.levels[code]] = line
            self.seen = np.sort(np.append(seen, keys[new]), kind="stable")
        self.filled += int(np.count_nonzero(codes.codes >= 0))
        if self.is_predictor:
            self._limit_levels()
        return codes, declared

    def _limit_levels(self) -> None:
        name, count = self.converter.variable.name, len(self.first_lines)
        if count == self.filled > _ID_LEVELS and not self.converter.options.absorb:
            raise like_an_id(name, f' If they repeat further down, add --absorb "{name}".')
        if count > _MOST_LEVELS:
            raise InputError(
                f'"{name}" has more than a million levels, which is the most that a factor may '
                "have. Merge levels, or take it out of the formula."
            )

    def _check_not_error(self, level: str, line: int) -> None:
        if strays.SPREADSHEET_ERROR.fullmatch(level) and level not in self.converter.kept:
            name = self.converter.variable.name
            raise self.converter.refusal(line, strays.error_advice(name, level))

    def stray(self, value: str, line: int, array: Array | None = None) -> InputError:
        """The refusal of a value that is no number. `array` holds the cells around it."""
        name, written = self.converter.variable.name, self.converter.written
        groups = f' If the values are groups, add --factor "{name}".' * (self.wanted == "either")
        if known := strays.advice(name, value, written.unit):
            return self.converter.refusal(line, known + groups)
        if written.scale:
            problem = f'"{value}" is not among the words that --levels gives. Add or correct it.'
        elif array is not None and (words := self._words_to_score(array)):
            problem = (
                f'the column must be numeric, but holds "{value}". To score its words, list them '
                f'from lowest to highest: --levels "{name}={",".join(words)}".'
            )
        elif self.wanted == "number":
            problem = f'the column must be numeric, but holds "{value}". Correct it.'
        else:
            kind = "date" if self.kind == "date" else "number"
            problem = f'"{value}" is not a {kind}, but other values in the column are. Correct it.'
        return self.converter.refusal(line, problem + groups)

    def _words_to_score(self, array: Array) -> list[str]:
        text = pc.unique(self.converter.present(plain(array)).drop_null())
        are_words = 1 < len(text) <= FEW_LEVELS and look_like_numbers(text).mean() < 0.5
        return text.to_pylist() if are_words and self.wanted == "number" else []

    def check_spellings(self, array: Array, lines: Lines) -> None:
        """Refuse to merge identifiers, such as 007 and 07, by reading them as numbers."""
        text = plain(array)
        if self.wanted != "either" or not is_text(text) or not matches(text, r"^\s*0\d+\s*$").any():
            return
        spellings: dict[str, str] = {}
        for line, value in zip(lines, self.converter.present(text).to_pylist(), strict=True):
            if value and (other := spellings.setdefault(value.lstrip("0"), value)) != value:
                raise self.converter.refusal(
                    line,
                    f'"{value}" and "{other}" may be one number or two groups. For groups, add '
                    f'--factor "{self.converter.variable.name}"; for numbers, write them alike.',
                )

    def renaming(self, missing_words: frozenset[str]) -> dict[str, str | None]:
        """Once all rows are read: the levels that are really missing, or really another level."""
        renaming: dict[str, str | None] = {
            level: None
            for level, line in self.first_lines.items()
            if level in MISSING_WORDS and self.means_missing(level, line, missing_words)
        }
        levels = [level for level in self.first_lines if level not in renaming]
        if self.wanted == "either" and self._goes_by_text():
            self._check_not_numbers(levels)
        if levels and all(level.upper() in ("TRUE", "FALSE") for level in levels):
            return renaming | {level: level.upper() for level in levels if self.wanted == "either"}
        return renaming | self._merged_cases(levels)

    def means_missing(self, word: str, line: int, missing_words: frozenset[str]) -> bool:
        converter = self.converter
        if word in converter.kept or not converter.variable.untyped:
            return False
        if word in missing_words:
            return True
        if word == "NA" and converter.habits.bare_na:
            return False
        setting = f'"{converter.variable.name}={word}"'
        example = ", such as North America" if word == "NA" else ""
        raise converter.refusal(
            line,
            f'"{word}" may mean missing, or be a level{example}. If it is missing, add '
            f"--na {setting}; if it is a level, add --keep {setting}.",
        )

    def column(self) -> Column:
        converter, variable = self.converter, self.converter.variable
        if self.kind == "factor":
            declared = variable.levels or tuple(converter.labels().values())
            return Column(variable.name, "factor", variable.label, declared)
        unit = converter.written.unit or converter.duration_unit or variable.unit
        kind, scores = self.kind or "number", converter.written.scores
        return Column(
            variable.name, kind, variable.label, (), unit if kind == "number" else None, scores
        )

    def notes(self, renaming: Mapping[str, str | None]) -> Iterator[ReadingNote]:
        """Once all rows are read: what was done to this column's cells."""
        converter, name = self.converter, self.converter.variable.name
        yield from converter.written.notes()
        if converter.has_written_dates:
            order = (converter.date_order,) if converter.date_order else ()
            yield ReadingNote("written dates", name, values=order)
        gone = converter.missing_words | {old for old, new in renaming.items() if new is None}
        if words := tuple(sorted(gone - {"NA", "<NA>"})):
            yield ReadingNote("missing words", name, values=words)
        if merged := [old for old, new in renaming.items() if new and new != old.upper()]:
            yield ReadingNote("merged levels", name, len(merged))
        if self.assumed_groups:
            yield ReadingNote(self.assumed_groups, name, len(self.first_lines) - len(renaming))

    def _goes_by_text(self) -> bool:
        variable = self.converter.variable
        return not (variable.levels or variable.value_labels or variable.measure in _OF_GROUPS)

    def _kind_of(self, raw: Array) -> Kind | None:
        variable, array = self.converter.variable, plain(raw)
        if self.wanted == "either" and (variable.levels or variable.measure in _OF_GROUPS):
            is_bare = not (variable.levels or variable.value_labels)
            if is_bare and variable.measure == "nominal" and _holds_numbers(array, raw):
                self.assumed_groups = "unlabelled groups"
            return "date" if kind_of_type(array.type) == "date" else "factor"
        if is_text(array):
            if not variable.untyped and self.wanted == "either" and _only_missing_words(array):
                return "factor"
            return self._kind_of_text(self.converter.present(array).drop_null())
        if self.wanted == "either" and variable.value_labels and variable.measure != "scale":
            observed = self.converter.codes(array, labelled=False)[0].levels
            if set(observed) <= set(variable.value_labels):
                return "factor"
        return kind_of_type(array.type)

    def _kind_of_text(self, text: Array) -> Kind | None:
        if len(text) == 0:
            return None
        if self.wanted == "either" and self.converter.variable.value_labels:
            return "factor"
        tally = pc.value_counts(text)
        distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
        numeric = look_like_numbers(distinct)
        if self.wanted == "either" and not self.converter.variable.untyped and numeric.all():
            # Whole numbers were made text on purpose: that is how a frame marks a factor.
            return "factor" if matches(distinct, r"^-?\d+(\.0)?$").all() else "number"
        kind = kind_of_text(distinct, counts, may_be_groups=self.wanted == "either")
        if kind == "measured groups" and not self.has_named_levels:
            self.assumed_groups = kind
        if kind in ("measured groups", "measurements"):
            return "number" if kind == "measurements" and not self.has_named_levels else "factor"
        return kind

    def _check_not_numbers(self, levels: list[str]) -> None:
        if len(levels) <= FEW_LEVELS:
            return
        text = pa.array(levels)
        numeric = look_like_numbers(text) & ~matches(text, r"^0\d+$")
        measured = matches(text, _MEASUREMENT)
        if (numeric | measured).mean() < 0.5:
            return
        level, name = levels[int((~numeric).argmax())], self.converter.variable.name
        if numeric.all():
            problem = (
                f'"{level}" is a number stored as text. Convert the column, or write I({name}).'
            )
        else:
            problem = (
                f'"{level}" is not a plain number. Write the values alike, as numbers or dates.'
            )
        raise self.converter.refusal(
            self.first_lines[level],
            f'{problem} If its {len(levels):,} values are groups, add --factor "{name}".',
        )

    def _merged_cases(self, levels: list[str]) -> dict[str, str]:
        choice, variable = self.converter.options.letter_case, self.converter.variable
        if choice == "keep" or (choice is None and (variable.levels or variable.value_labels)):
            return {}
        spellings: dict[str, str] = {}
        firsts = (spellings.setdefault(folded(level).rstrip("."), level) for level in levels)
        merged = {
            other: first for other, first in zip(levels, firsts, strict=True) if other != first
        }
        if merged and choice is None:
            other, first = next(iter(merged.items()))
            raise self.converter.refusal(
                self.first_lines[other],
                f'the levels "{other}" and "{first}" differ only in letter case, spacing or a full '
                "stop. If they are one group, add --letter-case merge; if not, --letter-case keep.",
            )
        return merged


def _reads_some(numbers: Numbers) -> bool:
    return not numbers.unreadable.any() or not np.isnan(numbers.values).all()


def _holds_numbers(array: Array, raw: Array) -> bool:
    """A frame's categories were made groups on purpose, whatever they hold."""
    return kind_of_type(array.type) == "number" and not pa.types.is_dictionary(raw.type)


def _only_missing_words(text: Array) -> bool:
    return bool(among(text.drop_null(), MISSING_WORDS).all())
