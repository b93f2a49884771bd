"""Directions on the sheet, and the marks that geometry draws with them."""

import numpy as np

from anova_report.explain.figures.sheet import Floats


def length(vector: Floats) -> float:
    return float(np.hypot(*vector))


def unit(vector: Floats) -> Floats:
    """A vector of no length is taken to point right."""
    size = length(vector)
    return vector / size if size > 0 else np.array([1.0, 0.0])


def heading(degrees: float) -> Floats:
    """Anticlockwise from the right, as seen on the page."""
    return np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])


def left_of(vector: Floats) -> Floats:
    """The direction a quarter turn anticlockwise from `vector`."""
    x, y = unit(vector)
    return np.array([y, -x])


def arc(corner: Floats, first: Floats, second: Floats, radius: float) -> Floats:
    """The shorter way round from one direction to the other."""
    start = np.arctan2(first[1], first[0])
    sweep = np.arctan2(first[0] * second[1] - first[1] * second[0], first @ second)
    angles = start + sweep * np.linspace(0, 1, 17)
    return np.asarray(corner + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def square(corner: Floats, first: Floats, second: Floats, side: float) -> Floats:
    """The mark of a right angle between two directions."""
    one, other = side * unit(first), side * unit(second)
    return np.array([corner + one, corner + one + other, corner + other])


def arrowhead(tip: Floats, direction: Floats, size: float) -> Floats:
    back, wing = size * unit(direction), 0.36 * size * left_of(direction)
    return np.array([tip, tip - back + wing, tip - back - wing])
