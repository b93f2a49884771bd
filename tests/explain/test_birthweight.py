"""The classic comparisons give the published figures and make their points."""

import pytest

from anova_report import Report, analyze
from tests.explain.cases import BABIES, BABY_WORDS, prose, table


def document(formula, **options):
    return Report(analyze(BABIES, formula, **BABY_WORDS, **options)).document


def test_height_and_weight_overlap():
    report = document("bwt ~ height + weight")
    assert [row[1:4] for row in table(report, "nested_models")] == [
        ["336.5", "", "336.7"],
        ["323.2", "13.3", "323.7"],
        ["328.3", "8.1", "328.9"],
        ["321.2", "15.2", "322.0"],
    ]
    text = prose(report, "overlap")
    for point in (
        "Alone, height lowers the error by 13.3 oz² and weight by 8.1.",
        "Together they lower it by 15.2, not 21.4, because the two tend to rise together",
        "(r = 0.44). So 6.15 oz² was counted twice",
        "each extra inch of height goes with 1.44 oz higher birthweight",
        "At the same weight, it is 1.17 oz higher",
        "The change of 0.27 oz comes with weight",
        "weight is 3.6 lb higher for each extra inch of height",
        "birthweight is 0.074 oz higher for each lb of that",
    ):
        assert point in text


@pytest.mark.parametrize(
    "point",
    [
        "Height (13.6) and smoking (20.0) lower the error by 34.1 together, almost exactly their",
        "height is about the same for smokers and non-smokers (r = 0.02). Their order hardly",
        "averages 113.8 oz for smokers and 123.0 for non-smokers, which makes it 9.2 oz lower",
        "At the same height and weight, birthweight is 9.1 oz lower for smokers",
        "(95% interval 7.1 to 11.1; 463 and 724 births)",
    ],
)
def test_height_and_smoking_add_up(point):
    assert point in prose(document("bwt ~ height + weight + smoke"))


def test_a_brief_is_page_one_alone():
    report = document("bwt ~ height + weight", section="findings")
    assert [section.key for section in report.sections] == ["findings"]
