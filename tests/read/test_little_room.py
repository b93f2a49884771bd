"""A temporary folder with no room, and a thread that outlives the main one."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

from anova_report import analyze
from anova_report.errors import AnovaReportError
from anova_report.read.keeping import storage


@pytest.fixture
def rows(tmp_path):
    numbers = np.random.default_rng(0).normal(size=(2_000, 8))
    pd.DataFrame(numbers, columns=list("yxabcdef")).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full.")
def test_only_the_columns_in_use_need_room(rows, monkeypatch):
    monkeypatch.setattr(storage.tempfile, "TemporaryFile", partial(open, "/dev/full", "r+b"))
    monkeypatch.setattr(storage, "MEMORY_BYTES", 500_000)
    assert analyze(rows, "y ~ x").record.rows.used == 2_000
    monkeypatch.setattr(storage, "MEMORY_BYTES", 0)
    with pytest.raises(AnovaReportError, match="Set TMPDIR"):
        analyze(rows, "y ~ x")


def test_a_thread_may_outlive_the_script(rows):
    script = f"""
import threading
from anova_report import analyze

def late():
    threading.main_thread().join()
    print(analyze({str(rows)!r}, "y ~ x").record.rows.used)

threading.Thread(target=late).start()
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "2000\n", ran.stderr
