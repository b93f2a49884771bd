"""Rendering on the second core, which loads its libraries while this one loads and fits."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anova_report.errors import AnovaReportError
from anova_report.explain.templating import compiled
from anova_report.fit.driver import cores
from anova_report.options import Options
from anova_report.render import formats
from anova_report.run.workers import start_worker

if TYPE_CHECKING:
    from anova_report.explain.document import Document

Render = Callable[["Document", Sequence[Path], Options], dict[Path, bytes]]


@dataclass(frozen=True)
class Renderer:
    """`require` refuses outputs that cannot be rendered. It is called before any data is read."""

    require: Callable[[], None]
    render: Render


@contextmanager
def renderer_for(paths: Sequence[Path], options: Options, has_pages: bool) -> Iterator[Renderer]:
    # A fork is safe only before the libraries start their threads, and only then does it help.
    started = "numpy" in sys.modules or threading.active_count() > 1
    if sys.platform != "linux" or started or cores() < 2:
        yield Renderer(partial(formats.require, paths, options), formats.render)
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), start_worker, ({},)) as pool:

        def render(*job: Any) -> dict[Path, bytes]:
            return pool.submit(formats.render, *job).result()

        required = pool.submit(formats.require, paths, options)
        pool.submit(compiled.compile_shipped).add_done_callback(_adopt)
        if has_pages:
            pool.submit(formats.warm_up, paths, options)
        try:
            yield Renderer(required.result, render if has_pages else formats.render)
        except BrokenExecutor as error:
            raise AnovaReportError("Rendering was stopped, perhaps for want of memory.") from error


def _adopt(compiling: Future[dict[str, bytes]]) -> None:
    if not compiling.cancelled() and not compiling.exception():
        compiled.adopt(compiling.result())
