"""The appendix's command and its R snippet really give the report's tables."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from anova_report import Report, analyze
from anova_report.explain.document import Code
from tests.explain.cases import blocks, frame, table

ODD = 'a "b" $5\'s \\ {{ 7*7 }}'
STUDIES = {
    "interaction": (f"plain ~ x * crop + `{ODD}`", {"label": {"x": "mother's height"}}, {}),
    "calls": (
        "log(income) ~ poly(x, 2) + center(near) * C(code) + bs(free, df = 4) + I(-(twin + 1)**2)",
        {"weights": "weight", "na": "free=-99", "where": "crop != 'oats' or x > 9"},
        {"sep": ";", "decimal": ","},
    ),
    "implied-constant": ("plain ~ 0 + soil + x", {"robust": "hc3", "factor": "soil"}, {}),
}


def study(name, folder):
    formula, options, dialect = STUDIES[name]
    data = frame().assign(code=lambda d: d.site % 3, **{ODD: lambda d: d.spare})
    data.loc[5, "free"], data.loc[9, "near"] = -99, None
    data.to_csv(folder / "field trial.csv", index=False, **dialect)
    report = Report(analyze(folder / "field trial.csv", formula, **options))
    return report.document.results, {c.language: c.text for c in blocks(report.document, Code)}


def sums(results):
    return [row["sum_sq"] for key in ("type1", "type2", "type3") for row in results[key]]


@pytest.mark.parametrize("name", STUDIES)
def test_the_command_gives_the_same_tables(name, tmp_path):
    results, code = study(name, tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["sh", "-c", code["shell"] + " -o again.json"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    again = json.loads((tmp_path / "again.json").read_text(encoding="utf-8"))
    assert [again[key] for key in ("type1", "type2", "type3")] == [
        results[key] for key in ("type1", "type2", "type3")
    ]
    assert str(tmp_path) not in str(code)


@pytest.fixture(scope="module")
def r_installed():
    probe = ["Rscript", "-e", "library(car); library(sandwich)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs R with car and sandwich")


@pytest.mark.usefixtures("r_installed")
@pytest.mark.parametrize("name", STUDIES)
def test_the_r_snippet_gives_the_same_sums(name, tmp_path):
    results, code = study(name, tmp_path)
    (tmp_path / "snippet.R").write_text(code["r"], encoding="utf-8")
    collect = """
        for (line in parse("snippet.R")) {
          table <- eval(line)
          if (inherits(table, "anova") && "Sum Sq" %in% names(table)) {
            terms <- !rownames(table) %in% c("(Intercept)", "Residuals")
            cat(format(table[terms, "Sum Sq"], digits = 15), "")
          }
        }"""
    (tmp_path / "collect.R").write_text(collect)
    run = subprocess.run(["Rscript", "collect.R"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert [float(text) for text in run.stdout.split()] == pytest.approx(sums(results), rel=1e-8)


def test_other_programs_are_told_apart_where_they_differ():
    document = Report(analyze(frame(), "watered ~ x + crop * water")).document
    notes = {row[0]: row[1:] for row in table(document, "programs")}
    assert notes["SPSS, UNIANOVA"][0] == "Type III"
    assert "Moves factors ahead of numbers" in notes["statsmodels, anova_lm()"][1]
