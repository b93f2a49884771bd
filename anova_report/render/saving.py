"""Writing files so that a reader, a crash or a second run never meets half of one."""

import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from anova_report.errors import AnovaReportError, InputError
from anova_report.read.keeping import buckets

_STAGE = ".anova-report.part"


class Spool:
    """Content that may be too large for memory, in a file that has no name."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        weakref.finalize(self, self.file.close)

    def __bytes__(self) -> bytes:
        self.file.seek(0)
        return self.file.read()

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot reach the file.
        return bytes, (bytes(self),)


Files = Mapping[Path, bytes | Spool]


def write_together(
    files: Files, shield: Callable[[], AbstractContextManager[object]] = nullcontext
) -> None:
    """Write every file whole, or leave them all as they were.

    The files are first written to a hidden folder beside their targets, then renamed into place.
    A kill between two renames can leave some old and some new, but each of them whole.
    `shield` is entered once the wait for other writers is over, and left when all is tidy.
    A bucket has no renaming: its files are put one by one, each whole, before any is renamed here.
    """
    remote = [path for path in files if buckets.bucket_of(path)]
    local = [path for path in files if not buckets.bucket_of(path)]
    require_writable(local)
    contents = {path.resolve(): files[path] for path in local}
    # Sorted, so that two writers cannot each hold a folder that the other waits for.
    folders = sorted({path.parent for path in contents})
    with ExitStack() as last_to_end, ExitStack() as stack:
        for folder in folders:
            stack.enter_context(locked(folder / ".anova-report.lock"))
        last_to_end.enter_context(shield())
        for folder in folders:
            stack.enter_context(_stage(folder / _STAGE))
        for path, content in contents.items():
            _prepare(path, content)
        for path in remote:
            buckets.put(path, bytes(files[path]))
        _swap(contents)


def require_writable(paths: Iterable[Path]) -> None:
    """Refuse the paths that plainly cannot be written, without creating anything."""
    paths = list(paths)
    for path in {bucket: path for path in paths if (bucket := buckets.bucket_of(path))}.values():
        buckets.require_reachable(path)
    for path in (path for path in paths if not buckets.bucket_of(path)):
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise InputError(f"Cannot write {path}: it is not a file. Choose another name.")
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:  # Such as a loop of links, or a name that is too long.
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Choose another path."
            ) from error
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"Cannot write {path}: {folder} is not a folder. Choose another path.")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write {path}: {folder} is read-only. Choose another folder.")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for a lock file and hold it. The system frees the lock if the holder is killed."""
    from filelock import FileLock  # Slow to import, and a refused command never needs it.

    lock = FileLock(path)
    with _explained(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        # Safe while it is held: a waiter starts again when the file that it has locked is gone.
        # The lower bound on filelock keeps out versions that unlink on release as well, which
        # would remove the next holder's file.
        with suppress(OSError):
            path.unlink()
        lock.release()


@contextmanager
def _stage(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)  # What a killed run left.
    try:
        with _explained(folder.parent):
            (folder / "new").mkdir(parents=True)
            (folder / "old").mkdir()
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _staged(path: Path, version: str) -> Path:
    return path.parent / _STAGE / version / path.name


def _prepare(path: Path, content: bytes | Spool) -> None:
    """Put the new content on the disk, and keep a way back to the old."""
    with _explained(path), _staged(path, "new").open("wb") as file:
        if path.exists():
            _copy_access(path, file.name)
            try:
                _staged(path, "old").hardlink_to(path)
            except OSError:
                shutil.copy2(path, _staged(path, "old"))
        if isinstance(content, Spool):
            content.file.seek(0)
            shutil.copyfileobj(content.file, file)
        else:
            file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _copy_access(old: Path, new: str) -> None:
    """Only root may give a file away, a member may keep its group, and some shares allow none."""
    status = old.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copymode(old, new)


def _swap(paths: Iterable[Path]) -> None:
    """Rename each file into place. Windows refuses while a viewer has one open: then undo."""
    with ExitStack() as undo:
        for path in paths:
            with _explained(path):
                _staged(path, "new").replace(path)
            old = _staged(path, "old")
            if old.exists():
                undo.callback(old.replace, path)
            else:
                undo.callback(path.unlink)
        undo.pop_all()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AnovaReportError(
            f"Cannot write {path}: {error.strerror or error}. Earlier files are as they were."
        ) from error
