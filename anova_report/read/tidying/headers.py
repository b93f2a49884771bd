"""Find the rows that head a table: its names, and any questions or units that go with them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from anova_report.read.arrays import level_text
from anova_report.read.cells.strays import SPREADSHEET_ERROR, is_off_scale, looks_missing
from anova_report.read.cells.units import is_symbol
from anova_report.read.tidying.rows import Row, cell_at, has_numbers, is_filled, number_columns

_LONGEST_PREAMBLE = 10
_MOST_ROWS = 3
_LONGEST_UNIT = 20
_NO_UNIT = re.compile(r"[-–—/]*|n/?a|none|units?:?|text|id", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """`line` has the names, or most of them. `others` are the further lines of the header."""

    line: int
    names: list[str]
    others: tuple[int, ...] = ()
    units_line: int | None = None
    units: tuple[str, ...] = ()


def find_header(rows: Sequence[Row], given: int, row_names: bool) -> Header:
    """Among rows that are not blank. `given` is the user's line, or 0."""
    index = [line for line, _ in rows].index(given) if given else _names_row(rows, row_names)
    if not given and index and _needs_row_above(rows, index):
        index -= 1
    line, names = rows[index][0], _texts(rows[index][1])
    below = range(index + 1, min(index + 1 + _MOST_ROWS, len(rows) - 2))
    further = [rows[each] for each in takewhile(lambda each: _is_heading(rows, each), below)]
    numeric = number_columns(rows[index + 1 + len(further) :])
    units_line, units = None, tuple[str, ...]()
    for place, cells in further:
        if units_line is None and _are_units(_texts(cells), names, numeric):
            units_line, units = place, tuple(map(_unit, _texts(cells)))
        elif place == further[0][0]:
            names = _merged(names, _texts(cells))
    others = tuple(place for place, _ in further if place != units_line)
    return Header(line, names, others, units_line, units)


def _texts(cells: Sequence[Any]) -> list[str]:
    return [" ".join(level_text(cell).split()) if is_filled(cell) else "" for cell in cells]


def _names_row(rows: Sequence[Row], row_names: bool) -> int:
    """The first row with a name for each column that the rows below it fill."""
    start = 0
    # A comment, since more words follow; "# of visits" could be a name.
    while start + 1 < len(rows) and str(rows[start][1][0]).startswith("#"):
        if has_numbers(rows[start + 1][1]):
            break
        start += 1
    filled = [{position for position, cell in enumerate(row[1]) if is_filled(cell)} for row in rows]
    lower = filled[(start + len(filled)) // 2 :]
    uses = Counter(position for positions in lower for position in positions)
    columns = sorted(position for position, count in uses.items() if 2 * count >= len(lower))
    # Row names have no name, so their column may be bare or, in R's layout, push the rest along.
    needed = [set(columns)]
    if len(columns) > 2:
        needed += [set(columns[1:]), set(columns[:-1])][: 1 + row_names]
    full = [i for i in range(start, len(rows)) if any(wanted <= filled[i] for wanted in needed)]
    for index in full[1:]:
        if index <= start + _LONGEST_PREAMBLE and _follows_preamble(rows, index):
            return index
    first = full[0] if full else start
    return _above_data(rows, first) if has_numbers(rows[first][1]) else first


def _above_data(rows: Sequence[Row], full: int) -> int:
    """Where the first full row is data, the header above it leaves some columns unnamed."""
    numeric, index = number_columns(rows[full:]), full
    # Names such as 2023 and 2024 are numbers too, but the name of a column of text is new.
    later = {cell for _, cells in rows[full + 1 :] for cell in cells}
    words = [c for i, c in enumerate(rows[full][1]) if is_filled(c) and i not in numeric]
    least = 2 if later.issuperset(words) else (sum(map(is_filled, rows[full][1])) + 1) // 2
    while index and has_numbers(rows[index - 1][1]) and rows[index - 1][0] + 1 == rows[index][0]:
        index -= 1
    for above in range(index - 1, max(-1, index - 1 - _MOST_ROWS), -1):
        cells = rows[above][1]
        if has_numbers(cells) or (above < index - 1 and rows[above][0] + 1 < rows[above + 1][0]):
            break
        if sum(map(is_filled, cells)) + (not is_filled(cells[0])) < max(2, least):
            break
        full = above
    return full


def _follows_preamble(rows: Sequence[Row], index: int) -> bool:
    """Whether new words stand between a gap and numbers: a header under notes as wide as it."""
    line, cells = rows[index]
    below = rows[index + 1 :]
    after_gap = line > rows[index - 1][0] + 1 and bool(below) and has_numbers(below[0][1])
    if not after_gap or has_numbers(cells):
        return False
    others = (cell for _, other in (*rows[:index], *below) for cell in other)
    return set(filter(is_filled, cells)).isdisjoint(others)


def _needs_row_above(rows: Sequence[Row], index: int) -> bool:
    """Whether a full row only completes the one above: it repeats its names, or holds units."""
    (above_line, above), (line, cells) = rows[index - 1], rows[index]
    if above_line + 1 < line or sum(map(is_filled, above)) < 2 or has_numbers(above):
        return False
    names = list(filter(None, _texts(cells)))
    units = [name for name in names if is_symbol(_unit(name)) and len(name) > 1]
    return len(above) == len(cells) and (
        len(set(names)) < len(names) or 2 * len(units) >= len(names)
    )


def _is_heading(rows: Sequence[Row], index: int) -> bool:
    """Whether a row under the names describes the columns, and is not a row of data with gaps."""
    texts, body = _texts(rows[index][1]), rows[index + 1 :]
    if has_numbers(rows[index][1]) or any(map(_is_value, texts)):
        return False
    if not "".join(texts).strip("-–—"):
        return True  # A row of units in which no column has one, or a rule under the names.
    numeric = set(number_columns(body))
    over_numbers = [text for i, text in enumerate(texts) if text and i in numeric]
    others = [(i, text) for i, text in enumerate(texts) if i not in numeric and _unit(text)]
    below = [
        Counter(cell_at(cells, i) for _, cells in body[_MOST_ROWS:] or body) for i, _ in others
    ]
    if any(rows[index][1][i] in seen for (i, _), seen in zip(others, below, strict=True)):
        return False
    # A word that is new to a column of a few groups.
    new_words = sum(2 * len(seen) <= seen.total() for seen in below)
    if not numeric:
        return new_words >= 2 and 2 * sum(map(_is_question, texts)) > len(texts)
    words = {text for text in over_numbers if _unit(text) and not looks_missing(text)}
    plainly = [is_symbol(_unit(text)) or _is_question(text) or text[0] in "([" for text in words]
    return bool(words) and (all(plainly) or len(words) > 1 or not others or new_words > 1)


def _is_value(text: str) -> bool:
    return bool(SPREADSHEET_ERROR.fullmatch(text)) or is_off_scale(text)


def _is_question(text: str) -> bool:
    return text.endswith(("?", "}")) or len(text.split()) > 3


def _unit(text: str) -> str:
    unit = text[1:-1].strip() if re.fullmatch(r"[(\[].*[)\]]", text) else text
    return "" if _NO_UNIT.fullmatch(unit) else unit.removeprefix("in ")


def _are_units(texts: list[str], names: list[str], numeric: Sequence[int]) -> bool:
    """Short words over named columns of numbers, with a known unit or nothing over the rest."""
    units = {position: unit for position, text in enumerate(texts) if (unit := _unit(text))}
    if any(len(unit) > _LONGEST_UNIT or _is_question(unit) for unit in units.values()):
        return False
    if not all(cell_at(names, position) for position in units.keys() & numeric):
        return False
    only_numbers = units.keys() <= set(numeric) and len(numeric) < len(texts)
    return only_numbers or any(map(is_symbol, units.values()))


def _merged(upper: list[str], lower: list[str]) -> list[str]:
    """Names for the columns that share a heading: each one's own, or both where that repeats."""
    upper = upper + [""] * (len(lower) - len(upper))
    names, heading, uses = list(upper), "", Counter([*lower, *upper])
    for position, own in enumerate(lower):
        heading = upper[position] or heading
        spans = cell_at(upper, position + 1) == "" and bool(cell_at(lower, position + 1))
        if own and (spans or not upper[position] or upper.count(heading) > 1):
            names[position] = own if uses[own] == 1 else f"{heading} {own}".strip()
    return names
