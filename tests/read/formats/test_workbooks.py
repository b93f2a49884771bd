"""What only workbooks have: durations, hidden rows, chart sheets and far cells."""

import struct
import zipfile
from datetime import time, timedelta

import openpyxl
import pytest

from tests.read.reading import batches_of, notes_of, read, refusal, source_of, values_of

ROWS = [["g", "y"], *(["ab"[row % 2], row * 1.25] for row in range(8))]
Y = [row[1] for row in ROWS[1:]]


@pytest.fixture
def save(tmp_path):
    def save(rows, change=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_units_totals_and_notes_on_a_sheet(save):
    rows = [ROWS[0], [None, "kg"], *ROWS[1:], ["Total", sum(Y)], [], ["Weighed dry"]]
    source = source_of(save(rows))
    assert (values_of(source)["y"], source.columns["y"].unit) == (Y, "kg")
    lines = {kind: note.lines for kind, note in notes_of(source).items()}
    assert lines == {"units row": (2,), "summary rows": (11,), "footnotes": (13,)}


def test_durations_are_minutes(save):
    rows = [["t"], [timedelta(seconds=450)], [timedelta(hours=25)], [time(9, 30)]]
    assert read(save(rows))["t"] == [7.5, 1500, 570]


def test_hidden_rows_are_read_and_known(save):
    source = source_of(save(ROWS, lambda sheet: sheet.row_dimensions.group(4, 5, hidden=True)))
    (batch,) = batches_of(source)
    assert values_of(source)["y"] == Y
    assert batch.lines[batch.marked["hidden rows", None]].tolist() == [4, 5]


def test_a_far_cell_is_refused_before_the_sheet_is_held(save):
    assert "BZ1048576" in refusal(save(ROWS, lambda sheet: sheet.cell(1_048_576, 78, " ")))


def test_a_far_cell_that_is_only_formatted_does_no_harm(save):
    def format_far_cell(sheet):
        sheet.cell(1_048_576, 78).number_format = "0.00"

    assert read(save(ROWS, format_far_cell))["y"] == Y


def record(kind, body=b""):
    """A record of the binary format ([MS-XLSB] 2.1.4), with a body of under 128 bytes."""
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_a_binary_workbook_with_a_chart_sheet_and_a_merged_cell(tmp_path):
    sheets = {"chart": "chartsheets/sheet1.bin", "data": "worksheets/sheet1.bin"}
    listed = b"".join(record(156, bytes(8) + wide(name) + wide(name)) for name in sheets)
    links = "".join(f'<Relationship Id="{name}" Target="{sheets[name]}"/>' for name in sheets)
    cells = [record(6, bytes(8) + wide("y"))] + [
        record(5, bytes(8) + struct.pack("<d", y)) for y in Y
    ]
    rows = b"".join(record(0, struct.pack("<I13x", row)) + cell for row, cell in enumerate(cells))
    size = record(148, struct.pack("<4I", 0, len(Y), 0, 0))
    merged = record(177, struct.pack("<I", 1)) + record(176, struct.pack("<4I", 1, 2, 0, 0))
    merged += record(178)
    with zipfile.ZipFile(tmp_path / "book.xlsb", "w") as archive:
        archive.writestr("xl/workbook.bin", listed + record(144) + record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        archive.writestr("xl/chartsheets/sheet1.bin", record(129) + record(130))
        sheet = size + record(145) + rows + record(146) + merged + record(130)
        archive.writestr("xl/worksheets/sheet1.bin", sheet)
    assert read(tmp_path / "book.xlsb") == {"y": [Y[0], Y[0], *Y[2:]]}
    assert "has no cells" in refusal(tmp_path / "book.xlsb", sheet="chart")


def test_a_cell_merged_downwards_in_an_opendocument_sheet(tmp_path):
    def cell(value, more=""):
        kind = "string" if isinstance(value, str) else "float"
        attributes = f'office:value-type="{kind}" {more}'
        attributes += f' office:value="{value}"' * (kind == "float")
        return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"

    margin, tall = '<table:table-cell table:number-columns-repeated="2"/>', "table:number-rows-"
    rows = [cell("g") + cell("y")]
    for name, first in (("ash", 1), ("elm", 3)):
        rows += [cell(name, f'{tall}spanned="2"') + cell(first)]
        rows += ["<table:covered-table-cell/>" + cell(first + 1)]
    body = f'<table:table-row {tall}repeated="3"><table:table-cell/></table:table-row>'
    body += "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(tmp_path / "book.ods") == {"g": ["ash", "ash", "elm", "elm"], "y": [1, 2, 3, 4]}


def test_a_header_line_that_no_sheet_has_is_refused(save):
    assert "--header-line 40 is blank or beyond" in refusal(save(ROWS), header_line=40)
