"""The frame of the charts that have a labelled row for each item, a key above and an axis below."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from anova_report.render.figures.canvas import HEIGHT, NARROW, Canvas, ChartArea, Floats, Plot
from anova_report.render.figures.frame import Ruler, framed
from anova_report.render.figures.lettering import AXIS, LABEL, NOTE, SMALL, TITLE, TextBlock, wrap
from anova_report.render.palette import GREY, colour

_GUTTER = 7.0
_AXIS_HEIGHT = 45.0
_UNLABELLED_HEIGHT = 230.0
# Rows spread out to fill an area, but no further than this.
_LOOSEST = 46.0
# Ever tighter ways to set the labels: style, share of the width, lines, and space between rows.
_WIDE = ((LABEL, 0.33, 3, 4), (LABEL, 0.44, 3, 3), (SMALL, 0.47, 2, 1), (SMALL, 0.5, 1, -1.2))
_COMPACT = ((AXIS, 0.34, 3, 4), (SMALL, 0.42, 6, 3), (SMALL, 0.5, 2, 2), (SMALL, 0.55, 1, -1.2))
_SWATCH, _KEY_GAP = 10.0, 12.0


@dataclass(frozen=True)
class LabelledRows:
    """Too many rows to label leaves `labels` empty. `height` takes in the key."""

    area: ChartArea
    key: tuple[TextBlock, ...]
    labels: tuple[TextBlock, ...]
    heights: tuple[float, ...]

    @staticmethod
    def fitted(
        area: ChartArea,
        labels: Sequence[str],
        pitch: float,
        key: Sequence[str] = (),
        strong: Sequence[bool] = (),
    ) -> "LabelledRows":
        """Rows `pitch` apart, or more where a label wraps, or less to stay on the page."""
        names = tuple(wrap(name, NOTE, area.width - _SWATCH, 2) for name in key if any(key))
        count = max(len(labels), 1)
        rows = LabelledRows(area, names, (), (_UNLABELLED_HEIGHT / count,) * count)
        room = HEIGHT - _AXIS_HEIGHT - rows._key_height - area.top
        fitting = []
        for blocks, space in _settings(labels, strong, area, room / count):
            heights = tuple(max(block.height + space, min(pitch, room / count)) for block in blocks)
            # A phone has no page to stay on.
            if sum(heights) <= room + 1e-6 or area.width == NARROW:
                fitting.append(replace(rows, labels=blocks, heights=heights))
                if fitting[-1]._cost <= (0, max(area.height, 1.3 * pitch * count)):
                    return fitting[-1]
        return min(fitting, key=lambda each: each._cost, default=rows)

    @property
    def _cost(self) -> tuple[int, float]:
        return sum(label.cut for label in self.labels), sum(self.heights)

    @property
    def _key_width(self) -> float:
        return sum(_SWATCH + name.width + _KEY_GAP for name in self.key) - _KEY_GAP

    @property
    def _key_height(self) -> float:
        combine = max if self._key_width <= self.area.width else sum
        return combine(name.height for name in self.key) + 4 if self.key else 0.0

    @property
    def height(self) -> float:
        return max(self._key_height + sum(self.heights) + 2, self.area.height, 10)

    @property
    def left(self) -> float:
        """The width of the labels."""
        return max((label.width + _GUTTER for label in self.labels), default=0.0)

    @property
    def _spread(self) -> Floats:
        spare = (self.height - self._key_height - 2 - sum(self.heights)) / max(len(self.heights), 1)
        return np.maximum(self.heights, np.minimum(np.add(self.heights, spare), _LOOSEST))

    @property
    def pitch(self) -> float:
        """The height that every row has for its marks."""
        return float(min(self._spread, default=0.0))

    @property
    def centres(self) -> Floats:
        heights = self._spread
        middle = self.area.top + (self._key_height + self.height - 2) / 2
        return np.asarray(middle - heights.sum() / 2 + heights.cumsum() - heights / 2)

    def plot(self, canvas: Canvas, ruler: Ruler, right: float, *swatches: dict[str, Any]) -> Plot:
        """The axis, the labels and the key, with `right` points to spare. y is the canvas's."""
        top = self.area.top + self._key_height
        below = self.area._replace(top=top, height=self.height - self._key_height)
        plot = framed(canvas, below, ruler, None, (self.left, right))
        for label, y in zip(self.labels, self.centres, strict=False):
            plot.write(label, self.area.left + self.left - _GUTTER, y, "right")
        abreast = self._key_width <= self.area.width
        x = max(self.area.left, min(plot.box.left, self.area.right - self._key_width))
        y = self.area.top
        for name, swatch in zip(self.key, swatches, strict=False):
            if name.lines:
                plot.decorate((x + 3.2, y + NOTE.leading / 2), **swatch)
                plot.write(name, x + _SWATCH, y + name.height / 2)
                x, y = (x + _SWATCH + name.width + _KEY_GAP, y) if abreast else (x, y + name.height)
        return plot


def key_colour(colours: Sequence[int | None]) -> str:
    """A key is grey unless all that it names has one colour."""
    return colour(colours[0]) if len(set(colours)) == 1 else GREY


def _settings(
    labels: Sequence[str], strong: Sequence[bool], area: ChartArea, room: float
) -> Iterator[tuple[tuple[TextBlock, ...], float]]:
    for style, share, lines, space in _COMPACT if area.compact else _WIDE:
        if room >= SMALL.leading - 1.2:
            styles = (replace(style, face=TITLE.face) if each else style for each in strong)
            width = share * area.width
            yield tuple(wrap(label, next(styles, style), width, lines) for label in labels), space
