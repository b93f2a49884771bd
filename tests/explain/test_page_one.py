"""Page 1 leads with what matters, says only what is so, and stays short."""

import tomllib
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pypdf import PdfReader

from anova_report import Report, analyze
from anova_report.explain.document import Figure
from tests.explain.cases import frame, prose, report, table
from tests.explain.ties import assert_says
from tests.reference.stories import stories, told

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, **changes):
    job = tomllib.loads((EXAMPLES / name / "job.toml").read_text(encoding="utf-8")) | changes
    del job["output"]
    return Report(analyze(EXAMPLES / name / job.pop("data"), job.pop("formula"), **job)).document


def page_one(data, formula, **options):
    return prose(Report(analyze(data, formula, **options)).document, "findings")


def test_the_pay_gap_is_given_raw_and_after_each_block():
    document = example("salaries", robust="none")
    assert [row[1:4] for row in table(document, "focus_steps")] == [
        ["14,088", "4,131", "24,045"],
        ["7,545", "−1,228", "16,319"],
        ["4,783", "−2,803", "12,370"],
    ]
    text = prose(document, "findings")
    assert text.startswith("Salary is $14,088 higher for men than for women. Allowing for the")
    assert "takes off $6,543; then rank takes off $2,762." in text
    assert "If sex itself has a bearing on" in text


def test_a_label_that_holds_its_unit_does_not_repeat_it():
    text = prose(example("salaries", focus="yrs.service", block=[]), "findings")
    assert "Salary is $7,796 higher for each extra 10 years of service" in text


def test_each_group_in_focus_is_set_against_the_reference():
    rows = table(example("salaries", focus="rank", block=[]), "focus")
    assert [(row[1], row[3]) for row in rows] == [("13,100", "12,908"), ("45,996", "45,066")]


def test_the_unbalanced_factorial_has_the_sums_that_car_gives():
    rows = table(example("conformity"), "sums_of_squares")[:3]
    assert [row[2::2] for row in rows] == [
        ["3.7", "11.6", "36.0"],
        ["212.2", "212.2", "239.6"],
        ["175.5", "175.5", "175.5"],
    ]


def test_a_reversal_is_told_only_where_there_is_one():
    assert "falls as x rises (allowing for near)" in prose(report("sign-change").document)
    assert "turns round" not in prose(report("overlap").document)


def test_an_uncertain_widest_gap_does_not_deny_a_clear_one():
    noise = np.tile([-1, 1], 41)
    groups = ["low"] * 40 + ["high"] * 40 + ["top", "bottom"]
    pay = np.array([0] * 40 + [1] * 40 + [1.5, -0.5]) + np.append(noise[:80], [0, 0])
    document = Report(
        analyze(pd.DataFrame({"pay": pay, "team": groups}), "pay ~ team", robust="none")
    ).document
    text = prose(document, "findings")
    assert text.startswith("Pay differs by team (higher for “high” than for “low”, for example).")
    assert "Pay is 1.00 higher where team is “high” than where it is “low”" in text
    assert (
        next(r for r in table(document, "differences") if r[0] == "low against high")[-1]
        == "< 0.001"
    )


def test_a_product_without_its_parts_is_not_said_to_depend():
    text = page_one(frame(), "plain ~ x:soil")
    assert "Where soil is “clay”, plain is" in text
    assert "depends on soil" not in text
    assert "more so" not in text


def test_equal_means_are_not_said_to_differ_by_zero():
    data = pd.DataFrame({"score": [1, 2, 3, 3, 2, 1], "side": ["left"] * 3 + ["right"] * 3})
    text = page_one(data, "score ~ side")
    assert "Score is no higher for" in text or "Score is no lower for" in text


def test_findings_move_to_the_table_to_make_way_for_notes():
    analysis = told(
        "I(wage + turned + price) ~ school + work + age + size + near + grade + carats"
    ).subject
    roomy, crowded = (Report(analysis, note=note).document for note in ([], ["word " * 300]))
    assert prose(roomy, "findings").count("interval") > prose(crowded, "findings").count("interval")
    assert len(table(crowded, "findings")) >= 3


@pytest.mark.parametrize(
    ("terms", "options"),
    [
        ("school + work + age + size + twin + near + grade + carats + free * team + drug", {}),
        (
            "size + near + grade + carats + school + work + free + team + mass + drug",
            {"focus": "size"},
        ),
        (".", {}),
    ],
    ids=["stories", "focus", "many"],
)
def test_a_busy_model_fits_on_one_page(terms, options):
    data = stories().eval("y = wage + turned + price + 3 * crossed + relief + fuel")
    if terms == ".":
        data = pd.DataFrame(np.random.default_rng(3).normal(size=(400, 40))).add_prefix("x")
        data["y"] = data.iloc[:, :30].sum(axis=1) + np.random.default_rng(4).normal(size=400)
    data.loc[::5, "y"] = np.nan
    brief = Report(analyze(data, f"y ~ {terms}", **options), section="findings")
    (pdf,) = brief.render("brief.pdf").values()
    assert len(PdfReader(BytesIO(pdf)).pages) == 1


def test_a_check_past_its_limit_is_never_called_fine():
    spread = table(example("conformity"), "checks")[0]
    assert spread[2:] == ["1.67", "1.50", "Could be chance"]


def test_a_zero_or_one_outcome_is_told_in_percentage_points():
    chance = np.where(frame().water == "irrigated", 0.75, 0.25)
    data = frame().assign(survival=(np.random.default_rng(1).random(120) < chance).astype(int))
    rates = 100 * data.groupby("water").survival.mean()
    adjusted = 100 * smf.ols("survival ~ water + crop", data).fit().params["water[T.rainfed]"]
    document = Report(analyze(data, "survival ~ water + crop")).document
    claim = "rate of survival is {} percentage points lower for “rainfed”"
    assert_says(prose(document, "findings"), claim, -adjusted)
    (row,) = (row for row in table(document, "slopes") if "rainfed" in row[0])
    assert_says(f"{row[1]} {row[2]}", "{} {}", rates.rainfed - rates.irrigated, adjusted)
    assert "logistic regression" in prose(document, "trust")
    assert "rate of" not in page_one(data.assign(survival=data.survival + 1), "survival ~ water")


@pytest.mark.parametrize(("words", "figure_is_last"), [(220, False), (500, True)])
def test_a_caveat_on_a_crowded_page_outlasts_the_figure(words, figure_is_last):
    report = Report(told("price ~ grade + carats").subject, note=["word " * words])
    *_, last, _ = report.document.sections[0].blocks
    assert isinstance(last, Figure) == figure_is_last
    (pdf,) = report.render("report.pdf").values()
    assert "word word" in PdfReader(BytesIO(pdf)).pages[0].extract_text()
