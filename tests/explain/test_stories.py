"""Each number of page 1 and of the overlap section is the one that statsmodels gives."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

from anova_report import Report, analyze
from anova_report.explain.document import Figure
from tests.explain.cases import blocks, prose, table
from tests.explain.ties import assert_says, shows
from tests.reference.stories import ROWS, fitted, slope, stories, told

FORMULAS = (
    "wage ~ school + work + age + free",
    "debt ~ size + twin + free",
    "fuel ~ mass + bore + stroke + valves + free",
    "turned ~ size + near + free + spare",
    "price ~ free + grade + carats",
    "masked ~ size + near + team",
    "crossed ~ free * team + grade",
)


def page(formula, section="findings", **options):
    return prose(told(formula, **options).document, section)


def sizes(values):
    """As a sentence gives them: unsigned, and the nearer end first."""
    estimate, *ends = map(abs, values)
    return estimate, *sorted(ends)


def error(formula):
    return fitted(formula).ess / ROWS


def test_a_relation_is_spelt_out_and_the_slopes_are_without_its_sum():
    formula, smaller = "wage ~ school + work + age + free", "wage ~ school + work + free"
    text, full = page(formula), fitted(formula)
    assert "wage rises with school and work (which cannot be separated from age)" in text
    assert "because age is almost exactly school + work + 6." in text
    both = fitted("wage ~ school + work + age").rsquared + full.rsquared
    share = (both - fitted("wage ~ free").rsquared) / 2
    p = full.compare_f_test(fitted("wage ~ free"))[1]
    assert_says(text, "Together they account for {} of the variation (p {})", share, p, slack=0.5)
    assert_says(
        text,
        "Leaving out age, wage is {} higher for each rise of 1 in school ({} to {}), "
        "and {} higher for each rise of 1 in work ({} to {}).",
        *slope(smaller, "school"),
        *slope(smaller, "work"),
    )
    assert_says(text, "The four predictors together account for {} of", full.rsquared)
    assert "not clear" not in text.lower()


def test_twins_are_one_finding_and_one_story():
    formula = "debt ~ size + twin + free"
    r, full = stories()["size"].corr(stories().twin), fitted(formula)
    assert_says(page(formula), "size and twin are nearly one measure (r = {}).", r)
    assert_says(
        page(formula),
        "Leaving out twin, debt is {} higher for each rise of 1 in size ({} to {}).",
        *slope("debt ~ size + free", "size"),
    )
    text = page(formula, "overlap")
    assert_says(
        text,
        "Alone, size lowers the error by {} and twin by {}. Together they lower it by {}.",
        *map(error, ("debt ~ size", "debt ~ twin", "debt ~ size + twin")),
    )
    beyond, p = error(formula) - error("debt ~ free"), full.compare_f_test(fitted("debt ~ free"))[1]
    assert_says(text, "Beyond free they add {} (p {}).", beyond, p)
    assert_says(text, "last of all, size adds {}", error(formula) - error("debt ~ twin + free"))


def test_the_members_that_are_not_clear_alone_matter_as_a_set():
    formula = "fuel ~ mass + bore + stroke + valves + free"
    p = fitted(formula).compare_f_test(fitted("fuel ~ mass + free"))[1]
    pairs = stories()[["mass", "bore", "stroke", "valves"]].corr().to_numpy()[np.triu_indices(4, 1)]
    assert_says(page(formula), "together (correlations of {} to {}).", pairs.min(), pairs.max())
    assert "Only mass clearly adds to the others" in page(formula)
    assert_says(page(formula), "matter as a set (p = {}), though none stands out alone.", p)


def test_a_slope_that_turns_round_is_told_with_its_reason():
    formula = "turned ~ size + near + free"
    raw, adjusted = slope("turned ~ size", "size"), slope(formula, "size")
    assert_says(
        page(formula),
        "Taken alone, turned is {} higher for each rise of 1 in size, but only because near tends "
        "to be higher where size is higher (r = {}). Allowing for near and the other predictors, "
        "that turns round: it is {} lower (95% interval {} to {}).",
        raw[0],
        stories()["size"].corr(stories().near),
        *sizes(adjusted),
    )
    _, before, after, interval, fate = table(told(formula).document, "slopes")[0]
    assert_says(f"{before} {after} {interval}", "{} {} {} to {}", raw[0], *adjusted)
    assert fate == "turned round by near"


def test_groups_that_change_places_are_told_with_what_differs_between_them():
    formula = "price ~ grade + carats"
    means, params = stories().groupby("grade")[["price", "carats"]].mean(), fitted(formula).params
    assert_says(
        page(formula),
        "Taken alone, price is {} lower for “fine” than for “rough”, but only because carats "
        "averages {} for “rough” and {} for “fine”. Allowing for carats, that turns round: "
        "it is {} higher",
        means.price.rough - means.price.fine,
        means.carats.rough,
        means.carats.fine,
        params["grade[T.fine]"] - params["grade[T.rough]"],
    )


def test_a_link_that_fades_keeps_both_ends():
    _, low, high = slope("faded ~ size + near", "size")
    assert_says(
        page("faded ~ size + near"),
        "Taken alone, faded is {} higher for each rise of 1 in size. But near tends to be higher "
        "where size is higher (r = {}), and allowing for near the link is no longer clear: it "
        "could be anything from {} lower to {} higher.",
        slope("faded ~ size", "size")[0],
        stories()["size"].corr(stories().near),
        -low,
        high,
    )


def test_suppression_says_what_hides_what():
    size, near, both = (fitted(f"masked ~ {x}").rsquared for x in ("size", "near", "size + near"))
    text = page("masked ~ size + near", "overlap")
    assert_says(text, "size accounts for {} of the variation and near for {}.", size, near)
    assert_says(text, "Together they account for {}, more than", both)
    assert_says(text, "their sum of {}. This is suppression", size + near, slack=0.5)
    assert "size goes with higher masked while near goes with lower, so each alone looks" in text


def test_a_correlation_is_named_for_the_term_that_has_it():
    r = (1 / stories()["size"]).corr(stories().near)
    text = page("faded ~ I(1/size) + near", "overlap")
    assert_says(text, "near tends to be lower where 1/size is higher (r = {})", r)


def test_a_finding_and_one_that_is_not_clear_have_their_sizes():
    formula, rows = "treated ~ free + team + spare", stories().team.value_counts()
    assert_says(
        page(formula),
        "is {} higher for “west” than for “east” (95% interval {} to {}; {} and {} rows).",
        *slope(formula, "team[T.west]"),
        rows.west,
        rows.east,
    )
    step = told(formula).subject.record.findings[2].effects[0].change.size
    estimate, low, high = slope(formula, "spare", step)
    assert_says(page(formula), "is an estimated {} ", abs(estimate))
    assert_says(
        page(formula), "in spare, but that could be anything from {} lower to {}", -low, high
    )


def test_a_few_groups_are_each_given_their_mean():
    means = stories().groupby("grade").carats.mean()
    sentence = "By group, it is about {} for “rough”, {} for “fair” and {} for “fine”."
    assert_says(page("carats ~ grade"), sentence, means.rough, means.fair, means.fine)


def test_a_nested_factors_widest_gap_says_what_it_leaves_out():
    means, text = stories().groupby("drug").relief.mean(), page("relief ~ route + drug")
    assert "because each drug belongs to just one route" in text
    assert_says(text, "Leaving out route, relief is {} higher where drug is “e”", means.e - means.a)
    text = page("relief ~ route + drug", control="route")
    assert text.startswith("Relief differs by drug (higher for “c” than for “a”, for example).")
    assert_says(text, "relief is {} higher where drug is “c”", means.c - means.a)
    assert "the widest gap between groups that can be compared" in text


@pytest.mark.parametrize("joint", ["*", "+"])
def test_an_effect_that_differs_by_group_is_given_by_group(joint):
    formula, nested = f"crossed ~ free {joint} team", "crossed ~ team / free"
    step = told(formula).subject.record.findings[0].effects[0].change.size
    assert_says(
        page(formula),
        "Where team is “east”, crossed is {} lower for each rise of {} in free (95% interval {} to "
        "{}); where team is “west”, {} higher ({} to {}).",
        *np.insert(sizes(slope(nested, "team[east]:free", step)), 1, step),
        *slope(nested, "team[west]:free", step),
    )
    assert ("which the fitted model misses" in page(formula)) == (joint == "+")
    if joint == "+":
        further = fitted(nested).rsquared - fitted(formula).rsquared
        assert_says(page(formula), "That accounts for {} of the variation", further)


def test_an_effect_that_is_clear_on_average_leads_before_its_exception():
    data = stories().eval("y = 2 * school * (team == 'west') + work")
    text = prose(Report(analyze(data, "y ~ school + team", robust="none")).document, "findings")
    assert "rises with school (though not clearly where team is “east”)" in text.splitlines()[0]
    fit = smf.ols("y ~ school + team", data).fit()
    sentence = "On average, y is {} higher for each rise of 1 in school (95% interval {} to {})."
    assert_says(text, sentence, fit.params["school"], *fit.conf_int().loc["school"])


def test_a_missed_curve_is_told_as_a_curve():
    text = page("peaked ~ size")
    assert text.startswith("Peaked first rises with size and then falls.")
    share = told("peaked ~ size").subject.record.missed_curves[0].share
    assert_says(text, "The bend accounts for {} of the variation", share)


def test_a_control_is_named_with_its_share_and_has_no_finding():
    text = page("treated ~ free + team", control="free")
    assert text.startswith("Treated is higher for “west” than for “east”.\nThe findings allow for")
    free, team, both = (fitted(f"treated ~ {x}").rsquared for x in ("free", "team", "free + team"))
    assert_says(text, "Differences by free make up {} of", (free + both - team) / 2, slack=0.5)
    assert "rise of" not in text


def test_the_table_of_other_findings_has_their_sizes():
    formula = "I(wage + debt + 3 * spare) ~ school + work + size + free + spare"
    findings = {each.term: each for each in told(formula).subject.record.findings}
    rows = table(told(formula).document, "findings")
    assert len(rows) == 4
    for label, effect, interval in rows:
        step = findings[label.lower()].effects[0].change.size
        estimate, low, high = slope(formula, label.lower(), step)
        assert_says(effect, "{} higher for each rise of {} in", estimate, step)
        assert_says(interval, "{} to {}", low, high)


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_shares_add_up_to_r_squared_as_printed(formula):
    (figure,) = blocks(told(formula).document, Figure, "findings")
    bars = figure.chart.charts[1].bars
    (printed,) = re.findall(r"together account for ([\d.]+%)", page(formula))
    assert shows(printed, fitted(formula).rsquared)
    shares = [float(bar.text.split("%")[0]) for bar in bars if not bar.text.startswith("<")]
    assert sum(shares) == pytest.approx(float(printed[:-1]))
    drawn = sum(segment.value for bar in bars for segment in bar.segments)
    assert drawn == pytest.approx(100 * fitted(formula).rsquared)


@pytest.mark.parametrize("formula", FORMULAS)
def test_no_share_or_sum_of_shares_is_over_the_whole(formula):
    text = page(formula) + page(formula, "overlap")
    assert max(map(float, re.findall(r"([\d.]+)%", text))) <= 100


@pytest.mark.parametrize("formula", FORMULAS)
def test_printed_parts_add_up_to_the_printed_total(formula):
    def number(text):
        return float(text.strip("%").replace("−", "-"))

    *parts, total = (number(row[1]) for row in table(told(formula).document, "commonality"))
    assert sum(parts) == pytest.approx(total)
