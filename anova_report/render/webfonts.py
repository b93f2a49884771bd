"""The typeface cut down to what a page needs, so that the HTML can carry it."""

from functools import lru_cache
from io import BytesIO

from fontTools import subset
from fontTools.ttLib import TTFont

from anova_report.render.templating import data_url
from anova_report.render.typeface import Face

# With these always in, the reports of a batch mostly share one subset.
_USUAL = frozenset(map(chr, range(32, 256))) | frozenset("–—‘’“”…−≈≤≥⁰⁴⁵⁶⁷⁸⁹⁻→↑↓√Σηρσω₀₁₂")


def web_font(face: Face, text: str) -> str:
    """The face as a data: address, with the characters of the text."""
    return _subset(face, _USUAL | {character for character in text if character >= " "})


@lru_cache(maxsize=12)
def _subset(face: Face, characters: frozenset[str]) -> str:
    subsetter = subset.Subsetter(subset.Options(hinting=False))
    subsetter.populate(text="".join(characters))
    output = BytesIO()
    with TTFont(face.path, recalcBBoxes=False, recalcTimestamp=False) as font:
        # Reading the kerning would take nine tenths of the time, and it hardly shows on a screen.
        # The subsetter reads even the tables that it is told to drop.
        for table in ("GSUB", "GPOS", "GDEF"):
            del font[table]
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(output)
    return data_url(output.getvalue(), "font/woff")
