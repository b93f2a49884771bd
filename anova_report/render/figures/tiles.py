"""A grid of shaded tiles, each with its number."""

from anova_report.explain.charts import Tile, Tiles
from anova_report.render.figures.canvas import HEIGHT, Box, Canvas, ChartArea, Plot
from anova_report.render.figures.lettering import LABEL, SMALL, wrap
from anova_report.render.palette import GREY, WHITE, blend, colour

_WIDEST, _PITCH, _GAP = 84.0, 21.0, 6.0
# The darkest shade still takes dark text.
_DEEPEST = 0.62


def draw(canvas: Canvas, chart: Tiles, area: ChartArea) -> None:
    down, across = len(chart.rows), len(chart.columns)
    pitch = min(_PITCH if down <= 6 else 16, 0.85 * HEIGHT / down)
    labels = [wrap(text, LABEL, 0.36 * area.width, 1 + (pitch >= _PITCH)) for text in chart.rows]
    left = area.left + max(label.width for label in labels) + _GAP
    width = min(_WIDEST, (area.right - left) / across)
    # In a triangle, each heading sits on its own column and has the empty places to its right.
    stepped = across > 1 and not any(chart.tiles[0][1:])
    heads = [
        wrap(text, SMALL, area.right - left - j * width - 2, 1)
        if stepped
        else wrap(text, SMALL, width - 2)
        for j, text in enumerate(chart.columns)
    ]
    top = area.top + max(head.height for head in heads) + _GAP / 2
    box = Box(left, top, left + width * across, top + pitch * down)
    plot = Plot(canvas, box, (0, across), (down, 0))
    filled = [(i, j, t) for i, row in enumerate(chart.tiles) for j, t in enumerate(row) if t]
    shades = [_shade(tile) for _, _, tile in filled]
    plot.boxes([(j, i, j + 1, i + 1) for i, j, _ in filled], shades, edgecolors=WHITE)
    for i, j, tile in filled:
        if not (text := wrap(tile.text, SMALL, width, 1)).cut:  # A phone may get only the shade.
            plot.write(text, left + (j + 0.5) * width, top + (i + 0.5) * pitch, "center")
    for i, label in enumerate(labels):
        plot.write(label, left - _GAP, top + (i + 0.5) * pitch, "right")
    for j, head in enumerate(heads):
        y = top + stepped * j * pitch - (head.height + _GAP) / 2
        plot.write(head, left + j * width + max(2, (width - head.width) / 2), y)


def _shade(tile: Tile) -> str:
    base = colour(int(tile.value < 0)) if tile.signed else GREY
    return blend(WHITE, base, 0.06 + (_DEEPEST - 0.06) * min(1.0, abs(tile.value)))
