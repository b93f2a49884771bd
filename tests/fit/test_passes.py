"""How often the rows are read, and that the ways of summing large data agree with the plain one."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from anova_report.api import analyze, run
from anova_report.errors import AnovaReportError
from anova_report.fit import driver, gathering, sandwich
from anova_report.options import Options
from anova_report.planning import plan
from anova_report.read.formats import delimited
from anova_report.read.keeping import storage
from anova_report.read.keeping.storage import Store
from anova_report.read.subsets.groups import take

ROWS = 1_200


@pytest.fixture(scope="module")
def shops():
    random = np.random.default_rng(3)
    shop = random.integers(150, size=ROWS)
    x, z = random.uniform(size=(2, ROWS))
    data = pd.DataFrame({"x": x, "z": z, "w": random.uniform(0.5, 2, ROWS)})
    data["a"], data["b"] = random.choice(list("pqrs"), ROWS), random.choice(list("uvw"), ROWS)
    data["y"] = x + z + (data.a == "p") + random.uniform(size=ROWS)
    return data.assign(shop=[f"s{each}" for each in shop], tied=data.y + np.sin(shop))


@pytest.mark.parametrize(
    ("formula", "options", "passes"),
    [
        ("y ~ x + a", {}, 3),
        ("scale(y) ~ center(x) * scale(2 * z) + scale(center(w)) + a", {}, 3),
        ("y ~ poly(x, 3) + a", {}, 4),
        ("y ~ x + a", {"weights": "w", "robust": "none"}, 3),
        ("y ~ x + a", {"robust": "hc3"}, 3),
        ("y ~ x + a", {"cluster": "shop"}, 3),
    ],
)
def test_features_share_the_three_passes(shops, monkeypatch, formula, options, passes):
    planned = plan(shops, formula, Options(**options), auditing=False)
    reductions, reduce = [], driver.Driver.reduce
    monkeypatch.setattr(driver.Driver, "reduce", lambda *a: reductions.append(1) or reduce(*a))
    monkeypatch.setattr("anova_report.analyse.uncertainty.account.can_fold", lambda *_: False)
    assert run(planned).results["baseline"]["variances"]
    assert len(reductions) == passes


def in_pieces(data, formula, **options):
    planned = plan(data, formula, Options(**options), auditing=False)
    (batch,) = planned.source.partitions[0].batches()
    pieces = tuple(Store().add(take(batch, rows)) for rows in np.array_split(np.arange(ROWS), 7))
    return run(replace(planned, source=replace(planned.source, partitions=pieces)))


@pytest.mark.parametrize("most_far", [0, 64])
@pytest.mark.parametrize("large", [0, 10**9])
def test_clustered_errors_are_the_same_however_they_are_summed(shops, monkeypatch, most_far, large):
    monkeypatch.setattr(sandwich, "_MOST_FAR", most_far)
    monkeypatch.setattr(driver, "LARGE_RESULT", large)
    monkeypatch.setattr(driver, "_NUMBERS_AT_ONCE", 1)
    monkeypatch.setattr(gathering, "LARGE_RESULT", large)
    monkeypatch.setattr(gathering, "BATCH_ROWS", 400)
    ours = in_pieces(shops, "tied ~ x + a * b", cluster="shop", weights="w").coefficients
    groups = {"groups": pd.factorize(shops.shop)[0]}
    theirs = smf.wls("tied ~ x + a * b", shops, weights=shops.w).fit(
        cov_type="cluster", cov_kwds=groups
    )
    assert sorted(ours.std_error) == approx(sorted(theirs.bse), rel=1e-9)


def test_models_take_turns_when_their_sums_are_too_large_together(shops, monkeypatch):
    def errors():
        steps = in_pieces(shops, "tied ~ x + z + a", cluster="shop", block=["x", "z"]).record.blocks
        return [step.own.f_value for step in steps]

    together = errors()
    monkeypatch.setattr(sandwich, "_MOST_SUMS", 700)
    assert errors() == approx(together, rel=1e-10)


@pytest.mark.parametrize("most_totals", [0, 10**6])
def test_what_a_comparison_needs_of_clusters(shops, monkeypatch, most_totals):
    monkeypatch.setattr(sandwich, "_MOST_TOTALS", most_totals)
    baseline = in_pieces(shops, "tied ~ x + a * b", cluster="shop", weights="w").baseline
    misses = shops.w * (shops.tied - np.average(shops.tied, weights=shops.w))
    totals = misses.groupby(shops.shop).sum()
    expected = (totals**2).sum() * len(totals) / (len(totals) - 1) / shops.w.sum() ** 2
    assert baseline.variances[0] == approx(expected, rel=1e-10)
    assert baseline.level_clusters == {n: shops.groupby(n).shop.nunique().to_dict() for n in "ab"}


def test_the_variance_of_a_weighted_mean_is_by_hc2(shops):
    expected = smf.wls("y ~ 1", shops, weights=shops.w).fit(cov_type="HC2").bse.iloc[0] ** 2
    assert in_pieces(shops, "y ~ x + a", weights="w").baseline.variances[0] == approx(expected)


@pytest.mark.parametrize(("note", "parses"), [("short", 1), ("long " * 100, 3)])
def test_text_is_parsed_once_unless_its_other_columns_are_bulky(
    shops, tmp_path, monkeypatch, note, parses
):
    shops.assign(note=note).to_csv(tmp_path / "shops.csv", index=False)
    calls, chunks = [], delimited._TextParser.chunks
    monkeypatch.setattr(delimited._TextParser, "chunks", lambda *a: calls.append(1) or chunks(*a))
    errors = analyze(tmp_path / "shops.csv", "tied ~ x + z + a").record.errors
    assert (errors.column, errors.units.count) == ("shop", shops.shop.nunique())
    assert len(calls) == parses


@pytest.mark.parametrize(
    ("module", "late"),
    [("planning", {"scipy", "statsmodels"}), ("explain.templating.sentences", {"pandas", "scipy"})],
)
def test_work_that_starts_early_waits_for_no_slow_library(module, late):
    code = f"import sys, anova_report.{module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not late & set(loaded.stdout.split())


def test_rows_beyond_the_memory_give_the_same_results(shops, monkeypatch):
    held = in_pieces(shops, "tied ~ x + z + a").results
    monkeypatch.setattr(storage, "MEMORY_BYTES", 0)
    monkeypatch.setattr(storage, "_UNWRITTEN_BYTES", 0)
    assert in_pieces(shops, "tied ~ x + z + a").results["findings"] == held["findings"]


def test_a_temporary_folder_that_fails_is_named(shops, monkeypatch, tmp_path):
    monkeypatch.setattr(storage, "MEMORY_BYTES", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with pytest.raises(AnovaReportError, match="Set TMPDIR"):
        analyze(shops, "y ~ x")
