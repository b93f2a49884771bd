import pytest

from anova_report.explain.document import Cell, Head, Row, Table
from anova_report.explain.wording.notation import Notation, Range
from anova_report.explain.wording.numbers import Scale, count, p_value, percent
from anova_report.render.digits import aligned, written
from anova_report.render.grid import PAGE, grids
from anova_report.render.measure import columns, ems
from anova_report.render.outline import outline
from tests.render import samples


def flush_right(*items) -> list[str]:
    texts = [item if isinstance(item, str) else written(item, Notation()) for item in items]
    lines = [
        "".join(piece.text + " " * int(piece.gap) for piece in pieces)
        for pieces in aligned(texts, len)
    ]
    return [line.rjust(max(map(len, lines))) for line in lines]


def test_numbers_line_up_on_the_decimal_point():
    assert flush_right(count(1187), Scale(2)(-0.25), p_value(0), percent(0.125), "none") == [
        "1,187    ",
        "   −0.25 ",
        "  < 0.001",
        "   12.5% ",
        "     none",
    ]


def test_intervals_line_up_on_both_points():
    ends = [(Scale(2), 1.17, 2.4), (Scale(1), -11.1, -7.1), (Scale(0), 3, 120)]
    assert flush_right(*(Range(scale(low), scale(high)) for scale, low, high in ends)) == [
        "  1.17 to   2.40",
        "−11.1  to  −7.1 ",
        "  3    to 120   ",
    ]


def test_large_and_small_numbers_line_up():
    sizes = Scale(2, 9)(1.6518e11), Scale(1, 6)(2.5e6), Scale(3)(0), Scale(1, -9)(1.2e-9)
    assert flush_right(*sizes) == [
        "165.18 billion",
        "  2.5 million ",
        "  0.000       ",
        "  1.2 × 10⁻⁹  ",
    ]


def test_widths_of_text():
    assert (columns("中文ab"), columns("e\u0301")) == (6, 1)
    assert ems("−1.5中") == pytest.approx(3 * 0.497 + 0.249 + 1)


def numbers(count: int) -> Table:
    heads = (Head("Term", numeric=False), *(Head("x") for _ in range(count)))
    row = Row((Cell("a"), *(samples.number(1e4) for _ in range(count))))
    return outline(samples.document(Table("numbers", "", heads, (row,)))).tables[0]


@pytest.mark.parametrize(("count", "parts", "shrunk"), [(11, 1, 0), (13, 1, 1), (14, 2, 1)])
def test_type_shrinks_before_a_table_splits(count, parts, shrunk):
    fitted = grids(numbers(count), PAGE)
    assert (len(fitted), fitted[0].scale < 1) == (parts, shrunk)
    assert sum(fitted[0].widths) * fitted[0].scale == pytest.approx(PAGE.width)


def test_a_split_keeps_every_column_and_each_group_whole():
    [table] = outline(samples.document(samples.wide())).tables
    parts = grids(table, PAGE)
    assert [head for part in parts for head in part.heads[1:]] == list(table.heads[1:])
    assert {part.heads[0].text for part in parts} == {"Name"}
    assert {group.count for part in parts for group in part.groups[1:]} == {4}
