"""Excel and OpenDocument workbooks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from anova_report.errors import InputError, suggestion
from anova_report.options import Options
from anova_report.read.formats import sheet_xml
from anova_report.read.names import candidates
from anova_report.read.table import Chunk, Habits, RawTable, digest_of_file, unreadable
from anova_report.read.tidying.footnotes import without_footnotes
from anova_report.read.tidying.layout import HEAD_ROWS, chunks_of, find_habits, find_layout
from anova_report.read.tidying.rows import Row, is_blank
from anova_report.read.tidying.stacking import stacked_names
from anova_report.read.tidying.summaries import WithoutSummaries


def open_workbook(path: Path, options: Options) -> dict[str, RawTable]:
    """The sheet that is named, or else each that may hold the data, the largest first."""
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = [
                _sheet(workbook, path, name) for name in _names(workbook, path, options.sheet)
            ]
    except (CalamineError, OSError, BadZipFile, ParseError) as error:
        raise unreadable(path.name, "a workbook", error) from error
    filled = sorted((s for s in sheets if s.rows), key=lambda s: -len(s.rows) * len(s.rows[0][1]))
    if not filled:
        raise InputError(f"{path.name} is empty: it has no column names and no rows.")
    headed = [sheet for sheet in filled if options.header_line in dict(sheet.rows[:HEAD_ROWS])]
    tables = {sheet.name: _table(path, sheet, options) for sheet in headed or filled}
    stackable = {
        name: table
        for name, table in tables.items()
        if all(candidates(table, column) for column in stacked_names(table, options))
    }
    return stackable or tables


class _SheetCells(NamedTuple):
    name: str
    rows: list[Row]
    hidden_lines: tuple[int, ...]


def _table(path: Path, sheet: _SheetCells, options: Options) -> RawTable:
    head = sheet.rows[:HEAD_ROWS]
    layout, footnotes = find_layout(head, path.name, options.header_line), set[int]()

    def read(positions: Sequence[int]) -> Iterator[Chunk]:
        body = (row for row in sheet.rows if row[0] > layout.last_heading)
        data = without_footnotes(body, layout, layout.last_heading, footnotes)
        return chunks_of(data, positions, len(layout.names))

    chunks = WithoutSummaries(read, len(layout.names), options)
    return RawTable(
        path.name,
        f'workbook, sheet "{sheet.name}"',
        "row",
        layout.variables(),
        chunks,
        partial(digest_of_file, path),
        find_habits(head, layout, Habits(usual_mark=None)),
        notes=partial(layout.notes, chunks.skipped, footnotes),
        hidden_lines=sheet.hidden_lines,
    )


def _names(workbook: CalamineWorkbook, path: Path, chosen: str | None) -> list[str]:
    # A chart sheet has no cells, and calamine fails on one in an .xlsb.
    kept = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if not chosen:
        return [each.name for each in kept if each.visible == SheetVisibleEnum.Visible]
    name = _named(workbook.sheet_names, chosen, path)
    if name not in (each.name for each in kept):
        raise InputError(f'Sheet "{name}" of {path.name} has no cells. Name another.')
    return [name]


def _named(names: list[str], chosen: str, path: Path) -> str:
    for name in names:
        if name.strip().casefold() == chosen.strip().casefold():
            return name
    if chosen.isdecimal() and 1 <= int(chosen) <= len(names):
        return names[int(chosen) - 1]
    raise InputError(f'{path.name} has no sheet "{chosen}". {suggestion(chosen, names, "sheets")}')


def _sheet(workbook: CalamineWorkbook, path: Path, name: str) -> _SheetCells:
    suffix, hidden = path.suffix.lower(), tuple[int, ...]()
    if suffix in (".xlsx", ".xlsm"):
        sheet_xml.refuse_far_cell(path, name)
        hidden = sheet_xml.hidden_rows(path, name)
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=suffix != ".ods")
    merges = sheet_xml.ods_merges(path, name) if suffix == ".ods" else sheet.merged_cell_ranges
    return _SheetCells(name, _rows(sheet, merges), hidden)


def _rows(sheet: CalamineSheet, merges: Iterable[sheet_xml.Merge]) -> list[Row]:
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
    for (top, left), (bottom, right) in merges:
        for line in range(top + 2, bottom + 2) if left == right and top + 1 in filled else ():
            if line in filled and left < len(filled[line]):
                filled[line][left] = filled[top + 1][left]
    return list(filled.items())
