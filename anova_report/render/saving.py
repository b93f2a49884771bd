"""Writing files so that a reader, a crash or a second run never meets half of one."""

import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from anova_report.errors import AnovaReportError, InputError

_STAGE = ".anova-report.part"


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write every file whole, or leave them all as they were.

    The files are first written to a hidden folder beside their targets, then renamed into place.
    A kill between two renames can leave some old and some new, but each of them whole.
    """
    require_writable(files)
    contents = {path.resolve(): content for path, content in files.items()}
    # Sorted, so that two writers cannot each hold a folder that the other waits for.
    folders = sorted({path.parent for path in contents})
    with ExitStack() as last_to_end, ExitStack() as stack:
        for folder in folders:
            stack.enter_context(locked(folder / ".anova-report.lock"))
        last_to_end.enter_context(_stops_deferred())
        for folder in folders:
            stack.enter_context(_stage(folder / _STAGE))
        for path, content in contents.items():
            _prepare(path, content)
        _swap(contents)


def require_writable(paths: Iterable[Path]) -> None:
    """Refuse the paths that plainly cannot be written, without creating anything."""
    for path in paths:
        with _explained(path):
            target = path.resolve()
            if target.exists() and not target.is_file():
                raise InputError(f"Cannot write {path}: it is not a file. Choose another name.")
            folder = next(parent for parent in target.parents if parent.exists())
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
        # Safe while it is held: filelock starts again when the file it has locked is gone.
        with suppress(OSError):
            path.unlink()
        lock.release()


@contextmanager
def _stops_deferred() -> Iterator[None]:
    """Hold Ctrl-C and SIGTERM until the block ends, or one could cut the tidying up short."""
    with ExitStack() as held, ExitStack() as handlers:
        # Python runs handlers in the main thread only, and lets no other set them.
        if threading.current_thread() is threading.main_thread():
            for stop in filter(signal.getsignal, (signal.SIGINT, signal.SIGTERM)):
                before = signal.signal(
                    stop, lambda number, _: held.callback(signal.raise_signal, number)
                )
                handlers.callback(signal.signal, stop, before)
        yield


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


def _prepare(path: Path, content: bytes) -> None:
    """Put the new content on the disk, and keep a way back to the old."""
    with _explained(path), _staged(path, "new").open("wb") as file:
        if path.exists():
            with suppress(OSError):  # Some shares have no permissions to keep.
                shutil.copymode(path, file.name)
            try:
                _staged(path, "old").hardlink_to(path)
            except OSError:
                shutil.copy2(path, _staged(path, "old"))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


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
