"""Results files that 0.1.0 wrote, by write_results.sh, and its schema."""

import json
import shutil
from importlib.resources import files
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pytest import approx

from anova_report import InputError, Report, analyze, audit
from anova_report.run.cli import main

STORED = Path(__file__).with_name("results")
BABIES, FORMULA = "examples/birthweight/babies.csv", "bwt ~ height + C(smoke)"
KINDS = {
    "plain": {},
    "weighted": {"weights": "age", "robust": "none"},  # Today's checks would choose HC2.
    "robust": {"robust": "hc3"},
    "clustered": {"cluster": "age"},
    "private": {"private": True},
}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def november(earlier, **options):
    settings = {"where": "case > 600", "period": "2026-11", "compare": earlier, "history": earlier}
    return analyze(BABIES, FORMULA, **settings | options)


def intervals(change):
    parts = [change["mean"], change["split"]["predictors"], change["split"]["rest"]]
    parts += [each["difference"] for each in change["effects"]]
    return [each[key] for each in parts for key in ("estimate", "low", "high")]


@pytest.mark.parametrize("kind", KINDS)
def test_it_compares_and_makes_a_trend_as_a_fresh_file_would(kind):
    october = analyze(BABIES, FORMULA, where="case <= 600", period="2026-10", **KINDS[kind])
    Report(october).write("fresh.json")
    later, fresh = (
        november(path, **KINDS[kind]) for path in (STORED / f"{kind}.json", "fresh.json")
    )
    assert later.change.comparisons == 7
    assert intervals(later.results["change"]) == approx(intervals(fresh.results["change"]))
    assert later.trend.mean.values == approx(fresh.trend.mean.values)
    assert later.trend.effects[0].values == approx(fresh.trend.effects[0].values)
    assert "2026-10" in str(Report(later))


def test_the_comparison_is_the_one_that_it_made():
    made = read(STORED / "compared.json")["change"]
    assert intervals(november(STORED / "plain.json").results["change"]) == approx(intervals(made))


def test_a_retry_repeats_the_comparison_that_its_file_keeps():
    retry = november(shutil.copy(STORED / "compared.json", "plain.json"), history=None)
    assert intervals(retry.results["change"]) == approx(
        intervals(read(STORED / "compared.json")["change"])
    )


def test_a_job_by_group_carries_on_in_its_folder():
    shutil.copytree(STORED, "out")
    path = "out/parity-{group}.json"
    words = ["--by", "parity", "-o", path, "--compare", path, "--index", "out/index.json"]
    assert main(["build", BABIES, FORMULA, "--where", "case > 600 and parity == 0", *words]) == 0
    earlier = read(STORED / "parity-0.json")["response"]["mean"]
    assert read(Path("out/parity-0.json"))["change"]["mean"]["earlier"] == approx(earlier)
    assert Path("out/outdated/parity-1.json").exists()


def test_an_audit_is_refused_as_a_comparison_and_left_out_of_a_trend():
    with pytest.raises(InputError, match=r"audit\.json"):
        november(STORED / "audit.json")
    shutil.copy(STORED / "audit.json", ".")
    shutil.copy(STORED / "plain.json", ".")
    trend = november("*.json", compare=None).results["trend"]
    assert (trend["periods"], sum(trend["passed_over"].values())) == (["2026-10", "2026-11"], 1)


@pytest.mark.parametrize("name", [*KINDS, "parity-0", "compared", "audit"])
def test_its_files_follow_the_schema_of_today(name):
    schema = read(files("anova_report") / "results.schema.json")
    Draft202012Validator(schema).validate(read(STORED / f"{name}.json"))


def test_the_files_of_today_follow_its_schema():
    schema = read(STORED / "schema.json")
    schema["$defs"]["difference"]["properties"]["df"]["type"] = "number"  # See the changelog.
    validator = Draft202012Validator(schema)
    analyses = [november(STORED / f"{kind}.json", **KINDS[kind]) for kind in KINDS]
    analyses.append(november(STORED / "weighted.json", weights="age"))
    for subject in (*analyses, audit(BABIES, "bwt ~ height + weight")):
        validator.validate(json.loads(json.dumps(subject.results)))
