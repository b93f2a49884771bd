"""Work in other processes. Drawing and layout are pure Python, so threads would take turns."""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import forkserver
from pathlib import Path
from typing import Any

from anova_report.errors import AnovaReportError
from anova_report.explain.templating import compiled
from anova_report.fit.driver import cores
from anova_report.options import Options
from anova_report.render import formats
from anova_report.run.console import quieten_libraries

Map = Callable[..., Iterator[Any]]
Render = Callable[..., dict[Path, bytes]]

# The fork server's socket goes in this folder, and on macOS a socket's path has 103 bytes at most.
_LONGEST_TMPDIR = 103 - len("/pymp-12345678/listener-12345678")


@contextmanager
def renderer_for(
    paths: Sequence[Path], options: Options, has_pages: bool
) -> Iterator[tuple[Callable[[], None], Render]]:
    """For one report: `formats.require` and `formats.render`, in a second process if that helps.

    It compiles the sentences and loads its libraries while this one loads and fits.
    """
    # A fork is safe only before the libraries start their threads, and only then does it help.
    started = "numpy" in sys.modules or threading.active_count() > 1
    if sys.platform != "linux" or started or cores() < 2:
        yield partial(formats.require, paths, options), formats.render
        return
    with _pool(1, "fork", {}) as pool:
        required = pool.submit(formats.require, paths, options)
        pool.submit(compiled.compile_shipped).add_done_callback(_adopt)
        if has_pages:
            pool.submit(formats.warm_up, paths, options)
            yield required.result, lambda *job: pool.submit(formats.render, *job).result()
        else:
            pool.shutdown(wait=False)  # It frees its memory once the sentences are compiled.
            yield required.result, formats.render


def _adopt(compiling: Future[dict[str, bytes]]) -> None:
    if not compiling.cancelled() and not compiling.exception():
        compiled.adopt(compiling.result())


def warm_up() -> None:
    """For many reports: import the workers' modules on another core, while this one reads."""
    # Otherwise a file such as random.py in the current folder would be imported by the workers.
    os.environ["PYTHONSAFEPATH"] = "1"
    if _method() == "forkserver":
        forkserver.set_forkserver_preload([f"{__package__}.preload"])
        forkserver.ensure_running()


@contextmanager
def on_all_cores(most: int) -> Iterator[Map]:
    # The sentences are compiled here, once, while the fork server is still importing.
    with _pool(min(cores(), most), _method(), compiled.compile_shipped()) as pool:
        yield pool.map


def _method() -> str:
    """A plain fork is unsafe once Arrow has threads. A fork server imports once for all workers."""
    fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TMPDIR
    offered = "forkserver" in multiprocessing.get_all_start_methods()
    return "forkserver" if fits and offered else "spawn"


@contextmanager
def _pool(count: int, method: str, sentences: dict[str, bytes]) -> Iterator[ProcessPoolExecutor]:
    """Leaving the block early drops the work that has not begun."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _start, (sentences,))
    try:
        yield pool
    except BrokenExecutor as error:
        raise AnovaReportError(
            "A worker process died, perhaps for want of memory. Any reports written are whole."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(sentences: dict[str, bytes]) -> None:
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
