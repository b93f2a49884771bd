from io import BytesIO

import openpyxl
import pytest

from anova_report.explain.document import Cell, Head, Row, Table
from anova_report.explain.wording.notation import Notation
from anova_report.explain.wording.numbers import Scale, count, p_value, percent
from anova_report.render.excel import number_format
from tests.render import samples


def workbook(files: dict[str, bytes]) -> openpyxl.Workbook:
    return openpyxl.load_workbook(BytesIO(files[".xlsx"]))


def test_a_sheet_a_table_with_unrounded_numbers(realistic):
    book = workbook(realistic)
    assert book.sheetnames == ["Summary", "1 sums", "2 effects", "3 more"]
    sums = book["1 sums"]
    assert [cell.value for cell in sums[4]][:3] == ["Height", 1, 16093.27]
    assert (sums["E4"].value, sums["C4"].number_format) == (5e-13, "#,##0.0")
    assert (sums["C2"].value, "C2:F2" in sums.merged_cells) == ("Sequential", True)
    share = book["2 effects"]["D4"]
    assert (share.value, share.number_format) == (0.0213, "0.0%")


def test_the_summary_holds_the_findings_and_links_to_each_table(realistic):
    cells = workbook(realistic)["Summary"]["A"]
    assert "Caution. Ten rows lack a smoking status." in [cell.value for cell in cells]
    links = [cell.hyperlink.location for cell in cells if cell.hyperlink]
    assert links == ["'1 sums'!A1", "'2 effects'!A1", "'3 more'!A1"]


def test_text_is_never_a_formula(hostile):
    book = workbook(hostile)
    assert [cell.value for cell in book["1 a b c"]["A"]][3:-2] == list(samples.TRICKS)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


@pytest.mark.parametrize(
    ("number", "form"),
    [
        (count(1187), "#,##0"),
        (Scale(3)(-0.074), "0.000"),
        (Scale(1)(1.5, sign=True), "+0.0;-0.0"),
        (p_value(1e-9), '[<0.001]"< 0.001";0.000'),
        (percent(0.99999), '[>0.999]"> 99.9%";0.0%'),
        (Scale(2, -9)(1.2e-9), "0.00E+00"),
        (Scale(1, -9)(1.205e-7), "0.000E+00"),
        (Scale(2, 9)(1.386246e13), '#,##0.00,,," billion"'),
        (Scale(1, 6)(12.0), "0.0,,"),
    ],
)
def test_numbers_are_shown_as_in_the_report(number, form):
    assert number_format(number, Notation()) == form


def test_a_cell_of_words_hides_no_number():
    table = Table("t", "T.", (Head("Mean"),), (Row((Cell("too few", 81234.5),)),))
    book = workbook(samples.render(samples.document(table), ".xlsx"))
    assert [cell.value for cell in book["1 t"]["A"]][2:] == ["too few"]
