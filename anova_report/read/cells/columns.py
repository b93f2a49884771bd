"""Read one column, and refuse the values and levels that leave room for doubt."""

import re
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.errors import InputError
from anova_report.read.arrays import Array, Lines, Mask, is_text, matches, plain
from anova_report.read.cells import strays
from anova_report.read.cells.kinds import FEW_LEVELS, Assumed, Kind, kind_of
from anova_report.read.cells.numbers import MISSING_WORDS, look_like_numbers, number_in
from anova_report.read.cells.rules import ColumnRules
from anova_report.read.cells.values import NumberReader, Numbers
from anova_report.read.names import folded
from anova_report.read.notes import ReadingNote
from anova_report.read.source import MAX_COLUMNS, Codes, Column, like_an_id

Wanted: TypeAlias = Literal["number", "factor", "either"]

# So many levels without one repeat stop the reading.
_ID_LEVELS = 100 * MAX_COLUMNS
# Levels may yet be lost with incomplete rows, so this is past the million that can be absorbed.
_MOST_LEVELS = 1_200_000
_MEASUREMENT = (
    r"^[<>≤≥~]? ?[-−]?\d[\d.,]*(?:\s?[%°]\pL?|\s\pL\S{0,9}|[kcm]?[gml]|[.,]\d+\pL{1,4}|:\d\d.*)$"
    r"|^[<>≤≥~] ?\d"
)


class ColumnReader:
    """Reads one column as it is wanted. `kind` is None until a value has been seen.

    `seen` are the sorted keys of the levels in `first_lines`, and `filled` counts their rows.
    """

    def __init__(self, rules: ColumnRules, wanted: Wanted, is_predictor: bool) -> None:
        self.rules, self.wanted, self.is_predictor = rules, wanted, is_predictor
        self.kind: Kind | None = "factor" if wanted == "factor" else None
        self.assumed: Assumed | None = None
        is_scale = wanted == "number" and None in map(number_in, rules.given_levels)
        self.values = NumberReader(rules, rules.given_levels if is_scale else ())
        self.first_lines: dict[str, int] = {}
        self.seen, self.filled = np.empty(0, np.uint64), 0

    def afresh(self) -> "ColumnReader":
        """With the same choices, and no memory of levels."""
        other = copy(self)
        other.first_lines, other.seen, other.filled = {}, self.seen[:0], 0
        return other

    def settle(self, array: Array) -> Kind | None:
        """The kind of the column, decided by these cells if it is still open."""
        if self.kind is None and array.null_count < len(array):
            kind = kind_of(array, self.rules, may_be_groups=self.wanted == "either")
            if kind == "measured groups" or kind == "unlabelled groups":
                self.assumed, kind = kind, "factor"
            self.kind = "number" if kind == "factor" and self.wanted == "number" else kind
        return self.kind

    def numbers(self, array: Array, lines: Lines) -> Numbers:
        numbers = self.values.read(array, lines, self.kind or "number")
        if self.rules.options.private and self.wanted == "number" and numbers.has_some:
            # Its row may yet be set aside, so the private step judges an infinity later.
            return replace(numbers, values=np.where(numbers.unreadable, np.inf, numbers.values))
        if numbers.unreadable.any():
            raise self.stray(array, lines, numbers.unreadable)
        if (infinite := np.isinf(numbers.values)).any():
            row = int(infinite.argmax())
            raise self.rules.refusal(
                lines[row],
                f'"{array[row]}" is infinite. Correct it, or leave its row out with --where.',
            )
        return numbers

    def codes(self, array: Array, lines: Lines) -> tuple[Codes, Mask]:
        codes, declared = self.rules.codes(array)
        keys, seen = codes.levels.keys, self.seen  # Another thread may replace it meanwhile.
        known = np.append(seen, np.uint64(0))[codes.levels.places(seen)] == keys
        if not known.all():
            first = np.full(len(codes.levels) + 1, -1)
            first[codes.codes[::-1]] = lines[::-1]
            new = np.flatnonzero(~known & (first[:-1] >= 0))
            for code, line in zip(new.tolist(), first[new].tolist(), strict=True):
                level = codes.levels[code]
                if strays.SPREADSHEET_ERROR.fullmatch(level) and level not in self.rules.kept:
                    raise self.rules.refusal(line, str(strays.advice(self.rules.name, level, None)))
                self.first_lines[level] = line
            self.seen = np.sort(np.append(seen, keys[new]), kind="stable")
        self.filled += int(np.count_nonzero(codes.codes >= 0))
        if self.is_predictor:
            self._limit_levels()
        return codes, declared

    def _limit_levels(self) -> None:
        name, count = self.rules.name, len(self.first_lines)
        if count == self.filled > _ID_LEVELS and not self.rules.options.absorb:
            raise like_an_id(name, f' If they repeat further down, add --absorb "{name}".')
        if count > _MOST_LEVELS:
            raise InputError(
                f'"{name}" has more than a million levels, which is the most that a factor may '
                "have. Merge levels, or take it out of the formula."
            )

    def stray(self, array: Array, lines: Lines, unreadable: Mask) -> InputError:
        """The refusal of the first of these cells that is no number."""
        row, name = int(unreadable.argmax()), self.rules.name
        value, line = plain(array)[row].as_py().strip(), lines[row]
        groups = f' If the values are groups, add --factor "{name}".' * (self.wanted == "either")
        if known := strays.advice(name, value, self.values.unit):
            return self.rules.refusal(line, known + groups)
        text = pc.unique(self.rules.present(plain(array)).drop_null())
        are_words = 1 < len(text) <= FEW_LEVELS and look_like_numbers(text).mean() < 0.5
        if self.values.scale:
            problem = f'"{value}" is not among the words that --levels gives. Add or correct it.'
        elif are_words and self.wanted == "number":
            problem = (
                f'the column must be numeric, but holds "{value}". To score its words, list them '
                f'from lowest to highest: --levels "{name}={",".join(text.to_pylist())}".'
            )
        elif self.wanted == "number":
            problem = f'the column must be numeric, but holds "{value}". Correct it.'
        else:
            kind = "date" if self.kind == "date" else "number"
            problem = f'"{value}" is not a {kind}, but other values in the column are. Correct it.'
        return self.rules.refusal(line, problem + groups)

    def check_spellings(self, array: Array, lines: Lines) -> None:
        """Refuse to merge identifiers, such as 007 and 07, by reading them as numbers."""
        text = plain(array)
        if self.wanted != "either" or not is_text(text) or not matches(text, r"^\s*0\d+\s*$").any():
            return
        spellings: dict[str, str] = {}
        for line, value in zip(lines, self.rules.present(text).to_pylist(), strict=True):
            if value and (other := spellings.setdefault(value.lstrip("0"), value)) != value:
                raise self.rules.refusal(
                    line,
                    f'"{value}" and "{other}" may be one number or two groups. For groups, add '
                    f'--factor "{self.rules.name}"; for numbers, write them alike.',
                )

    def renaming(self, missing_words: frozenset[str]) -> dict[str, str | None]:
        """Once all rows are read: the levels that are really missing, or really another level."""
        renaming: dict[str, str | None] = {
            level: None
            for level, line in self.first_lines.items()
            if level in MISSING_WORDS and self.means_missing(level, line, missing_words)
        }
        levels = [level for level in self.first_lines if level not in renaming]
        variable = self.rules.variable
        if self.wanted == "either" and not (variable.is_grouped or variable.value_labels):
            self._check_not_numbers(levels)
        if levels and all(level.upper() in ("TRUE", "FALSE") for level in levels):
            return renaming | {level: level.upper() for level in levels if self.wanted == "either"}
        return renaming | self._merged_cases(levels)

    def means_missing(self, word: str, line: int, missing_words: frozenset[str]) -> bool:
        rules = self.rules
        if word in rules.kept or not rules.variable.untyped:
            return False
        if word in missing_words:
            return True
        if word == "NA" and rules.habits.bare_na:
            return False
        setting = f'"{rules.name}={word}"'
        example = ", such as North America" if word == "NA" else ""
        raise rules.refusal(
            line,
            f'"{word}" may mean missing, or be a level{example}. If it is missing, add '
            f"--na {setting}; if it is a level, add --keep {setting}.",
        )

    def column(self) -> Column:
        variable, values, kind = self.rules.variable, self.values, self.kind or "number"
        if kind == "factor":
            declared = variable.levels or tuple(self.rules.labels.values())
            return Column(variable.name, kind, variable.label, declared)
        unit = (values.unit or values.duration_unit or variable.unit) if kind == "number" else None
        return Column(variable.name, kind, variable.label, (), unit, values.scores)

    def notes(self, renaming: Mapping[str, str | None]) -> Iterator[ReadingNote]:
        """Once all rows are read: what was done to this column's cells."""
        yield from self.values.notes()
        name = self.rules.name
        gone = self.values.missing_words | {old for old, new in renaming.items() if new is None}
        if words := tuple(sorted(gone - {"NA", "<NA>"})):
            yield ReadingNote("missing words", name, values=words)
        if merged := [old for old, new in renaming.items() if new and new != old.upper()]:
            yield ReadingNote("merged levels", name, len(merged))
        if self.assumed:
            yield ReadingNote(self.assumed, name, len(self.first_lines) - len(renaming))

    def _check_not_numbers(self, levels: list[str]) -> None:
        if len(levels) <= FEW_LEVELS:
            return
        text = pa.array(levels)
        numeric = look_like_numbers(text) & ~matches(text, r"^0\d+$")
        measured = matches(text, _MEASUREMENT)
        if (numeric | measured).mean() < 0.5:
            return
        level, name = levels[int((~numeric).argmax())], self.rules.name
        if numeric.all():
            problem = (
                f'"{level}" is a number stored as text. Convert the column, or write I({name}).'
            )
        else:
            problem = (
                f'"{level}" is not a plain number. Write the values alike, as numbers or dates.'
            )
        raise self.rules.refusal(
            self.first_lines[level],
            f'{problem} If its {len(levels):,} values are groups, add --factor "{name}".',
        )

    def _merged_cases(self, levels: list[str]) -> dict[str, str]:
        choice, variable = self.rules.options.letter_case, self.rules.variable
        if choice == "keep" or (choice is None and (variable.levels or variable.value_labels)):
            return {}
        if re.fullmatch("[0-9]*", "".join(levels)):
            return {}  # Numbered units can be very many, and have one spelling.
        spellings: dict[str, str] = {}
        firsts = (spellings.setdefault(folded(level).rstrip("."), level) for level in levels)
        merged = {
            other: first for other, first in zip(levels, firsts, strict=True) if other != first
        }
        if merged and choice is None:
            other, first = next(iter(merged.items()))
            raise self.rules.refusal(
                self.first_lines[other],
                f'the levels "{other}" and "{first}" differ only in letter case, spacing or a full '
                "stop. If they are one group, add --letter-case merge; if not, --letter-case keep.",
            )
        return merged
