"""Keep parsed batches for further passes: in memory at first, then in a temporary file."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import IO, Any

from anova_report.errors import AnovaReportError
from anova_report.read.source import Batch
from anova_report.read.table import BATCH_ROWS, Chunk, RawTable

MEMORY_BYTES = 96 * 2**20


class Store:
    """Batches by number. The file has no name, so not even a killed run leaves it behind."""

    def __init__(self) -> None:
        self._entries: list[Batch | int] = []
        self._rows: list[int] = []
        self._bytes_held = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def add(self, batch: Batch) -> int:
        self._bytes_held += 8 * len(batch.lines) * (1 + len(batch.numbers) + len(batch.factors))
        self._bytes_held += 64 * sum(len(factor.levels) for factor in batch.factors.values())
        self._entries.append(batch if self._bytes_held <= MEMORY_BYTES else self._write(batch))
        self._rows.append(len(batch.lines))
        return len(self._entries) - 1

    def get(self, number: int) -> Batch:
        entry = self._entries[number]
        if isinstance(entry, Batch):
            return entry
        assert self._file is not None
        with self._lock:
            self._file.seek(entry)
            batch: Batch = pickle.load(self._file)
        return batch

    def partitions(self, numbers: Sequence[int]) -> tuple["StoredPartition", ...]:
        """These batches, in runs of about the rows of one full batch."""
        runs: list[list[int]] = [[]]
        rows = 0
        for number in numbers:
            if rows >= BATCH_ROWS:
                runs.append([])
                rows = 0
            runs[-1].append(number)
            rows += self._rows[number]
        return tuple(StoredPartition(self, tuple(run)) for run in runs)

    def _write(self, batch: Batch) -> int:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the store)
                weakref.finalize(self, self._file.close)
            start = self._file.seek(0, 2)
            pickle.dump(batch, self._file, protocol=5)
            self._file.flush()
        except OSError as error:
            raise AnovaReportError(
                f"The parsed rows cannot be kept in the temporary folder: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        return start


@dataclass(frozen=True)
class HeldPartition:
    held: tuple[Batch, ...]

    def batches(self) -> Iterator[Batch]:
        return iter(self.held)


@dataclass(frozen=True)
class StoredPartition:
    store: Store
    numbers: tuple[int, ...]

    def batches(self) -> Iterator[Batch]:
        return map(self.store.get, self.numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot reach the store, so it is sent these rows and no others.
        return HeldPartition, (tuple(self.batches()),)


def remembered(table: RawTable) -> RawTable:
    """The same table, whose file is read only the first time that some columns are asked for."""
    store = Store()

    def keep(chunk: Chunk) -> int:
        # A store holds batches, so the raw cells travel in the place of a batch's numbers.
        return store.add(Batch(chunk.lines, {str(at): chunk.cells[at] for at in chunk.cells}, {}))

    @cache
    def read(positions: tuple[int, ...]) -> list[tuple[int, dict[int, str]]]:
        return [(keep(chunk), dict(chunk.doubtful)) for chunk in table.chunks(positions)]

    def chunks(positions: Sequence[int]) -> Iterator[Chunk]:
        for number, doubtful in read(tuple(positions)):
            batch = store.get(number)
            yield Chunk(batch.lines, {int(at): batch.numbers[at] for at in batch.numbers}, doubtful)

    return replace(table, chunks=chunks, digest=table.digest and cache(table.digest), pieces=())
