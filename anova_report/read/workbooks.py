"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from anova_report.errors import InputError, suggestion
from anova_report.options import Options
from anova_report.read.dataset import TableDataset
from anova_report.read.layout import HEAD_ROWS, Row, chunks_of, find_habits, find_layout, is_blank
from anova_report.read.names import candidates, usable_names
from anova_report.read.source import Request, Source
from anova_report.read.table import Chunk, Habits, Table, digest_of_file, unreadable

_WITH_MERGED_CELLS = (".xlsx", ".xlsm", ".xls")  # The formats whose merges calamine reads.


class Workbook:
    """The data is on the sheet that is named, or else on the only one with the columns in use."""

    def __init__(self, path: Path, options: Options) -> None:
        self._path, self._options = path, options
        sheets = _sheets(path, options.sheet)
        if not sheets:
            raise InputError(f"{path.name} is empty: it has no column names and no rows.")
        by_size = sorted(sheets, key=lambda sheet: -len(sheets[sheet]) * len(sheets[sheet][0][1]))
        self._tables = {sheet: self._table(sheet, sheets[sheet]) for sheet in by_size}

    @property
    def names(self) -> tuple[str, ...]:
        return usable_names(next(iter(self._tables.values())))

    def read(self, request: Request) -> Source:
        wanted = (*request.numbers, *request.factors, *request.either)
        found = {
            sheet: sum(bool(candidates(table, name)) for name in wanted)
            for sheet, table in self._tables.items()
        }
        complete = [sheet for sheet, count in found.items() if count == len(wanted)]
        if len(complete) > 1:
            raise InputError(
                f"Several sheets of {self._path.name} have these columns: "
                f"{', '.join(sorted(complete))}. Choose one with --sheet."
            )
        best = max(found, key=found.__getitem__)
        return TableDataset(self._tables[best], self._options).read(request)

    def _table(self, sheet: str, rows: list[Row]) -> Table:
        name, head = self._path.name, rows[:HEAD_ROWS]
        header_line = self._options.header_line
        layout = find_layout(head, name, header_line if header_line in dict(head) else 0)
        body = [row for row in rows if row[0] > layout.header_line]

        def chunks(positions: Sequence[int]) -> Iterator[Chunk]:
            return chunks_of(body, positions, max(1, len(positions)))

        habits = find_habits(head, layout, Habits(usual_mark=None))
        digest = partial(digest_of_file, self._path)
        format = f'workbook, sheet "{sheet}"'
        return Table(name, format, "row", layout.variables(), chunks, digest, habits)


def _sheets(path: Path, chosen: str | None) -> dict[str, list[Row]]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = [_named(workbook.sheet_names, chosen, path)] if chosen else _visible(workbook)
            merges = path.suffix.lower() in _WITH_MERGED_CELLS
            sheets = {name: _rows(workbook, name, merges) for name in names}
    except (CalamineError, OSError) as error:
        raise unreadable(path.name, "a workbook", error) from error
    return {name: rows for name, rows in sheets.items() if rows}


def _visible(workbook: CalamineWorkbook) -> list[str]:
    sheets = workbook.sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def _named(names: list[str], chosen: str, path: Path) -> str:
    for name in names:
        if name.strip().casefold() == chosen.strip().casefold():
            return name
    if chosen.isdecimal() and 1 <= int(chosen) <= len(names):
        return names[int(chosen) - 1]
    raise InputError(f'{path.name} has no sheet "{chosen}". {suggestion(chosen, names, "sheets")}')


def _rows(workbook: CalamineWorkbook, name: str, merges: bool) -> list[Row]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
    cells: list[list[Any]] = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    filled = [(index + 1, row) for index, row in enumerate(cells) if not is_blank(row)]
    # A cell merged downwards labels each of its rows, though only the first one stores it.
    for (top, left), (bottom, right) in (merges and sheet.merged_cell_ranges) or ():
        for row in cells[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = cells[top][left]
    return list(filled)
