"""Map and merge: the one way that work reaches the rows, on threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial, reduce
from itertools import chain, pairwise
from typing import Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

from anova_report.fit.cluster import Cluster, connect

Item = TypeVar("Item")
Result = TypeVar("Result")

# Results of more numbers than this are too large to have one for each partition.
LARGE_RESULT = 200_000
_NUMBERS_AT_ONCE = 8_000_000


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


def added(a: Any, b: Any) -> Any:
    """Tuples are added item by item."""
    return tuple(map(added, a, b)) if isinstance(a, tuple) else a + b


def _merged(
    pieces: Callable[[Item], Iterator[Result]],
    merge_all: Callable[[Iterable[Result]], Result],
    share: Sequence[Item],
) -> Result | None:
    """One task. It gives None for partitions with no rows."""
    found = chain.from_iterable(map(pieces, share))
    first = next(found, None)
    return None if first is None else merge_all(chain([first], found))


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
        size: int = 0,
    ) -> Result:
        """Merge the pieces of all partitions, of which there must be at least one.

        Where a merged result has a large `size`, in numbers, a few tasks each keep a running sum.
        """
        count, merge_all = len(partitions), partial(merge_in_order, merge=merge)
        tasks = count
        if size > LARGE_RESULT:
            tasks, merge_all = min(count, max(2, _NUMBERS_AT_ONCE // size)), partial(reduce, merge)
        ends = (count * task // tasks for task in range(tasks + 1))
        shares = [partitions[start:end] for start, end in pairwise(ends)]
        results = self.map(partial(_merged, pieces, merge_all), shares)
        return merge_all(result for result in results if result is not None)
