"""Real tables, ruled as the report's are, in as many parts as it takes to fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from anova_report.explain.document import Table
from anova_report.render.grid import PAGE, Grid, grids
from anova_report.render.measure import ems
from anova_report.render.slides.master import Area
from anova_report.render.slides.text import BOLDER, LEADING, WIDER, lines

_SIZES = (16, 14, 13, 12, 11)
_PADDING = 0.2
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def parts(table: Table, area: Area) -> list[tuple[Grid, float]]:
    """Each with its type size, which is the largest that needs no more slides or lines of heads."""
    options = []
    for size in _SIZES:
        room = replace(
            PAGE, width=area.width / size, smallest=1, bold=BOLDER, measure=lambda t: WIDER * ems(t)
        )
        pages = (page for grid in grids(table, room) for page in _pages(grid, area.height / size))
        options.append([(page, float(size)) for page in pages])
    return min(
        options, key=lambda parts: (len(parts), sum(_heights(replace(parts[0][0], lines=()))))
    )


def _pages(grid: Grid, room: float) -> Iterator[Grid]:
    heights, heads = _heights(grid), 1 + bool(grid.groups)
    start, used = 0, sum(heights[:heads])
    for place, height in enumerate(heights[heads:]):
        following = heights[heads + place + 1 :][:1] * (grid.lines[place].role == "heading")
        if place > start and used + height + sum(following) > room:
            yield replace(grid, lines=grid.lines[start:place])
            start, used = place, sum(heights[:heads])
        used += height
    yield replace(grid, lines=grid.lines[start:])


def _rows(grid: Grid) -> Iterator[Sequence[tuple[str, int, int]]]:
    """Each cell's text, its first column, and the one after its last."""
    counts = [group.count for group in grid.groups]
    if counts:
        yield [(g.text, sum(counts[:i]), sum(counts[: i + 1])) for i, g in enumerate(grid.groups)]
    yield [(head.text, i, i + 1) for i, head in enumerate(grid.heads)]
    for line in grid.lines:
        span = len(grid.heads) if line.role == "heading" else 1
        yield [(entry.text, i, i + span) for i, entry in enumerate(line.entries)]


def _heights(grid: Grid) -> list[float]:
    def count(text: str, start: int, end: int, is_head: bool) -> int:
        room = sum(grid.widths[start:end]) - PAGE.gutter * bool(start)
        return lines(text, room / BOLDER if is_head else room)

    return [
        LEADING * max(count(*cell, place <= bool(grid.groups)) for cell in row) + 2 * _PADDING
        for place, row in enumerate(_rows(grid))
    ]


def draw(slide: Any, grid: Grid, size: float, area: Area) -> float:
    """Gives the height that it takes."""
    heights, heads = _heights(grid), 1 + bool(grid.groups)
    frame = slide.shapes.add_table(len(heights), len(grid.heads), *area.lengths)
    table = frame.table
    table.horz_banding = False
    frame.element.xpath(".//a:tableStyleId")[0].text = _NO_STYLE
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = Pt(width * size)
    roles = ["group"] * (heads - 1) + ["head"] + [line.role for line in grid.lines]
    for place, (cells, role) in enumerate(zip(_rows(grid), roles, strict=True)):
        table.rows[place].height = Pt(heights[place] * size)
        for column in range(len(grid.heads)):
            cell = table.cell(place, column)
            _set(cell, size, column, role, grid.heads[column].numeric)
            _rule(cell, top=place == 0, bottom=role == "head" or place == len(heights) - 1)
        for text, start, end in cells:
            if end - start > 1:
                table.cell(place, start).merge(table.cell(place, end - 1))
            run = table.cell(place, start).text_frame.paragraphs[0].add_run()
            run.text, run.font.size = text or " ", Pt(size)
            run.font.bold, run.font.italic = role not in ("body", "heading"), role == "heading"
    return sum(heights) * size


def _set(cell: Any, size: float, column: int, role: str, numeric: bool) -> None:
    cell.margin_left = Pt(PAGE.gutter * size * bool(column and not numeric))
    cell.margin_right = 0
    cell.margin_top = cell.margin_bottom = Pt(_PADDING * size)
    cell.vertical_anchor = MSO_ANCHOR.BOTTOM if role in ("group", "head") else MSO_ANCHOR.TOP
    paragraph = cell.text_frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.RIGHT if numeric and role != "heading" else PP_ALIGN.LEFT
    if role == "group":
        paragraph.alignment = PP_ALIGN.CENTER
    # A cell that is merged away stays empty, and would keep its row as tall as 18-point type.
    paragraph._p.append(parse_xml(f'<a:endParaRPr {nsdecls("a")} sz="{size * 100:.0f}"/>'))


def _rule(cell: Any, top: bool, bottom: bool) -> None:
    for side in "T" * top + "B" * bottom:
        ink = '<a:solidFill><a:schemeClr val="tx1"/></a:solidFill>'
        rule = f'<a:ln{side} {nsdecls("a")} w="9525">{ink}</a:ln{side}>'
        cell._tc.get_or_add_tcPr().append(parse_xml(rule))
