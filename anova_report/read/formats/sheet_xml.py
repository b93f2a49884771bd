"""What calamine does not tell of a sheet: hidden rows and size in .xlsx, and merges in .ods."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from anova_report.errors import InputError

Merge = tuple[tuple[int, int], tuple[int, int]]  # Its corners, as row and column from 0.

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# calamine holds every cell between the corners, filled or not, at 32 bytes each.
_MOST_CELLS = 20_000_000
_LEAST_FILLED = 0.05
_BLOCK_BYTES = 2**22
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ROW = re.compile(rb"<(?:\w+:)?row ([^>]*)>")


def hidden_rows(path: Path, sheet: str) -> tuple[int, ...]:
    """The rows that were hidden by hand or by a filter."""
    tags = (
        tag for block in _xml(path, sheet) if b"hidden=" in block for tag in _ROW.findall(block)
    )
    hidden = (tag for tag in tags if re.search(rb'\bhidden="(1|true)"', tag))
    return tuple(int(found[1]) for tag in hidden if (found := re.search(rb'\br="(\d+)"', tag)))


def ods_merges(path: Path, sheet: str) -> Iterator[Merge]:
    """One element may stand for several rows or cells that are alike."""
    with ZipFile(path) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return
    tables = ElementTree.fromstring(content).iter(f"{_ODS}table")
    top = 0
    for row in next(t for t in tables if t.get(f"{_ODS}name") == sheet).iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            height, width = _times(cell, "rows-spanned"), _times(cell, "columns-spanned")
            if height > 1:
                yield (top, left), (top + height - 1, left + width - 1)
            left += _times(cell, "columns-repeated")
        top += _times(row, "rows-repeated")


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))


def refuse_far_cell(path: Path, sheet: str) -> None:
    """Failing to find the memory for a vast, nearly empty sheet would abort the process."""
    declared = _DIMENSION.search(next(_xml(path, sheet), b""))
    if declared and _column_number(declared[1]) * int(declared[2]) <= _MOST_CELLS:
        return
    filled, corners = 0, list[tuple[bytes, bytes]]()
    for block in _xml(path, sheet):
        cells = _FILLED_CELL.findall(block)
        filled, cells = filled + len(cells), corners + cells
        if cells:
            corners = [max(cells, key=lambda cell: (len(cell[0]), cell[0])), cells[-1]]
    area = _column_number(corners[0][0]) * int(corners[1][1]) if corners else 0
    if area > _MOST_CELLS and filled < _LEAST_FILLED * area:
        places = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in corners))
        raise InputError(
            f'Sheet "{sheet}" of {path.name} reaches to {places}, so it spans {area:,} cells, too '
            f"many to read, though only {filled:,} are filled. Clear what lies outside the table "
            "(even a space counts), or save the table as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _xml(path: Path, sheet: str) -> Iterator[bytes]:
    """The sheet's XML, in blocks of whole tags."""
    with ZipFile(path) as archive:
        if (member := _member(archive, sheet)) is None:
            return
        with archive.open(member) as stream:
            rest = b""
            while block := stream.read(_BLOCK_BYTES):
                whole, opening, tag = (rest + block).rpartition(b"<")
                rest = opening + tag
                yield whole


def _member(archive: ZipFile, sheet: str) -> str | None:
    members = {name.lower(): name for name in archive.namelist()}
    parts = [members.get(name) for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")]
    if None in parts:
        return None
    book, links = (ElementTree.fromstring(archive.read(str(part))) for part in parts)
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return members.get(str(PurePosixPath("/xl", target)).lstrip("/").lower())
