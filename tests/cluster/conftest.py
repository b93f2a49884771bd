"""A real `dask scheduler` and `dask worker` processes, all on the loopback interface."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# A scheduler would otherwise call a dead worker for 30 seconds.
_IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}


class Processes:
    def __init__(self, folder: Path, workers: int) -> None:
        self.folder, self.workers = folder, []
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        try:
            self.address = self._address(contact)
            for _ in range(workers):
                self.add_worker()
            self.wait_for(workers)
        except BaseException:
            self.stop()
            raise

    def _start(self, *words) -> subprocess.Popen:
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *map(str, words), *_LOOPBACK],
            cwd=self.folder,
            env=os.environ | _IMPATIENT | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def _address(self, contact: Path) -> str:
        for _ in range(1_200):
            try:
                return json.loads(contact.read_text())["address"]
            except (OSError, ValueError):
                time.sleep(0.05)
        raise TimeoutError("The scheduler did not start.")

    def add_worker(self) -> None:
        self.workers.append(self._start("worker", self.address, "--no-nanny", "--nthreads", "2"))

    def wait_for(self, workers: int) -> None:
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=60)

    def stop(self) -> None:
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    processes = Processes(tmp_path_factory.mktemp("cluster"), workers=2)
    yield processes
    processes.stop()


@pytest.fixture
def doomed(tmp_path):
    """A cluster that the test may take apart."""
    processes = Processes(tmp_path, workers=2)
    yield processes
    processes.stop()


@pytest.fixture(scope="module")
def partitions(tmp_path_factory) -> Path:
    """Twelve files. The level "rare" is in one of them, and each shop in two."""
    folder, random = tmp_path_factory.mktemp("parts"), np.random.default_rng(9)
    for part in range(12):
        x, z = random.normal(part / 4, 1, 150), random.uniform(1, 5, 150)
        group = random.choice(["a", "b", "rare"] if part == 7 else ["b", "a"], 150)
        columns = {
            "y": x + np.sin(z) + (group == "a") + random.normal(size=150),
            "x": np.where(random.random(150) < 0.02, np.nan, x),
            "z": z,
            "group": group,
            "site": "north" if part % 2 else "south",
            "shop": part * 3 + random.integers(6, size=150),
            "weight": random.integers(0, 4, 150),
            "debt": np.where(part in (5, 9), -z, z),
        }
        pd.DataFrame(columns).to_parquet(folder / f"part-{part:02}.parquet")
    return folder
