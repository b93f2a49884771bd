"""Processes for many reports. Drawing and layout are pure Python, so threads would take turns."""

import gc
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import forkserver
from typing import Any

from anova_report.errors import AnovaReportError
from anova_report.explain.templating import compiled
from anova_report.fit.driver import cores
from anova_report.run.console import quieten_libraries

Map = Callable[..., Iterator[Any]]

# The fork server's socket goes in this folder, and on macOS a socket's path has 103 bytes at most.
_LONGEST_TMPDIR = 103 - len("/pymp-12345678/listener-12345678")


def _method() -> str:
    """A plain fork is unsafe once Arrow has threads. A fork server imports once for all workers."""
    fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TMPDIR
    offered = "forkserver" in multiprocessing.get_all_start_methods()
    return "forkserver" if fits and offered else "spawn"


def warm_up() -> None:
    """Import the workers' modules on another core, while this process reads the data."""
    # Otherwise a file such as random.py in the current folder would be imported by the workers.
    os.environ["PYTHONSAFEPATH"] = "1"
    if _method() == "forkserver":
        forkserver.set_forkserver_preload([f"{__package__}.preload"])
        forkserver.ensure_running()


@contextmanager
def on_all_cores(most: int) -> Iterator[Map]:
    """Leaving the block early drops the work that has not begun."""
    context = multiprocessing.get_context(_method())
    # Compiled here, once, while the fork server is still importing.
    sentences = compiled.compile_shipped()
    pool = ProcessPoolExecutor(min(cores(), most), context, start_worker, (sentences,))
    try:
        yield pool.map
    except BrokenExecutor as error:
        raise AnovaReportError(
            "A worker process died, perhaps for want of memory. The reports written are whole."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def start_worker(sentences: dict[str, bytes]) -> None:
    """Leave Ctrl-C to the parent, and end with it even when it is killed."""
    gc.set_threshold(200_000)  # As in the command itself: layout makes little garbage.
    compiled.adopt(sentences)
    quieten_libraries()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
