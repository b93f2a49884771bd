"""Point markers, as polygons of about equal visual weight."""

import numpy as np
from numpy.typing import ArrayLike

from anova_report.explain.figures.sheet import Floats


def _regular(sides: int, radius: float, turn: float) -> Floats:
    angles = 2 * np.pi * (np.arange(sides) / sides + turn)
    return np.column_stack([radius * np.sin(angles), -radius * np.cos(angles)])


# Circle, square, triangle and diamond.
_OUTLINES = (_regular(16, 1, 0), _regular(4, 1.25, 1 / 8), _regular(3, 1.4, 0), _regular(4, 1.3, 0))
KINDS = len(_OUTLINES)


def markers(centres: ArrayLike, radius: float, kind: int = 0) -> list[Floats]:
    outline = radius * _OUTLINES[kind % KINDS]
    return [centre + outline for centre in np.reshape(centres, (-1, 2))]
