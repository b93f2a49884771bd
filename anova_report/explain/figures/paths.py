"""A chart's lines as runs of points on the sheet, broken where a value is missing."""

import numpy as np

from anova_report.explain.charts import Line
from anova_report.explain.figures.scales import Scale
from anova_report.explain.figures.sheet import Floats

DASHES = (3.5, 2.5)


def x_values(lines: tuple[Line, ...]) -> list[float]:
    return [value for line in lines for value in line.x]


def y_values(lines: tuple[Line, ...]) -> list[float]:
    return [value for line in lines for value in (*line.y, *line.low, *line.high)]


def path(line: Line, across: Scale, up: Scale) -> list[Floats]:
    return _runs(across.positions(line.x), up.positions(line.y))


def band(line: Line, across: Scale, up: Scale) -> list[Floats]:
    """Outlines that go out along the lower bound and back along the upper."""
    runs = _bounds(line, across, up)
    return [np.concatenate([run[:, [0, 1]], run[::-1, [0, 2]]]) for run in runs]


def whiskers(line: Line, across: Scale, up: Scale) -> list[Floats]:
    runs = _bounds(line, across, up)
    return [np.array([(x, low), (x, high)]) for run in runs for x, low, high in run]


def _bounds(line: Line, across: Scale, up: Scale) -> list[Floats]:
    if len(line.low) == 0 or len(line.high) == 0:
        return []
    return _runs(across.positions(line.x), up.positions(line.low), up.positions(line.high))


def _runs(*columns: Floats) -> list[Floats]:
    table = np.column_stack(columns)
    present = np.flatnonzero(~np.isnan(table).any(axis=1))
    runs = np.split(present, np.flatnonzero(np.diff(present) > 1) + 1)
    return [table[run] for run in runs if len(run)]
