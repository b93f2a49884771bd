"""Find the rows that a condition selects, by SQL's logic of true, false and unknown."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.errors import InputError
from anova_report.read.arrays import Array, Floats, Mask, plain
from anova_report.read.cells.columns import ColumnReader
from anova_report.read.cells.dates import span_of
from anova_report.read.cells.kinds import Kind
from anova_report.read.cells.numbers import MISSING_WORDS, number_in
from anova_report.read.names import folded
from anova_report.read.subsets.condition import ColumnTest, Condition, Value
from anova_report.read.table import Chunk

# Halfway between false and true, so that "and", "or" and "not" are min, max and 1 − x.
_UNKNOWN = 0.5
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def comparisons(condition: Condition) -> Iterator[ColumnTest]:
    if isinstance(condition, ColumnTest):
        yield condition
    else:
        for part in condition.parts:
            yield from comparisons(part)


def selected(condition: Condition, readers: dict[str, ColumnReader], chunk: Chunk) -> Mask:
    """The rows to keep. An unreadable value is refused only where it would decide."""
    evaluation = _Evaluation(readers, chunk)
    truth = evaluation.truth(condition)
    for reader, unreadable in evaluation.doubts:
        if (decisive := unreadable & (truth == _UNKNOWN)).any():
            raise reader.stray(chunk.cells[reader.rules.position], chunk.lines, decisive)
    return np.equal(truth, 1)


class _Evaluation:
    def __init__(self, readers: dict[str, ColumnReader], chunk: Chunk) -> None:
        self.readers, self.chunk = readers, chunk
        self.doubts: list[tuple[ColumnReader, Mask]] = []
        self._numbers: dict[int, Floats] = {}

    def truth(self, condition: Condition) -> Floats:
        if isinstance(condition, ColumnTest):
            return self._compare(self.readers[condition.column], condition)
        parts = np.array([self.truth(part) for part in condition.parts])
        if condition.operator == "not":
            parts = 1 - parts
        truth: Floats = parts.max(axis=0) if condition.operator == "or" else parts.min(axis=0)
        return truth

    def _cells(self, reader: ColumnReader) -> Array:
        return self.chunk.cells[reader.rules.position]

    def _compare(self, reader: ColumnReader, test: ColumnTest) -> Floats:
        kind = reader.settle(self._cells(reader))
        if test.operator == "missing":
            return self._missing(reader, kind).astype(float)
        truth = np.zeros(len(self.chunk.lines))
        for value in test.values:
            truth = np.maximum(truth, self._against(reader, kind, test.operator, value))
        return truth

    def _against(self, reader: ColumnReader, kind: Kind | None, sign: str, value: Value) -> Floats:
        if value.form != "text" and value.text in self.readers:
            return self._between_columns(reader, sign, self.readers[value.text])
        number, variable = number_in(value.text), reader.rules.variable
        if kind == "date" and (span := span_of(value.text)):
            return self._within(self._values(reader, "date"), sign, *span)
        by_code = bool(variable.value_labels) and value.text not in variable.value_labels.values()
        # A number is compared with a factor by name, unless only its size can be meant.
        by_size = kind == "number" or by_code or (sign != "==" and value.form == "word")
        if number is not None and by_size and kind != "date":
            return self._within(self._values(reader, "number"), sign, number, number)
        if kind in ("number", "date") and (sign != "==" or re.match(r"[-+]?\d", value.text)):
            form = "a date such as 2024-01-31" if kind == "date" else "a number such as 1.5"
            raise InputError(
                f'--where must compare "{variable.name}" with {form}, not "{value.text}".'
            )
        return self._by_name(reader, sign, unicodedata.normalize("NFC", value.text.strip()))

    def _values(self, reader: ColumnReader, kind: Kind) -> Floats:
        if reader.rules.position not in self._numbers:
            array = plain(self._cells(reader))
            if pa.types.is_timestamp(array.type) and array.type.tz:
                array = pc.local_timestamp(array)  # A day is the day where it was recorded.
            numbers = reader.values.read(array, self.chunk.lines, kind)
            self.doubts.append((reader, numbers.unreadable))
            # A single-precision 0.1 must equal the 0.1 of the condition.
            single = pa.types.is_float32(array.type)
            self._numbers[reader.rules.position] = numbers.values.astype("f4" if single else "f8")
        return self._numbers[reader.rules.position]

    def _within(self, values: Floats, sign: str, first: float, last: float) -> Floats:
        if sign == "==":
            holds = (first <= values) & (values <= last)
        else:
            holds = _OPERATORS[sign](values, first if sign in ("<", ">=") else last)
        return np.where(np.isnan(values), _UNKNOWN, holds)

    def _by_name(self, reader: ColumnReader, sign: str, text: str) -> Floats:
        rules = reader.rules
        codes, _ = rules.codes(self._cells(reader))
        levels, order = list(codes.levels), reader.column().levels
        truths = {"true": "true", "false": "false", "1": "true", "0": "false"}
        if levels and {level.lower() for level in levels} - {"na"} <= {"true", "false"}:
            levels, text = [level.lower() for level in levels], truths.get(text.lower(), text)
        elif rules.options.letter_case == "merge":
            levels, text = [folded(level) for level in levels], folded(text)
        elif rules.options.letter_case is None:
            _check_letter_case(rules.name, levels, text)
        if sign != "==" and text in order and set(levels) <= set(order):
            holds = [_OPERATORS[sign](order.index(level), order.index(text)) for level in levels]
        else:
            holds = [_OPERATORS[sign](level, text) for level in levels]
        # Whether such a word is a level or missing is settled later, if its column is in use.
        absent = rules.habits.missing_words - rules.kept - {text}
        truth = [
            _UNKNOWN if name in absent else held
            for name, held in zip(codes.levels, holds, strict=True)
        ]
        return np.array([*truth, _UNKNOWN], dtype=float)[codes.codes]

    def _between_columns(self, left: ColumnReader, sign: str, right: ColumnReader) -> Floats:
        kinds = {reader.settle(self._cells(reader)) for reader in (left, right)}
        if None in kinds:
            return np.full(len(self.chunk.lines), _UNKNOWN)
        if len(kinds) > 1:
            names = " and ".join(f'"{side.rules.name}"' for side in (left, right))
            raise InputError(f"--where compares {names}, which are columns of different kinds.")
        first, second = self._comparable(left), self._comparable(right)
        absent = self._missing(left, left.kind) | self._missing(right, right.kind)
        unreadable = (first != first) | (second != second)
        return np.where(absent | unreadable, _UNKNOWN, _OPERATORS[sign](first, second))

    def _comparable(self, reader: ColumnReader) -> Any:
        if reader.kind in ("number", "date"):
            return self._values(reader, reader.kind)
        codes, _ = reader.rules.codes(self._cells(reader))
        return np.array([*codes.levels, ""])[codes.codes]

    def _missing(self, reader: ColumnReader, kind: Kind | None) -> Mask:
        array, lines = self._cells(reader), self.chunk.lines
        if kind in ("number", "date"):
            numbers = reader.values.read(array, lines, kind)
            return np.isnan(numbers.values) & ~numbers.unreadable
        codes, _ = reader.rules.codes(array)
        absent, words = codes.codes < 0, reader.rules.habits.missing_words
        for code, level in enumerate(codes.levels):
            if level in MISSING_WORDS and (rows := codes.codes == code).any():
                absent |= rows & reader.means_missing(level, lines[rows.argmax()], words)
        return absent


def _check_letter_case(column: str, levels: list[str], text: str) -> None:
    for level in levels:
        if level != text and level.casefold() == text.casefold():
            raise InputError(
                f'--where asks for "{text}", and column "{column}" holds "{level}". Write it that '
                "way, or say whether letter case matters with --letter-case merge or keep."
            )
