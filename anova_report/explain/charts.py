"""What each kind of figure shows, as plain data. Drawing it is left to `render`.

A `colour` is a position in the palette, so a term keeps its colour through the report.
None is the neutral grey. All text is shown literally.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Segment:
    """A stretch of a bar. Its `label` is written inside it if it fits."""

    value: float
    colour: int | None
    pale: bool = False
    label: str = ""


@dataclass(frozen=True)
class Bar:
    """Segments end to end from zero, with `text` after the last. A `strong` label is semibold."""

    label: str
    segments: tuple[Segment, ...]
    text: str
    strong: bool = False


@dataclass(frozen=True)
class Bars:
    """Up to about 25 bars. `legend` names the solid and the pale segments."""

    bars: tuple[Bar, ...]
    axis: str
    legend: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class WaterfallStep:
    """A bar that moves the running total by `value`, or a `total` that stands on zero."""

    label: str
    colour: int | None
    value: float
    text: str
    total: bool = False


@dataclass(frozen=True)
class Waterfall:
    """Steps from top to bottom. Any value may be negative."""

    steps: tuple[WaterfallStep, ...]
    axis: str


@dataclass(frozen=True)
class IntervalRow:
    """An estimate of None is shown by its `text` alone; bounds of None draw no whisker.

    `before` is the value without adjustment. `points` are up to a few hundred raw values.
    """

    label: str
    colour: int | None
    estimate: float | None
    low: float | None
    high: float | None
    text: str = ""
    before: float | None = None
    points: tuple[float, ...] = ()


@dataclass(frozen=True)
class Intervals:
    """A row an estimate, up to 2,000 of them, with a line at `reference` if there is one.

    `legend` names the hollow marker (`before`) and the solid one.
    """

    rows: tuple[IntervalRow, ...]
    axis: str
    reference: float | None = None
    legend: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Line:
    """A path, with a band or whiskers where it has bounds. NaN leaves a gap.

    In a panel it may be a `dashed` guide. In a profile chart it has a `label`, and may have a
    `colour` of its own.
    """

    x: tuple[float, ...]
    y: tuple[float, ...]
    label: str = ""
    dashed: bool = False
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    colour: int | None = None


@dataclass(frozen=True)
class Mark:
    """A point that is named on the plot."""

    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Panel:
    """Up to about 5,000 points (or none) with lines over them. `size` is relative, from 0 to 1.

    With `dates`, x counts days from 1970, and with `categories` it counts them from 0. Where
    `logs` says so, x or y holds logarithms to base 10, and the axis is numbered with the values.
    """

    title: str
    x_axis: str
    y_axis: str
    colour: int | None
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    lines: tuple[Line, ...] = ()
    marks: tuple[Mark, ...] = ()
    size: NDArray[np.float64] | None = None
    dates: bool = False
    logs: tuple[bool, bool] = (False, False)
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scatter:
    """One to six panels, up to three abreast."""

    panels: tuple[Panel, ...]


@dataclass(frozen=True)
class ProfileChart:
    """One to eight labelled lines. With `categories`, x counts them from 0."""

    lines: tuple[Line, ...]
    x_axis: str
    y_axis: str
    categories: tuple[str, ...] = ()
    colour: int | None = None


@dataclass(frozen=True)
class Triangle:
    """Side lengths (roots of sums of squares), their labels, and the model-to-residual angle."""

    title: str
    total: float
    model: float
    residual: float
    total_text: str
    model_text: str
    residual_text: str
    angle_text: str
    right_angled: bool


@dataclass(frozen=True)
class Triangles:
    """One to six triangles on one scale. A side may have no length."""

    triangles: tuple[Triangle, ...]


@dataclass(frozen=True)
class PlaneChart:
    """Two predictors as directions, the first along x and the second `angle` degrees round.

    `fitted` is the response's projection onto their plane. Its projections onto each
    direction are drawn from it.
    """

    labels: tuple[str, str]
    colours: tuple[int | None, int | None]
    angle: float
    angle_text: str
    fitted: tuple[float, float]
    fitted_label: str
    projection_labels: tuple[str, str]


@dataclass(frozen=True)
class Tile:
    """Shaded by a `value` from −1 to 1: by its sign and size, or in grey if it is not `signed`."""

    value: float
    text: str
    signed: bool = True


@dataclass(frozen=True)
class Tiles:
    """A grid of up to about 40 rows and 10 columns. None leaves a place empty."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    tiles: tuple[tuple[Tile | None, ...], ...]


@dataclass(frozen=True)
class SideBySide:
    """Two charts under short titles, abreast on paper and stacked on a phone.

    Each is Bars, Waterfall, Intervals, ProfileChart, PlaneChart or a Scatter of one panel.
    """

    charts: tuple["Chart", "Chart"]
    titles: tuple[str, str]


Chart = (
    Bars
    | Waterfall
    | Intervals
    | Scatter
    | ProfileChart
    | Triangles
    | PlaneChart
    | Tiles
    | SideBySide
)
