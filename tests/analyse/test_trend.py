"""A period among its earlier ones. Run as a script, this prints the rates in docs/changes.md."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from anova_report import Report, analyze
from anova_report.analyse.change.earlier import read_run
from anova_report.analyse.change.questions import Question, answer
from anova_report.analyse.change.trend import Past, earlier_answer, trend
from anova_report.errors import InputError
from tests.explain.cases import plain

FORMULA = "y ~ x + g"


def rows(seed, level=0.0, slope=2.0, size=200):
    random = np.random.default_rng(seed)
    x, z, g = *random.normal(0, 3, (2, size)), random.choice(list("abc"), size)
    y = 100 + level + slope * x + 3 * (g == "c") + random.normal(0, 2, size)
    return pd.DataFrame({"x": x, "z": z, "g": g, "y": y})


def save(folder, period, table, formula=FORMULA, **options):
    analysis = analyze(table, formula, period=period, **options)
    (folder / f"{period}.json").write_text(json.dumps(analysis.results))
    return analysis


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    """Six months whose level swings by far more than sampling would make it."""
    folder = tmp_path_factory.mktemp("months")
    for month, level in enumerate((0, 4, -3, 2, -4, 3), 1):
        save(folder, f"2026-{month:02}", rows(month, level))
    return folder


def july(months, table, **options):
    earlier = {"history": months / "*.json", "compare": months / "2026-06.json"}
    return analyze(table, FORMULA, **{"period": "2026-07", **earlier, **options})


def page_one(analysis):
    blocks = Report(analysis).document.findings
    return plain(" ".join(f"{b.lead} {b.text}" for b in blocks if hasattr(b, "lead")))


def test_an_ordinary_swing_is_a_change_but_not_unusual(months):
    analysis = july(months, rows(7, -3))
    assert analysis.change.mean.flagged
    assert (analysis.trend.judged, analysis.trend.flags) == (True, 0)
    assert "Not unusual. Figures do change from one period to the next" in page_one(analysis)


def test_the_range_spans_both_prediction_intervals(months):
    mean = july(months, rows(7)).trend.mean
    earlier, t = np.array(mean.values[:-1]), 2.570582  # qt(0.975, 5)
    fresh = t * earlier.std(ddof=1) * np.sqrt(7 / 6)
    step = t * np.sqrt(np.sum(np.diff(earlier) ** 2) / 5)
    ends = [earlier.mean() - fresh, earlier.mean() + fresh, earlier[-1] - step, earlier[-1] + step]
    assert (mean.low, mean.high) == pytest.approx((min(ends), max(ends)))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"level": 40}, "In 2026-07, the mean of y is higher than the ups and downs of the six"),
        ({"level": -40}, "In 2026-07, the mean of y is lower than"),
        ({"slope": 4}, "In 2026-07, how y goes with x has moved further than"),
    ],
)
def test_a_jump_is_unusual(months, change, said):
    analysis = july(months, rows(7, **change))
    assert analysis.trend.flags == 1
    assert f"Unusual. {said}" in page_one(analysis)
    assert {"trend-mean", "trend-effects", "trend-shares"} <= set(Report(analysis).figures)


def test_what_the_comparison_puts_down_to_chance_is_not_unusual(months):
    now = july(months, rows(7, 40))
    past = Past(tuple(read_run(path)[0] for path in sorted(months.iterdir())), {})
    doubting = replace(now.change, mean=replace(now.change.mean, flagged=False))
    judged = trend(past, now.baseline, doubting, now.models.layout.formula)
    assert (judged.mean.verdict, judged.flags) == ("chance", 0)
    vars(now)["trend"] = judged
    assert "Not clearly unusual. In 2026-07, the mean of y lies outside" in page_one(now)


@pytest.mark.parametrize(("month", "judged"), [(1, False), (5, False), (6, True)])
def test_only_earlier_periods_are_read(months, month, judged):
    found = july(months, rows(7), period=f"2026-{month:02}", compare=None).trend
    assert found.periods == tuple(f"2026-{each:02}" for each in range(1, month + 1))
    assert (found.judged, found.passed_over) == (judged, {})


def test_files_that_do_not_fit_are_passed_over_with_a_word(tmp_path):
    for period in ("wave 10", "wave 9"):
        save(tmp_path, period, rows(1), "y ~ g + x")
    save(tmp_path, "wave 8", rows(2), "y ~ x")
    save(tmp_path, None, rows(2))
    (tmp_path / "notes.json").write_text("{")
    analysis = analyze(rows(3), FORMULA, period="wave 11", history=tmp_path / "*.json")
    assert analysis.trend.periods == ("wave 9", "wave 10", "wave 11")
    assert analysis.trend.passed_over == {"formula": 1, "period": 1, "unreadable": 1}
    assert "The trend leaves out one file of results with another formula." in page_one(analysis)
    assert "that takes five earlier periods, and there are two." in page_one(analysis)


@pytest.mark.parametrize("period", [None, "March", "03-2026"])
def test_a_period_that_has_no_order_is_refused(period):
    with pytest.raises(InputError, match="a period that can be put in order"):
        analyze(rows(1), FORMULA, period=period, history="*.json")


def test_a_file_of_the_first_release_is_read(tmp_path):
    shutil.copy(Path(__file__).with_name("trend-format-1.json"), tmp_path)
    earlier = analyze(rows(1), FORMULA)
    found = analyze(rows(2), FORMULA, period="2026-02", history=tmp_path / "*.json").trend
    assert found.mean.values[0] == pytest.approx(rows(1).y.mean())
    assert [each.values[0] for each in found.effects] == pytest.approx(
        [each.answer.estimate for each in earlier.baseline.effects]
    )
    assert found.shares[0].values[0] == pytest.approx(earlier.baseline.shares[0].share)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x + g",
        "y ~ x * z + g",
        "y ~ poly(x, 2) * g",
        "y ~ bs(x, df = 4) + I(x * z)",
        "y ~ log(x + 50) + g:z",
        "y ~ log(w) + two * z",
    ],
)
def test_an_earlier_run_answers_this_runs_questions_as_its_own_fit_would(formula):
    def widened(table, times):
        return table.assign(z=table.z * times, w=np.exp(table.x / times), two=1 * (table.g == "a"))

    earlier = analyze(widened(rows(1), 1), formula)
    reference = {"g": "c"} if "+ g" in formula or "* g" in formula else {}
    now = analyze(widened(rows(2), 20), formula, reference=reference)
    questions = [each.question for each in now.baseline.effects]
    found = [earlier_answer(earlier.baseline, q, now.models.layout.formula) for q in questions]
    assert None not in found
    assert found == pytest.approx([a.answer.estimate for a in answer(earlier.effects, questions)])


def test_a_level_that_a_period_lacked_leaves_a_gap():
    earlier, now = analyze(rows(1).query("g != 'c'"), FORMULA), analyze(rows(2), FORMULA)
    (change,) = [e.question.change for e in now.baseline.effects if e.question.change.end == "c"]
    assert earlier_answer(earlier.baseline, Question(change, {}), now.models.layout.formula) is None


def drifting(random, kind, periods):
    """A column for the mean and for each effect, with ordinary moves of about 1."""
    noise = random.normal(size=(periods, 4))
    if kind == "slow walk":
        return noise.cumsum(axis=0) + random.normal(0, 0.3, noise.shape)
    return noise.cumsum(axis=0) if kind == "walk" else noise


def flag_rate(kind, periods, trials, jump=0.0):
    """Over all that is tested: the mean, a slope and two group differences."""
    analysis, random, flagged = analyze(rows(1, size=2000), FORMULA), np.random.default_rng(0), 0
    run, formula = analysis.baseline, analysis.models.layout.formula

    def moved(mean, *effects):
        pairs = zip(run.effects, effects, strict=True)
        answers = (replace(e, answer=replace(e.answer, estimate=size)) for e, size in pairs)
        return replace(run, mean=mean, effects=tuple(answers))

    for _ in range(trials):
        figures = drifting(random, kind, periods)
        figures[-1, 0] += jump
        *earlier, now = (moved(*each) for each in figures)
        found = trend(Past(tuple(earlier), {}), now, None, formula)
        flagged += found.mean.verdict == "unusual" if jump else found.flags > 0
    return flagged / trials


KINDS = ("fresh level", "walk", "slow walk")


@pytest.mark.parametrize("kind", KINDS)
def test_ordinary_drift_is_seldom_flagged_and_a_jump_is(kind):
    assert flag_rate(kind, 6, 300) <= 0.1
    assert flag_rate(kind, 12, 200) <= 0.1
    assert flag_rate(kind, 12, 100, jump=8) >= 0.9


if __name__ == "__main__":
    for kind in KINDS:
        for periods in (6, 12, 25):
            jumps = [flag_rate(kind, periods, 500, jump) for jump in (4, 6)]
            print(kind, periods, flag_rate(kind, periods, 1000), *jumps)
