"""Likely mistakes and findings that do not survive a check reach page 1 and the terminal."""

import numpy as np
import pandas as pd
import pytest

from anova_report import Report, analyze
from anova_report.explain.document import Paragraph
from tests.explain.cases import blocks, frame, plain, prose
from tests.explain.ties import assert_says


def alerts(data, formula, **options):
    report = Report(analyze(data, formula, **options))
    found = [p for p in blocks(report.document, Paragraph, "findings") if p.role == "alert"]
    assert all(p.lead in " ".join(str(report).split()) for p in found)
    text = plain(" ".join(p.text for p in found))
    assert "--" not in text
    return text


def trust(data, formula, **options):
    return prose(Report(analyze(data, formula, **options)).document, "trust")


def test_clean_data_has_no_caveat():
    assert alerts(frame(), "plain ~ x + near + crop") == ""


def test_a_missing_value_code_is_named_with_the_way_out():
    data = frame()
    data.loc[[3, 40], "x"] = 999
    text = alerts(data, "plain ~ x")
    assert "x is 999 in 2 rows" in text
    slope = np.polyfit(data.x.drop([3, 40]), data.plain.drop([3, 40]), 1)[0]
    assert_says(text, "Without those rows, plain is {} higher", slope)
    assert "--na x=999" in trust(data, "plain ~ x")


def test_a_private_report_keeps_the_value_of_a_rare_code_to_itself():
    data = frame()
    data.loc[[3, 40], "x"] = 999
    text = alerts(data, "plain ~ x", private=True)
    assert "x has a suspect value in 2 rows" in text and "Without" not in text
    assert "999" not in text + trust(data, "plain ~ x", private=True)


def test_codes_fitted_as_a_slope_are_named():
    data = frame().assign(code=lambda d: d.crop.map({"barley": 2, "oats": 3, "wheat": 1}))
    assert "--factor code" in trust(data, "field ~ code + soil")
    assert "Code was treated as an amount" in alerts(data, "noise ~ code * x")


def test_a_missed_interaction_is_named_with_its_term_and_is_no_curve():
    analysis = analyze(frame(), "crossed ~ x + soil")
    (missed,), text = analysis.record.missed_interactions, prose(Report(analysis).document, "trust")
    assert_says(text, "a further {} of the variation (F = {},", missed.share, missed.test.f_value)
    assert "Add x:soil to the formula" in text and "curve." not in text.replace("bell curve", "")


def test_the_errors_in_force_are_explained_and_are_no_caveat():
    random = np.random.default_rng(0)
    who = random.permutation(np.repeat(np.arange(24), 8))
    data = pd.DataFrame({"patient": [f"P{i}" for i in who], "arm": who % 2})
    data["y"] = random.normal(size=24)[who] + random.normal(size=len(who))
    text = trust(data, "y ~ arm")
    assert "24 groups by patient, of 8 each" in text and "CR2" in text and "--robust none" in text
    assert alerts(data, "y ~ arm") == ""


def test_dropped_rows_that_differ_are_named():
    data = frame()
    lost = data.plain > data.plain.quantile(0.8)
    text = alerts(data.assign(near=data.near.mask(lost)), "plain ~ near")
    assert "24 rows (20%) had no value for near." in text
    assert f"plain averages {data.plain[lost].mean():.1f} in them" in text


@pytest.mark.parametrize(("private", "who"), [(False, "Row 41 of the data"), (True, "One row")])
def test_a_finding_that_rests_on_one_row_is_flagged(private, who):
    random = np.random.default_rng(1)
    data = pd.DataFrame({"x": [*random.normal(size=40), 12], "y": [*random.normal(size=40), 15]})
    text = alerts(data, "y ~ x", private=private, robust="none")
    assert text.startswith(f"{who} stands far from the rest")
    assert "Without it, the finding for x is no longer clear" in text


def test_private_reports_hold_no_small_group():
    data = frame()
    data.loc[[0, 1], ["crop", "plain"]] = [["rye", 31.4159], ["rye", 31.4159]]
    open_report, private = (
        Report(analyze(data, "plain ~ x + crop"), private=switch) for switch in (False, True)
    )
    assert "31.415" in str(open_report.document.results)
    assert "31.4" not in str(private.document.sections) + prose(private.document)
    assert "31.415" not in str(private.document.results)
    assert private.document.results["rows"]["set_aside"] == 2


def test_a_slope_that_one_row_of_leverage_one_fixes_is_flagged():
    outcome = [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]
    anscombe = pd.DataFrame({"x": [8] * 7 + [19] + [8] * 3, "y": outcome})
    assert "The finding for x rests on row 8 alone" in alerts(anscombe, "y ~ x")


def test_a_row_alone_in_its_group_decides_no_other_finding():
    data = frame()
    data.loc[0, "crop"] = "rye"
    assert alerts(data, "field ~ crop + soil") == ""


def test_one_wild_row_is_blamed_for_all_the_checks_that_it_fails():
    data = frame()
    data.loc[5, "x"] = 60
    slope = np.polyfit(data.x.drop(5), data.plain.drop(5), 1)[0]
    text = alerts(data, "plain ~ x")
    assert text.startswith("Row 6 of the data stands far from the rest")
    assert_says(text, "Without it, plain is {} higher", slope)
    assert "spread" not in text and "bends" not in text
    leads = [
        line.split(".")[0] for line in trust(data, "plain ~ x", robust="none").splitlines()[1:]
    ]
    assert leads == ["Unusual rows"]


def test_a_real_curve_is_still_named_beside_a_wild_row():
    data = frame()
    data.loc[5, "bent"] = 90
    text = prose(Report(analyze(data, "bent ~ x")).document, "trust")
    assert text.index("Unusual rows.") < text.index("A missed curve.")


def test_a_robust_finding_inside_an_interaction_agrees_with_its_interval():
    random = np.random.default_rng(8)
    data = pd.DataFrame({"x": random.normal(size=40), "g": random.choice(["a", "b"], 40)})
    data["y"] = 0.3 * data.x + 0.5 * (data.g == "a") + random.normal(size=40) * np.exp(data.x / 2)
    analysis = analyze(data, "y ~ x * g", robust="hc3")
    for finding in analysis.record.findings[:2]:
        assert finding.test.p_value == pytest.approx(finding.effects[0].value.p_value)
    assert analysis.type2.p_value[1] < 0.05 < analysis.findings.p_value[1]
    assert "For g, the findings give another verdict" in prose(Report(analysis).document, "sums")
