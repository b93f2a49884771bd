"""Which of a document's blocks become slides, and under what titles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from anova_report.explain.document import (
    Block,
    Document,
    Figure,
    Heading,
    Paragraph,
    Section,
    Slide,
    Table,
    is_own,
)
from anova_report.explain.templating.sentences import Sentences
from anova_report.explain.templating.template_folder import settings

_LONGEST_TITLE = 110


def slides_of(document: Document, say: Sentences) -> Iterator[Slide]:
    """The user's own words are shown even in a section that outline.toml gives no slides."""
    omitted, details = settings("outline.toml", say.folder)["no_slides"], list[Slide]()
    for section in document.sections:
        own = _under_headings(section.title, list(filter(is_own, section.blocks)))
        # With several outcomes, keys end in a number, and the opening has all the findings' slides.
        kind = _kind(section)
        is_omitted = kind in omitted or kind == "findings" != section.key
        repeated = sum(_kind(each) == kind for each in document.sections) > 1
        built = section.slides or (() if is_omitted else tuple(_exhibits(section, repeated)))
        if section.key == "findings":
            yield from (*built, *own)
        elif section.key == "appendix" and details:
            details += (*own, *built)
        elif section.slides or not built or not any(each.slides for each in document.sections):
            yield from (*own, *built)
        else:
            yield from own
            details += built
    if details:
        yield from (Slide(say.slides.details(), ()), *details)


def _kind(section: Section) -> str:
    return re.sub(r"_\d+$", "", section.key)


def _exhibits(section: Section, repeated: bool) -> Iterator[Slide]:
    """What leads the section, if it has an answer, and then a slide for each table and figure."""
    blocks = [each for each in section.blocks if not is_own(each)]
    texts = [b for b in blocks if isinstance(b, Paragraph) and b.role not in ("body", "small")]
    if texts and texts[0].role == "answer" and texts[1:]:
        yield Slide(texts[0].text, tuple(texts[1:]))
    elif texts:
        yield Slide(section.title, tuple(texts))
    for block in blocks:
        if isinstance(block, Table | Figure) and not block.detail:
            if 0 < len(block.caption) <= _LONGEST_TITLE and not repeated:
                yield Slide(block.caption, (replace(block, caption=""),))
            else:
                yield Slide(section.title, (block,))


def _under_headings(title: str, blocks: Sequence[Block]) -> Iterator[Slide]:
    starts = [i for i, block in enumerate(blocks) if i == 0 or isinstance(block, Heading)]
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        first = blocks[start]
        yield Slide(first.text if isinstance(first, Heading) else title, tuple(blocks[start:end]))
