"""What figures draw and sentences derive, against answers worked out from the rows."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from anova_report import Report, analyze
from anova_report.explain.document import Figure
from tests.explain.cases import blocks, frame, prose, report


def chart(document, key):
    (found,) = (each.chart for each in blocks(document, Figure) if each.key == key)
    return found


def test_the_triangle_has_the_roots_of_the_sums_as_sides():
    fit = smf.ols("plain ~ x + near", frame()).fit()
    (triangle,) = chart(report("overlap").document, "triangle").triangles
    sides = np.array([triangle.total, triangle.model, triangle.residual])
    assert sides**2 == pytest.approx([fit.centered_tss, fit.ess, fit.ssr])


def test_the_plane_is_labelled_with_what_both_explain():
    fit = smf.ols("plain ~ x + near", frame()).fit()
    assert f"'Together: {fit.ess / 120:.2f}'" in str(chart(report("overlap").document, "plane"))


def test_added_variable_lines_have_the_raw_and_adjusted_slopes():
    panel = chart(report("sign-change").document, "added_variables").panels[0]
    slopes = [np.polyfit(line.x, line.y, 1)[0] for line in panel.lines]
    fits = [smf.ols(f"turned ~ {terms}", frame()).fit() for terms in ("x", "x + near")]
    assert slopes == pytest.approx([fit.params["x"] for fit in fits])


def test_last_in_is_the_share_after_all_others_even_where_it_is_the_largest():
    full, alone = (smf.ols(f"masked ~ {terms}", frame()).fit() for terms in ("x + near", "x"))
    rows = chart(report("suppression").document, "shares").rows
    (near,) = (row for row in rows if row.label.lower() == "near")
    assert near.last == pytest.approx(100 * (full.rsquared - alone.rsquared))


def test_collinearity_widens_intervals_by_the_root_of_the_inflation():
    data = frame().eval("close = x + 0.3 * free")
    widened = (1 - data.x.corr(data.close) ** 2) ** -0.5
    text = prose(Report(analyze(data, "plain ~ x + close")).document, "trust")
    assert f"up to {widened:.1f} times as wide" in text


def correlated(seed, terms):
    random = np.random.default_rng(seed)
    columns = random.normal(size=(200, terms)) + random.normal(size=(200, 1))
    data = pd.DataFrame(columns).add_prefix("x")
    data["y"] = columns @ random.uniform(0.5, 2, terms) + 4 * random.normal(size=200)
    return Report(analyze(data, "y ~ .")).document


def test_the_waterfall_of_many_terms_reaches_its_total():
    steps = chart(correlated(0, 10), "waterfall").steps
    assert steps[6].label == "4 others"
    assert sum(step.value for step in steps[:7]) == pytest.approx(steps[7].value)


def test_a_change_in_slope_is_approximate_just_where_its_printed_parts_miss_it():
    pattern = (
        r"adjusting, y is (\S+) higher for [^()]*\([^()]*\)\. "
        r"[^()]* it is (\S+) higher \([^()]*\)\. "
        r"The change of (about )?(\S+) is made up of (.*?)\.\s"
    )
    text = "\n".join(prose(correlated(seed, 5)) for seed in range(4))
    told = re.findall(pattern, text)
    assert {bool(about) for _, _, about, _, _ in told} == {True, False}
    for raw, adjusted, about, total, listed in told:
        parts = sum(map(float, re.findall(r"(\S+) (?:that comes )?with", listed)))
        sums = [parts, float(raw) - float(adjusted)]
        assert (sums == pytest.approx([float(total)] * 2)) == (not about)
