"""What the source and the user say of one column: its codes for missing, labels and levels."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import Array, Mask, among, is_text, level_names, plain, trimmed
from anova_report.read.cells.numbers import ABSENT, NEVER_LEVELS, number_in
from anova_report.read.names import candidates, position_of
from anova_report.read.source import Codes, LevelNames
from anova_report.read.table import RawTable

Setting = TypeVar("Setting")


class ColumnRules:
    """Reading rows changes none of them."""

    def __init__(self, table: RawTable, position: int, options: Options) -> None:
        self.position, self.habits, self.options = position, table.habits, options
        self.variable = table.variables[position]
        self.name, self.origin = self.variable.name, f"{table.name}, {table.place}"
        self.kept = self._texts(table, options.keep, "--keep")
        self.given_levels = self._given(table, options.levels) or ()
        self.given_unit = self._given(table, options.unit)
        self.has_named_levels = bool(self.given_levels or self._given(table, options.reference))
        # The codes for missing: as text, and as closed ranges of numbers.
        given, declared = self._texts(table, options.na, "--na"), self.variable.missing
        self.coded_text = given | {low for low, _ in declared if isinstance(low, str)}
        self.coded_ranges = [span for span in declared if not isinstance(span[0], str)]
        self.coded_ranges += [(code, code) for code in map(number_in, given) if code is not None]

    def refusal(self, line: int, problem: str) -> InputError:
        return InputError(f'{self.origin} {line}, column "{self.name}": {problem}')

    def present(self, text: Array) -> Array:
        """Trimmed text, with null for all that would be missing among numbers."""
        text = trimmed(text)
        return pc.if_else(among(text, ABSENT - self.kept | self.coded_text), None, text)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The level for each labelled code. Codes that share a label stay apart."""
        given = self.variable.value_labels
        uses = Counter(label.casefold() for label in given.values())
        return {
            code: label if uses[label.casefold()] == 1 and label else f"{label} ({code})".strip()
            for code, label in given.items()
        }

    def codes(self, array: Array) -> tuple[Codes, Mask]:
        """The levels of these cells, and which of the cells hold a code for missing."""
        if pa.types.is_nested(array.type):
            raise InputError(f'Column "{self.name}" holds {array.type}, not plain values.')
        coded = array if pa.types.is_dictionary(array.type) else plain(array).dictionary_encode()
        positions = pc.fill_null(coded.indices.cast(pa.int32()), -1).to_numpy()
        names = level_names(coded.dictionary)
        declared = np.zeros(len(names) + 1, dtype=bool)
        if self.coded_text or self.coded_ranges:
            typed = not is_text(plain(coded.dictionary))
            declared[:-1] = [self._is_coded(name, typed) for name in names]
        absent = NEVER_LEVELS - self.kept if self.variable.untyped else frozenset()
        # With very many levels, it pays to see first whether any needs a new name.
        distinct = set(names)
        as_they_are = len(distinct) == len(names) and distinct.isdisjoint({"", *absent})
        if as_they_are and not (self.labels or declared.any()):
            return Codes(positions, LevelNames(names)), declared[positions]
        renamed = [
            None if gone or not name or name in absent else self.labels.get(name, name)
            for name, gone in zip(names, declared, strict=False)
        ]
        return rename(positions, renamed), declared[positions]

    def _is_coded(self, name: str, typed: bool) -> bool:
        if {name, self.variable.value_labels.get(name)} & self.coded_text:
            return True
        # The code 7 is also 7.0, but not the identifier 007.
        value = number_in(name) if typed or not re.match(r"0\d", name) else None
        return value is not None and any(low <= value <= high for low, high in self.coded_ranges)

    def _given(self, table: RawTable, settings: Mapping[str, Setting]) -> Setting | None:
        """What an option that goes by columns says of this one."""
        own = (name for name in settings if self.position in candidates(table, name.strip("`")))
        return next((settings[name] for name in own), None)

    def _texts(self, table: RawTable, settings: Iterable[str], option: str) -> set[str]:
        """The texts that settings of the form [COL=]TEXT give this column."""
        pairs = (each.split("=", 1) if "=" in each else ("", each) for each in settings)
        return {
            text.strip()
            for name, text in pairs
            if not name or position_of(table, name.strip().strip("`"), option) == self.position
        }


def rename(codes: NDArray[np.int32], names: list[str | None]) -> Codes:
    """Codes for new names of their levels, which may coincide, or be None for missing."""
    positions: dict[str, int] = {}
    new = [-1 if name is None else positions.setdefault(name, len(positions)) for name in names]
    return Codes(np.array([*new, -1], dtype=np.int32)[codes], LevelNames(positions))
