"""The findings, the main tables and the user's own paragraphs as plain text."""

import shutil
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from anova_report.explain.document import (
    Block,
    Heading,
    ItemList,
    Paragraph,
    Section,
    Table,
    is_own,
)
from anova_report.render.grid import Grid, GridEntry, GridLine, Room, grids
from anova_report.render.measure import columns, wrapped
from anova_report.render.outline import Outline
from anova_report.render.prose import untied

_MAIN_SECTIONS = ("findings", "side_by_side", "models", "sums", "audit", "change")
_PROSE_WIDTH = 100
_GUTTER = 2


def summary(outline: Outline, width: int | None = None) -> str:
    width = width or max(shutil.get_terminal_size((_PROSE_WIDTH, 24)).columns, 40)
    return untied("\n\n".join("\n".join(lines) for lines in _passages(outline, width) if lines))


def _passages(outline: Outline, width: int) -> Iterator[list[str]]:
    document, prose = outline.document, min(width, _PROSE_WIDTH)
    title = wrapped(document.title, prose)
    yield [*title, "=" * max(map(columns, title), default=0), *wrapped(document.subtitle, prose)]
    yield [line for name, value in document.facts for line in wrapped(f"{name}: {value}", prose)]
    for section in document.sections:
        shown = [block for block in section.blocks if _is_shown(block, section)]
        if section.key != "findings" and any(isinstance(b, Paragraph) or is_own(b) for b in shown):
            yield wrapped(outline.heading(section), prose)
        for block in shown:
            if isinstance(block, Table):
                yield _table(block, outline.label(block), width)
            elif isinstance(block, Paragraph | Heading):
                yield _prose(block, prose)
            elif isinstance(block, ItemList):
                yield list(_items(block, prose))


def _is_shown(block: Block, section: Section) -> bool:
    if is_own(block):
        return True
    if isinstance(block, Table):
        return section.key in _MAIN_SECTIONS and not block.detail
    if section.key == "findings":
        return True
    # What the checks found, with the options that answer it, is for the analyst at the terminal.
    return isinstance(block, Paragraph) and section.key == "trust" and bool(block.lead)


def _items(listed: ItemList, width: int) -> Iterator[str]:
    for depth, item in listed.paragraphs():
        margin = f"{'   ' * depth}{item.lead:2} "
        for place, line in enumerate(wrapped(item.text, width - len(margin))):
            yield (" " * len(margin) if place else margin) + line


def _prose(block: Paragraph | Heading, width: int) -> list[str]:
    if isinstance(block, Heading):
        return wrapped(block.text, width)
    margin = "! " if block.role == "alert" else ""
    return [margin + line for line in wrapped(f"{block.lead} {block.text}", width - len(margin))]


def _table(table: Table, label: str, width: int) -> list[str]:
    prose = min(width, _PROSE_WIDTH)
    lines = wrapped(f"{label}. {table.caption}", prose) if label else []
    for grid in grids(table, Room(width, columns, gutter=_GUTTER, swatch=0, narrowest=14)):
        lines += _grid(grid)
    return lines + [line for note in table.notes for line in wrapped(note, prose)]


def _grid(grid: Grid) -> Iterator[str]:
    widths = [int(grid.widths[0]), *(int(width) - _GUTTER for width in grid.widths[1:])]
    flush_right = [head.numeric for head in grid.heads]
    rule = "─" * _spanned(widths)
    yield rule
    yield from _groups(grid, widths)
    heads = [wrapped(head.text, width) for head, width in zip(grid.heads, widths, strict=True)]
    yield from _side_by_side(_bottom_aligned(heads), widths, flush_right)
    yield rule
    for line in grid.lines:
        if line.ruled:
            yield "╌" * len(rule)
        yield from _line(line, widths, flush_right)
    yield rule


def _groups(grid: Grid, widths: Sequence[int]) -> list[str]:
    remaining = iter(widths)
    spans = [_spanned([next(remaining) for _ in range(group.count)]) for group in grid.groups]
    cells = [
        [*(line.center(span) for line in wrapped(group.text, span)), "─" * span]
        if group.text
        else []
        for group, span in zip(grid.groups, spans, strict=True)
    ]
    return _side_by_side(_bottom_aligned(cells), spans, [False] * len(spans))


def _line(line: GridLine, widths: Sequence[int], flush_right: Sequence[bool]) -> list[str]:
    if line.role == "heading":
        return wrapped(line.entries[0].text, _spanned(widths))
    cells = [_entry(entry, width) for entry, width in zip(line.entries, widths, strict=True)]
    return _side_by_side(cells, widths, flush_right)


def _entry(entry: GridEntry, width: int) -> list[str]:
    if entry.wrap:
        return wrapped(entry.text, width)
    return ["".join(piece.text + " " * int(piece.gap) for piece in entry.pieces)]


def _spanned(widths: Sequence[int]) -> int:
    return sum(widths) + _GUTTER * (len(widths) - 1)


def _bottom_aligned(cells: Sequence[list[str]]) -> list[list[str]]:
    height = max(map(len, cells), default=0)
    return [[""] * (height - len(cell)) + cell for cell in cells]


def _side_by_side(
    cells: Sequence[list[str]], widths: Sequence[int], flush_right: Sequence[bool]
) -> list[str]:
    return [
        (" " * _GUTTER).join(map(_padded, texts, widths, flush_right)).rstrip()
        for texts in zip_longest(*cells, fillvalue="")
    ]


def _padded(text: str, width: int, flush_right: bool) -> str:
    padding = " " * (width - columns(text))
    return padding + text if flush_right else text + padding
