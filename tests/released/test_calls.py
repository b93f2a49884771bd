"""The commands, Python calls and job files of 0.1.0."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import anova_report
from anova_report.run.cli import main
from tests.samples import run_samples

HERE = Path(__file__).parent
PAGES = (HERE / "manual.md").read_text(encoding="utf-8").split("\n## ")[1:]
BABIES = "examples/birthweight/babies.csv"
TABLES = (
    "rows overall nested_models blocks type1 type2 type3 importance commonality dominance "
    "findings coefficients effect_sizes collinearity"
)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.split()[0])
def test_the_samples_of_its_manual_run(page):
    run_samples(page)


def test_its_public_names_and_tables_are_there():
    names = "analyze audit Report Analysis Audit Options InputError AnovaReportError"
    assert set(names.split()) <= set(anova_report.__all__)
    analysis = anova_report.analyze(BABIES, "bwt ~ height + weight", block=["height", "weight"])
    assert [name for name in TABLES.split() if getattr(analysis, name).empty] == []


@pytest.mark.parametrize("name", ["birthweight", "conformity", "ridge", "salaries", "sites"])
def test_the_jobs_of_its_examples_are_ready_to_run(name):
    job = shutil.copy(HERE / f"jobs/{name}.toml", f"examples/{name}/job.toml")
    assert main(["run", job, "--check"]) == 0


def test_a_job_that_it_saved_with_nearly_every_option_runs():
    shutil.copy(BABIES, ".")
    assert main(["run", shutil.copy(HERE / "jobs/saved.toml", ".")]) == 0
    assert Path("out/saved.md").read_text(encoding="utf-8").startswith("# Births, 2026-11")
    # As 0.1.0 gave them.
    results = json.loads(Path("out/saved.json").read_text(encoding="utf-8"))
    assert results["overall"]["ss_residual"] == pytest.approx(9531311.78)
    assert results["coefficients"][1]["std_error"] == pytest.approx(0.279125112)


def test_the_monthly_job_of_its_manual_compares_and_logs_as_before(capsys):
    random = np.random.default_rng(0)
    sales = pd.DataFrame(random.normal(size=(80, 3)), columns=["units", "price", "promotion"])
    sales.assign(site="north", month=["2026-10", "2026-11"] * 40).to_csv("sales.csv", index=False)
    job = shutil.copy(HERE / "jobs/monthly.toml", ".")
    assert main(["run", job, "--period", "2026-10"]) == 0
    assert main(["run", job, "--period", "2026-11", "--log-format", "json"]) == 0
    line = json.loads(capsys.readouterr().err.splitlines()[0])
    keys = "time job group status outputs rows alerts failed_checks error seconds"
    assert list(line) == keys.split()
    results = json.loads(Path(line["outputs"][1]).read_text(encoding="utf-8"))
    assert results["change"]["mean"]["earlier"] == pytest.approx(sales.units[::2].mean())
    assert Path("reports/2026-11/index.html").exists()
