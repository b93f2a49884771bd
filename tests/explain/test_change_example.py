"""The sites example, run as its README says, in a copy of the repository's layout."""

import json
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

from anova_report.run.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples/sites"


def stored_visits():
    with closing(sqlite3.connect(EXAMPLE / "visits.sqlite")) as database:
        return pd.read_sql("SELECT * FROM visits", database)


def test_the_data_are_what_the_script_simulates():
    simulated = runpy.run_path(str(EXAMPLE / "simulate.py"))["visits"]()
    assert list(stored_visits().itertuples(index=False, name=None)) == simulated


def flagged(change):
    split = change["split"]
    named = {"mean": change["mean"], "predictors": split["predictors"], "rest": split["rest"]}
    named |= {f"part of {g['columns'][0]}": g["difference"] for g in split["groups"]}
    named |= {e["question"]["change"]["variable"]: e["difference"] for e in change["effects"]}
    return {name for name, difference in named.items() if difference["flagged"]}


def test_the_second_month_says_what_was_planted(tmp_path):
    job = shutil.copytree(EXAMPLE, tmp_path / "examples/sites") / "job.toml"
    for period in ("2026-10", "2026-11"):
        assert main(["run", str(job), "--period", period]) == 0
    folder = tmp_path / "reports/sites/2026-11"
    changes = {path.stem: json.loads(path.read_text())["change"] for path in folder.glob("*.json")}
    assert {site: flagged(change) for site, change in changes.items()} == {
        "Harbour": {"mean", "predictors", "part of queue"},
        "Hillside": set(),
        "Riverside": {"mean", "rest", "booking"},
    }
    means = stored_visits().groupby(["site", "month"]).wait.mean()["Harbour"]
    assert changes["Harbour"]["mean"]["estimate"] == pytest.approx(means.diff().iloc[-1])
    pages = PdfReader(folder / "Harbour.pdf").pages
    first, second = (" ".join(page.extract_text().split()) for page in pages[:2])
    assert f"Since 2026-10. The mean of waiting time rose from {means.iloc[-2]:.1f}" in first
    assert "Figure 1" in first
    assert "What changed" in second[:100]
