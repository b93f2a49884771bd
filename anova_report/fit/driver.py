"""Map and merge: the one way that work reaches the rows, on threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import chain
from typing import Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

from anova_report.fit.cluster import Cluster, connect

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy's own BLAS must be loaded to be found.

    return ThreadpoolController()


def merge_in_order(parts: Iterable[Result], merge: Callable[[Result, Result], Result]) -> Result:
    """Merge as a balanced tree, since a chain would gather rounding noise."""
    pending: list[tuple[int, Result]] = []
    for part in parts:
        height = 0
        while pending and pending[-1][0] == height:
            part, height = merge(pending.pop()[1], part), height + 1
        pending.append((height, part))
    merged = pending.pop()[1]
    while pending:
        merged = merge(pending.pop()[1], merged)
    return merged


class _Merged:
    """A task that merges one partition's pieces. It gives None for a partition with no rows."""

    def __init__(self, pieces: Callable[[Any], Iterator[Any]], merge: Callable[..., Any]) -> None:
        self.pieces = pieces
        self.merge = merge

    def __call__(self, partition: object) -> Any:
        pieces = self.pieces(partition)
        first = next(pieces, None)
        return None if first is None else merge_in_order(chain([first], pieces), self.merge)


def _on_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Only a few tasks run ahead, so results cannot pile up while the caller merges them."""
    with ThreadPoolExecutor(cores()) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 4 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class Driver:
    """Runs tasks on this machine's cores or, given a scheduler's address, on its workers."""

    def __init__(self, scheduler: str | None = None) -> None:
        self.scheduler = scheduler
        self._cluster: Cluster | None = None
        self._open = ExitStack()

    def __enter__(self) -> Self:
        if self.scheduler:
            self._cluster = self._open.enter_context(connect(self.scheduler))
        # NumPy's and SciPy's pools of threads would otherwise spin against each other and ours.
        self._open.enter_context(blas().limit(limits=1))
        return self

    def __exit__(self, *failure: object) -> None:
        self._open.close()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in the order of the items."""
        listed = list(items)
        if self._cluster is not None:
            yield from self._cluster.map(function, listed)
        elif len(listed) < 2:
            yield from map(function, listed)
        else:
            yield from _on_threads(function, listed)

    def reduce(
        self,
        pieces: Callable[[Item], Iterator[Result]],
        merge: Callable[[Result, Result], Result],
        partitions: Sequence[Item],
    ) -> Result:
        """Merge the pieces of all partitions, of which there must be at least one."""
        results: Iterator[Result | None] = self.map(_Merged(pieces, merge), partitions)
        return merge_in_order((result for result in results if result is not None), merge)
