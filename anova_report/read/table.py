"""The one shape to which every format is brought: named columns and chunks of raw cells."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa

from anova_report.errors import InputError
from anova_report.read.arrays import Array, Lines, Mask
from anova_report.read.notes import ReadingNote
from anova_report.read.source import Dialect

BATCH_ROWS = 131_072


@dataclass(frozen=True)
class RawColumn:
    """What the source declares about a column.

    `untyped` says that text is the only type on offer, so that it is no sign of a factor.
    `missing` holds closed ranges of codes, and `measure` is SPSS's level of measurement,
    or "identifier" for numbers that only tell rows apart.
    """

    name: str
    untyped: bool = False
    label: str | None = None
    levels: tuple[str, ...] = ()
    value_labels: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[tuple[Any, Any], ...] = ()
    measure: str | None = None
    unit: str | None = None

    @property
    def is_grouped(self) -> bool:
        return bool(self.levels) or self.measure in ("nominal", "identifier")


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows: their places, and their cells by the column's position.

    `doubtful` gives the label of each line that looks like a row of totals. Stacked rows share
    their lines, so `numbers` tells them apart.
    """

    lines: Lines
    cells: Mapping[int, Array]
    doubtful: Mapping[int, str] = field(default_factory=dict)
    numbers: Lines | None = None

    def filter(self, kept: Mask) -> "Chunk":
        mask = pa.array(kept)
        cells = {position: array.filter(mask) for position, array in self.cells.items()}
        return self._with(cells, kept)

    def slice(self, rows: slice) -> "Chunk":
        return self._with({position: array[rows] for position, array in self.cells.items()}, rows)

    def _with(self, cells: Mapping[int, Array], rows: Any) -> "Chunk":
        numbers = None if self.numbers is None else self.numbers[rows]
        return Chunk(self.lines[rows], cells, self.doubtful, numbers)


@dataclass(frozen=True)
class Habits:
    """How the first rows write their numbers: the decimal mark, and the words for missing.

    `usual_mark` is what the format implies. `bare_na` is R's way: a quoted "NA" is a level.
    """

    mark: str | None = None
    usual_mark: str | None = "."
    missing_words: frozenset[str] = frozenset()
    bare_na: bool = False


Chunks: TypeAlias = Callable[[Sequence[int]], Iterator[Chunk]]


@dataclass(frozen=True)
class RawTable:
    """An opened source. `chunks` reads the columns at the given positions.

    `pieces`, for a format that is cheap to read again, reads the same rows in picklable shares.
    `notes` tells which rows were skipped, once all have been read.
    """

    name: str
    format: str | None
    place: Literal["line", "row"]
    variables: tuple[RawColumn, ...]
    chunks: Chunks
    digest: Callable[[], str] | None = None
    habits: Habits = Habits()
    pieces: tuple[Chunks, ...] = ()
    dialect: Dialect | None = None
    notes: Callable[[], tuple[ReadingNote, ...]] = tuple
    hidden_lines: tuple[int, ...] = ()


def digest_of_file(path: Path) -> str:
    digest = sha256()
    with path.open("rb") as file:
        # The blocks of `file_digest` are so small that it would mostly wait for other threads.
        while block := file.read(2**23):
            digest.update(block)
    return digest.hexdigest()


def unreadable(name: str, format: str, error: Exception) -> InputError:
    return InputError(
        f"{name} cannot be read as {format}: {str(error).strip().rstrip('.')}. It may be truncated "
        "or damaged, or be another kind of file than its suffix says. Save or copy it again."
    )


def missing_extra(purpose: str, extra: str) -> InputError:
    return InputError(f'{purpose} needs an extra package: pip install "anova-report[{extra}]"')


def numbered_chunks(
    batches: Iterable[Any], positions: Sequence[int], first: int = 1
) -> Iterator[Chunk]:
    """Record batches, whose columns are those at `positions`, as chunks of numbered rows."""
    for batch in batches:
        lines = np.arange(first, first + batch.num_rows)
        yield Chunk(lines, dict(zip(positions, batch.columns, strict=True)))
        first += batch.num_rows
