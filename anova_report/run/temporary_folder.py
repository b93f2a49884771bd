"""One folder for all of a run's temporary files, which a later run clears if this one is killed."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "anova-report-"
_LOCK = "anova-report.lock"
# Made once the lock is held, so a folder that is only just starting is never taken for a leftover.
_MARK = "anova-report.scratch"


def claim() -> None:
    """Send the temporary files of this process, its libraries and its workers to a new folder."""
    from filelock import FileLock

    with suppress(OSError):  # Most runs need no temporary file, and so no place for one.
        clear_leftovers(Path(tempfile.gettempdir()))
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        # Handlers run last to first, so the libraries tidy up before their folder goes.
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        lock = FileLock(folder / _LOCK)
        lock.acquire()
        atexit.register(lock.release)
        (folder / _MARK).touch()
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)


def shared_folder() -> Path:
    """The temporary folder that every run sees."""
    folder = Path(tempfile.gettempdir())
    return folder.parent if (folder / _MARK).exists() else folder


def clear_leftovers(parent: Path) -> None:
    """The system frees a lock when its holder dies, so a lock that can be had marks a leftover."""
    from filelock import FileLock

    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # Such as the timeout on a living run's lock.
            mine = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
            if mine and not folder.is_symlink() and (folder / _MARK).is_file():
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)
