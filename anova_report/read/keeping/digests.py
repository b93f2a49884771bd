"""Fingerprints of the data, and the guard that they describe the rows that were read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from pathlib import Path

from anova_report.errors import InputError
from anova_report.read.source import Partition, Source
from anova_report.read.table import digest_of_file


def known(digest: str) -> Callable[[], str]:
    """A `Source.digest` that can be sent to another process."""
    return partial(str, digest)


def digest_of_rows(partitions: Sequence[Partition]) -> str:
    """The SHA-256 of the values in use, for data that is not a file."""
    digest = sha256()
    for partition in partitions:
        for batch in partition.batches():
            for name, values in sorted(batch.numbers.items()):
                digest.update(name.encode() + values.tobytes())
            for name, factor in sorted(batch.factors.items()):
                digest.update(repr((name, factor.levels)).encode() + factor.codes.tobytes())
    return digest.hexdigest()


class WatchedFile:
    """A file that must stay as it was when first seen, so that its hash describes its rows."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._stamp = _stamp(self.path)

    @cached_property
    def digest(self) -> str:
        with self._still(self._stamp):
            return digest_of_file(self.path)

    def checked_digest(self) -> str:
        with self.unchanged():
            return self.digest

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Refuses what is read within, unless it came from the first file."""
        now = _stamp(self.path)
        # A worker's copy, or a file that was only touched, has another stamp and the same bytes.
        if now != self._stamp and (not now or _digest_at(self.path, now) != self.digest):
            raise self._changed()
        with self._still(now):
            yield

    @contextmanager
    def _still(self, stamp: tuple[int, ...]) -> Iterator[None]:
        try:
            yield
        except Exception:
            # A change explains any other failure, such as a line cut in half.
            if _stamp(self.path) == stamp:
                raise
        if _stamp(self.path) != stamp:
            raise self._changed()

    def _changed(self) -> InputError:
        return InputError(
            f"{self.path.name} changed while it was being read, so the results could mix two "
            "versions of it. Run again once it has been written."
        )


@contextmanager
def watching(data: object) -> Iterator[Callable[[Source], Source]]:
    """Refuses what is read within, if the data is a file and it changes meanwhile.

    It gives a function that ties a source to that file. The source's `digest` then refuses a
    changed file too, so ask for it after any later reading.
    """
    # pathlib raises for an unknown user, and for a URL that is too long to be a name.
    path = os.path.expanduser(data) if isinstance(data, str | os.PathLike) else ""  # noqa: PTH111
    file = WatchedFile(Path(path)) if os.path.isfile(path) else None  # noqa: PTH113
    with file.unchanged() if file else nullcontext():
        yield partial(_tied, file)


def _tied(file: WatchedFile | None, source: Source) -> Source:
    digest = source.digest()
    if file is None:
        return replace(source, digest=known(digest))
    file.digest = digest
    return replace(source, digest=file.checked_digest)


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=4_096)
def _digest_at(path: Path, stamp: tuple[int, ...]) -> str:
    return digest_of_file(path)
