"""Keep what has been parsed for further passes: in memory at first, then in a temporary file."""

import pickle
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import IO, Any, TypeVar

from anova_report.errors import AnovaReportError
from anova_report.read.arrays import Array, Lines
from anova_report.read.source import Batch
from anova_report.read.table import BATCH_ROWS, Chunk, RawTable

Item = TypeVar("Item")

MEMORY_BYTES = 32 * 2**20
_UNWRITTEN_BYTES = 24 * 2**20


class Store:
    """It may take this `share` of the memory for rows.

    The file has no name, so not even a killed run leaves it behind.
    """

    def __init__(self, share: float = 1.0) -> None:
        self._room = share * MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        # Writing can take as long as parsing, so it has a thread of its own.
        self._writer = ThreadPoolExecutor(1)
        self._unwritten: deque[tuple[Future[int], float]] = deque()  # With the room before each.

    def keep(self, item: Item, size: int) -> Callable[[], Item]:
        """A function that gives the item back, and takes it along to any other process."""
        self._room -= size
        if self._room >= 0:
            return _Held(item)
        while self._unwritten and self._unwritten[0][1] - self._room > _UNWRITTEN_BYTES:
            self._unwritten.popleft()[0].result()
        start = self._writer.submit(self._write, item)
        self._unwritten.append((start, self._room + size))
        return _Written(self, start)

    def add(self, batch: Batch) -> "StoredPartition":
        size = 8 * len(batch.lines) * (1 + len(batch.numbers) + len(batch.factors))
        size += 64 * sum(len(factor.levels) for factor in batch.factors.values())
        return StoredPartition((self.keep(batch, size),), len(batch.lines))

    def finish(self) -> None:
        """Waits for the last writes, of which any may have failed."""
        while self._unwritten:
            self._unwritten.popleft()[0].result()
        self._writer.shutdown()

    def read(self, start: int) -> Any:
        assert self._file is not None
        with self._lock, _needing_room():  # Seeking, too, tries a failed write again.
            self._file.seek(start)
            return pickle.load(self._file)

    def _write(self, item: object) -> int:
        with _needing_room():
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the store)
                weakref.finalize(self, _discard, self._file)
            with self._lock:
                start = self._file.seek(0, 2)
                pickle.dump(item, self._file, protocol=5)
                self._file.flush()
        return start


@contextmanager
def _needing_room() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AnovaReportError(
            f"The parsed rows cannot be kept in the temporary folder: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from error


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing tries a failed write again.
        file.close()


@dataclass(frozen=True)
class _Held:
    item: Any

    def __call__(self) -> Any:
        return self.item


@dataclass(frozen=True)
class _Written:
    store: Store
    start: Future[int]

    def __call__(self) -> Any:
        return self.store.read(self.start.result())

    def __reduce__(self) -> tuple[Any, ...]:
        return _Held, (self(),)


@dataclass(frozen=True)
class StoredPartition:
    kept: tuple[Callable[[], Batch], ...]
    rows: int

    def batches(self) -> Iterator[Batch]:
        return (batch() for batch in self.kept)


def in_runs(partitions: Iterable[StoredPartition]) -> tuple[StoredPartition, ...]:
    """Neighbours are joined until they have the rows of one full batch."""
    runs = [StoredPartition((), 0)]
    for each in partitions:
        if runs[-1].rows < BATCH_ROWS:
            runs[-1] = StoredPartition(runs[-1].kept + each.kept, runs[-1].rows + each.rows)
        else:
            runs.append(each)
    return tuple(runs)


@dataclass(frozen=True)
class _KeptChunk:
    lines: Callable[[], Lines]
    cells: Mapping[int, Callable[[], Array]]
    doubtful: Mapping[int, str]


@dataclass(frozen=True)
class KeptChunks:
    """Raw cells, of which any columns can be read again without the rest."""

    _chunks: list[_KeptChunk] = field(default_factory=list)

    def add(self, chunk: Chunk, store: Store) -> None:
        lines = store.keep(chunk.lines, chunk.lines.nbytes)
        cells = {at: store.keep(array, array.nbytes) for at, array in chunk.cells.items()}
        self._chunks.append(_KeptChunk(lines, cells, chunk.doubtful))

    def __call__(self, positions: Sequence[int]) -> Iterator[Chunk]:
        for kept in self._chunks:
            yield Chunk(kept.lines(), {at: kept.cells[at]() for at in positions}, kept.doubtful)


def remembered(table: RawTable) -> RawTable:
    """The same table, whose file is read only the first time that some columns are asked for."""
    store = Store()

    @cache
    def read(positions: tuple[int, ...]) -> KeptChunks:
        kept = KeptChunks()
        for chunk in table.chunks(positions):
            kept.add(chunk, store)
        return kept

    def chunks(positions: Sequence[int]) -> Iterator[Chunk]:
        return read(tuple(positions))(positions)

    return replace(table, chunks=chunks, digest=table.digest and cache(table.digest), pieces=())
