"""Move a figure among its neighbours where that makes better pages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from anova_report.explain.document import Block, Figure, Heading, Section, Table
from anova_report.render.edition import Edition
from anova_report.render.galley import Galley
from anova_report.render.outline import Outline
from anova_report.render.pages import Plan, plan

# A figure is best where its author put it, so a move must save a page that is an eighth short.
_WORTH_MOVING = 3.0
# Moves are tried only while some page ends a fifth short, or parts what belongs together.
_BAD_PAGE = 11.0


def arranged(edition: Edition, page_height: float) -> tuple[Outline, Plan]:
    galley, outline = Galley(edition), edition.outline
    sections = outline.document.sections
    best = plan(galley.slugs(sections), page_height)
    for figure in outline.figures:
        if best.worst < _BAD_PAGE:
            break
        for moved in _moves(sections, figure):
            trial = plan(galley.slugs(moved), page_height)
            if trial.cost < best.cost - _WORTH_MOVING:
                best, sections = trial, moved
    return replace(outline, document=replace(outline.document, sections=sections)), best


def _moves(sections: tuple[Section, ...], figure: Figure) -> Iterator[tuple[Section, ...]]:
    for number, section in enumerate(sections):
        for blocks in _orders(section.blocks, figure):
            yield (*sections[:number], replace(section, blocks=blocks), *sections[number + 1 :])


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
