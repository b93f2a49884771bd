"""Geometry to scale: directions, their marks, and a drawing labelled before it is placed."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from anova_report.render.figures.canvas import Box, Canvas, Floats, Plot
from anova_report.render.figures.placement import Labeller


@dataclass
class Diagram:
    """In points about its own origin. Its size is known only once its labels have found room."""

    labeller: Labeller
    shapes: list[tuple[Floats, dict[str, Any]]] = field(default_factory=list)

    def line(self, path: ArrayLike, colour: str, width: float, **style: Any) -> None:
        outline = {"closed": False, "fill": False, "ec": colour, "lw": width}
        self.shapes.append((np.asarray(path), outline | style))
        self.labeller.avoid_line(path, 35)

    def fill(self, corners: ArrayLike, colour: str) -> None:
        self.shapes.append((np.asarray(corners), {"fc": colour, "lw": 0}))

    def dot(self, centre: Floats, radius: float, colour: str) -> None:
        self.fill(centre + radius * heading(np.arange(0, 360, 20)).T, colour)

    @property
    def box(self) -> Box:
        labels = np.reshape([place.box for place in self.labeller.places], (-1, 2))
        drawn = np.concatenate([points for points, _ in self.shapes])
        return Box.around(np.concatenate([labels, drawn - 1, drawn + 1]))

    def draw(self, canvas: Canvas, middle: float, origin: float) -> Plot:
        """Centred on `middle`, with its origin at the level `origin`."""
        own = self.box
        shift = (middle - own.middle, origin)
        box = Box.around(np.reshape(own, (2, 2)) + shift)
        plot = Plot(canvas, box, (own.left, own.right), (own.bottom, own.top))
        for points, style in self.shapes:
            plot.axes.add_artist(Polygon(points, joinstyle="round", **style))
        self.labeller.write(plot, shift)
        return plot


def length(vector: Floats) -> float:
    return float(np.hypot(*vector))


def unit(vector: Floats) -> Floats:
    """A vector of no length is taken to point right."""
    return vector / length(vector) if length(vector) > 0 else np.array([1.0, 0.0])


def heading(degrees: ArrayLike) -> Floats:
    """Anticlockwise from the right, as seen on the page."""
    return np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])


def left_of(vector: Floats) -> Floats:
    x, y = unit(vector)
    return np.array([y, -x])


def arc(corner: Floats, first: Floats, second: Floats, radius: float) -> Floats:
    """The shorter way round from one direction to the other."""
    sweep = np.arctan2(first[0] * second[1] - first[1] * second[0], first @ second)
    angles = np.arctan2(first[1], first[0]) + sweep * np.linspace(0, 1, 17)
    return np.asarray(corner + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def square(corner: Floats, first: Floats, second: Floats, side: float) -> Floats:
    """The mark of a right angle between two directions."""
    one, other = side * unit(first), side * unit(second)
    return np.array([corner + one, corner + one + other, corner + other])
