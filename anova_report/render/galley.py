"""A report as one long column of slugs: the pieces that a page break cannot divide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from anova_report.explain.document import Block, Code, Figure, Heading, Paragraph, Section, Table
from anova_report.render import heights
from anova_report.render.edition import Edition
from anova_report.render.grid import Grid

# The identity of a section or block, then for a table its part, then its row.
Key = tuple[int, ...]

# What it costs to start a page with a slug. A page that ends a fifth short costs about 8.
_NEVER = 1000.0
_WITHIN_ONE_PAGE_SECTION = 14.0
_WITHIN_SHORT_TABLE = 12.0
_AFTER_LEAD_IN = 4.0
_WITHIN_LONG_TABLE = 1.5
_WITHIN_SECTION = 0.5
_AFTER_OPENING = -7.0

# A figure may be set this much smaller, which leaves its text above 7 points.
_FIGURE_SHRINK = 0.1


@dataclass(frozen=True)
class Slug:
    """`stretch` is how far the gaps beside it may open, and `shrink` the height that it can spare.

    `repeated` is the height of the table heads above it if it starts a page.
    """

    key: Key
    height: float
    margins: tuple[float, float] = (0.0, 0.0)
    cost: float = _WITHIN_SECTION
    stretch: tuple[float, float] = (0.0, 0.0)
    shrink: float = 0.0
    repeated: float = 0.0


class Galley:
    """Measures each block once, whatever orders are tried."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        outline = edition.outline
        self._title = Slug((), heights.title_height(outline, edition.house.logo is not None))
        blocks = (block for section in outline.document.sections for block in section.blocks)
        self._measured = {id(block): list(self._block(block)) for block in blocks}

    def slugs(self, sections: Sequence[Section]) -> list[Slug]:
        slugs = [self._title]
        for number, section in enumerate(sections):
            cost = {0: _NEVER, 1: _AFTER_OPENING}.get(number, 0.0)
            slugs.append(replace(self._heading(section), cost=cost))
            one_page = number == 0 or section.key == "geometry"
            slugs += self._body(section.blocks, _WITHIN_ONE_PAGE_SECTION * one_page)
        return slugs

    def _heading(self, section: Section) -> Slug:
        height = heights.SECTION.height(self._edition.outline.heading(section))
        before, after = heights.SECTION.margins
        if section.question:
            height += after + heights.QUESTION.height(section.question)
            after = heights.QUESTION.margins[1]
        return Slug((id(section),), height, (before, after), stretch=(22, 0))

    def _body(self, blocks: Sequence[Block], surcharge: float) -> Iterator[Slug]:
        """A heading keeps what follows it, and tries to keep more than a lone paragraph."""
        since_heading: list[Block] = []
        for block in (block for block in blocks if self._measured[id(block)]):
            first, *rest = self._measured[id(block)]
            if not since_heading:
                first = replace(first, cost=_NEVER)
            elif _leads_in(since_heading, block):
                first = replace(first, cost=_AFTER_LEAD_IN)
            for slug in (first, *rest):
                yield replace(slug, cost=slug.cost + surcharge) if surcharge else slug
            since_heading = [] if isinstance(block, Heading) else [*since_heading, block]

    def _block(self, block: Block) -> Iterator[Slug]:
        key = (id(block),)
        match block:
            case Paragraph():
                style = heights.PARAGRAPHS[block.role]
                yield Slug(key, style.height(block.text, block.lead), style.margins, stretch=(3, 0))
            case Heading():
                style = heights.HEADING
                yield Slug(key, style.height(block.text), style.margins, stretch=(14, 0))
            case Code():
                yield Slug(key, heights.code_height(block.text), heights.CODE.margins)
            case Figure():
                yield self._figure(block)
            case Table():
                for part, grid in enumerate(self._edition.grids(block)):
                    yield from self._table(block, part, grid)

    def _figure(self, figure: Figure) -> Slug:
        drawing = 72 * self._edition.image(figure, "svg").height
        height = drawing + self._caption_height(figure)
        shrink = _FIGURE_SHRINK * drawing
        return Slug((id(figure),), height, heights.FIGURE_MARGINS, stretch=(16, 16), shrink=shrink)

    def _caption_height(self, block: Table | Figure) -> float:
        return heights.CAPTION.height(block.caption, f"{self._edition.outline.label(block)}.")

    def _table(self, table: Table, part: int, grid: Grid) -> list[Slug]:
        """The caption and heads, a slug a row, and then the notes."""
        key, (before, after) = (id(table), part), heights.TABLE_MARGINS
        heads = heights.heads_height(grid) + heights.TABLE_RULES
        caption = heights.CAPTION.height("further columns") if part else self._caption_height(table)
        rows = [
            Slug((*key, n), heights.row_height(grid, line), cost=_row_cost(grid, n), repeated=heads)
            for n, line in enumerate(grid.lines)
        ]
        has_notes = table.notes and grid is self._edition.grids(table)[-1]
        notes = heights.NOTES.height(" ".join(table.notes)) if has_notes else 0.0
        return [
            Slug(key, caption + heads, (before, 0), stretch=(12, 0)),
            *rows,
            Slug((*key, len(rows)), notes, (0, after), _NEVER, stretch=(0, 12)),
        ]


def _leads_in(since_heading: Sequence[Block], block: Block) -> bool:
    """Whether the block would look lost at the top of a page, without what comes before it."""
    if isinstance(block, Paragraph):
        return block.role == "small"
    lone_paragraph = len(since_heading) == 1 and isinstance(since_heading[0], Paragraph)
    return isinstance(block, Code) or (lone_paragraph and not isinstance(block, Heading))


def _row_cost(grid: Grid, index: int) -> float:
    """Three rows stay together at either end, a subhead with its rows, and a total with its own."""
    lines = grid.lines
    at_an_end = not 3 <= index <= len(lines) - 3
    if at_an_end or lines[index - 1].role == "heading" or lines[index].role == "total":
        return _NEVER
    return _WITHIN_SHORT_TABLE if grid.short else _WITHIN_LONG_TABLE
