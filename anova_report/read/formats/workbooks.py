"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from anova_report.errors import InputError, suggestion
from anova_report.options import Options
from anova_report.read.dataset import TableDataset
from anova_report.read.formats import sheet_xml
from anova_report.read.names import candidates, usable_names
from anova_report.read.source import Request, Source
from anova_report.read.table import Chunk, Habits, RawTable, digest_of_file, unreadable
from anova_report.read.tidying.footnotes import without_footnotes
from anova_report.read.tidying.layout import HEAD_ROWS, chunks_of, find_habits, find_layout
from anova_report.read.tidying.rows import Row, is_blank
from anova_report.read.tidying.stacking import stacked, stacked_names
from anova_report.read.tidying.summaries import WithoutSummaries

_OF_XML = (".xlsx", ".xlsm")
_WITH_MERGED_CELLS = (*_OF_XML, ".xls")  # The formats whose merges calamine reads.


class Workbook:
    """The data is on the sheet that is named, or else on the only one with the columns in use."""

    def __init__(self, path: Path, options: Options) -> None:
        self._path, self._options = path, options
        with _refusing_damage(path):
            sheets = _sheets(path, options.sheet)
        if not sheets:
            raise InputError(f"{path.name} is empty: it has no column names and no rows.")
        by_size = sorted(sheets, key=lambda sheet: -len(sheets[sheet]) * len(sheets[sheet][0][1]))
        tables = {sheet: self._table(sheet, sheets[sheet]) for sheet in by_size}
        self._tables = {s: table for s, table in tables.items() if self._stacks(table)} or tables

    @property
    def names(self) -> tuple[str, ...]:
        return usable_names(stacked(next(iter(self._tables.values())), self._options))

    def again(self, options: Options) -> "Workbook":
        other = copy(self)
        other._options = options
        return other

    def read(self, request: Request) -> Source:
        wanted = (*request.numbers, *request.factors, *request.either)
        found = {
            sheet: sum(bool(candidates(stacked(table, self._options), name)) for name in wanted)
            for sheet, table in self._tables.items()
        }
        complete = [sheet for sheet, count in found.items() if count == len(wanted)]
        if len(complete) > 1:
            raise InputError(
                f"Several sheets of {self._path.name} have these columns: "
                f"{', '.join(sorted(complete))}. Choose one with --sheet."
            )
        best = max(found, key=found.__getitem__)
        table = self._tables[best]
        if self._path.suffix.lower() in _OF_XML:
            with _refusing_damage(self._path):
                table = replace(table, hidden_lines=sheet_xml.hidden_rows(self._path, best))
        return TableDataset(table, self._options).read(request)

    def _stacks(self, table: RawTable) -> bool:
        return all(candidates(table, name) for name in stacked_names(table, self._options))

    def _table(self, sheet: str, rows: list[Row]) -> RawTable:
        name, head = self._path.name, rows[:HEAD_ROWS]
        header_line = self._options.header_line
        layout = find_layout(head, name, header_line if header_line in dict(head) else 0)
        width, footnotes = len(layout.names), set[int]()

        def read(positions: Sequence[int]) -> Iterator[Chunk]:
            body = (row for row in rows if row[0] > layout.last_heading)
            data = without_footnotes(body, layout, layout.last_heading, footnotes)
            return chunks_of(data, positions, width)

        chunks = WithoutSummaries(read, width, self._options)
        notes = partial(layout.notes, chunks.skipped, footnotes)
        habits = find_habits(head, layout, Habits(usual_mark=None))
        digest = partial(digest_of_file, self._path)
        format = f'workbook, sheet "{sheet}"'
        return RawTable(
            name, format, "row", layout.variables(), chunks, digest, habits, notes=notes
        )


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (CalamineError, OSError, BadZipFile, ParseError) as error:
        raise unreadable(path.name, "a workbook", error) from error


def _sheets(path: Path, chosen: str | None) -> dict[str, list[Row]]:
    with CalamineWorkbook.from_path(path) as workbook:
        # A chart sheet has no cells, and calamine fails on one in an .xlsb.
        kept = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in kept if each.visible == SheetVisibleEnum.Visible]
        if chosen:
            names = [_named(workbook.sheet_names, chosen, path)]
            if names[0] not in (each.name for each in kept):
                raise InputError(f'Sheet "{names[0]}" of {path.name} has no cells. Name another.')
        for name in names if path.suffix.lower() in _OF_XML else ():
            sheet_xml.refuse_far_cell(path, name)
        merges = path.suffix.lower() in _WITH_MERGED_CELLS
        sheets = {name: _rows(workbook, name, merges) for name in names}
    return {name: rows for name, rows in sheets.items() if rows}


def _named(names: list[str], chosen: str, path: Path) -> str:
    for name in names:
        if name.strip().casefold() == chosen.strip().casefold():
            return name
    if chosen.isdecimal() and 1 <= int(chosen) <= len(names):
        return names[int(chosen) - 1]
    raise InputError(f'{path.name} has no sheet "{chosen}". {suggestion(chosen, names, "sheets")}')


def _rows(workbook: CalamineWorkbook, name: str, merges: bool) -> list[Row]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
    if sheet.start is None:
        return []
    margin: list[Any] = [""] * sheet.start[1]
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    filled = {
        line: margin + [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for line, row in enumerate(rows, 1)
        if row.count("") < len(row) and not is_blank(row)
    }
    # A cell merged downwards labels each of its rows, though only the first one stores it.
    for (top, left), (bottom, right) in (merges and sheet.merged_cell_ranges) or ():
        for line in range(top + 2, bottom + 2) if left == right and top + 1 in filled else ():
            if line in filled and left < len(filled[line]):
                filled[line][left] = filled[top + 1][left]
    return list(filled.items())
