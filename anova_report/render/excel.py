"""A workbook: the findings and an index, then a sheet a table, with numbers as numbers."""

import re
from collections.abc import Sequence
from io import BytesIO
from math import ceil, isfinite
from pathlib import Path
from typing import Any

import xlsxwriter

from anova_report.explain.document import (
    Cell,
    Heading,
    ItemList,
    Paragraph,
    Row,
    Section,
    Table,
    is_own,
)
from anova_report.explain.wording.notation import Notation, Number
from anova_report.render.digits import Written
from anova_report.render.grid import spans
from anova_report.render.measure import columns
from anova_report.render.outline import Outline
from anova_report.render.palette import MUTED
from anova_report.render.prepared import PreparedReport
from anova_report.render.prose import untied

Look = dict[str, object]

_LINE_POINTS = 15
_WIDEST_COLUMN = 48
_PAPERS = {"letter": 1, "a4": 9}
_ROLES: dict[str, Look] = {
    "answer": {"bold": True},
    "alert": {"bg_color": "#fdf5e9"},
    "note": {"italic": True},
    "small": {"font_color": MUTED},
}


def files(prepared: PreparedReport, path: Path) -> dict[Path, bytes]:
    outline, output = prepared.outline, BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties(
            {
                "title": outline.document.title,
                "author": outline.document.author or "",
                "created": outline.created,
            }
        )
        _summary(_Sheet(book, outline.say.layout.summary_sheet(), prepared), outline)
        for table in outline.tables:
            _table(_Sheet(book, _sheet_name(outline, table), prepared), table, outline.label(table))
    return {path: output.getvalue()}


class _Sheet:
    """A worksheet that is written from top to bottom, and never takes text for a formula."""

    def __init__(self, book: Any, name: str, prepared: PreparedReport) -> None:
        self.book = book
        self.cells = book.add_worksheet(name)
        self.accent = prepared.branding.accent
        self.notation = prepared.outline.say.notation
        self.row = 0
        self.widths: Sequence[int] = ()
        self.cells.hide_gridlines(2)
        self.cells.set_paper(_PAPERS[prepared.branding.paper])
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)

    def format(self, look: Look) -> Any:
        """XlsxWriter merges those that are alike."""
        return self.book.add_format({"valign": "top", **look})

    def set_widths(self, widths: Sequence[int]) -> None:
        self.widths = widths
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)

    def text(self, column: int, text: str, look: Look, count: int = 1) -> None:
        style = self.format({"text_wrap": True, **look})
        if count > 1:
            self.cells.merge_range(self.row, column, self.row, column + count - 1, "", style)
        if text:
            self.cells.write_string(self.row, column, untied(text), style)
        else:
            self.cells.write_blank(self.row, column, None, style)

    def link(self, column: int, address: str, text: str, look: Look) -> None:
        style = self.format({**look, "font_color": self.accent, "underline": 1})
        self.cells.write_url(self.row, column, address, style, untied(text))

    def passage(self, text: str, look: Look, scale: float = 1.0) -> None:
        """Text across the sheet. Excel does not fit the height of merged cells itself."""
        self.text(0, text, {**look, "font_size": round(11 * scale)}, len(self.widths))
        lines = max(ceil(columns(text) * scale / sum(self.widths)), 1)
        self.cells.set_row(self.row, lines * _LINE_POINTS * scale + 5)
        self.row += 1


def _sheet_name(outline: Outline, table: Table) -> str:
    """Excel allows 31 characters, and not every one. The number keeps names apart."""
    words = [outline.number(table) or "0", *re.findall(r"[^\W_]+", table.key)]
    return " ".join(words)[:31].strip()


def _summary(sheet: _Sheet, outline: Outline) -> None:
    document = outline.document
    sheet.set_widths([22, 100])
    sheet.cells.set_portrait()
    sheet.passage(document.title, {"bold": True, "font_color": sheet.accent}, scale=1.6)
    sheet.passage(document.subtitle, {})
    sheet.passage(outline.byline, {"font_color": MUTED})
    for name, value in document.facts:
        sheet.text(0, name, {"font_color": MUTED})
        sheet.text(1, value, {"bold": True})
        sheet.row += 1
    for section in document.sections:
        _paragraphs(sheet, outline, section)
    sheet.row += 1
    for table in outline.tables:
        name = _sheet_name(outline, table)
        sheet.link(0, f"internal:'{name}'!A1", outline.label(table) or name, {})
        sheet.text(1, table.caption, {})
        lines = max(ceil(columns(table.caption) / sheet.widths[1]), 1)
        sheet.cells.set_row(sheet.row, lines * _LINE_POINTS + 2)
        sheet.row += 1


def _paragraphs(sheet: _Sheet, outline: Outline, section: Section) -> None:
    """Those of the findings, and the user's own."""
    findings = section.key == "findings"
    blocks = [b for b in section.blocks if is_own(b) or (findings and isinstance(b, Paragraph))]
    sheet.row += bool(blocks)
    if blocks and not findings:
        sheet.passage(outline.heading(section), {"bold": True, "font_color": sheet.accent})
    for block in blocks:
        if isinstance(block, Paragraph):
            scale = {"answer": 1.2, "small": 0.9}.get(block.role, 1.0)
            sheet.passage(f"{block.lead} {block.text}".strip(), _ROLES.get(block.role, {}), scale)
        elif isinstance(block, Heading):
            sheet.passage(block.text, {"bold": True})
        elif isinstance(block, ItemList):
            for depth, item in block.paragraphs():
                sheet.passage(f"{item.lead} {item.text}".strip(), {"indent": depth + 1})


def _table(sheet: _Sheet, table: Table, label: str) -> None:
    sheet.set_widths([_width(table, index) for index in range(len(table.heads))])
    title = f"{label}. {table.caption}" if label else sheet.cells.get_name()
    sheet.passage(title, {"bold": True, "font_color": sheet.accent})
    _heads(sheet, table)
    sheet.cells.freeze_panes(sheet.row, 1)
    sheet.cells.repeat_rows(1, sheet.row - 1)
    for number, row in enumerate(table.rows, start=1):
        _row(sheet, table, row, {"bottom": 1} if number == len(table.rows) else {})
    for note in table.notes:
        sheet.passage(note, {"font_color": MUTED}, scale=0.9)


def _width(table: Table, index: int) -> int:
    texts = [str(row.cells[index].text) for row in table.rows if row.role != "heading"]
    widest = max(map(columns, [*texts, table.heads[index].text]))
    return min(max(widest + 3, 10), _WIDEST_COLUMN)


def _heads(sheet: _Sheet, table: Table) -> None:
    groups, column = spans(table.heads), 0
    for group in groups:
        look = {"bold": True, "align": "center", "top": 1, "bottom": 7 if group.text else 0}
        sheet.text(column, group.text, look, group.count)
        column += group.count
    sheet.row += bool(groups)
    for column, head in enumerate(table.heads):
        look = {"bold": True, "top": int(not groups), "bottom": 1, "valign": "bottom"}
        sheet.text(column, head.text, look | _alignment(head.numeric, column))
    sheet.row += 1


def _row(sheet: _Sheet, table: Table, row: Row, look: Look) -> None:
    if row.role == "heading":
        sheet.text(0, str(row.cells[0].text), {**look, "italic": True}, len(table.heads))
    else:
        for column, (cell, head) in enumerate(zip(row.cells, table.heads, strict=True)):
            weight = {"bold": row.role == "total"}
            _cell(sheet, column, cell, look | weight | _alignment(head.numeric, column))
    sheet.row += 1


def _alignment(numeric: bool, column: int) -> Look:
    """Words are indented, or they would touch the numbers on their left."""
    return {"align": "right"} if numeric else {"align": "left", "indent": min(column, 1)}


def _cell(sheet: _Sheet, column: int, cell: Cell, look: Look) -> None:
    if cell.link:
        sheet.link(column, f"external:{cell.link}", str(cell.text), look)
    elif (number := _number(cell)) and (value := _value(cell, number)) is not None:
        style = sheet.format({**look, "num_format": number_format(number, sheet.notation)})
        sheet.cells.write_number(sheet.row, column, value, style)
    else:
        sheet.text(column, str(cell.text), look)


def _number(cell: Cell) -> Number | None:
    number = cell.text.number if isinstance(cell.text, Written) else None
    return number if isinstance(number, Number) and number.shown is not None else None


def _value(cell: Cell, number: Number) -> float | None:
    """The cell's own comes first: the number may have been rounded so that a column adds up."""
    value = number.value if cell.value is None else cell.value
    return value if value is not None and isfinite(value) else None


def number_format(number: Number, notation: Notation) -> str:
    """The format under which Excel rounds as the report does, with the reader's separators."""
    shown = abs(number.shown or 0)
    if number.bound:
        limit, rest = shown / (100 if number.percent else 1), number_format(number.limit, notation)
        return f'[{number.bound}{limit:.10g}]"{notation.write(number)}";{rest}'
    name = notation.powers.get(str(number.exponent))
    if number.exponent and shown and not (name and number.exponent > 0):
        # Excel puts one digit before the point, where the report may put three.
        return f"{0:.{len(str(int(shown))) - 1 + number.decimals}f}E+00"
    form = ("#,##" if number.grouped and shown >= 1000 else "") + f"{0:.{number.decimals}f}"
    if number.exponent:
        # Each comma at the end of a format divides by a thousand.
        form += "," * (number.exponent // 3) + (f'" {name}"' if shown else "")
    form += "%" if number.percent else ""
    return f"+{form};-{form}" if number.sign == "+" else form
