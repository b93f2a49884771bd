"""The styles of text, and text fitted to a width."""

import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from math import inf

from matplotlib.font_manager import FontProperties, fontManager, get_font

from anova_report.render.measure import ems
from anova_report.render.palette import INK, MUTED
from anova_report.render.typeface import FAMILY, REGULAR, SEMIBOLD, Face

LEADING = 1.15
_SPACES = re.compile(r"[ \t\r\n]+")
# A line may end at a space, or after a joint in a name such as `income_2020:region`.
# An equals sign stays with both its sides.
_BREAKS = re.compile(r"((?<!=) (?!= )|(?<=\w[_:/-])(?=\w))")


@dataclass(frozen=True)
class Style:
    size: float
    colour: str = INK
    face: Face = REGULAR

    @property
    def leading(self) -> float:
        return LEADING * self.size

    def width(self, text: str) -> float:
        return self.size * ems(text, self.face)


TITLE = Style(9, face=SEMIBOLD)
LABEL = Style(9)
AXIS = Style(8.5)
SMALL = Style(8)
STRONG = Style(8, face=SEMIBOLD)
NOTE = Style(8, MUTED)


@dataclass(frozen=True)
class TextBlock:
    """Lines of text, ready to be placed. It is `cut` if an ellipsis stands for some of it."""

    lines: tuple[str, ...]
    style: Style
    cut: bool = False

    @property
    def width(self) -> float:
        return max(map(self.style.width, self.lines), default=0.0)

    @property
    def height(self) -> float:
        return len(self.lines) * self.style.leading


@lru_cache(maxsize=1024)
def wrap(text: str, style: Style, width: float = inf, most_lines: int = 3) -> TextBlock:
    """Text too long loses its middle, since the levels of a factor often differ at their ends."""
    text = _SPACES.sub(" ", text).strip()
    short, kept = text, len(text)
    while (lines := _even_lines(short, style, width, most_lines)) is None and kept:
        kept = min(kept - 1, int(kept * most_lines * width / style.width(short)))
        short = f"{text[: kept - kept // 2].rstrip()}…{text[len(text) - kept // 2 :].lstrip()}"
    return TextBlock(tuple(filter(None, lines or ())), style, short != text)


def longest_word(text: str, style: Style) -> float:
    return max(map(style.width, _BREAKS.split(text)))


def _even_lines(text: str, style: Style, width: float, most: int) -> list[str] | None:
    """textwrap counts characters, so each count is tried and measured."""
    length = style.width(text)
    if length <= width or length > most * width * 1.1:
        return [text] if length <= width else None
    wrapper = textwrap.TextWrapper(break_long_words=longest_word(text, style) > width)
    wrapper.wordsep_re = _BREAKS
    fitting = []
    for count in range(max(1, len(text) // most), int(1.3 * len(text) * width / length) + 2):
        wrapper.width = count
        lines = wrapper.wrap(text)
        if len(lines) <= most and (widest := max(map(style.width, lines))) <= width:
            fitting.append((len(lines), widest, lines))
    return min(fitting)[2] if fitting else None


def font(style: Style, text: str = "") -> FontProperties:
    """The packaged face, with installed families for matplotlib to fall back on if it needs any."""
    others = list(dict.fromkeys(filter(None, map(_stand_in, text))))
    file = None if others else style.face.path
    return FontProperties(
        family=[FAMILY, *others], weight=style.face.weight, size=style.size, fname=file
    )


@cache
def _stand_in(character: str) -> str | None:
    if character.isascii() or get_font(REGULAR.path).get_char_index(ord(character)):
        return None
    for name, file in _installed():
        with suppress(OSError):
            if get_font(file).get_char_index(ord(character)):
                return name
    return None


@cache
def _installed() -> list[tuple[str, str]]:
    """Sans-serif first. Only a font known by name can fall back, so ours is made known too."""
    for face in (REGULAR, SEMIBOLD):
        fontManager.addfont(face.path)
    fonts = {(entry.name, entry.fname) for entry in fontManager.ttflist if entry.style == "normal"}
    return sorted(fonts, key=lambda pair: ("Last Resort" in pair[0], "Sans" not in pair[0], pair))
