"""Where a line of text may end. The macros tie a number to its unit with a no-break space."""

import re

from markupsafe import Markup

from anova_report.explain.templating.sentences import NO_BREAK

_TIED = re.compile(rf"(?<!\S)(\S+(?:{NO_BREAK}\S+)+)")


def untied(text: str) -> str:
    """For the formats that people search and paste from as plain text."""
    return text.replace(NO_BREAK, " ")


def breakable(text: str) -> Markup:
    """Free to wrap after each underscore, if it has a name that is too long to wrap whole."""
    long_name = re.search(r"\w{20}", text)
    return Markup("<wbr>").join(re.split(r"(?<=[^\W_]_)(?=[^\W_])", text) if long_name else [text])


def for_screen(text: str) -> Markup:
    """Tied by elements, since a browser would copy a no-break space as it is."""
    if NO_BREAK not in text:
        return breakable(text)
    tie = Markup('<span class="tied">{}</span>')
    parts = enumerate(_TIED.split(text))
    return Markup().join(
        tie.format(breakable(untied(part))) if index % 2 else breakable(part)
        for index, part in parts
    )
