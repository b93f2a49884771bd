"""Line up the numbers of a column on their decimal points, and intervals on their "to"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Measure = Callable[[str], float]

# What may follow the digits of a very large or small number.
MULTIPLE = r"\s?×\s?10[⁻⁰¹²³⁴-⁹]+|e[+−-]?\d+|\s[a-z]+illion"
_NUMBER = rf"((?:[<>≤≥≈]\s?|\w\s=\s)?[+±−-]?\d[\d,]*)((?:\.\d+)?(?:{MULTIPLE})?\s?[%°*†]*)"
_NUMBER_OR_INTERVAL = re.compile(rf"(?:{_NUMBER}(\sto\s))?{_NUMBER}")


@dataclass(frozen=True)
class Piece:
    """Text, and the blank that follows it when its cell is set flush right."""

    text: str
    gap: float = 0.0


def is_number(text: str) -> bool:
    """Whether the text is a number or an interval, which must not break across lines."""
    return _NUMBER_OR_INTERVAL.fullmatch(text) is not None


def aligned(texts: Sequence[str], measure: Measure) -> list[tuple[Piece, ...]]:
    """The pieces of each text. Words are left whole, with no gap."""
    matches = [_NUMBER_OR_INTERVAL.fullmatch(text) for text in texts]
    widths = [[measure(part) for part in match.groups("")] for match in matches if match]
    widest = [max(part) for part in zip(*widths, strict=True)]
    return [
        _pieces(match.groups(""), widest, measure) if match else (Piece(text),)
        for text, match in zip(texts, matches, strict=True)
    ]


def _pieces(parts: Sequence[str], widest: Sequence[float], measure: Measure) -> tuple[Piece, ...]:
    low_whole, low_tail, link, whole, tail = parts
    _, low_gap, _, lead, gap = (
        round(width - measure(part), 3) for width, part in zip(widest, parts, strict=True)
    )
    if not link:
        return (Piece(whole + tail, gap),)
    pieces = [Piece(low_whole + low_tail, low_gap), Piece(link, lead), Piece(whole + tail, gap)]
    return _joined(pieces)


def _joined(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """The fewest pieces, as each one costs a box in the page layout."""
    joined = [pieces[0]]
    for piece in pieces[1:]:
        if joined[-1].gap:
            joined.append(piece)
        else:
            joined[-1] = Piece(joined[-1].text + piece.text, piece.gap)
    return tuple(joined)
