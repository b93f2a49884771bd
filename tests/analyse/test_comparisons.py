"""Planned comparisons, pairs and the precision of trials, against emmeans and closed forms."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from anova_report import InputError, analyze
from anova_report.analyse.distributions import dunnett
from anova_report.analyse.estimates.contrast_syntax import level_numbers, level_weights

REFERENCE = Path(__file__).parents[1] / "reference"
STUDY = pd.read_csv(REFERENCE / "comparisons.csv")
ANSWERS = json.loads((REFERENCE / "comparisons.json").read_text())
DOSES = ("control", "high", "low")


def run(formula, data=STUDY, **settings):
    return analyze(data, formula, factor=["dose", "block"], **settings).results


def factor(results, name):
    return next(each for each in results["means"] if each["variable"] == name)


def assert_rows(ours, theirs, **tolerance):
    assert len(ours) == len(theirs)
    for got, wanted in zip(ours, theirs, strict=True):
        for key in wanted.keys() - {"name"}:
            assert got[key] == pytest.approx(wanted[key], **tolerance), key


@pytest.mark.parametrize("pairs", ["tukey", "holm", "none", "dunnett"])
@pytest.mark.parametrize("case", ANSWERS["cases"], ids=lambda case: case["formula"])
def test_means_contrasts_and_pairs_are_emmeans(case, pairs):
    planned = [row for each in case["factors"].values() for row in each["contrasts"]]
    results = run(
        case["formula"],
        pairs=pairs,
        reference={"dose": "25", "variety": "Elm"},
        contrast={row["name"]: row["name"] for row in planned},
        **case["options"],
    )
    # The optimisers of a mixed model agree to fewer digits.
    rel = 5e-4 if "|" in case["formula"] else 1e-6
    assert_rows(results["contrasts"], planned, rel=rel, abs=0)
    for name, wanted in case["factors"].items():
        ours, theirs = factor(results, name), wanted["pairs"][pairs]
        assert_rows(ours["means"], wanted["means"], rel=rel)
        if pairs != "dunnett":
            assert_rows(ours["differences"], theirs, rel=max(rel, 1e-5), abs=1e-7)
            continue
        for got, row in zip(ours["differences"], theirs, strict=True):
            assert got["p_value"] == pytest.approx(row["p_value"], abs=5e-4)
            # emmeans finds the critical value at random, to about two decimals.
            assert got["low"] == pytest.approx(row["low"], abs=0.02 * row["std_error"])


def test_uneven_spread_in_a_one_way_layout_gives_games_howell():
    results = run("uneven ~ dose", STUDY[STUDY.lost == 0][["uneven", "dose"]].assign(block=1))
    assert results["errors"]["why"] == "spread"
    assert_rows(factor(results, "dose")["differences"], ANSWERS["games_howell"], rel=1e-4)


@pytest.mark.parametrize("control", [2, 10, 400])
def test_dunnett_is_exact_for_groups_of_any_size(control):
    sizes = np.array([3, 8, 20, 50])
    covariance = np.diag(1 / sizes) + 1 / control
    spreads = np.sqrt(np.diag(covariance))
    law = stats.multivariate_t(shape=covariance / np.outer(spreads, spreads), df=12)
    t_values = np.array([0.4, 1.5, 2.5, 3.5])
    critical, p_values = dunnett(covariance)(t_values, np.full(4, 12.0))
    inside = [
        law.cdf([t] * 4, lower_limit=[-t] * 4, maxpts=20_000, random_state=1)
        for t in [*t_values, critical[0]]
    ]
    assert 1 - np.array(inside) == pytest.approx([*p_values, 0.05], abs=3e-4)


def test_dunnett_is_emmeans_mvt_where_covariates_tie_the_means_together():
    results = analyze(REFERENCE / "dunnett.csv", "y ~ g + u + v", pairs="dunnett", robust="none")
    wanted = json.loads((REFERENCE / "dunnett.json").read_text())
    for got, row in zip(factor(results.results, "g")["differences"], wanted, strict=True):
        assert got["p_value"] == pytest.approx(row["p_value"], rel=1e-3)
        assert got["low"] == pytest.approx(row["low"], abs=5e-4)


def test_dunnett_counts_differences_that_are_one_and_the_same_once():
    t_values, dfs = np.array([0.5, 2.0, 3.0, 6.0]), np.full(4, 30.0)
    twice = dunnett(np.kron(np.eye(2), np.ones((2, 2))))(t_values, dfs)
    assert np.array(twice) == pytest.approx(np.array(dunnett(np.eye(2))(t_values, dfs)), rel=3e-3)


def test_dunnett_far_in_the_tail_lies_between_one_test_and_all():
    t_values, covariance = np.array([6.0, 15.0, 30.0]), np.eye(3) + 1
    p_values = dunnett(covariance)(t_values, np.full(3, 1e4))[1]
    ratios = p_values / (2 * stats.t.sf(t_values, 1e4))
    assert ratios == pytest.approx(3, rel=0.01)


@cache
def many_varieties(count, pairs):
    random = np.random.default_rng(5)
    data = pd.DataFrame({"dose": np.tile(np.arange(count), 4), "block": np.repeat(range(4), count)})
    data["y"] = 50 + random.normal(0, 1, count)[data.dose] + random.normal(0, 1, len(data))
    return run(
        "y ~ block + dose", data.sample(frac=0.93, random_state=1), pairs=pairs, control="block"
    )


def test_dunnett_gives_the_same_digits_every_time_for_100_levels():
    first, second = (
        factor(f(100, "dunnett"), "dose") for f in (many_varieties, many_varieties.__wrapped__)
    )
    assert len(first["differences"]) == 99
    assert first == second


@pytest.mark.parametrize("pairs", ["tukey", "holm", "none"])
def test_levels_share_a_letter_just_where_they_do_not_clearly_differ(pairs):
    results = many_varieties(30, pairs)
    letters = results["precision"][0]["letters"]
    assert len(set(letters.values())) > 3
    assert next(iter(letters.values()))[0] == "a"
    for each in factor(results, "dose")["differences"]:
        first, second = (set(letters[each["change"][end]]) for end in ("start", "end"))
        assert first.isdisjoint(second) == (each["p_value"] < 0.05)


def test_each_factor_of_a_split_plot_has_its_own_sed_lsd_and_cv():
    results = run("y ~ variety * dose + Error(block/variety)")
    y = STUDY.y.to_numpy().reshape(6, 3, 5)
    plots = y.mean(axis=2, keepdims=True)
    whole = plots - plots.mean(axis=0) - plots.mean(axis=1, keepdims=True) + y.mean()
    sub = y - plots - (y - plots).mean(axis=0)
    strata = [(5 * np.sum(whole**2) / 10, 10, 30, 3), (np.sum(sub**2) / 60, 60, 18, 5)]
    for got, (square, df, rows, groups) in zip(results["precision"], strata, strict=True):
        sed = np.sqrt(2 * square / rows)
        hsd = stats.studentized_range.ppf(0.95, groups, df) * sed / np.sqrt(2)
        wanted = [sed, df, stats.t.ppf(0.975, df) * sed, hsd, np.sqrt(square) / y.mean()]
        assert [got[key] for key in ("sed", "df", "lsd", "margin", "cv")] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("formula", "settings", "trial"),
    [
        ("y ~ block + variety + dose", {}, True),
        ("y ~ variety + dose + (1 | block)", {"where": "lost == 0"}, True),
        ("y ~ variety + dose", {}, False),
        ("y ~ dose + moisture + (1 | block)", {}, False),
        ("y ~ dose", {"pairs": "tukey"}, True),
    ],
)
def test_only_a_trial_or_a_choice_of_pairs_gets_letters(formula, settings, trial):
    assert bool(run(formula, **settings)["precision"]) == trial


@pytest.mark.parametrize(
    ("text", "levels", "weights"),
    [
        ("(low + high)/2 - control", DOSES, [-1, 0.5, 0.5]),
        ("Low, HIGH vs. control", DOSES, [-1, 0.5, 0.5]),
        ("low + high vs control", DOSES, [-1, 0.5, 0.5]),
        ("control vs rest", DOSES, [1, -0.5, -0.5]),
        ("-control+1/2*low+high*.5", DOSES, [-1, 0.5, 0.5]),
        ("-2, 1, 1", DOSES, [-2, 1, 1]),
        ("high − low", DOSES, [0, 1, -1]),
        ("(1 + 2)/2 - 0", ("0", "1", "2"), [-1, 0.5, 0.5]),
        ("2*1 - 0 - 2.0", ("0", "1", "2"), [-1, 2, -1]),
        ("1 - -1", ("-1", "0", "1"), [-1, 0, 1]),
        ("10-20 - N+P (new)", ("10-20", "N", "N+P (new)"), [1, 0, -1]),
        ("week 10 - week 1", ("week 1", "week 10"), [-1, 1]),
        ("'+' - `-`", ("+", "-"), [1, -1]),
    ],
)
def test_the_ways_to_write_a_comparison(text, levels, weights):
    assert level_weights(text, levels) == pytest.approx(weights)


@pytest.mark.parametrize(
    ("levels", "numbers"),
    [
        (("0 mg", "2.5 mg", "10 mg"), [0, 2.5, 10]),
        (("-5", "0", "5"), [-5, 0, 5]),
        (("N-0", "N-50"), [0, 50]),
        (("500 mg", "1 g"), None),
        (("0-9", "10-19"), None),
        (("07", "7"), None),
    ],
)
def test_levels_are_spaced_by_their_numbers_only_where_those_are_comparable(levels, numbers):
    found = level_numbers(levels)
    assert (None if found is None else found.tolist()) == numbers


def test_a_trend_in_words_follows_the_given_order_in_equal_steps():
    order = ["Oak", "Ash", "Elm"]
    results = run("y ~ variety", contrast={"t": "linear"}, levels={"variety": order})
    (trend,), means = results["contrasts"], STUDY.groupby("variety").y.mean()
    assert list(trend["weights"]) == order
    assert trend["size"]["estimate"] == pytest.approx(means["Elm"] - means["Oak"])


@pytest.mark.parametrize(("kind", "degree", "at"), [("quadratic", 2, 100), ("cubic", 3, 50)])
def test_a_curves_size_is_its_height_above_the_simpler_one(kind, degree, at):
    means = STUDY.groupby("dose").y.mean()
    curve, through = np.poly1d(np.polyfit(means.index, means, degree)), np.linspace(0, 200, degree)
    simpler = np.poly1d(np.polyfit(through, curve(through), degree - 1))
    size = run("y ~ dose", contrast={"t": kind})["contrasts"][0]["size"]
    assert size["estimate"] == pytest.approx(curve(at) - simpler(at))
    assert size["low"] < size["estimate"] < size["high"]


def test_a_comparison_that_needs_an_empty_cell_has_no_value():
    data = STUDY[(STUDY.dose > 0) | (STUDY.variety != "Ash")]
    planned = {"open": "dose: 25 - 0", "known": "dose: 50, 100 vs 25"}
    found = run("y ~ variety * dose", data, contrast=planned)["contrasts"]
    assert [each["estimate"] is None for each in found] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variety: Oak - Asch", 'No usable row has "Asch". Did you mean "Ash"?'),
        ("variety: Oak + Elm - Ash", "add up to 1, and must add up to 0"),
        ("variety: Oak - Oak", "compares nothing"),
        ("variety: Oak vs Oak, Ash", "only one side"),
        ("variety: (Oak - Ash", "cannot be read"),
        ("variety: Oak * Ash", "cannot be read"),
        ("variety: Oak/0 - Ash", "cannot be read"),
        ("variety: Oak vs Ash vs Elm", "cannot be read"),
        ("variety:", "cannot be read"),
        ("variety: 1, -1", "one number for each level, in order. The levels are: Ash, Elm, Oak."),
        ("variety: linear", '--levels "variety='),
        ("varity: Oak - Ash", 'Did you mean "variety"?'),
        ("Oak - Ash", "The factors are: variety, dose, lost."),
        ("moisture: linear", "Add --factor moisture."),
        ("lost: quadratic", "needs 3 levels, and there are 2"),
    ],
)
def test_a_refusal_quotes_the_comparison_and_gives_the_way_out(text, message):
    with pytest.raises(InputError) as refusal:
        run("y ~ variety + dose + moisture + lost", contrast={"mine": text})
    assert str(refusal.value).startswith(f'--contrast "mine={text}": ')
    assert message in str(refusal.value)


@pytest.mark.parametrize("pairs", [None, "holm", "none", "dunnett"])
@pytest.mark.parametrize("seed", range(6))
def test_a_findings_gap_is_a_row_of_the_table_and_clear_if_any_is(pairs, seed):
    random = np.random.default_rng(seed)
    data = STUDY[STUDY.lost == 0].assign(y=lambda d: random.normal(d.dose / 250))
    results = run("y ~ dose * variety", data, pairs=pairs)
    (effect,), table = results["findings"][0]["effects"], factor(results, "dose")["differences"]
    ends = [{each["change"][end] for end in ("start", "end")} for each in (effect, *table)]
    listed = table[ends[1:].index(ends[0])]
    assert abs(effect["estimate"]) == pytest.approx(abs(listed["estimate"]))
    assert effect["p_value"] == pytest.approx(listed["p_value"])
    assert (effect["low"] * effect["high"] > 0) == any(each["p_value"] < 0.05 for each in table)
    assert len(table) == (4 if pairs == "dunnett" else 10)
