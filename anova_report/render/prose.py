"""Where a line of text may end."""

import re

from markupsafe import Markup, escape

from anova_report.render.digits import MULTIPLE

NO_BREAK = "\u00a0"

_DIGITS = r"\d(?:[\d,.]*\d)?%?"
# A short word after a number is taken for its unit, unless it only joins the sentence up.
_UNIT = r"(?!(?:and|or|to|of|for|in|on|at|by|is|as|the|with|when)\b)[^\W\d_]{1,10}\b"
_TIED = re.compile(
    r"\b(?:Types?|Table|Figure) [IV\d]+\b"
    rf"|(?<!\w)(?:\w{{1,2}} [=<>] |[<>] )?[+−]?{_DIGITS}(?:{MULTIPLE})?(?: {_UNIT})?"
)


def tied(text: str) -> str:
    """With no break inside "9.1 oz", "p < 0.001" or "Type III".

    The typeface has one glyph for both spaces, so a PDF's text still holds ordinary ones.
    """
    return _TIED.sub(lambda match: match[0].replace(" ", NO_BREAK), text)


def joints(text: str) -> list[str]:
    """The text cut after each underscore, if it has a name that is too long to wrap whole."""
    return re.split(r"(?<=[^\W_]_)(?=[^\W_])", text) if re.search(r"\w{20}", text) else [text]


def breakable(text: str) -> Markup:
    return Markup("<wbr>").join(joints(text))


def for_print(text: str) -> Markup:
    return breakable(tied(text))


def for_screen(text: str) -> Markup:
    """Tied by elements, since a browser would copy a no-break space as it is."""
    parts, start = [], 0
    for match in _TIED.finditer(text):
        if " " in match[0]:
            tie = Markup('<span class="tied">{}</span>').format(match[0])
            parts += [breakable(text[start : match.start()]), tie]
            start = match.end()
    return escape("").join([*parts, breakable(text[start:])])
