"""A report as sentences, tables and figures, which each format only lays out.

Every string is plain text: no format may read markup into it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from anova_report.explain.charts import Chart
from anova_report.explain.wording.notation import Notation, Number, Range

ParagraphRole = Literal["body", "answer", "finding", "alert", "note", "small", "own"]


@dataclass(frozen=True)
class TextRun:
    """A stretch of a paragraph that has one look. `link` is a web or mail address."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""


@dataclass(frozen=True)
class Paragraph:
    """`lead` is a bold run-in.

    The answer opens the findings, an alert is a caveat, a note comes from --note, and "own" is
    body text from the user's templates or --text. A format that can shows `runs` for `text`.
    """

    text: str
    lead: str = ""
    role: ParagraphRole = "body"
    runs: tuple[TextRun, ...] = ()


@dataclass(frozen=True)
class ItemList:
    """The user's own list, numbered from `start` or else with bullets."""

    items: tuple[tuple["Paragraph | ItemList", ...], ...]
    start: int | None = None

    def paragraphs(self, depth: int = 0) -> Iterator[tuple[int, Paragraph]]:
        """Each with its depth, and with its number or bullet as its lead."""
        for number, item in enumerate(self.items, self.start or 0):
            marker = "•" if self.start is None else f"{number}."
            for place, part in enumerate(item):
                if isinstance(part, ItemList):
                    yield from part.paragraphs(depth + 1)
                else:
                    yield depth, replace(part, lead="" if place else marker)


@dataclass(frozen=True)
class Heading:
    text: str
    role: Literal["body", "own"] = "body"


@dataclass(frozen=True)
class Code:
    text: str
    language: Literal["shell", "r", "python"]


@dataclass(frozen=True)
class Cell:
    """`value` is the unrounded number behind `text`, as a fraction where that shows a percentage.

    `colour` puts a term's swatch before the text. `link` is a relative path to another report.
    """

    text: str | Number | Range
    value: float | None = None
    colour: int | None = None
    link: str | None = None


@dataclass(frozen=True)
class Head:
    """A column's heading. Neighbours with the same `group` share a heading above their own."""

    text: str
    numeric: bool = True
    group: str = ""


@dataclass(frozen=True)
class Row:
    """A "heading" row has one cell, which spans the table."""

    cells: tuple[Cell, ...]
    role: Literal["body", "total", "heading"] = "body"


@dataclass(frozen=True)
class Table:
    """`key` is unique in the document. With no caption it has no number.

    `detail` may be folded away on a screen.
    """

    key: str
    caption: str
    heads: tuple[Head, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    detail: bool = False
    role: Literal["body", "own"] = "body"


@dataclass(frozen=True)
class Figure:
    key: str
    caption: str
    alt: str
    chart: Chart
    detail: bool = False


@dataclass(frozen=True)
class Reorder:
    """What a screen needs to let the reader reorder the terms. Other formats leave it out.

    Sets of terms are bit masks, bit i for term i. `inside[i]` must precede term i.
    `ss_residual[mask]` is that submodel's; the first is the total. Sums are shown to `decimals`
    places, in units of ten to the `exponent`.
    """

    caption: str
    labels: tuple[str, ...]
    colours: tuple[int | None, ...]
    inside: tuple[int, ...]
    ss_residual: tuple[float, ...]
    decimals: int
    exponent: int = 0


Block = Paragraph | ItemList | Heading | Code | Table | Figure | Reorder


def is_own(block: Block) -> bool:
    """Whether the user wrote it. Even a format that abridges the report shows these."""
    return isinstance(block, ItemList) or getattr(block, "role", "") == "own"


@dataclass(frozen=True)
class Slide:
    """A `detail` says no more than another slide does in brief."""

    title: str
    blocks: tuple[Block, ...]
    detail: bool = False


@dataclass(frozen=True)
class Section:
    """`question` is what the section answers. The "appendix" has no number.

    `slides` tell it in a deck, in place of a slide for each of its tables and figures.
    """

    key: str
    title: str
    question: str
    blocks: tuple[Block, ...]
    slides: tuple[Slide, ...] = ()


@dataclass(frozen=True)
class Document:
    """`facts` are short pairs, such as ("Rows used", "1,187")."""

    title: str
    subtitle: str
    author: str | None
    created: datetime
    facts: tuple[tuple[str, str], ...]
    sections: tuple[Section, ...]
    results: Mapping[str, Any]
    notation: Notation = field(default_factory=Notation)

    @property
    def findings(self) -> tuple[Block, ...]:
        """The blocks of the section that every report has, wherever its outline puts it."""
        return next((each.blocks for each in self.sections if each.key == "findings"), ())
