"""Rankings that are the same on every machine: sizes that differ only by rounding are tied."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")

_TIED = 1e-10


def ascending(values: NDArray[np.float64], whole: float = 0.0) -> NDArray[np.int64]:
    """Like a stable `argsort`. Give the `whole` where all the values may be mere rounding."""
    order = np.argsort(values, kind="stable")
    tie = _TIED * np.abs(values[np.isfinite(values)]).max(initial=whole)
    places = np.zeros(len(values), dtype=np.intp)
    places[order[1:]] = np.cumsum(~(np.diff(values[order]) <= tie))
    return np.argsort(places, kind="stable")


def largest_first(
    items: Iterable[Item], size: Callable[[Item], float], whole: float = 0.0
) -> list[Item]:
    """Tied items stay in the order given."""
    listed = list(items)
    sizes = np.array([size(item) for item in listed], dtype=np.float64)
    return [listed[i] for i in ascending(-sizes, whole)]
