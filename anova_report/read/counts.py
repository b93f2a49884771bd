"""Weights that count identical rows: each row, given that many times."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from anova_report.errors import InputError
from anova_report.read.source import Batch, Codes, Partition, Source
from anova_report.read.table import BATCH_ROWS

MOST_ROWS = 1_000_000_000


@dataclass(frozen=True)
class _Expanded:
    """Copies have weight 1. A row whose count is not above zero stays, to be lost or refused."""

    counted: Partition
    column: str
    place: str

    def batches(self) -> Iterator[Batch]:
        for batch in self.counted.batches():
            counts = batch.numbers[self.column]
            self._check(batch)
            ends = np.cumsum(np.where(counts > 0, counts, 1).astype(np.int64))
            numbers = {**batch.numbers, self.column: np.minimum(counts, 1)}
            total = int(ends[-1]) if len(ends) else 0
            for start in range(0, max(1, total), BATCH_ROWS):
                copies = np.arange(start, min(start + BATCH_ROWS, total))
                rows = np.searchsorted(ends, copies, side="right")
                yield Batch(
                    batch.lines[rows],
                    {name: values[rows] for name, values in numbers.items()},
                    {name: Codes(f.codes[rows], f.levels) for name, f in batch.factors.items()},
                    {name: marks[rows] for name, marks in batch.declared_missing.items()},
                    0 if start else batch.excluded,
                    {key: marks[rows] for key, marks in batch.marked.items()},
                )

    def _check(self, batch: Batch) -> None:
        counts = batch.numbers[self.column]
        if (broken := (counts > 0) & (counts != np.floor(counts))).any():
            row = int(broken.argmax())
            raise InputError(
                f'The weight "{self.column}" is {counts[row]:g} at {self.place} '
                f"{batch.lines[row]}, and a count must be a whole number. Correct it, or use "
                "--weight-kind precision or survey."
            )
        if np.nansum(counts) > MOST_ROWS:
            raise InputError(
                f'The counts in "{self.column}" add up to more than {MOST_ROWS:,} rows. If they '
                "say how many people each row stands for, use --weight-kind survey."
            )


def expanded(source: Source, column: str) -> Source:
    """The copies are declared to be separate cases, so no other column can tie them together."""
    partitions = tuple(_Expanded(each, column, source.place) for each in source.partitions)
    return replace(source, partitions=partitions, bystanders=None)
