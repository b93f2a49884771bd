"""Run one whole process, and measure its wall time, CPU time and peak memory.

A child's peak counts its parent's memory at the fork, so the harness imports no scientific library.
"""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from tests.benchmark.errors import BenchmarkError

Command = Sequence[str | Path | int]

# Users have compiled bytecode, and let OpenBLAS pick the kernels for their processor.
_UNSET = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in _UNSET}
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_SECONDS_A_SAMPLE = 0.25


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu: float
    gigabytes: float
    printed: str


def run(command: Command, folder: Path | None = None, status: int = 0) -> Run:
    words = list(map(str, command))
    with TemporaryFile("w+") as out, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            words, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=out, stderr=errors
        )
        cpu, peak = _wait(child)
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if child.returncode != status:
            said = errors.read()[-1500:]
            raise BenchmarkError(f"`{shlex.join(words)}` exited with {child.returncode}:\n{said}")
        return Run(seconds, cpu, peak / 1e9, out.read())


def _wait(child: subprocess.Popen) -> tuple[float, int]:
    """CPU seconds and peak bytes. The kernel knows only the largest process, so all are sampled."""
    done, totals = threading.Event(), [0]
    threading.Thread(target=_sample, args=(child.pid, done, totals), daemon=True).start()
    _, status, usage = os.wait4(child.pid, 0)
    done.set()
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime, max(usage.ru_maxrss * _RSS_UNIT, *totals)


def _sample(pid: int, done: threading.Event, totals: list[int]) -> None:
    while not done.wait(_SECONDS_A_SAMPLE):
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            family = [root, *root.children(recursive=True)]
            totals.append(sum(process.memory_info().rss for process in family))
