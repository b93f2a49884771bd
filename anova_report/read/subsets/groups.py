"""Split a source by the levels of a column, in one pass over its rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anova_report.read.arrays import level_text
from anova_report.read.bystanders import Shares
from anova_report.read.cells.numbers import number_in
from anova_report.read.keeping.digests import known
from anova_report.read.keeping.storage import Store, StoredPartition, in_runs
from anova_report.read.source import Batch, Codes, LevelNames, Source

MISSING_GROUP = "(missing)"


def split(source: Source, column: str) -> dict[str, Source]:
    """A source for each level, in declared or natural order, and last the rows without a level.

    Rows that `where` took out belong to no group, so no group counts them.
    """
    store, is_date = Store(), source.columns[column].kind == "date"
    stored: dict[str | None, list[StoredPartition]] = defaultdict(list)
    shares = Shares(source.bystanders)
    for partition in source.partitions:
        for batch in partition.batches():
            by_level = dict(_rows_by_level(_levels_of(batch, column, is_date)))
            shares.add(batch.lines, by_level)
            for level, rows in by_level.items():
                stored[level].append(store.add(take(batch, rows)))
    without_level = stored.pop(None, None)
    declared = {level: rank for rank, level in enumerate(source.columns[column].levels)}
    levels = sorted(
        filter(None, stored),
        key=lambda level: (declared.get(level, len(declared)), natural_order(level)),
    )
    groups = {level: stored[level] for level in levels}
    if without_level:
        name = MISSING_GROUP
        while name in groups:
            name = f"({name})"
        groups[name] = without_level
    digest = known(source.digest())
    return {
        name: replace(
            source,
            partitions=in_runs(partitions),
            digest=digest,
            bystanders=shares.of(name if name in stored else None),
        )
        for name, partitions in groups.items()
    }


def natural_order(level: str) -> tuple[float, list[tuple[int, str]], str]:
    """Numbers by size, then text with its digits by size: "site 2" comes before "site 10"."""
    number = number_in(level)
    parts = re.split(r"([0-9]+)", level.casefold())
    runs = [(int(part), "") if index % 2 else (0, part) for index, part in enumerate(parts)]
    return np.inf if number is None else number, runs, level


def _levels_of(batch: Batch, column: str, is_date: bool) -> Codes:
    """A column is read as numbers where the formula computes with it."""
    if column in batch.factors:
        return batch.factors[column]
    numbers = batch.numbers[column]
    values, codes = np.unique(numbers, return_inverse=True)
    levels = LevelNames(
        level_text(np.datetime64(round(value * 86_400), "s").item() if is_date else value)
        for value in values[~np.isnan(values)].tolist()
    )
    return Codes(np.where(np.isnan(numbers), -1, codes).astype(np.int32), levels)


def _rows_by_level(factor: Codes) -> Iterator[tuple[str | None, NDArray[np.intp]]]:
    order = np.argsort(factor.codes, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(factor.codes[order])) + 1):
        if len(rows):
            code = factor.codes[rows[0]]
            yield None if code < 0 else factor.levels[code], rows


def take(batch: Batch, rows: NDArray[np.intp]) -> Batch:
    return Batch(
        batch.lines[rows],
        {name: values[rows] for name, values in batch.numbers.items()},
        {name: _take_codes(factor, rows) for name, factor in batch.factors.items()},
        {name: marks[rows] for name, marks in batch.declared_missing.items()},
        marked={key: marks[rows] for key, marks in batch.marked.items()},
    )


def _take_codes(factor: Codes, rows: NDArray[np.intp]) -> Codes:
    """Only the levels in use go along, or each group would carry every other's identifiers."""
    used, codes = np.unique(np.append(factor.codes[rows], [-1]), return_inverse=True)
    levels = LevelNames(factor.levels[code] for code in used[1:].tolist())
    return Codes((codes[:-1] - 1).astype(np.int32), levels)
