"""Likely mistakes and findings that do not survive a check reach page 1 and the terminal."""

import numpy as np
import pandas as pd
import pytest

from anova_report import Report, analyze
from anova_report.explain.document import Paragraph
from tests.explain.cases import blocks, frame, prose


def alerts(data, formula, **options):
    report = Report(analyze(data, formula, **options))
    found = [p for p in blocks(report.document, Paragraph, "findings") if p.role == "alert"]
    assert all(p.lead in " ".join(str(report).split()) for p in found)
    return " ".join(p.text for p in found)


def test_clean_data_has_no_caveat():
    assert alerts(frame(), "plain ~ x + near + crop") == ""


def test_a_missing_value_code_is_named_with_the_way_out():
    data = frame()
    data.loc[[3, 40], "x"] = 999
    text = alerts(data, "plain ~ x")
    assert "x is 999 in 2 rows" in text
    assert "--na x=999" in text


def test_codes_fitted_as_a_slope_are_named():
    data = frame().assign(code=lambda d: d.crop.map({"barley": 2, "oats": 3, "wheat": 1}))
    assert "--factor code" in alerts(data, "field ~ code + soil")


def test_dropped_rows_that_differ_are_named():
    data = frame()
    lost = data.plain > data.plain.quantile(0.8)
    text = alerts(data.assign(near=data.near.mask(lost)), "plain ~ near")
    assert "24 rows (20%) had no value for near." in text
    assert f"plain averages {data.plain[lost].mean():.1f} in them" in text


@pytest.mark.parametrize(
    ("private", "who"), [(False, "row 41"), (True, "the most influential row")]
)
def test_a_finding_that_rests_on_one_row_is_flagged(private, who):
    random = np.random.default_rng(1)
    data = pd.DataFrame({"x": [*random.normal(size=40), 12], "y": [*random.normal(size=40), 15]})
    text = alerts(data, "y ~ x", private=private)
    assert f"Without {who}, the finding for x is no longer clear" in text


def test_private_reports_hold_no_point_line_or_small_group():
    data = frame()
    data.loc[[0, 1], ["crop", "plain"]] = [["rye", 31.4159], ["rye", 31.4159]]
    open_report, private = (
        Report(analyze(data, "plain ~ x + crop"), private=switch) for switch in (False, True)
    )
    assert "31.415" in str(open_report.document.results)
    assert "31.4" not in str(private.document.sections) + prose(private.document)
    assert "31.415" not in str(private.document.results)
    assert "Scatter(" in str(open_report.document.sections)
    assert "Scatter(" not in str(private.document.sections)
    assert "withheld" in str(private.document.sections)
