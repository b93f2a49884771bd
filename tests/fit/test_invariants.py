"""What must not change an answer: row order, units, names of levels, and how rows are batched."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

from anova_report.api import analyze, run
from anova_report.design import layout
from anova_report.options import Options
from anova_report.planning import plan
from anova_report.read.keeping.storage import Store, in_runs
from anova_report.read.source import Batch, Codes
from tests.reference.study import close, column, lamotte, residual_sum, study

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)


@st.composite
def problems(draw):
    """Small and lopsided, so that cells go empty and terms get aliased."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([40, 4, 9, 15, 80]))
    frame = pd.DataFrame(
        {name: random.choice(list("abc"), rows, p=[0.6, 0.3, 0.1]) for name in "gh"}
    )
    frame["x"], frame["y"] = random.normal(3, 1, (2, rows))
    frame["z"] = random.integers(0, 3, rows) * (frame.g != "b") * 0.7
    frame["w"] = random.uniform(0.2, 3, rows) if draw(st.booleans()) else 1.0
    first, *names = draw(st.permutations("ghxz"))[: draw(st.integers(2, 4))]
    return frame, f"y ~ {first}" + "".join(draw(st.sampled_from("*+:/")) + name for name in names)


def sums(results):
    tables = [row for name in ("type1", "type2", "type3") for row in results[name]]
    shares = [row[key] for row in results["importance"] for key in ("shapley", "min", "max")]
    return [*column(tables, "df"), *column(tables, "sum_sq"), *shares]


def sums_of(frame, formula):
    return sums(analyze(frame, formula, weights="w").results)


@settings(seeded, max_examples=60)
@given(problems())
def test_every_table_is_a_difference_of_plain_fits(problem):
    frame, formula = problem
    results = analyze(frame, formula, weights="w").results
    terms, model = column(results["type1"], "term"), results["overall"]["ss_model"]
    left = [residual_sum(frame, terms[:size], frame.w) for size in range(len(terms) + 1)]
    assert column(results["type1"], "sum_sq") == close([a - b for a, b in pairwise(left)])
    assert sum(column(results["type1"], "sum_sq")) == close(model)
    assert sum(column(results["importance"], "shapley")) == close(model)
    for row in results["type3"]:
        assert (row["df"], row["sum_sq"]) == close(lamotte(frame, terms, row["term"], frame.w))
    assert results["identity"]["holds"]


@seeded
@given(problems())
def test_row_order_and_level_names_change_no_sum(problem):
    frame, formula = problem
    changed = frame.sample(frac=1, random_state=1).replace({"a": "zebra", "c": "1st"})
    assert sums_of(changed, formula) == close(sums_of(frame, formula))


@seeded
@given(problems(), st.sampled_from([1e-9, -1e-3, 1e12]), st.sampled_from([1e12, 7.0, 1e-9]))
def test_units_change_no_sum(problem, first, second):
    frame, formula = problem
    changed = frame.assign(x=frame.x * first, z=frame.z * second)
    assert sums_of(changed, formula) == close(sums_of(frame, formula))


def sliced(batch, rows):
    numbers = {name: values[rows] for name, values in batch.numbers.items()}
    factors = {name: Codes(f.codes[rows], f.levels) for name, f in batch.factors.items()}
    return Batch(batch.lines[rows], numbers, factors)


def in_pieces(frame, formula, size, **options):
    """The results with batches of this many rows, three to a partition."""
    planned = plan(frame, formula, Options(**options), auditing=False)
    pieces = [
        sliced(batch, slice(start, start + size))
        for partition in planned.source.partitions
        for batch in partition.batches()
        for start in range(0, len(batch.lines), size)
    ]
    partitions = [in_runs(map(Store().add, pieces[i : i + 3]))[0] for i in range(0, len(pieces), 3)]
    return run(replace(planned, source=replace(planned.source, partitions=partitions))).results


def leaves(value, path=""):
    if path.endswith("error_root"):
        return {}  # A matrix's root is known only up to its signs.
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, inner in items for k, v in leaves(inner, f"{path}/{key}").items()}


@pytest.mark.parametrize("size", [1, 13])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ g * e + x + gappy", {"weights": "w"}),
        ("y ~ g * x + C(dose) + dose:z", {"cluster": "site", "focus": "x"}),
        ("y ~ bs(x, df = 5) + poly(z, 2) + scale(gappy) + h", {"robust": "hc3"}),
    ],
)
def test_batches_and_partitions_change_no_result(formula, options, size):
    whole = leaves(analyze(study(), formula, **options).results)
    assert leaves(in_pieces(study(), formula, size, **options)) == close(whole)


def test_slices_of_a_batch_change_no_result(monkeypatch):
    whole = leaves(analyze(study(), "y ~ g * x + h", robust="hc2").results)
    monkeypatch.setattr(layout, "_SLICE_SIZE", 1)
    assert leaves(analyze(study(), "y ~ g * x + h", robust="hc2").results) == close(whole)


def test_resamples_drawn_across_partitions_are_as_wide():
    whole = analyze(study(), "y ~ x + g", bootstrap=2_000).results["bootstrap"]["shares"]
    pieces = in_pieces(study(), "y ~ x + g", 10, bootstrap=2_000)["bootstrap"]["shares"]
    for bound in ("low", "high"):
        assert column(pieces, bound) == pytest.approx(column(whole, bound), abs=0.02)


@pytest.mark.parametrize("size", [700, 8_000])
def test_factors_with_too_many_joint_cells_to_fold_by(size):
    random = np.random.default_rng(4)
    frame = pd.DataFrame(random.choice(list("abcdefghij"), (8_000, 4)), columns=list("ghke"))
    frame["x"], frame["y"] = random.normal(size=(2, 8_000))
    assert len(frame.groupby(list("ghke"))) > 4_096
    results = in_pieces(frame, "y ~ g + h + k + e + x", size, robust="hc3")
    fit = smf.ols("y ~ g + h + k + e + x", frame).fit(cov_type="HC3")
    assert column(results["coefficients"], "estimate") == close(fit.params.tolist())
    assert column(results["coefficients"], "std_error") == close(fit.bse.tolist())
