"""What a row's numbers and gaps say about whether it sums up other rows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import comb, prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anova_report.read.arrays import Array, Floats, Mask, among, to_mask, trimmed
from anova_report.read.cells import numbers
from anova_report.read.tidying.summary_labels import STATISTICS, SummaryLabel

Indices = NDArray[np.intp]

_NOTHING = numbers.ABSENT | {"-", "--", "–", "—"}
_USUALLY = 0.9
_LONGEST_RUN = 10
_BEYOND_THE_DATA = 1e-4
# A unit, or the spread in "30.1 ± 2.5". Arrow would take milliseconds a call to compile \pL.
_AFTER_NUMBER = r"(\d) ?(?:[%±°(].*|[a-zA-ZµÀ-\x{1fff}\x{3040}-\x{d7ff}]{1,5})$"


@dataclass(frozen=True)
class Match:
    """A row's numbers are the statistic of other rows or, with no `values`, are not.

    `chance` is roughly how often a row of data would come as near. `values` are the numbers that
    agree, and `is_whole` says that nearly all of the row's numbers do.
    """

    chance: float = 1.0
    values: tuple[float, ...] = ()
    is_whole: bool = False


@dataclass(frozen=True, eq=False)
class _NumberColumn:
    text: Array
    values: Floats
    low: float
    high: float
    spread: float
    mark: str

    def chance(self, row: int, statistic: str, scope: Indices) -> float | None:
        """None, unless the cell is the statistic to the digits that it shows."""
        value, others = self.values[row], self.values[scope]
        others = others[~np.isnan(others)]
        decimals = re.search(rf"[{self.mark}](\d+)", self.text[row].as_py())
        step = max(10.0 ** -(len(decimals[1]) if decimals else 0), 1e-9 * abs(value))
        expected = STATISTICS[statistic](others) if len(others) else []
        if not any(abs(value - each) <= 0.5001 * step for each in expected):
            return None
        chance = min(1.0, step / self.spread) if self.spread else 1.0
        if self.is_beyond(row):
            return min(chance, _BEYOND_THE_DATA)
        if len(others) > 1 and not np.ptp(others):
            return None  # The mean of a year that is the same in each row shows nothing.
        # A value that many rows have agrees by chance, however many digits it shows.
        alike = (np.count_nonzero(self.values == value) - 1) / len(self.values)
        return max(chance, alike) if len(others) > 1 else 1.0

    def is_beyond(self, row: int) -> bool:
        return not self.low - self.spread <= self.values[row] <= self.high + self.spread


class Stretch:
    """Consecutive rows as text. `is_data` leaves out those that may be summaries."""

    def __init__(self, columns: Mapping[int, Array], is_data: Mask) -> None:
        self.columns, self.is_data = columns, is_data
        self._data = np.flatnonzero(is_data)
        self._others = np.flatnonzero(~is_data)

    @cached_property
    def numbers(self) -> dict[int, _NumberColumn]:
        found = {}
        for position, text in self.columns.items():
            sample = pc.replace_substring_regex(text.drop_null()[:200], _AFTER_NUMBER, r"\1")
            if not len(sample) or numbers.look_like_numbers(sample).mean() < 0.5:
                continue
            mark = numbers.evident_mark(sample) or "."
            if (values := numbers.plain_numbers(text, mark)) is None:
                text = pc.replace_substring_regex(text, _AFTER_NUMBER, r"\1")
                values = numbers.parse_numbers(text, mark)
            if len(data := values[self.is_data & np.isfinite(values)]):
                extent = data.min(), data.max(), data.std()
                found[position] = _NumberColumn(text, values, *extent, mark)
        return found

    @cached_property
    def _usually_filled(self) -> list[int]:
        shares = {p: to_mask(text.is_valid())[self.is_data] for p, text in self.columns.items()}
        return [p for p, filled in shares.items() if len(filled) and filled.mean() >= _USUALLY]

    def has_gaps(self, row: int) -> bool:
        return any(not self.columns[position][row].is_valid for position in self._usually_filled)

    def has_words(self) -> Mask:
        words = np.zeros(len(self.is_data), dtype=bool)
        for position in self.columns.keys() - self.numbers.keys():
            words |= to_mask(self.columns[position].is_valid())
        return words

    def wordless_rows(self) -> list[int]:
        """The rows of numbers alone, where most rows have words too."""
        words = self.has_words()
        return np.flatnonzero(~words & self.is_data).tolist() if words.mean() > 0.5 else []

    def has_group(self, name: str) -> bool:
        return any(self._having(position, name).sum() > 1 for position in self.columns)

    def run_of(self, row: int) -> range:
        """The nearest rows that no data parts from this one."""
        index = np.searchsorted(self._data, row)
        start = self._data[index - 1] + 1 if index else 0
        end = self._data[index] if index < len(self._data) else len(self.is_data)
        return range(max(start, row - _LONGEST_RUN), min(end, row + _LONGEST_RUN))

    def is_below_data(self, row: int) -> bool:
        return len(self._data) > 1 and bool(row > self._data[-1])

    def match(self, row: int, position: int, label: SummaryLabel) -> Match:
        best = Match()
        for scope in self._scopes(row, position, label):
            found = self.match_within(row, label.statistic, scope)
            if not best.values or found.is_whole or found.chance < best.chance:
                best = found
            if best.is_whole:
                break
        return best

    def match_within(self, row: int, statistic: str, scope: Indices) -> Match:
        filled = [column for column in self.numbers.values() if np.isfinite(column.values[row])]
        chances = {c: chance for c in filled if (chance := c.chance(row, statistic, scope))}
        if not chances or (len(scope) == 1 and len(chances) < len(filled)):
            return Match()
        others = [c for c in filled if c not in chances and len(np.unique(c.values[scope])) > 1]
        # Beside its sums, a row of totals may have ratios.
        has_sum = statistic == "total" and any(column.is_beyond(row) for column in chances)
        is_whole = 4 * len(others) <= len(chances) + len(others) or has_sum
        ways = comb(len(chances) + len(others), len(others))
        values = tuple(column.values[row] for column in chances)
        return Match(min(1.0, prod(chances.values()) * ways), values, is_whole)

    def _scopes(self, row: int, position: int, label: SummaryLabel) -> Iterator[Indices]:
        """The rows just above, all above, those of the row's own group, those just below, all."""
        above, below = np.split(self._data, [np.searchsorted(self._data, row)])
        if len(above):
            start = self._others[self._others < above[-1]].max(initial=-1)
            yield above[np.searchsorted(above, start) :]
            yield above
        keys = [
            self._having(other, text[row].as_py())
            for other, text in self.columns.items()
            if other != position and other not in self.numbers and text[row].is_valid
        ]
        groups = [key for key in keys if key.any()]
        if label.rest:
            groups += [key for p in self.columns if (key := self._having(p, label.rest)).any()]
        yield from map(np.flatnonzero, groups)
        if len(groups) > 1 and (joint := np.logical_and.reduce(groups)).any():
            yield np.flatnonzero(joint)
        if len(below):
            end = self._others[self._others > below[0]].min(initial=len(self.is_data))
            yield below[: np.searchsorted(below, end)]
            yield self._data

    def _having(self, position: int, text: str) -> Mask:
        return to_mask(pc.equal(self.columns[position], text)) & self.is_data


def as_text(column: Array) -> Array:
    """Trimmed, and null for all that is missing."""
    text = trimmed(column.cast(pa.string()))
    return pc.if_else(among(text, _NOTHING), None, text)
