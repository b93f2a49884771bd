"""A chart record in, an image out."""

import math
from dataclasses import dataclass
from typing import Literal

from anova_report.explain import charts
from anova_report.explain.figures import (
    intervals,
    plane,
    profiles,
    scatter,
    shares,
    triangles,
    waterfall,
)
from anova_report.explain.figures.png import png
from anova_report.explain.figures.sheet import MARGIN, Box, Sheet
from anova_report.explain.figures.svg import svg


@dataclass(frozen=True)
class Image:
    """A file's bytes, and the size in inches at which its text prints at 8 to 9 points."""

    data: bytes
    width: float
    height: float


def draw(chart: charts.Chart, kind: Literal["svg", "png"]) -> Image:
    """The chart in at most 6.5 by 8 inches. The same chart always gives the same bytes."""
    sheet = lay_out(chart)
    box = canvas(sheet)
    data = svg(sheet, box) if kind == "svg" else png(sheet, box)
    return Image(data, box.width / 72, box.height / 72)


def lay_out(chart: charts.Chart) -> Sheet:
    match chart:
        case charts.Shares():
            return shares.lay_out(chart)
        case charts.Waterfall():
            return waterfall.lay_out(chart)
        case charts.Intervals():
            return intervals.lay_out(chart)
        case charts.Scatter():
            return scatter.lay_out(chart)
        case charts.Profiles():
            return profiles.lay_out(chart)
        case charts.Triangles():
            return triangles.lay_out(chart)
        case charts.Plane():
            return plane.lay_out(chart)


def canvas(sheet: Sheet) -> Box:
    """All that is on the sheet and a margin, in whole points."""
    left, top, right, bottom = sheet.box.padded(MARGIN)
    return Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))
