"""What the reading stage hands on: typed partitions that can be read again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from anova_report.errors import InputError
from anova_report.read.notes import NoteKind, ReadingNote

if TYPE_CHECKING:
    from anova_report.read.bystanders import Bystanders

MAX_COLUMNS = 2_000


class TooManyLevelsError(InputError):
    """Its arguments are the factors whose cells are too many to have a column each."""

    def __str__(self) -> str:
        names = " by ".join(f'"{name}"' for name in self.args)
        return (
            f"{names} has more than {MAX_COLUMNS:,} levels, and a model may have at most "
            f"{MAX_COLUMNS:,} columns. Only one factor can be absorbed, outside any interaction "
            "and not in an audit. Merge levels, or take it out of the formula (--cluster allows "
            "for rows that belong together)."
        )


def like_an_id(name: str, more: str = "") -> InputError:
    return InputError(
        f'"{name}" has more than {MAX_COLUMNS:,} levels, and hardly any repeats, as in an ID. '
        f"Take it out of the formula.{more}"
    )


class LevelNames(tuple[str, ...]):
    @cached_property
    def keys(self) -> NDArray[np.uint64]:
        """A hash of each, which stands for it across batches with no table of all the levels."""
        return np.asarray(hash_array(np.fromiter(self, object, len(self)), categorize=False))

    def places(self, known: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Where each stands among sorted keys. A search in order stays in the cache."""
        order, places = np.argsort(self.keys), np.empty(len(self), np.intp)
        places[order] = np.searchsorted(known, self.keys[order])
        return places


@dataclass(frozen=True)
class Codes:
    """A batch of a factor: positions in `levels`, or −1 where missing. Levels may go unused."""

    codes: NDArray[np.int32]
    levels: LevelNames


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of the columns in use.

    `lines` holds each row's place as the user would look it up, rising through the source.
    Numbers are finite, or NaN where missing; a date is a number of days since 1970.
    `declared_missing` marks, for columns that have any, the values that are missing by a code.
    `excluded` counts the rows that `where` took out of this batch.
    `marked` has the rows that a note is about, by its kind and column, to be counted where used.
    """

    lines: NDArray[np.int64]
    numbers: Mapping[str, NDArray[np.float64]]
    factors: Mapping[str, Codes]
    declared_missing: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    excluded: int = 0
    marked: Mapping[tuple[NoteKind, str | None], NDArray[np.bool_]] = field(default_factory=dict)


class Partition(Protocol):
    """A share of the rows: the unit of work for a thread or a worker, so it can be pickled."""

    def batches(self) -> Iterator[Batch]: ...


@dataclass(frozen=True)
class Column:
    """A column in use. `levels` is the order that the source declares, if it declares one.

    `scores` are the words that were read as numbers, lowest first: two are 0 and 1, and more
    are 1 to k.
    """

    name: str
    kind: Literal["number", "date", "factor"]
    label: str | None = None
    levels: tuple[str, ...] = ()
    unit: str | None = None
    scores: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dialect:
    """How a text file is written, so that another program can be told how to read it."""

    separator: str
    decimal: str
    header_line: int
    encoding: str


@dataclass(frozen=True)
class Source:
    """The columns in use, keyed as the caller spelt them, and their rows in order.

    `name` is safe to print: no folder and no password. `digest` gives a SHA-256 of the data.
    `place` is what `Batch.lines` counts. `format` is None for a table held in memory.
    """

    name: str
    format: str | None
    place: Literal["line", "row", "stacked row"]
    columns: Mapping[str, Column]
    partitions: tuple[Partition, ...]
    digest: Callable[[], str]
    dialect: Dialect | None = None
    reading: tuple[ReadingNote, ...] = ()
    bystanders: "Bystanders | None" = None


@dataclass(frozen=True)
class Request:
    """The columns to read: those that must be numbers, must be factors, or go by their content.

    Reading stops early if one of the `predictors` has hopelessly many levels.
    """

    numbers: tuple[str, ...] = ()
    factors: tuple[str, ...] = ()
    either: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ()
