"""Every column of the data, as a formula that named it would have it read."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from anova_report.errors import InputError
from anova_report.read.dataset import Dataset
from anova_report.read.source import MAX_COLUMNS, Batch, Column, Request, like_an_id

SHOWN = 5


@dataclass
class Listed:
    """`values` are the first different ones: every level, or one number more than is shown."""

    name: str
    column: Column | None = None
    refusal: str = ""
    rows: int = 0
    gaps: int = 0
    values: dict[str | float, None] = field(default_factory=dict)
    low: float = np.inf
    high: float = -np.inf

    def add(self, batch: Batch) -> None:
        if factor := batch.factors.get(self.name):
            codes = factor.codes[factor.codes >= 0]
            self.values |= dict.fromkeys(factor.levels[code] for code in np.unique(codes))
            present = len(codes)
        else:
            numbers = batch.numbers[self.name][~np.isnan(batch.numbers[self.name])]
            self.low, self.high = numbers.min(initial=self.low), numbers.max(initial=self.high)
            present = len(numbers)
            if len(self.values) <= SHOWN:
                firsts = np.sort(np.unique(numbers, return_index=True)[1])[: SHOWN + 1]
                self.values |= dict.fromkeys(numbers[firsts].tolist())
        self.rows += len(batch.lines)
        self.gaps += len(batch.lines) - present


def list_columns(dataset: Dataset) -> list[Listed]:
    listed = list(_listed(dataset, dataset.names))
    if len(listed) > 1 and len({each.refusal for each in listed}) == 1 and listed[0].refusal:
        raise InputError(listed[0].refusal)  # The fault is the file's, and no column's.
    return listed


def _listed(dataset: Dataset, names: tuple[str, ...]) -> Iterator[Listed]:
    """One refused column stops a reading of several, so those are tried again in halves."""
    try:
        yield from _read(dataset, names)
    except InputError as error:
        if half := len(names) // 2:
            yield from _listed(dataset, names[:half])
            yield from _listed(dataset, names[half:])
        else:
            yield from (Listed(name, refusal=str(error)) for name in names)


def _read(dataset: Dataset, names: tuple[str, ...]) -> list[Listed]:
    source = dataset.read(Request(either=names, predictors=names))
    listed = [Listed(name, source.columns[name]) for name in names]
    for partition in source.partitions:
        for batch in partition.batches():
            for each in listed:
                each.add(batch)
    for each in listed:
        if len(each.values) == each.rows - each.gaps > MAX_COLUMNS:
            each.refusal = str(like_an_id(each.name))
    return listed
