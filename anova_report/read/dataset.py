"""Read the columns that are asked for: select rows, convert cells, and keep the batches."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import Mask, is_text, matches, plain
from anova_report.read.bystanders import watched
from anova_report.read.cells.columns import ColumnReader
from anova_report.read.cells.numbers import number_in
from anova_report.read.cells.values import Converter, rename
from anova_report.read.cells.written import BELOW_LIMIT, WrittenNumbers
from anova_report.read.keeping.digests import digest_of_rows
from anova_report.read.keeping.storage import Store, remembered
from anova_report.read.names import candidates, position_of, usable_names, values_by_column
from anova_report.read.notes import NoteKind, ReadingNote
from anova_report.read.source import Batch, Codes, Partition, Request, Source
from anova_report.read.subsets.condition import Condition, parse_condition
from anova_report.read.subsets.selection import comparisons, selected
from anova_report.read.table import BATCH_ROWS, Chunk, Chunks, RawTable
from anova_report.read.tidying.stacking import stacked

Setting = TypeVar("Setting")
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
        for chunk in chunks(sorted({reader.position for reader in readers})):
            for start in range(0, len(chunk.lines), BATCH_ROWS):
                yield self._batch(chunk.slice(slice(start, start + BATCH_ROWS)))

    def _batch(self, chunk: Chunk) -> Batch:
        rows = len(chunk.lines)
        if self.condition:
            chunk = chunk.filter(selected(self.condition, self.condition_readers, chunk))
        self._check_not_summary(chunk)
        numbers, factors, declared_missing = {}, {}, {}
        for name, reader in self.readers:
            array, was_open = chunk.cells[reader.position], reader.kind is None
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
            written, array = reader.converter.written, chunk.cells[reader.position]
            if written.has_halved and is_text(text := plain(array)):
                yield ("below limit", written.variable.name), matches(text, BELOW_LIMIT)

    def _check_not_summary(self, chunk: Chunk) -> None:
        if not (chunk.doubtful and self.readers):
            return
        for line in np.intersect1d(chunk.lines, list(chunk.doubtful))[:1].tolist():
            origin, label = self.readers[0][1].converter.written.origin, chunk.doubtful[line]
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


class TableDataset:
    """A table of any format, with the options that say how to read it."""

    def __init__(self, table: RawTable, options: Options) -> None:
        self._remembered = remembered(table)
        table = stacked(table, options)
        self._table, self._options = table, options
        self._factors = {position_of(table, name, "--factor") for name in options.factor}
        self._missing_codes = values_by_column(table, options.na, "--na")
        self._kept = values_by_column(table, options.keep, "--keep")
        for option in ("label", "unit", "value_label", "reference", "levels"):
            for name in getattr(options, option):
                # A term, such as log(income), may be labelled too.
                if not candidates(table, name.strip("`")) and not set(name) & set("(:"):
                    position_of(table, name, f"--{option.replace('_', '-')}")

    @property
    def names(self) -> tuple[str, ...]:
        return usable_names(self._table)

    def again(self, options: Options) -> "TableDataset":
        return TableDataset(self._remembered, options)

    def read(self, request: Request) -> Source:
        _keep_freed_memory()
        plan = self._plan(request)
        table, bystanders = watched(self._table, {reader.position for _, reader in plan.readers})
        drafts = self._survey(plan) if table.pieces else self._keep(plan, table.chunks)
        numbers = tuple(name for name, reader in plan.readers if reader.kind != "factor")
        renamings = self._renamings(plan)
        partitions = tuple(_SettledPartition(draft, numbers, renamings) for draft in drafts)
        columns = {name: reader.column() for name, reader in plan.readers}
        digest = table.digest or partial(digest_of_rows, partitions)
        hidden = [ReadingNote("hidden rows")] * bool(table.hidden_lines)
        notes = (note for name, r in plan.readers for note in r.notes(renamings.get(name, {})))
        return Source(
            table.name,
            table.format,
            "stacked row" if self._options.stack else table.place,
            columns,
            partitions,
            digest,
            table.dialect,
            tuple(dict.fromkeys([*table.notes(), *hidden, *notes])),
            bystanders,
        )

    def _plan(self, request: Request) -> _Plan:
        either = [name for name in request.either if name not in request.numbers]
        readers = [
            *((name, self._reader(name, "factor")) for name in dict.fromkeys(request.factors)),
            *((name, self._reader(name, "either")) for name in dict.fromkeys(either)),
            *((name, self._reader(name, "number")) for name in dict.fromkeys(request.numbers)),
        ]
        for name, reader in readers:
            reader.is_predictor = name in request.predictors
        if not (self._options.where or "").strip():
            return _Plan(tuple(readers), None, {}, self._table.hidden_lines)
        condition = parse_condition(self._options.where or "", self._options.period)
        tested = {name: self._reader(name, "either", "--where") for name in self._named(condition)}
        for comparison in comparisons(condition):
            # dose == "10 mg" speaks of a level, and dose > 10 of a number.
            if any(number_in(value.text) is None for value in comparison.values):
                tested[comparison.column].has_named_levels = True
        return _Plan(tuple(readers), condition, tested, self._table.hidden_lines)

    def _named(self, condition: Condition) -> Iterator[str]:
        for comparison in comparisons(condition):
            yield comparison.column
            for value in comparison.values:
                is_word = value.form == "word" and number_in(value.text) is None
                if value.form == "name" or (is_word and value.text in self.names):
                    yield value.text

    def _reader(
        self, name: str, wanted: Literal["number", "factor", "either"], option: str | None = None
    ) -> ColumnReader:
        table = self._table
        position = position_of(table, name, option)
        if position in self._factors and wanted == "number":
            raise InputError(f'Column "{name}" must be numeric here, so --factor cannot name it.')
        variable, options = table.variables[position], self._options
        levels = self._given(options.levels, position) or ()
        is_scale = wanted == "number" and any(number_in(level) is None for level in levels)
        written = WrittenNumbers(
            variable,
            table.habits,
            options,
            f"{table.name}, {table.place}",
            levels if is_scale else (),
            self._given(options.unit, position),
        )
        codes, kept = self._missing_codes[position], self._kept[position]
        return ColumnReader(
            Converter(variable, table.habits, options, written, codes, kept),
            position,
            "factor" if position in self._factors else wanted,
            has_named_levels=bool(levels or self._given(options.reference, position)),
        )

    def _given(self, settings: Mapping[str, Setting], position: int) -> Setting | None:
        """What an option that goes by columns says of this one."""
        own = (name for name in settings if position in candidates(self._table, name.strip("`")))
        return next((settings[name] for name in own), None)

    def _keep(self, plan: _Plan, chunks: Chunks) -> Sequence[Partition]:
        store, numbers, kept, excluded = Store(), [], 0, 0
        for batch in plan.batches(chunks):
            numbers.append(store.add(batch))
            kept, excluded = kept + len(batch.lines), excluded + batch.excluded
        self._check_any_rows(kept, excluded)
        return store.partitions(numbers)

    def _survey(self, plan: _Plan) -> Sequence[Partition]:
        """Settle kinds and levels here, so that the pieces agree wherever they are read."""
        kept = excluded = 0
        for piece in self._table.pieces:
            unsettled = tuple(entry for entry in plan.readers if _needs_survey(entry[1]))
            if kept and not unsettled:
                break
            for batch in replace(plan, readers=unsettled).batches(piece):
                kept, excluded = kept + len(batch.lines), excluded + batch.excluded
        self._check_any_rows(kept, excluded)
        readers = tuple((name, reader.afresh()) for name, reader in plan.readers)
        return [
            _LazyPartition(replace(plan, readers=readers), piece) for piece in self._table.pieces
        ]

    def _check_any_rows(self, kept: int, excluded: int) -> None:
        name, options = self._table.name, self._options
        if excluded and not kept:
            condition = (options.where or "").replace("{period}", options.period or "")
            raise InputError(
                f'No rows are left: none of the {excluded:,} in {name} meets --where "{condition}".'
            )
        if not kept:
            raise InputError(f"{name} has column names but no rows of data.")

    def _renamings(self, plan: _Plan) -> Renamings:
        words = self._table.habits.missing_words.union(
            *(reader.converter.missing_words for _, reader in plan.readers)
        )
        readers = [(name, reader) for name, reader in plan.readers if reader.kind == "factor"]
        return {name: reader.renaming(words) for name, reader in readers}


def _needs_survey(reader: ColumnReader) -> bool:
    written = reader.converter.written
    is_noted = written.style == "answers" or (written.style and written.options.below_limit)
    return reader.kind in (None, "factor") or bool(is_noted)


def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones instead of mapping each
    anew (mallopt(3), M_MMAP_THRESHOLD). That saves a fifth of the time on large data.
    """
    np.empty(30_000_000, dtype=np.uint8)
