"""The frame of the charts that have a labelled row for each item and one axis below."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from anova_report.explain.figures.lettering import LABEL, SMALL, Block, Style, wrap
from anova_report.explain.figures.sheet import HEIGHT, NARROW, Sheet

_GUTTER = 8.0
# The rest of the height is kept for the axis and a key.
_MOST_HEIGHT = HEIGHT - 58
_UNLABELLED_HEIGHT = 230.0

# Ever tighter ways to set the labels: style, width, lines, and the space between rows.
_SETTINGS: tuple[tuple[Style, float, int, float], ...] = (
    (LABEL, 150, 3, 4),
    (LABEL, 200, 3, 3),
    (SMALL, 215, 2, 1),
    (SMALL, 230, 1, -1.2),
)
_TIGHTEST = min(style.leading + space for style, _, _, space in _SETTINGS)


@dataclass(frozen=True)
class Rows:
    """Rows from y = 0 down. Too many to label leaves `labels` empty."""

    labels: tuple[Block, ...]
    heights: tuple[float, ...]

    @staticmethod
    def fitted(labels: Sequence[str], height: float, width: float) -> "Rows":
        """Rows `height` apart, or more where a label wraps, or less to stay on the page."""
        room = _MOST_HEIGHT / max(len(labels), 1)
        if width <= NARROW and room >= _TIGHTEST:
            # A phone has no page to stay on.
            blocks = tuple(wrap(label, SMALL, 0.36 * width, 8) for label in labels)
            return Rows(blocks, tuple(max(block.height + 3, height) for block in blocks))
        for style, label_width, most_lines, space in _settings(labels):
            if style.leading + space > room:
                continue
            blocks = tuple(wrap(label, style, label_width, most_lines) for label in labels)
            heights = tuple(max(block.height + space, min(height, room)) for block in blocks)
            if sum(heights) <= _MOST_HEIGHT + 1e-6:
                return Rows(blocks, heights)
        return Rows((), (_UNLABELLED_HEIGHT / len(labels),) * len(labels))

    @property
    def left(self) -> float:
        """Where the plot starts."""
        return max((label.width for label in self.labels), default=0.0) + _GUTTER

    @property
    def bottom(self) -> float:
        return sum(self.heights)

    @property
    def pitch(self) -> float:
        """The height that every row has for its marks."""
        return min(self.heights, default=0.0)

    @property
    def centres(self) -> list[float]:
        ends = accumulate(self.heights)
        return [end - height / 2 for end, height in zip(ends, self.heights, strict=True)]

    def draw_labels(self, sheet: Sheet) -> None:
        for label, y in zip(self.labels, self.centres, strict=False):
            sheet.write(label, self.left - _GUTTER, y, "end")


def _settings(labels: Sequence[str]) -> Sequence[tuple[Style, float, int, float]]:
    """Long labels start at the wider setting, which keeps them whole and the chart low."""
    style, width, most_lines, _ = _SETTINGS[0]
    crowded = any(len(wrap(label, style, width).lines) == most_lines for label in labels)
    return _SETTINGS[1:] if crowded else _SETTINGS
