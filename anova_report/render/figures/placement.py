"""Finding room for labels, so that none covers another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anova_report.render.figures.canvas import Align, Box, Floats, Plot
from anova_report.render.figures.lettering import TextBlock
from anova_report.render.palette import GREY

_ANGLES = np.arange(16) * np.pi / 8
_REACHES = np.array([4.0, 7.0, 13.0, 20.0, 30.0, 44.0, 62.0, 85.0])
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_REACHES), 1))
_DISTANCES = np.repeat(_REACHES, len(_ANGLES))
_ALONG_LEADERS = _DIRECTIONS.T[:, None] * np.linspace(_REACHES[0], _DISTANCES, 16)
# Further away than this, a label is tied to its point by a line.
_NEAR = 8.0
_THROUGH_TEXT = 200.0
_ALIGNS: tuple[Align, ...] = ("right", "center", "left")


class _Place(NamedTuple):
    cost: float
    block: TextBlock
    box: Box
    align: Align
    leader: Floats | None


@dataclass
class Labeller:
    """Puts labels one by one, each in the best free place near its point.

    A place costs its distance in points, plus the weight of all that it would cover.
    """

    bounds: Box
    places: list[_Place] = field(default_factory=list)
    taken: list[Box] = field(default_factory=list)
    _obstacles: Floats = field(default_factory=lambda: np.empty((0, 2)))
    _weights: Floats = field(default_factory=lambda: np.empty(0))

    def avoid_points(self, points: ArrayLike, weight: float) -> None:
        added = np.reshape(points, (-1, 2))
        self._obstacles = np.concatenate([self._obstacles, added])
        self._weights = np.concatenate([self._weights, np.full(len(added), weight)])

    def avoid_line(self, path: ArrayLike, weight: float) -> None:
        """`weight` is the cost of covering two points of its length."""
        x, y = np.transpose(path)
        along = np.concatenate([[0], np.cumsum(np.hypot(np.diff(x), np.diff(y)))])
        stops = np.arange(0, along[-1] + 2, 2)
        samples = np.column_stack([np.interp(stops, along, x), np.interp(stops, along, y)])
        self.avoid_points(samples, weight)

    def place(self, block: TextBlock, points: ArrayLike, towards: ArrayLike = (1, 0)) -> None:
        """Put `block` by one of `points`, if possible the first and on the side `towards`.

        With no room anywhere it is left out.
        """
        if not block.lines:
            return
        places = (self._best_place(block, point, towards) for point in np.reshape(points, (-1, 2)))
        _, best = min(enumerate(places), key=lambda pair: pair[1].cost + 3 * pair[0])
        if np.isinf(best.cost):
            return
        self.places.append(best)
        self.taken.append(best.box._replace(left=best.box.left - 5, right=best.box.right + 5))
        if best.leader is not None:
            self.avoid_line(best.leader, _THROUGH_TEXT)

    def write(self, plot: Plot, shift: ArrayLike = (0, 0), backing: float = 0.0) -> None:
        for _, block, box, align, leader in self.places:
            x = {"left": box.left, "center": box.middle, "right": box.right}[align]
            x, y = np.add((x, box.top + box.height / 2), shift)
            plot.write(block, x, y, align, backing)
            if leader is not None:
                plot.decorate(np.add(leader, shift), color=GREY, linewidth=0.4)

    def _best_place(self, block: TextBlock, point: Floats, towards: ArrayLike) -> _Place:
        anchors = point + _DIRECTIONS * _DISTANCES[:, None]
        half = np.array([block.width, block.height]) / 2
        # The label touches its anchor with the corner or edge that faces the point.
        centres = anchors + half * np.clip(2 * _DIRECTIONS, -1, 1)
        low, high = centres - half, centres + half
        costs = _DISTANCES - 6 * _DIRECTIONS @ towards + self._covered(low, high)
        costs += _THROUGH_TEXT * self._crossings(point)
        costs[~self._is_free(low, high)] = np.inf
        best = int(np.argmin(costs))
        leader = np.array([point + 3 * _DIRECTIONS[best], anchors[best]])
        box, align = Box(*low[best], *high[best]), _ALIGNS[1 + round(_DIRECTIONS[best, 0])]
        return _Place(costs[best], block, box, align, leader if _DISTANCES[best] > _NEAR else None)

    def _crossings(self, point: Floats) -> Floats:
        """For each place, how many of the boxes taken its leader would run through."""
        x, y = point[:, None, None] + _ALONG_LEADERS
        crossings = np.zeros(len(_DISTANCES))
        for left, top, right, bottom in self.taken:
            crossings += ((x > left) & (x < right) & (y > top) & (y < bottom)).any(axis=0)
        return crossings

    def _covered(self, low: Floats, high: Floats) -> Floats:
        (left, top), (right, bottom) = low.T[..., None] - 1.5, high.T[..., None] + 1.5
        x, y = self._obstacles.T
        near = (x > left.min()) & (x < right.max()) & (y > top.min()) & (y < bottom.max())
        x, y = x[near], y[near]
        inside = (x > left) & (x < right) & (y > top) & (y < bottom)
        return np.asarray(np.einsum("ij,j->i", inside, self._weights[near]))

    def _is_free(self, low: Floats, high: Floats) -> NDArray[np.bool_]:
        (left, top), (right, bottom), room = low.T, high.T, self.bounds
        free = (
            (left >= room.left)
            & (top >= room.top)
            & (right <= room.right)
            & (bottom <= room.bottom)
        )
        for box in self.taken:
            free &= (
                (right <= box.left)
                | (bottom <= box.top)
                | (left >= box.right)
                | (top >= box.bottom)
            )
        return np.asarray(free)


def spread(wanted: Sequence[float], heights: Sequence[float], top: float, bottom: float) -> Floats:
    """Centres for a column of labels: in the order wanted, moved as little as keeps them apart."""
    order = np.argsort(wanted, kind="stable")
    sizes = np.asarray(heights, dtype=float)[order]
    stacked = np.cumsum(sizes) - sizes / 2
    # Less the stacked heights, the centres need only never decrease: pool neighbours that do.
    pools: list[list[float]] = []
    for offset in np.asarray(wanted)[order] - stacked:
        pools.append([offset])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    offsets = np.array([np.mean(pool) for pool in pools for _ in pool])
    centres = np.empty(len(order))
    centres[order] = np.clip(offsets, top, bottom - sizes.sum()) + stacked
    return centres
