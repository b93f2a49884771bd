"""How tall each thing is on paper, in points, without laying it out.

The sizes are those of report.css and print.css, and a test holds the two together. Text is
measured without kerning and broken at fewer places than Pango knows, so a height errs upwards.
"""

import re
from dataclasses import dataclass
from math import ceil

from anova_report.explain.figures.lettering import is_packaged
from anova_report.explain.figures.typeface import REGULAR
from anova_report.render.grid import PAGE, TABLE_POINTS, TEXT_POINTS, Grid, Line
from anova_report.render.measure import ems
from anova_report.render.outline import Outline
from anova_report.render.prose import joints, tied

TEXT_HEIGHTS = {"a4": 841.89 - 114, "letter": 792.0 - 114}
_BODY = 9.8
_ROW_LEADING = 1.22
# A system font that stands in has its own ascent, which makes its line this much taller, in ems.
_FALLBACK_LEADING = 0.12
_LOGO_ROOM = 15 * _BODY
TABLE_RULES = 1.8


@dataclass(frozen=True)
class Type:
    """A style of text. Its margins and all its `padding`, above and below, are in ems."""

    size: float
    leading: float = 1.36
    before: float = 0.0
    after: float = 0.55
    padding: float = 0.0
    width: float = TEXT_POINTS
    bold: bool = False

    def height(self, text: str, lead: str = "") -> float:
        """`lead` is bold, and opens the first line."""
        width = self.width / self.size / (PAGE.bold if self.bold else 1)
        whole = f"{lead} {tied(text)}".strip()
        count = line_count(whole, width, ems(lead) * (PAGE.bold - 1))
        return self.size * (count * _leading(self.leading, whole) + self.padding)

    @property
    def margins(self) -> tuple[float, float]:
        return self.size * self.before, self.size * self.after


_BOXED = Type(_BODY, before=0.7, after=0.7, padding=0.8, width=TEXT_POINTS - 1.6 * _BODY - 2)
PARAGRAPHS = {
    "body": Type(_BODY),
    "finding": Type(10.8),
    "small": Type(0.88 * _BODY),
    "alert": _BOXED,
    "note": _BOXED,
}
SECTION = Type(1.42 * _BODY, 1.2, before=1.3, after=0.1, bold=True)
QUESTION = Type(_BODY, after=0.65)
HEADING = Type(1.06 * _BODY, 1.25, before=1, after=0.25, bold=True)
CAPTION = Type(9, 1.3, padding=0.35)
NOTES = Type(7.8, 1.3, padding=0.4)
CODE = Type(8.5, before=0.4, after=0.9, padding=1.2, width=TEXT_POINTS - 1.8 * 8.5)
FIGURE_MARGINS = (0.9 * _BODY, 1.1 * _BODY)
TABLE_MARGINS = (9.0, 11.0)


def line_count(text: str, width: float, indent: float = 0.0, spacing: float = 0.0) -> int:
    """How many lines the text takes in `width` ems, with `spacing` added to each space."""
    count, used = 1, indent
    for word in (word for piece in joints(text) for word in re.findall(r"[^ ]+ ?| ", piece)):
        length = ems(word.rstrip(" "))
        if used > indent and used + length > width:
            count, used = count + 1, 0.0
        overflow = max(ceil((used + length) / width) - 1, 0)
        count += overflow
        used += length - overflow * width + (ems(" ") + spacing) * word.endswith(" ")
    return count


def _leading(usual: float, text: str) -> float:
    packaged = all(is_packaged(each, REGULAR) for each in set(text) if not each.isascii())
    return usual if packaged else usual + _FALLBACK_LEADING


def code_height(text: str) -> float:
    count = sum(line_count(line, CODE.width / CODE.size, spacing=0.2) for line in text.split("\n"))
    return CODE.size * (count * _leading(CODE.leading, text) + CODE.padding)


def title_height(outline: Outline, has_logo: bool) -> float:
    """The title, subtitle, byline and facts."""
    document, width = outline.document, TEXT_POINTS - _LOGO_ROOM * has_logo
    title, subtitle = (1.7, 1.0) if outline.wordy else (2.3, 1.2)
    lines = (
        (Type(title * _BODY, 1.12, padding=0.2, width=width, bold=True), document.title),
        (Type(subtitle * _BODY, 1.3, padding=0.2, width=width), document.subtitle),
        (Type(_BODY, width=width), outline.byline),
    )
    height = sum(style.height(text) for style, text in lines if text)
    return max(height, 4.7 * _BODY * has_logo) + _facts_height(document.facts)


def _facts_height(facts: tuple[tuple[str, str], ...]) -> float:
    width = TEXT_POINTS / _BODY
    rows: list[int] = []
    used = width
    for name, value in facts:
        length = max(0.82 * ems(name), PAGE.bold * ems(value)) + 2.2
        if used + length > width:
            rows, used = [*rows, 1], 0.0
        rows[-1] = max(rows[-1], line_count(value, width / PAGE.bold))
        used += length
    return _BODY * (1.8 + sum(1.4 + 1.25 * lines for lines in rows)) + 2 if rows else 0.0


def heads_height(grid: Grid) -> float:
    """The rows that every page of the table repeats."""
    widths = _text_widths(grid)
    lines = max(
        line_count(head.text, width / PAGE.bold)
        for head, width in zip(grid.heads, widths, strict=True)
    )
    start, groups = 0, 0
    for group in grid.groups:
        width = sum(grid.widths[start : start + group.count]) - PAGE.gutter
        groups = max(groups, line_count(group.text, width / PAGE.bold) if group.text else 1)
        start += group.count
    leading = _leading(_ROW_LEADING, "".join(head.text + head.group for head in grid.heads))
    height = (lines + groups) * leading + 0.6 + 0.5 * bool(groups)
    return TABLE_POINTS * grid.scale * height + 0.9


def row_height(grid: Grid, line: Line) -> float:
    widths = [sum(grid.widths)] if line.role == "heading" else _text_widths(grid)
    weight = PAGE.bold if line.role == "total" else 1
    lines = [
        line_count(entry.cell.text, width / weight, PAGE.swatch * (entry.cell.colour is not None))
        for entry, width in zip(line.entries, widths, strict=True)
        if entry.wrap and entry.cell.text
    ]
    padding = 0.7 if line.role == "heading" else 0.4
    leading = _leading(_ROW_LEADING, "".join(entry.cell.text for entry in line.entries))
    height = max(lines, default=1) * leading + padding
    return TABLE_POINTS * grid.scale * height + 0.4 * line.ruled


def _text_widths(grid: Grid) -> list[float]:
    """Each column less its padding, and a hair more, as a text may have been given just enough."""
    paddings = [0.0] + [
        PAGE.gutter + PAGE.indent * (before.numeric > head.numeric)
        for before, head in zip(grid.heads, grid.heads[1:], strict=False)
    ]
    return [width - padding + 0.01 for width, padding in zip(grid.widths, paddings, strict=True)]
