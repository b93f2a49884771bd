"""Leave out the rows of means and totals that people put among their data.

A label only raises the question, since a group may be called "Total" or "Average". A row is left
out if its numbers are those of other rows. If it only looks like a summary, it is marked doubtful.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from math import prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anova_report.options import Options
from anova_report.read.arrays import Array, Mask
from anova_report.read.table import Chunk, Chunks
from anova_report.read.tidying.summary_evidence import Match, Stretch, as_text
from anova_report.read.tidying.summary_labels import SummaryLabel, labels_in

_WATCHED_COLUMNS = 24
_TRIAL_ROWS = 12
_FEWEST_ABOVE = 5
_NO_COLUMN, _NO_LABEL = -1, SummaryLabel("", "total", "", telling=False)
_MOST_ROWS_SUMMED_BY_HAND = 10_000
# How seldom data may fit as well, for a row to be in doubt, and to be left out.
_SUSPECT, _PROVEN, _PROVEN_IF_ODD = 0.02, 1e-3, 0.05

# A column's rows that name one statistic.
_FamilyKey = tuple[int, str]
_Family = dict[int, SummaryLabel]


@dataclass(frozen=True)
class WithoutSummaries:
    """Reads chunks without their summary rows, whose lines it adds to `skipped`."""

    chunks: Chunks
    width: int
    options: Options
    skipped: set[int] = field(default_factory=set)

    def __call__(self, positions: Sequence[int]) -> Iterator[Chunk]:
        # The same columns decide whichever are read, so every reading has the same rows.
        watched = range(min(self.width, _WATCHED_COLUMNS))
        real, before = set[_FamilyKey](), list[Chunk]()
        chunks = filter(lambda chunk: len(chunk.lines), self.chunks(sorted({*positions, *watched})))
        for chunk, following in pairwise(chain(chunks, [None])):
            assert chunk is not None
            hearing = _Hearing([*before, chunk], watched, is_last=following is None)
            left_out, doubtful = hearing.verdicts(self._families(chunk, watched, real), real)
            doubts = {int(chunk.lines[row]): label for row, label in doubtful.items()}
            self.skipped.update(chunk.lines[left_out].tolist())
            kept = chunk.filter(~np.isin(chunk.lines, chunk.lines[left_out])) if left_out else chunk
            yield replace(kept, doubtful=doubts)
            before = [chunk]

    def _families(
        self, chunk: Chunk, watched: range, real: set[_FamilyKey]
    ) -> set[tuple[int, SummaryLabel]]:
        return {
            (position, label)
            for position in watched
            for label in labels_in(chunk.cells[position])
            if (position, label.statistic) not in real and not self._is_named(label.text.strip())
        }

    def _is_named(self, text: str) -> bool:
        """Whether the user speaks of this label as a level."""
        options = self.options
        levels = chain(options.reference.values(), *options.levels.values())
        in_condition = re.search(rf"""['"=] ?{re.escape(text)}(?!\w)""", options.where or "")
        kept = (setting.rpartition("=")[2].strip() for setting in options.keep)
        return bool(in_condition) or text in chain(levels, kept)


@dataclass(frozen=True)
class _Candidate:
    """`is_odd`: unlike a row of data, whatever its numbers. `is_alone`: its label is unique."""

    row: int
    label: SummaryLabel
    match: Match
    is_odd: bool
    is_alone: bool


class _Hearing:
    """Judges the labelled rows of the last of these chunks. Any before it is only evidence."""

    def __init__(self, chunks: list[Chunk], watched: range, is_last: bool) -> None:
        self._chunks, self._watched, self._is_last = chunks, watched, is_last
        self._start = sum(len(chunk.lines) for chunk in chunks[:-1])
        self._size = self._start + len(chunks[-1].lines)

    def verdicts(
        self, labels: set[tuple[int, SummaryLabel]], real: set[_FamilyKey]
    ) -> tuple[list[int], dict[int, str]]:
        """The rows to leave out, and the doubtful ones. Adds to `real` what is plainly data."""
        is_short = self._is_last and self._size <= _MOST_ROWS_SUMMED_BY_HAND
        if not labels and not is_short:
            return [], {}
        families = self._families(labels)
        stretch = Stretch(self._columns, self._is_data(families))
        if is_short and (wordless := stretch.wordless_rows()):
            families[_NO_COLUMN, "total"] = dict.fromkeys(wordless, _NO_LABEL)
            stretch = Stretch(self._columns, self._is_data(families))
        summaries = {
            key: families[key] for key in families if self._sums_up(stretch, families, key)
        }
        real.update(key for key in families.keys() - summaries if len(families[key]) >= _TRIAL_ROWS)
        left_out, doubtful = self._judged(summaries) if summaries else self._last_row(families)
        return (
            [row - self._start for row in sorted(left_out) if row >= self._start],
            {row - self._start: text for row, text in doubtful.items() if row >= self._start},
        )

    @cached_property
    def _columns(self) -> dict[int, Array]:
        return {
            position: pa.concat_arrays([as_text(chunk.cells[position]) for chunk in self._chunks])
            for position in self._watched
        }

    def _judged(self, families: dict[_FamilyKey, _Family]) -> tuple[set[int], dict[int, str]]:
        stretch = Stretch(self._columns, self._is_data(families))
        heard = [self._candidates(stretch, families, key, list(families[key])) for key in families]
        everyone = list(chain(*heard))
        left_out = _with_neighbours(set[int]().union(*map(_proven, heard)), everyone)
        return left_out, {each.row: each.label.text.strip() for each in everyone if each.label.text}

    def _families(self, labels: set[tuple[int, SummaryLabel]]) -> dict[_FamilyKey, _Family]:
        keys = {(position, label.statistic) for position, label in labels}
        families: dict[_FamilyKey, _Family] = defaultdict(dict)
        for position in sorted({position for position, _ in keys}):
            own = [label for place, label in labels if place == position]
            if self._start:
                earlier = labels_in(self._chunks[0].cells[position])
                own += [label for label in earlier if (position, label.statistic) in keys]
            cells = [chunk.cells[position].cast(pa.string()) for chunk in self._chunks]
            found = pc.index_in(pa.concat_arrays(cells), pa.array([label.text for label in own]))
            which = found.fill_null(-1).to_numpy()
            for row in np.flatnonzero(which >= 0).tolist():
                families[position, own[which[row]].statistic][row] = own[which[row]]
        return families

    def _is_data(self, families: dict[_FamilyKey, _Family]) -> Mask:
        is_data = np.ones(self._size, dtype=bool)
        is_data[list(chain(*families.values()))] = False
        return is_data

    def _candidates(
        self,
        stretch: Stretch,
        families: dict[_FamilyKey, _Family],
        key: _FamilyKey,
        rows: list[int],
    ) -> list[_Candidate]:
        family, position, candidates = families[key], key[0], []
        uses = Counter(label.text for label in family.values())
        for row in rows:
            label = family[row]
            telling = label.telling and (not label.rest or stretch.has_group(label.rest))
            is_below = self._is_last and stretch.is_below_data(row)
            # "Max" is a statistic where it stands in one block with "Mean".
            beside = (
                other.get(near) for near in stretch.run_of(row) for other in families.values()
            )
            telling |= any(e and e.telling and e.statistic != label.statistic for e in beside)
            in_run = label in (family.get(row - 1), family.get(row + 1))
            stands_out = not in_run and (stretch.has_gaps(row) or bool(label.rest))
            is_odd = telling and (stands_out or position in stretch.numbers)
            is_alone = telling and uses[label.text] == 1 and is_below
            match = stretch.match(row, position, label)
            candidates.append(_Candidate(row, label, match, is_odd, is_alone))
        return candidates

    def _sums_up(
        self, stretch: Stretch, families: dict[_FamilyKey, _Family], key: _FamilyKey
    ) -> bool:
        """Whether most of a family look like summaries. Otherwise it is a group of the data."""
        rows = list(families[key])
        trial = self._candidates(stretch, families, key, rows[:_TRIAL_ROWS])
        whole = [each for each in trial if each.match.is_whole]
        if len(whole) == len(trial) and _joint_chance(whole) < _SUSPECT:
            return True
        like = [
            each.is_odd or each.is_alone or (each.match.is_whole and each.match.chance < _SUSPECT)
            for each in trial
        ]
        return 2 * sum(like) > len(like)

    def _last_row(self, families: dict[_FamilyKey, _Family]) -> tuple[set[int], dict[int, str]]:
        """A last row of sums may have no label, or the name of a real group."""
        last = self._size - 1
        if not self._is_last or last < _FEWEST_ABOVE:
            return set(), {}
        above = Stretch(self._columns, np.arange(self._size) < last)
        label = next((family[last] for family in families.values() if last in family), _NO_LABEL)
        match = above.match_within(last, label.statistic, np.arange(last))
        if not match.is_whole or match.chance > _PROVEN:
            return set(), {}
        if label.text:
            return set(), {last: label.text.strip()}
        is_odd = above.has_gaps(last) or len(match.values) > 1
        return ({last} if is_odd and not above.has_words()[last] else set()), {}


def _joint_chance(candidates: list[_Candidate]) -> float:
    """Rows that repeat the same numbers are one piece of evidence."""
    return prod({each.match.values: each.match.chance for each in candidates}.values())


def _proven(candidates: list[_Candidate]) -> set[int]:
    chance = _joint_chance(candidates)
    return {
        each.row
        for each in candidates
        if (each.match.is_whole and chance <= (_SUSPECT if each.is_alone else _PROVEN))
        or (each.match.values and each.is_odd and chance <= _PROVEN_IF_ODD)
    }


def _with_neighbours(proven: set[int], candidates: list[_Candidate]) -> set[int]:
    """Next to a proven summary, it is enough that a row's numbers agree."""
    agreeing = sorted(each.row for each in candidates if each.match.is_whole)
    for row in (*agreeing, *reversed(agreeing)):
        if row - 1 in proven or row + 1 in proven:
            proven.add(row)
    return proven
