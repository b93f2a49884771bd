"""Read the columns that are asked for: select rows, convert cells, and keep the batches."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import Mask, is_text, matches, plain
from anova_report.read.bystanders import watched
from anova_report.read.cells.columns import ColumnReader, Wanted
from anova_report.read.cells.numbers import number_in
from anova_report.read.cells.rules import ColumnRules, rename
from anova_report.read.cells.values import BELOW_LIMIT
from anova_report.read.keeping.digests import digest_of_rows
from anova_report.read.keeping.storage import Store, in_runs, remembered
from anova_report.read.meanwhile import meanwhile
from anova_report.read.names import candidates, position_of, usable_names
from anova_report.read.notes import NoteKind, ReadingNote
from anova_report.read.source import Batch, Codes, Partition, Request, Source
from anova_report.read.subsets.condition import Condition, parse_condition
from anova_report.read.subsets.selection import comparisons, selected
from anova_report.read.table import BATCH_ROWS, Chunk, Chunks, RawTable
from anova_report.read.tidying.stacking import stacked

Renamings = Mapping[str, Mapping[str, str | None]]


@dataclass(frozen=True)
class _Plan:
    """How to turn chunks into batches. A column may be read twice: as a number and as groups."""

    readers: tuple[tuple[str, ColumnReader], ...]
    condition: Condition | None
    condition_readers: dict[str, ColumnReader]
    hidden_lines: tuple[int, ...] = ()

    def batches(self, chunks: Chunks) -> Iterator[Batch]:
        readers = [reader for _, reader in self.readers] + list(self.condition_readers.values())
        for chunk in chunks(sorted({reader.rules.position for reader in readers})):
            for start in range(0, len(chunk.lines), BATCH_ROWS):
                yield self._batch(chunk.slice(slice(start, start + BATCH_ROWS)))

    def _batch(self, chunk: Chunk) -> Batch:
        rows = len(chunk.lines)
        if self.condition:
            chunk = chunk.filter(selected(self.condition, self.condition_readers, chunk))
        self._check_not_summary(chunk)
        numbers, factors, declared_missing = {}, {}, {}
        for name, reader in self.readers:
            array, was_open = chunk.cells[reader.rules.position], reader.kind is None
            if reader.settle(array) in ("number", "date"):
                if was_open:
                    reader.check_spellings(array, chunk.lines)
                parsed = reader.numbers(array, chunk.lines)
                numbers[name], declared = parsed.values, parsed.declared
            else:
                factors[name], declared = reader.codes(array, chunk.lines)
            if declared.any():
                declared_missing[name] = declared
        lines = chunk.lines if chunk.numbers is None else chunk.numbers
        excluded, marked = rows - len(lines), dict(self._marks(chunk))
        return Batch(lines, numbers, factors, declared_missing, excluded, marked)

    def _marks(self, chunk: Chunk) -> Iterator[tuple[tuple[NoteKind, str | None], Mask]]:
        if self.hidden_lines:
            yield ("hidden rows", None), np.isin(chunk.lines, self.hidden_lines)
        for _, reader in self.readers:
            array = chunk.cells[reader.rules.position]
            if reader.values.has_halved and is_text(text := plain(array)):
                yield ("below limit", reader.rules.name), matches(text, BELOW_LIMIT)

    def _check_not_summary(self, chunk: Chunk) -> None:
        if not (chunk.doubtful and self.readers):
            return
        for line in np.intersect1d(chunk.lines, list(chunk.doubtful))[:1].tolist():
            origin, label = self.readers[0][1].rules.origin, chunk.doubtful[line]
            raise InputError(
                f'{origin} {line} looks like a row of totals ("{label}"), but its numbers do not '
                "settle that. Delete it or leave it out with --where; if it is data, add "
                f'--keep "{label}".'
            )


@dataclass(frozen=True)
class _LazyPartition:
    plan: _Plan
    chunks: Chunks

    def batches(self) -> Iterator[Batch]:
        # Readers remember what they see, so threads must not share them.
        return deepcopy(self.plan).batches(self.chunks)


@dataclass(frozen=True)
class _SettledPartition:
    """Applies what was known only after the last row: each column's kind and true levels."""

    draft: Partition
    numbers: tuple[str, ...]
    renamings: Renamings

    def batches(self) -> Iterator[Batch]:
        return map(self._settled, self.draft.batches())

    def _settled(self, batch: Batch) -> Batch:
        numbers = dict(batch.numbers)
        for name in self.numbers:
            if name not in numbers:  # The column had shown no value yet.
                numbers[name] = np.full(len(batch.lines), np.nan)
        factors = {name: self._renamed(name, batch.factors[name]) for name in self.renamings}
        return replace(batch, numbers=numbers, factors=factors)

    def _renamed(self, name: str, factor: Codes) -> Codes:
        if not (renaming := self.renamings[name]):
            return factor
        return rename(factor.codes, [renaming.get(level, level) for level in factor.levels])


class Dataset:
    """Data whose column names are known and whose rows are not yet read.

    It is one table or, for a workbook, a table for each sheet by its name, the largest first.
    """

    def __init__(self, tables: Mapping[str, RawTable], options: Options) -> None:
        self._remembered = {name: remembered(table) for name, table in tables.items()}
        self._tables = {name: stacked(table, options) for name, table in tables.items()}
        self._options = options
        self.names = usable_names(next(iter(self._tables.values())))

    def again(self, options: Options) -> "Dataset":
        """For another period's rows. All that come from one dataset share one reading of it."""
        return Dataset(self._remembered, options)

    def read(self, request: Request) -> Source:
        _keep_freed_memory()
        table, options = self._table_with(request), self._options
        plan = _plan(table, request, options)
        table, bystanders = watched(table, {reader.rules.position for _, reader in plan.readers})
        digest = table.digest and meanwhile(table.digest)
        drafts, kept, excluded = _surveyed(plan, table) if table.pieces else _stored(plan, table)
        if not kept:
            raise _no_rows(table.name, excluded, options)
        words = table.habits.missing_words.union(*(r.values.missing_words for _, r in plan.readers))
        renamings = {name: r.renaming(words) for name, r in plan.readers if r.kind == "factor"}
        numbers = tuple(name for name, reader in plan.readers if reader.kind != "factor")
        partitions = tuple(_SettledPartition(draft, numbers, renamings) for draft in drafts)
        hidden = [ReadingNote("hidden rows")] * bool(table.hidden_lines)
        notes = (note for name, r in plan.readers for note in r.notes(renamings.get(name, {})))
        return Source(
            table.name,
            table.format,
            "stacked row" if options.stack else table.place,
            {name: reader.column() for name, reader in plan.readers},
            partitions,
            digest or partial(digest_of_rows, partitions),
            table.dialect,
            tuple(dict.fromkeys([*table.notes(), *hidden, *notes])),
            bystanders,
        )

    def _table_with(self, request: Request) -> RawTable:
        """The only table with the columns in use, or else the one with most of them."""
        wanted = (*request.numbers, *request.factors, *request.either)
        found = {
            sheet: sum(bool(candidates(table, name)) for name in wanted)
            for sheet, table in self._tables.items()
        }
        best = self._tables[max(found, key=found.__getitem__)]
        if len(complete := sorted(sheet for sheet in found if found[sheet] == len(wanted))) > 1:
            raise InputError(
                f"Several sheets of {best.name} have these columns: {', '.join(complete)}. "
                "Choose one with --sheet."
            )
        return best


def _plan(table: RawTable, request: Request, options: Options) -> _Plan:
    factors = {position_of(table, name, "--factor") for name in options.factor}
    for option in ("label", "unit", "value_label", "reference", "levels"):
        for name in getattr(options, option):
            # A term, such as log(income), may be labelled too.
            if not candidates(table, name.strip("`")) and not set(name) & set("(:"):
                position_of(table, name, f"--{option.replace('_', '-')}")

    def reader(name: str, wanted: Wanted, option: str | None = None) -> ColumnReader:
        position = position_of(table, name, option)
        if position in factors and wanted == "number":
            raise InputError(f'Column "{name}" must be numeric here, so --factor cannot name it.')
        rules = ColumnRules(table, position, options)
        wanted = "factor" if position in factors else wanted
        return ColumnReader(rules, wanted, is_predictor=name in request.predictors)

    either = [name for name in request.either if name not in request.numbers]
    readers = (
        *((name, reader(name, "factor")) for name in dict.fromkeys(request.factors)),
        *((name, reader(name, "either")) for name in dict.fromkeys(either)),
        *((name, reader(name, "number")) for name in dict.fromkeys(request.numbers)),
    )
    where = options.where or ""
    condition = parse_condition(where, options.period) if where.strip() else None
    tests = list(comparisons(condition)) if condition else []
    named = (name for test in tests for name in test.columns(usable_names(table)))
    tested = {name: reader(name, "either", "--where") for name in named}
    for test in tests:
        # dose == "10 mg" speaks of a level, and dose > 10 of a number.
        if any(number_in(value.text) is None for value in test.values):
            tested[test.column].rules.has_named_levels = True
    return _Plan(readers, condition, tested, table.hidden_lines)


def _stored(plan: _Plan, table: RawTable) -> tuple[Sequence[Partition], int, int]:
    """The partitions, and the numbers of rows kept and excluded."""
    store, stored, kept, excluded = Store(), [], 0, 0
    for batch in plan.batches(table.chunks):
        stored.append(store.add(batch))
        kept, excluded = kept + len(batch.lines), excluded + batch.excluded
    store.finish()
    return in_runs(stored), kept, excluded


def _surveyed(plan: _Plan, table: RawTable) -> tuple[Sequence[Partition], int, int]:
    """Settle kinds and levels here, so that the pieces agree wherever they are read."""
    kept = excluded = 0
    for piece in table.pieces:
        unsettled = tuple(entry for entry in plan.readers if _needs_survey(entry[1]))
        if kept and not unsettled:
            break
        for batch in replace(plan, readers=unsettled).batches(piece):
            kept, excluded = kept + len(batch.lines), excluded + batch.excluded
    settled = replace(plan, readers=tuple((name, r.afresh()) for name, r in plan.readers))
    return [_LazyPartition(settled, piece) for piece in table.pieces], kept, excluded


def _needs_survey(reader: ColumnReader) -> bool:
    style = reader.values.style
    is_noted = style == "answers" or (style and reader.rules.options.below_limit)
    return reader.kind in (None, "factor") or bool(is_noted)


def _no_rows(name: str, excluded: int, options: Options) -> InputError:
    condition = (options.where or "").replace("{period}", options.period or "")
    return InputError(
        f'No rows are left: none of the {excluded:,} in {name} meets --where "{condition}".'
        if excluded
        else f"{name} has column names but no rows of data."
    )


def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones instead of mapping each
    anew (mallopt(3), M_MMAP_THRESHOLD). That saves a fifth of the time on large data.
    """
    np.empty(16_000_000, dtype=np.uint8)
