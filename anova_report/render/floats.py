"""Move a figure that would leave a hole at the foot of a page, as a typesetter would.

CSS cannot float a figure to another page, so each move is tried by laying the pages out again.
An ordinary report has no such hole and is laid out once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any

from anova_report.explain.document import Block, Figure, Heading, Table
from anova_report.render.outline import Outline

_LARGEST_HOLE = 0.36
_MOST_TRIALS = 4


def without_holes(outline: Outline, lay_out: Callable[[Outline], Any]) -> Any:
    """The WeasyPrint document, with figures moved where that fills a page."""
    best, trials = lay_out(outline), 0
    for figure in outline.figures:
        anchor = outline.anchor(figure)
        for moved in _moves(outline, figure):
            if trials == _MOST_TRIALS or _hole_before(best.pages, anchor) <= _LARGEST_HOLE:
                break
            trial, trials = lay_out(moved), trials + 1
            if _hole_before(trial.pages, anchor) < _hole_before(best.pages, anchor):
                best, outline = trial, moved
    return best


def blank_share(page: Any) -> float:
    """The share of a page's text area that is blank below its last line or picture."""
    # WeasyPrint has no public view of a page's boxes.
    area = page._page_box
    leaves = [box for box in area.children[0].descendants() if not getattr(box, "children", ())]
    bottom = max(box.position_y + box.height for box in leaves if "::" not in box.element_tag)
    return float(1 - (bottom - area.content_box_y()) / area.height)


def _hole_before(pages: Sequence[Any], anchor: str) -> float:
    """What is blank on the page before the figure, if the figure opens its own page."""
    for before, page in pairwise(pages):
        if anchor in page.anchors and page.anchors[anchor][1] < page.height / 6:
            return blank_share(before)
    return 0.0


def _moves(outline: Outline, figure: Figure) -> Iterator[Outline]:
    document = outline.document
    for number, section in enumerate(document.sections):
        for blocks in _orders(section.blocks, figure):
            sections = list(document.sections)
            sections[number] = replace(section, blocks=blocks)
            yield replace(outline, document=replace(document, sections=tuple(sections)))


def _orders(blocks: Sequence[Block], figure: Figure) -> Iterator[tuple[Block, ...]]:
    """The figure later, and then earlier, but never past a heading or another figure."""
    if not (places := [index for index, block in enumerate(blocks) if block is figure]):
        return
    earlier, later = blocks[: places[0]], blocks[places[0] + 1 :]
    if passed := len(list(takewhile(_passable, later))):
        yield (*earlier, *later[:passed], figure, *later[passed:])
    if earlier and isinstance(earlier[-1], Table):
        yield (*earlier[:-1], figure, earlier[-1], *later)


def _passable(block: Block) -> bool:
    return not isinstance(block, Heading | Figure)
