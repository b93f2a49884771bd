"""A plot with its axes, fitted so that their numbers and titles stay inside an area."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axis import Axis

from anova_report.render.figures.canvas import Box, Canvas, ChartArea, Limits, Plot, text_style
from anova_report.render.figures.lettering import AXIS, NOTE, SMALL, TextBlock, longest_word, wrap
from anova_report.render.figures.ticks import TickPlaces, Ticks

TICK = 2.5
# From the horizontal axis to its title, past one line of numbers.
_NUMBERS_HEIGHT = TICK + 1 + NOTE.leading + 2
# The least room between two numbers.
_APART = 8.0


@dataclass(frozen=True)
class Ruler:
    """What an axis measures. With `categories`, values count them from 0."""

    limits: Limits
    title: str
    dates: bool = False
    categories: tuple[str, ...] = ()
    log: bool = False


def framed(
    canvas: Canvas, area: ChartArea, across: Ruler, up: Ruler | None, spare: Limits = (0.0, 0.0)
) -> Plot:
    """`spare` is room to keep at the left and right. Without `up`, y is that of the canvas."""
    top, bottom = area.top, area.top + area.height
    y_ticks = Ticks(canvas.notation, int(min(max(area.height / 18, 3), 7)), log=bool(up and up.log))
    y_title = wrap(up.title if up else "", AXIS, area.height)
    y_numbers = TextBlock(tuple(y_ticks.within(*up.limits).values()) if up else (), NOTE)
    left = area.left + (y_title.height + y_numbers.width + 5 + TICK if up else spare[0])
    x_ticks, box = _fitted(canvas, across, Box(left, top, area.right - spare[1], bottom), area)
    plot = Plot(canvas, box, across.limits, up.limits if up else (bottom, top))
    plot.axes.set_axis_on()
    for axis in (plot.axes.xaxis, plot.axes.yaxis):
        if axis.get_tick_params().get("gridOn"):
            axis.grid(False)
    plot.axes.yaxis.set_visible(bool(up))
    plot.axes.spines["left"].set_visible(bool(up))
    if up:
        _number(plot.axes.yaxis, y_ticks, "center")
        x, y = plot.shares((area.left + y_title.height - 2, (top + bottom) / 2))
        _name(plot.axes.yaxis, y_title, x, y)
        plot.used.append(Box(area.left, top - NOTE.size / 2, left, bottom))
    if across.categories:
        below = _name_categories(plot, across.categories) + 3
    else:
        below = bottom + _NUMBERS_HEIGHT
        _number(plot.axes.xaxis, x_ticks, "baseline")
        plot.used.append(Box.around(_number_boxes(across, x_ticks, box) or box))
    title = wrap(across.title, AXIS, max(box.width + 12, 0.8 * area.width))
    half = title.width / 2
    middle = max(min(box.middle, area.right - half), area.left + half)
    _name(plot.axes.xaxis, title, *plot.shares((middle, below + title.height - 2)))
    plot.used.append(Box(middle - half, below, middle + half, below + title.height))
    return plot


def _fitted(canvas: Canvas, ruler: Ruler, room: Box, area: ChartArea) -> tuple[Ticks, Box]:
    """The most ticks whose numbers stay well apart, in a box drawn in to keep them in the area."""
    for gaps in range(int(min(max(room.width / 24, 3), 8)), 0, -1):
        ticks, box = Ticks(canvas.notation, gaps, ruler.dates, ruler.log), room
        numbers = [] if ruler.categories else _number_boxes(ruler, ticks, box)
        if numbers:
            left = max(0, area.left - numbers[0].left)
            right = max(0, numbers[-1].right - area.right)
            box = box._replace(left=box.left + 1.6 * left, right=box.right - 1.6 * right)
            numbers = _number_boxes(ruler, ticks, box)
        if all(b.left - a.right >= _APART for a, b in pairwise(numbers)):
            return ticks, box
    return Ticks(canvas.notation, 0, ruler.dates, ruler.log), room


def _number_boxes(ruler: Ruler, ticks: Ticks, box: Box) -> list[Box]:
    labels = ticks.within(*ruler.limits)
    places = np.interp(list(labels), ruler.limits, (box.left, box.right))
    halves = (NOTE.width(label) / 2 for label in labels.values())
    pairs = zip(places, halves, strict=True)
    return [Box(x - half, box.bottom, x + half, box.bottom + _NUMBERS_HEIGHT) for x, half in pairs]


def _number(axis: Axis, ticks: Ticks, level: str) -> None:
    places = TickPlaces(ticks)
    axis.set_major_locator(places)
    axis.set_major_formatter(places.label)
    # Ticks that are made later copy the first.
    axis.majorTicks[0].label1.set(va=level, **text_style(NOTE))


def _name(axis: Axis, title: TextBlock, x: float, y: float) -> None:
    text = "\n".join(title.lines)
    axis.set_label_text(text, va="baseline", **text_style(AXIS, text))
    axis.set_label_coords(x, y)


def _name_categories(plot: Plot, names: tuple[str, ...]) -> float:
    """Flat if they fit, else on end, and then only as many as have room. Returns their bottom."""
    slot = plot.box.width / len(names)
    every = math.ceil(SMALL.leading / slot)
    room, top = every * slot - 4, plot.box.bottom + TICK + 1.5
    blocks = [wrap(name, SMALL, room, 4) for name in names[::every]]
    whole = not any(block.cut for block in blocks)
    flat = whole and all(longest_word(name, SMALL) <= room for name in names[::every])
    if not flat:
        size = (100, 2) if slot > 2 * SMALL.leading else (190, 1)
        blocks = [wrap(name, SMALL, *size) for name in names[::every]]
    labels = ["\n".join(block.lines) for block in blocks]
    style = text_style(SMALL, "".join(labels), va="top", rotation=0 if flat else 90)
    if all(len(block.lines) < 2 for block in blocks):
        # Any other spacing centres a line by its ink, so that neighbours are not level.
        style["linespacing"] = "normal"
    plot.axes.set_xticks(
        range(0, len(names), every), labels, ma="center" if flat else "right", **style
    )
    plot.axes.tick_params("x", pad=0.5)
    bottom = top + max(block.height if flat else block.width for block in blocks)
    plot.used.append(plot.box._replace(bottom=bottom))
    return bottom
