"""How wide text is: in ems of the report's typeface, or in a terminal's columns."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from unicodedata import combining, east_asian_width

from anova_report.render.typeface import REGULAR, Face

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

Measure = Callable[[str], float]

_UNITS_PER_EM = 1000


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_columns, text))


@lru_cache(maxsize=4096)
def ems(text: str, face: Face = REGULAR) -> float:
    """The width without kerning, which the typeface does not apply to digits."""
    return sum(_character_ems(character, face) for character in text)


def wrapped(text: str, width: float, measure: Measure = columns) -> list[str]:
    """Like `textwrap.wrap`, which takes every character to be as wide as any other."""
    lines: list[str] = []
    for word in filter(None, text.split(" ")):
        if lines and measure(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for character in word:
            if lines[-1] and measure(lines[-1] + character) > width:
                lines.append("")
            lines[-1] += character
    return lines


def _character_columns(character: str) -> int:
    if combining(character):
        return 0
    return 2 if east_asian_width(character) in ("W", "F") else 1


@cache
def _character_ems(character: str, face: Face) -> float:
    if _character_columns(character) == 2:
        return 1.0
    return _font(face).getlength(character) / _UNITS_PER_EM


@cache
def _font(face: Face) -> "FreeTypeFont":
    from PIL import ImageFont

    return ImageFont.truetype(face.path, _UNITS_PER_EM, layout_engine=ImageFont.Layout.BASIC)
