"""What a report says of a comparison, on data whose changes are known exactly."""

import numpy as np
import pandas as pd
import pytest

from anova_report import Report, analyze
from anova_report.explain.document import Paragraph, Table

# Every combination equally often, so the mean of y is 20 + 2 × 3 + 3 / 2 = 27.5.
BASE = pd.DataFrame(
    [(x, g, error) for x in range(1, 6) for g in ("east", "west") for error in (-1, 1) * 5],
    columns=["x", "g", "error"],
)
BASE["y"] = 20 + 2 * BASE.x + 3 * (BASE.g == "west") + BASE.error
WORDS = {"label": {"y": "wait", "x": "queue"}, "unit": {"y": "minutes"}}


@pytest.fixture
def document(tmp_path):
    def document(rows, formula="y ~ x + g", first=BASE, earlier="y ~ x + g", **options):
        path = tmp_path / "earlier.json"
        Report(analyze(first, earlier, period="May")).write(path)
        return Report(
            analyze(rows, formula, compare=path, period="June", **WORDS, **options)
        ).document

    return document


def lead(document):
    first = document.sections[0].blocks[0]
    return f"{first.lead} {first.text}".strip()


def table(document, key):
    (found,) = (b for b in document.sections[1].blocks if isinstance(b, Table) and b.key == key)
    return [[cell.text for cell in row.cells] for row in found.rows], " ".join(found.notes)


def test_page_one_leads_with_the_move_and_its_parts(document):
    report = document(BASE.assign(x=BASE.x + 1, y=BASE.y + 2 + 1))
    assert lead(report) == (
        "Since May. The mean of wait rose from 27.5 minutes to 30.5 minutes (+3.0 minutes, "
        "interval 1.7 to 4.3), which is beyond sampling noise. By the earlier model, changed "
        "predictors account for +2.0 minutes (beyond noise), and the rest is +1.0 minutes (beyond "
        "noise). Among the predictors, the clear part goes with queue (+2.0). The split extends "
        "the earlier model to values of queue outside the range that it was fitted on. No slope "
        "or group difference changed beyond noise. This allows for 7 comparisons and takes the "
        "two samples as independent."
    )
    assert [(row[0], row[1], row[4]) for row in table(report, "change-mean")[0]] == [
        ("Changed predictors", "+2.0", "beyond noise"),
        ("– of which queue", "+2.0", "beyond noise"),
        ("– of which g", "0.0", "could be noise"),
        ("The rest", "+1.0", "beyond noise"),
        ("Move of the mean", "+3.0", "beyond noise"),
    ]
    assert report.results["change"]["flags"] == 4


def test_a_slope_can_change_while_the_mean_stands_still(document):
    report = document(BASE.assign(y=BASE.y + BASE.x - 3))
    assert "The mean of wait is still 27.5 minutes" in lead(report)
    assert "How wait goes with queue changed beyond noise." in lead(report)
    slope, groups = table(report, "change-effects")[0]
    assert [*slope[:4], slope[-1]] == ["Queue, per unit", "2.00", "3.00", "+1.00", "beyond noise"]
    assert [*groups[:4], groups[-1]] == [
        "g, west less east",
        "3.00",
        "3.00",
        "0.00",
        "could be noise",
    ]


def test_a_small_fall_could_be_noise(document):
    text = lead(document(BASE.assign(y=BASE.y - 0.2)))
    assert "fell from 27.5 minutes to 27.3 minutes" in text
    assert "which could be sampling noise" in text


def test_a_logged_outcome_moves_by_a_percentage(document):
    report = document(BASE.assign(y=BASE.y * 1.25), "log(y) ~ x", earlier="log(y) ~ x")
    assert "So the geometric mean of wait is 25.0% higher." in lead(report)


def test_new_and_lost_levels_are_named(document):
    report = document(BASE.replace({"g": {"west": "north"}})[10:])
    assert "no prediction for 50 rows unlike any that it saw" in lead(report)
    assert report.sections[1].blocks[-1] == Paragraph(
        "New among the rows used: “north”. No longer among the rows used: “west”.", "Levels of g."
    )
    assert table(report, "change-effects")[0][1][-1] == "not estimable"
    assert table(report, "change-fit")[0][0] == ["Rows used", "100", "90", "−10"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"formula": "y ~ x"}, "The formula differs: it was y ~ x + g, and is now y ~ x."),
        (
            {"weights": "x"},
            "The weights differ: the rows were unweighted, and are now weighted by queue.",
        ),
        ({"factor": "x"}, "Queue was read as numbers and is now read as groups."),
    ],
)
def test_the_reason_that_runs_do_not_compare_is_named(document, settings, reason):
    report = document(BASE, **settings)
    assert lead(report) == f"No comparison with May. {reason}"
    assert "change" not in [section.key for section in report.sections]


def test_nothing_is_called_noise_or_not_when_nothing_is_tested(document):
    report = document(BASE.assign(y=BASE.y + 5), robust="hc3")
    assert "different kinds of standard error" in lead(report)
    assert "noise" not in lead(report)
    assert {row[-1] for row in table(report, "change-mean")[0]} == {"not tested"}


def test_a_first_run_says_that_there_is_nothing_to_compare(tmp_path):
    report = Report(analyze(BASE, "y ~ x", compare=tmp_path / "none.json")).document
    assert lead(report) == "No earlier results were found to compare with."
    assert report.results["change"] is None


def test_a_report_can_itself_be_told_to_compare_and_to_be_private(tmp_path):
    rows = BASE.assign(g=np.where(BASE.index < 3, "tiny", BASE.g))
    Report(analyze(rows, "y ~ x + g")).write(tmp_path / "earlier.json")
    analysis = analyze(rows.assign(y=rows.y + 1), "y ~ x + g")
    report = Report(analysis, compare=tmp_path / "earlier.json", private=True).document
    assert table(report, "change-effects")[0][1] == ["g, tiny less east", *"–––––", "withheld"]
    assert "a group of fewer than 5 rows" in table(report, "change-mean")[1]
    assert (
        report.results["baseline"]["model"] is report.results["change"]["earlier"]["model"] is None
    )
