"""Paragraphs and lists in a text frame, and the room that they need."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from anova_report.explain.document import Block, ItemList, Paragraph, TextRun
from anova_report.render.measure import ems, wrapped

LEADING, _GAP, _INDENT = 1.2, 0.6, 1.4
# The master's typeface is not known here. A wide one takes this much more than the report's.
WIDER, BOLDER = 1.25, 1.12
_INSETS = 14.4


class SlideText(NamedTuple):
    """`depth` is 0 outside a list. Inside one, the paragraph's lead is its bullet or number."""

    depth: int
    paragraph: Paragraph


def texts(blocks: Iterable[Block]) -> Iterator[SlideText]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield SlideText(0, block)
        elif isinstance(block, ItemList):
            yield from (SlideText(depth + 1, each) for depth, each in block.paragraphs())


def lines(text: str, width: float) -> int:
    """How many it takes at this width in ems."""
    return len(wrapped(text, (width + 0.01) / WIDER, ems)) or 1


def height(passages: Sequence[SlideText], width: float, size: float) -> float:
    room = (width - _INSETS) / size
    counts = (lines(f"{p.lead} {p.text}".strip(), room - _INDENT * depth) for depth, p in passages)
    return size * sum(LEADING * count + _GAP for count in counts)


def plain(*paragraphs: str) -> list[SlideText]:
    return [SlideText(0, Paragraph(each)) for each in paragraphs if each]


def write(frame: Any, passages: Sequence[SlideText], size: float) -> None:
    frame.word_wrap = True
    for place, (depth, paragraph) in enumerate(passages):
        written = frame.add_paragraph() if place else frame.paragraphs[0]
        written.space_before, written.space_after = Pt(0), Pt(_GAP * size)
        marker = paragraph.lead if depth else ""
        _mark(written._p.get_or_add_pPr(), marker, depth, Pt(_INDENT * size))
        lead = [TextRun(f"{paragraph.lead} ", bold=True)] if paragraph.lead and not depth else []
        for each in (*lead, *(paragraph.runs or [TextRun(paragraph.text)])):
            run = written.add_run()
            run.text, run.font.size = each.text, Pt(size)
            run.font.bold, run.font.italic = each.bold or None, each.italic or None
            run.font.name = "Consolas" if each.code else None
            run.hyperlink.address = each.link or None


def _mark(properties: Any, marker: str, depth: int, indent: int) -> None:
    """python-pptx has no way to set a bullet, or to take away the master's."""
    properties.attrib.update({"marL": str(indent * depth), "indent": str(-indent * bool(marker))})
    # PowerPoint counts from 1 to 32,767, and takes any other start for damage.
    number = min(max(int(marker[:-1] or 1), 1), 32_767)
    numbered = f'buAutoNum type="arabicPeriod" startAt="{number}"'
    bullet = {"": "buNone", "•": 'buChar char="•"'}.get(marker, numbered)
    properties.append(parse_xml(f"<a:{bullet} {nsdecls('a')}/>"))
