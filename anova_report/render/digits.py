"""Line up the numbers of a column on their decimal points, and intervals on their "to"."""

from collections.abc import Sequence
from dataclasses import dataclass

from anova_report.explain.wording.notation import Notation, Number, Range
from anova_report.render.measure import Measure


class Written(str):
    """A cell's number as text, which keeps the record, and the places where a column lines up.

    `parts` are the two halves of an interval's low end, its link, and the halves of its high end.
    A lone number is a high end.
    """

    number: Number | Range
    parts: tuple[str, ...]


def written(number: Number | Range, notation: Notation) -> Written:
    text = Written(notation.write(number))
    text.number = number
    if isinstance(number, Range):
        text.parts = (*notation.halves(number.low), notation.range, *notation.halves(number.high))
    else:
        text.parts = ("", "", "", *notation.halves(number))
    return text


@dataclass(frozen=True)
class Piece:
    """Text, and the blank that follows it when its cell is set flush right."""

    text: str
    gap: float = 0.0


def aligned(texts: Sequence[object], measure: Measure) -> list[tuple[Piece, ...]]:
    """The pieces of each text. Words are left whole, with no gap."""
    parts = (text.parts for text in texts if isinstance(text, Written))
    widest = [max(map(measure, column)) for column in zip(*parts, strict=True)]
    return [
        _pieces(text.parts, widest, measure) if isinstance(text, Written) else (Piece(str(text)),)
        for text in texts
    ]


def _pieces(parts: Sequence[str], widest: Sequence[float], measure: Measure) -> tuple[Piece, ...]:
    low_whole, low_tail, link, whole, tail = parts
    _, low_gap, _, lead, gap = (
        round(width - measure(part), 3) for width, part in zip(widest, parts, strict=True)
    )
    low = (Piece(low_whole + low_tail, low_gap), Piece(link, lead)) if link else ()
    return (*low, Piece(whole + tail, gap))
