"""The R snippet gives the report's fit wherever that is promised, and never another in silence."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from anova_report import analyze
from anova_report.explain.sections.r_code import r_blocks
from anova_report.explain.templating.sentences import load_sentences
from tests.reference.study import study

DAYS = pd.date_range("2026-01-01", periods=90)


def with_(**columns):
    return lambda frame: frame.assign(**columns)


def unchanged(frame):
    return frame


SAME = {
    "functions": (unchanged, "log1p(y) ~ factor(dose) + asin(x / 20)", {}),
    "tied knots": (with_(x=lambda f: f.x.clip(upper=f.x.median())), "y ~ bs(x, df = 5)", {}),
    "condition": (unchanged, "y ~ x", {"where": "G in ('a', b) and x > z"}),
    "counts": (unchanged, "y ~ g + bs(x, df = 5)", {"weights": "dose", "weight_kind": "counts"}),
    "clusters": (unchanged, "y ~ x + g", {"cluster": "site", "weights": "w"}),
}
OTHER = {
    "case": (with_(g=lambda f: f.g.mask(f.v > 0, f.g.str.upper())), {"letter_case": "merge"}),
    "date order": (with_(x=DAYS.strftime("%d/%m/%Y")), {"date_order": "dmy"}),
    "written dates": (with_(x=DAYS.strftime("%d %b %Y")), {}),
    "decimal": (with_(x=lambda f: (1000 * f.x).map("{:,.0f}".format)), {"decimal": "point"}),
    "month": (with_(day=DAYS), {"where": "day == 2026-02"}),
    "thousands": (with_(x=lambda f: (1000 * f.x).map("{:,.1f}".format)), {}),
    "currency": (with_(x=lambda f: "$" + f.x.astype(str)), {}),
    "missing word": (with_(x=lambda f: np.where(f.v > 1, "n/a", f.x.astype(str))), {}),
    "units": (with_(x=lambda f: f.x.astype(str) + " kg"), {}),
    "scores": (with_(y=lambda f: np.where(f.y > 12, "Yes", "No")), {}),
    "summary row": (
        lambda f: pd.concat([f, pd.DataFrame([{"g": "Total", **f[["y", "x"]].sum()}])]),
        {},
    ),
}


def blocks(folder, change, formula, options):
    change(study()).to_csv(folder / "study.csv", index=False)
    results = analyze(folder / "study.csv", formula, **options).record
    sentence, code = r_blocks(results, load_sentences(None))
    return "same sums of squares" in sentence.text, code.text


@pytest.fixture
def runs_in_r(tmp_path):
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs R")

    def runs(code):
        """Up to the snippet's own check of its rows and its residual sum of squares."""
        (tmp_path / "fit.R").write_text(code[: code.index("anova(m)")], encoding="utf-8")
        return not subprocess.run(
            ["Rscript", "fit.R"], cwd=tmp_path, capture_output=True
        ).returncode

    return runs


@pytest.mark.parametrize("name", SAME)
def test_a_promise_is_kept(name, tmp_path, runs_in_r):
    promised, code = blocks(tmp_path, *SAME[name])
    assert promised
    assert runs_in_r(code)


@pytest.mark.parametrize("name", OTHER)
def test_what_r_would_read_otherwise_is_not_promised(name, tmp_path):
    change, options = OTHER[name]
    assert not blocks(tmp_path, change, "y ~ x + g", options)[0]


def test_another_fit_on_as_many_rows_stops_the_snippet(tmp_path, runs_in_r):
    change, options = OTHER["case"]
    assert not runs_in_r(blocks(tmp_path, change, "y ~ x + g", options)[1])


def test_stacked_columns_are_not_promised(tmp_path):
    assert not blocks(tmp_path, unchanged, "value ~ name", {"stack": "x,z"})[0]


def test_a_private_snippet_holds_no_condition(tmp_path):
    options = {"private": True, "where": "g != 'Ann Smith'"}
    promised, code = blocks(tmp_path, unchanged, "y ~ x", options)
    assert not promised
    assert "Smith" not in code


def test_rows_set_aside_are_not_promised(tmp_path):
    rare = with_(g=lambda f: f.g.mask(f.index < 2, "rare"))
    assert blocks(tmp_path, rare, "y ~ g", {})[0]
    assert not blocks(tmp_path, rare, "y ~ g", {"private": True})[0]


@pytest.mark.parametrize("units", ["block", "Error(block/variety)", "(1 | block)"])
def test_emmeans_repeats_a_planned_comparison(units, tmp_path, runs_in_r):
    asked = {"factor": "dose", "contrast": {"bend": "dose: quadratic"}, "pairs": "dunnett"}
    formula, robust = f"y ~ variety + dose + {units}", "none" if units == "block" else None
    trial = pd.read_csv(Path(__file__).parents[1] / "reference" / "comparisons.csv")
    trial.to_csv(tmp_path / "trial.csv", index=False)
    results = analyze(tmp_path / "trial.csv", formula, robust=robust, **asked).record
    error = results.contrasts[0].value.std_error
    check = f"stopifnot(abs(summary(emmeans::contrast(e, list(w)))$SE / {error} - 1) < 1e-4)"
    code = r_blocks(results, load_sentences(None))[1].text.replace("anova(m)", "")
    assert runs_in_r(f"{code}\n{check}\nanova(m)")
