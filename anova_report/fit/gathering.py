"""A pass over the encoded rows, whose pieces are added up."""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from typing import TypeVar

from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Rows
from anova_report.fit.driver import LARGE_RESULT, Driver, added
from anova_report.read.source import Partition
from anova_report.read.table import BATCH_ROWS

Result = TypeVar("Result")


def gather(
    piece: Callable[[Rows, Encoded], Result],
    layout: Layout,
    partitions: Sequence[Partition],
    driver: Driver,
    size: int = 0,
) -> Result:
    """`size` is that of the sum, in numbers. If that is large, so is a piece of many rows."""
    most_rows = BATCH_ROWS // 6 if size > LARGE_RESULT else BATCH_ROWS

    def pieces(partition: Partition) -> Iterator[Result]:
        return starmap(piece, layout.read(partition, most_rows))

    result: Result = driver.reduce(pieces, added, partitions, size)
    return result
