"""A figure while it is laid out: in points, with y running down, and cropped when it is done."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator
from numpy.typing import ArrayLike, NDArray

from anova_report.explain.wording.notation import Notation
from anova_report.render.figures.lettering import LEADING, Style, TextBlock, font
from anova_report.render.palette import WHITE

Floats = NDArray[np.float64]
Limits = tuple[float, float]
Align = Literal["left", "center", "right"]

# What a chart may fill: with the margin, 6.5 by 8 inches, or 3.5 inches across on a phone.
_MARGIN = 2.0
WIDTH, HEIGHT, NARROW = (72 * inches - 2 * _MARGIN - 2 for inches in (6.5, 8, 3.5))
_SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}
# matplotlib spaces lines by the face's ascent and descent, which come to this many ems.
_FACE_HEIGHT = 1.326


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @staticmethod
    def around(points: ArrayLike) -> "Box":
        """Of points, or of other boxes."""
        x, y = np.reshape(points, (-1, 2)).T
        return Box(float(x.min()), float(y.min()), float(x.max()), float(y.max()))


class ChartArea(NamedTuple):
    """Where a chart goes. `height` runs down to its horizontal axis; at 0 the chart chooses."""

    left: float
    top: float
    width: float
    height: float = 0.0

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def compact(self) -> bool:
        return self.width <= NARROW


class Canvas:
    """On a figure that has been drawn on before, the Axes are wiped and used again.

    Making an Axes and its ticks takes longer than drawing a chart on them.
    """

    def __init__(self, notation: Notation, figure: Figure) -> None:
        self.figure, self.notation = figure, notation
        self.plots: list[Plot] = []
        for axes in figure.axes:
            axes.set_visible(False)
            if isinstance(axes.xaxis.get_major_locator(), FixedLocator):
                axes.remove()  # The names of categories leave their style on the ticks.

    def blank_axes(self) -> Axes:
        spare = self.figure.axes[len(self.plots) :]
        axes = spare[0] if spare else self.figure.add_axes((0, 0, 1, 1))
        for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.texts):
            artist.remove()
        axes.title.set_text("")
        axes.patch.set_visible(False)
        axes.set_axis_off()
        axes.set_visible(True)
        return axes

    @property
    def used(self) -> Box:
        return Box.around([box for plot in self.plots for box in plot.used] or [(0, 0)])

    @property
    def parts(self) -> list[Box]:
        """What each plot takes up with its text, from the corner of the cropped figure."""
        left, top, _, _ = self.used
        shift = np.array([-left, -top, 2 * _MARGIN - left, 2 * _MARGIN - top])
        return [Box(*(shift + Box.around(plot.used))) for plot in self.plots]

    def crop(self) -> None:
        used = self.used
        width, height = (math.ceil(size + 2 * _MARGIN) for size in (used.width, used.height))
        self.figure.set_size_inches(width / 72, height / 72)
        for plot in self.plots:
            x, y = plot.box.left - used.left + _MARGIN, plot.box.bottom - used.top + _MARGIN
            size = plot.box.width / width, plot.box.height / height
            plot.axes.set_position((x / width, 1 - y / height, *size))


class Plot:
    """An Axes, and its place on the canvas. `y_limits` run from the bottom to the top."""

    def __init__(self, canvas: Canvas, box: Box, x_limits: Limits, y_limits: Limits) -> None:
        self.box, self.used = box, [box]
        self.axes = canvas.blank_axes()
        self.axes.set_xlim(x_limits)
        self.axes.set_ylim(y_limits)
        self._start = np.array([x_limits[0], y_limits[0]])
        self._span = np.array([x_limits[1], y_limits[1]]) - self._start
        canvas.plots.append(self)

    def at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Where data lie on the canvas."""
        shares = (np.stack(np.broadcast_arrays(x, y), axis=-1) - self._start) / self._span
        box = self.box
        return np.asarray((box.left, box.bottom) + shares * (box.width, -box.height))

    def shares(self, points: ArrayLike) -> Floats:
        """Where points of the canvas lie, as shares of the Axes."""
        box = self.box
        return np.asarray(np.subtract(points, (box.left, box.bottom)) / (box.width, -box.height))

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, width: float, **style: Any) -> None:
        self.axes.add_line(Line2D(np.ravel(x), np.ravel(y), lw=width, color=colour, **style))

    def strokes(
        self, x: tuple[Any, Any], y: tuple[Any, Any], colour: str, width: float, **style: Any
    ) -> None:
        """Straight lines as one artist. `x` and `y` are their starts and their ends."""
        x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.nan)
        if np.isfinite(x0 + x1 + y0 + y1).any():
            xs, ys = np.column_stack([x0, x1, gap]), np.column_stack([y0, y1, gap])
            self.line(xs, ys, colour, width, **style)

    def boxes(self, boxes: ArrayLike, fills: Sequence[str], **style: Any) -> None:
        """Rectangles as one artist, each given as left, top, right and bottom."""
        corners = np.reshape(boxes, (-1, 4))[:, [(0, 1), (2, 1), (2, 3), (0, 3)]]
        shapes = PolyCollection(list(corners), facecolors=fills, joinstyle="miter", **style)
        self.axes.add_collection(shapes)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, size: float, **style: Any) -> None:
        plain: dict[str, Any] = {"marker": "o", "markeredgewidth": 0, "zorder": 2.5}
        self.line(x, y, colour, 0, markersize=size, linestyle="none", **(plain | style))

    def decorate(self, points: ArrayLike, **style: Any) -> None:
        """A line or marker that is no part of the data, at points of the canvas."""
        x, y = self.shares(np.reshape(points, (-1, 2))).T
        self.axes.add_artist(Line2D(x, y, transform=self.axes.transAxes, clip_on=False, **style))

    def write(
        self, block: TextBlock, x: float, y: float, align: Align = "left", backing: float = 0.0
    ) -> None:
        """Centred on y. `backing` is the opacity of white behind it."""
        back = {"fc": WHITE, "lw": 0, "alpha": backing, "pad": 0.3} if backing else None
        top = y - block.height / 2
        # A line at a time, since matplotlib spaces the lines of one text by their ink.
        for number, line in enumerate(block.lines):
            baseline = top + (number + 0.5) * block.style.leading + 0.32 * block.style.size
            across, up = self.shares((x, baseline))
            style = text_style(block.style, line, ha=align, bbox=back)
            self.axes.text(across, up, line, transform=self.axes.transAxes, **style)
        if block.lines:
            left = x - block.width * _SHARE_BEFORE[align]
            self.used.append(Box(left, top, left + block.width, top + block.height))

    def entitle(self, title: TextBlock, left: float, bottom: float) -> None:
        if title.lines:
            text = "\n".join(title.lines)
            x, y = self.shares((left, bottom - 0.25 * title.style.size))
            self.axes.set_title(text, x=x, y=y, pad=0, ha="left", **text_style(title.style, text))
            self.used.append(Box(left, bottom - title.height, left + title.width, bottom))


def text_style(style: Style, text: str = "", **more: Any) -> dict[str, Any]:
    more |= {"fontproperties": font(style, text), "color": style.colour}
    return more | {"linespacing": LEADING / _FACE_HEIGHT}


def abreast(count: int) -> int:
    """Panels in a row: up to three, but four make a square."""
    return 2 if count == 4 else max(1, min(count, 3))
