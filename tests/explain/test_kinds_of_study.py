"""Page 1 says what a row is, what was allowed for, and what the formula would misread."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from anova_report import Report, analyze
from anova_report.explain.document import Paragraph
from tests.explain.cases import blocks, prose
from tests.explain.ties import assert_says


@pytest.fixture
def noise():
    return np.random.default_rng(5).normal


def page_one(data, formula, **options):
    return prose(Report(analyze(pd.DataFrame(data), formula, **options)).document, "findings")


def test_the_same_people_under_two_conditions_are_compared_with_themselves(noise):
    before = noise(0, 5, 12)
    after = before + noise(1.5, 1, 12)
    data = {"y": [*before, *after], "drug": np.repeat(["first", "second"], 12)}
    text = page_one(data | {"patient": [f"p{n}" for n in range(12)] * 2}, "y ~ drug")
    assert "The 24 rows are the same 12 patients measured under every condition" in text
    assert "very little of the variation" not in text
    interval = stats.ttest_rel(after, before).confidence_interval()
    sentence = "y is {} higher for “second” than for “first” (95% interval {} to {};"
    assert_says(text, sentence, np.mean(after - before), *interval)


def test_repeated_measures_of_a_few_animals_are_judged_by_the_animals(noise):
    means = np.array([0, 4, 8, 3, 6, 11.0])
    data = pd.DataFrame({"mouse": np.repeat(list("abcdef"), 8), "y": np.repeat(means, 8)})
    data = data.assign(arm=np.repeat(["control", "drug"], 24), y=data.y + noise(size=48))
    text, seen = page_one(data, "y ~ arm/mouse"), data.groupby("mouse").y.mean().to_numpy()
    assert text.startswith("These data show no clear link between y and arm.")
    assert "The 48 rows come from 6 mice (8 each)." in text
    low, high = stats.ttest_ind(seen[3:], seen[:3]).confidence_interval()
    assert_says(text, "could be anything from {} lower to {} higher.", -low, high)


def test_a_split_plot_is_judged_by_its_plots_and_blocks_do_not_lead(noise):
    names = ["block", "variety", "feed"]
    data = pd.MultiIndex.from_product(
        map(list, ([f"B{n}" for n in range(1, 7)], "uvw", "klmn")), names=names
    ).to_frame(index=False)
    plots = np.repeat(noise(0, 3, 18) + np.repeat(noise(0, 6, 6), 3), 4)
    data["y"] = plots + np.tile([0, 2, 4, 6], 18) + noise(size=72)
    text = page_one(data, "y ~ block + variety * feed")
    assert text.startswith("y differs by feed (highest for “n”, lowest for “k”).")
    assert "18 combinations of block and variety (4 each)" in text
    assert "The findings allow for differences by block." in text


def test_blocks_within_replicates_are_not_compared_by_their_labels(noise):
    random = np.random.default_rng(1)
    data = pd.DataFrame({"gen": np.concatenate([random.permutation(12) for _ in range(3)])})
    data["rep"], data["block"] = np.repeat(["R1", "R2", "R3"], 12), list("aaabbbcccddd") * 3
    data["y"] = 0.3 * data.gen + np.repeat(noise(0, 2, 12), 3) + noise(0, 0.3, 36)
    text = page_one(data.assign(gen=data.gen.map("G{:02}".format)), "y ~ gen + rep/block")
    assert text.startswith("y ")
    assert "gen" in text.splitlines()[0]
    assert "where block is" not in text.lower()


@pytest.mark.parametrize(
    ("within", "spread", "words"),
    [
        (0, 1, "rises with x (from one state to another, but not clearly within them)"),
        (-1, 1, "rises with x (from one state to another, but the other way round within them)"),
        (-2, 9, "falls as x rises (within the same state, but the other way round from one to"),
    ],
)
def test_a_link_across_units_is_not_claimed_within_them(noise, within, spread, words):
    level, wobble = np.repeat(noise(0, 3, 40), 6), noise(0, spread, (40, 6))
    wobble = (wobble - wobble.mean(axis=1, keepdims=True)).ravel()
    y = 2 * level + within * wobble + np.repeat(noise(0, 3, 40), 6) + noise(size=240)
    data = pd.DataFrame({"y": y, "x": level + wobble, "state": np.repeat(np.arange(40), 6)})
    text = page_one(data, "y ~ x", cluster="state")
    assert words in text.splitlines()[0]
    assert "Rows from the same state may be alike" in text
    slopes = [np.polyfit(each, y, 1)[0] for each in (level, wobble)]
    step = analyze(data, "y ~ x").record.findings[0].effects[0].change.size
    assert_says(text, "From one state to another it is {} higher", step * slopes[0])
    opposite = "the sign is the opposite:" if slopes[1] < 0 else "it is"
    assert_says(text, f"within the same state {opposite} {{}} ", step * abs(slopes[1]))


def test_a_grouping_that_is_not_allowed_for_is_named_where_it_would_change_a_finding(noise):
    means = np.array([0, 4, 8, 2, 6, 1, 3, 6, 11, 1, 9, 2.0])
    data = pd.DataFrame({"school": np.repeat([f"s{n}" for n in range(12)], 20)})
    data = data.assign(arm=np.repeat(["new", "old"], 120), y=np.repeat(means, 20) + noise(size=240))
    report = Report(analyze(data, "y ~ arm", robust="none"))
    (changed,) = report.subject.record.errors.doubt.changed
    seen = data.groupby("school", sort=False).y.mean().to_numpy()
    assert changed.p_value == pytest.approx(stats.ttest_ind(seen[6:], seen[:6]).pvalue)
    (alert,) = (
        each for each in blocks(report.document, Paragraph, "findings") if each.role == "alert"
    )
    assert alert.text.startswith("Rows with the same school are alike")
    low, high = stats.ttest_ind(seen[6:], seen[:6]).confidence_interval()
    assert_says(alert.text, "arm would not be clear: y is {} higher", np.mean(seen[6:] - seen[:6]))
    assert_says(alert.text, "(95% interval {} lower to {} higher).", -low, high)
    assert "belong together?" not in page_one(data, "y ~ arm")


def test_a_small_noisy_group_does_not_make_a_finding(noise):
    y = [*noise(size=80), -9, -2, 3, 9, 16]
    data = pd.DataFrame({"y": y, "g": np.repeat(["a", "b", "c"], [40, 40, 5])})
    assert smf.ols("y ~ g", data).fit().f_pvalue < 0.05
    assert page_one(data, "y ~ g").startswith("These data show no clear link between y and g.")


def test_two_drifting_series_do_not_make_a_finding():
    walks = np.random.default_rng(1).normal(size=(200, 2)).cumsum(axis=0)
    data = pd.DataFrame(walks, columns=["x", "y"])
    assert smf.ols("y ~ x", data).fit().f_pvalue < 0.05
    text = page_one(data, "y ~ x")
    assert text.startswith("These data show no clear link between y and x.")
    assert "Neighbouring rows are alike" in text


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("precision", "w is read as how precise each row is"),
        ("survey", "w is read as a survey weight"),
        ("counts", "counts as many times as w says"),
    ],
)
def test_the_reading_of_weights_is_stated(noise, kind, words):
    data = {"y": noise(size=40), "x": noise(size=40), "w": np.tile([1, 2, 5, 9], 10)}
    assert words in page_one(data, "y ~ x", weights="w", weight_kind=kind)


def test_a_gap_in_focus_that_turns_round_by_group_leads_the_page(noise):
    data = pd.DataFrame({"sex": ["men", "women"] * 100, "dept": np.repeat(["sales", "tech"], 100)})
    gaps = (data.sex == "women") * np.where(data.dept == "tech", -0.1, 0.1)
    data["pay"] = np.exp(10 + gaps + noise(0, 0.05, 200))
    logs = np.log(data.pay).groupby([data.dept, data.sex]).mean().unstack()
    ratios = np.expm1(logs.women - logs.men)
    text = page_one(data, "log(pay) ~ sex + dept", focus="sex")
    assert "but the other way round where dept is" in text.splitlines()[0]
    assert_says(text, "Where dept is “sales”, pay is {} higher for “women”", ratios.sales)
    assert_says(text, "where dept is “tech”, {} lower", -ratios.tech)


def test_numbers_that_are_labels_get_no_slope(noise):
    data = pd.DataFrame({"batch": np.tile([1, 2, 3], 10)})
    data["y"] = 4 * (data.batch == 2) + noise(0, 0.3, 30)
    text = page_one(data, "y ~ batch")
    assert_says(text, "As groups they account for {}", smf.ols("y ~ C(batch)", data).fit().rsquared)
    assert "for each rise" not in text


def test_a_slope_that_a_code_distorts_says_so_and_gives_the_other(noise):
    data = pd.DataFrame({"staff": np.tile([1, 2, 3, 4, 5], 40)})
    data["y"] = 0.6 * data.staff + noise(0, 0.7, 200)
    data.loc[::17, "staff"] = 9
    text, kept = page_one(data, "y ~ staff"), data[data.staff < 9]
    assert "A few rows distort that figure" in text
    assert_says(text, "Without those rows, y is {} higher", np.polyfit(kept.staff, kept.y, 1)[0])


def test_a_constant_inside_a_log_gives_plain_differences():
    caught = np.random.default_rng(2).poisson(np.tile([1.2, 0.15], 60))
    data = pd.DataFrame({"caught": caught, "season": ["autumn", "spring"] * 60})
    text = page_one(data, "log(caught + 0.00001) ~ season")
    autumn, spring = data.groupby("season").caught.mean()
    assert_says(text, "Caught is {} lower for “spring”", autumn - spring)
    assert_says(text, "The two average {} and {}.", spring, autumn)
    assert "% lower" not in text


def test_lost_rows_are_counted_on_page_one(noise):
    data = pd.DataFrame({"x": noise(size=100), "y": noise(size=100)})
    data.loc[::4, "y"] = np.nan
    assert "25 rows (25%)" in page_one(data, "y ~ x")


def test_predictors_that_are_clear_only_together_are_the_finding():
    random = np.random.default_rng(6)
    common, noise = random.normal(size=40), random.normal(size=(6, 40))
    data = pd.DataFrame({name: common + 1.2 * noise[i] for i, name in enumerate("abcd")})
    data["free"] = noise[4]
    data["y"] = data[list("abcd")].sum(axis=1) + 2.5 * data.free + 7 * noise[5]
    results = analyze(data, "y ~ a + b + c + d + free", robust="none").record
    assert not any(each.test.clear for each in results.findings[:4])
    (found,) = results.sets
    others = " + ".join(name for name in [*"abcd", "free"] if name not in found.terms)
    full, without = (smf.ols(f"y ~ {x}", data).fit() for x in ("a + b + c + d + free", others))
    assert found.test.p_value == pytest.approx(full.compare_f_test(without)[1])
    text = page_one(data, "y ~ a + b + c + d + free", robust="none")
    assert "so that none stands out alone" in text
    assert "no clear link" not in text


def test_a_number_named_as_groups_gets_no_slope_and_a_block_no_headline(noise):
    data = pd.DataFrame({"diet": np.tile([1, 2, 3], 20), "block": np.repeat([1, 2, 3, 4], 15)})
    data["y"] = 2 * data.diet + 3 * data.block + noise(size=60)
    text = page_one(data, "y ~ diet + block", robust="none")
    assert "differs by diet" in text.splitlines()[0]
    assert "block" not in text.splitlines()[0]
    assert "each rise" not in text


def test_logged_values_of_many_sizes_are_drawn_on_log_axes(noise):
    size = 10 ** np.linspace(-1, 4, 40)
    data = pd.DataFrame({"size": size, "y": size**0.7 * np.exp(noise(0, 0.3, 40))})
    (figure,) = Report(analyze(data, "log(y) ~ log(size)"), section="findings").figures.values()
    (axes,) = figure.axes
    assert np.sort(axes.collections[0].get_offsets()[:, 0]).data == pytest.approx(np.log10(size))
    ticks = {label.get_text(): label.get_position()[0] for label in axes.get_xticklabels()}
    assert ticks["1,000"] == pytest.approx(3)


def test_an_effect_within_units_is_not_told_from_one_unit(noise):
    unit = np.repeat(np.arange(30), 2)
    new = (unit % 2).astype(float)
    new[0] = 1
    y = 5 * new + np.repeat(noise(size=30), 2) + noise(0, 0.3, 60)
    y[0] -= 9
    data = pd.DataFrame({"y": y, "new": new, "shop": unit})
    assert analyze(data, "y ~ new", cluster="shop").record.errors.within_and_across == ()


def test_a_link_that_is_clear_only_within_units_is_in_the_answer(noise):
    wobble = noise(size=(10, 20))
    x = (wobble - wobble.mean(axis=1, keepdims=True) + noise(0, 3, (10, 1))).ravel()
    y = x + np.repeat(noise(0, 20, 10), 20) + noise(size=200)
    data = pd.DataFrame({"y": y, "x": x, "firm": np.repeat(list("abcdefghij"), 20)})
    answer = page_one(data, "y ~ x").splitlines()[0]
    assert answer.endswith("Within the same firm, it clearly rises with x.")


@pytest.mark.parametrize(("entries", "lost"), [(5, 1), (100, 0)])
def test_a_factor_named_as_the_blocks_is_never_the_headline(noise, entries, lost):
    data = pd.DataFrame({"rep": np.repeat(list("ABCD"), entries)})
    data["entry"] = [f"v{i}" for i in range(entries)] * 4
    data["y"] = np.repeat([0, 9, 3, 6], entries) + np.tile(noise(0, 3, entries), 4)
    data["y"] += noise(size=len(data))
    answer = page_one(data[lost:], "y ~ rep + entry").splitlines()[0]
    assert "differs by entry" in answer
    assert "rep" not in answer


def test_a_file_sorted_by_cell_and_mostly_by_outcome_is_no_series(noise):
    data = pd.DataFrame(
        {"a": np.repeat(list("pq"), 72), "b": np.tile(np.repeat(list("wxyz"), 18), 2)}
    )
    data["c"] = np.tile(np.repeat(["up", "mid", "down"], 6), 8)
    y = np.sort(np.exp(noise(size=(24, 6)) + 0.7 * (data.a == "p").to_numpy().reshape(24, 6)))
    y[::2, [2, 3]] = y[::2, [3, 2]]
    errors = analyze(data.assign(y=y.ravel()), "y ~ a + b + c").record.errors
    assert (errors.units, errors.doubt) == (None, None)


def test_bands_are_no_blocks_and_numbered_blocks_are(noise):
    data = pd.DataFrame({"depth": ["0-10", "10-30", "30-60", "60-90"] * 12})
    data["block"], data["site"] = np.repeat([1, 2, 3, 4], 12), np.tile(np.repeat(list("stu"), 4), 4)
    data["y"] = np.tile([3, 2, 1, 0], 12) + data.block * (data.site == "s") / 2 + noise(0, 0.3, 48)
    answer = page_one(data, "y ~ site + depth + block").splitlines()[0]
    assert "falls with the level of depth" in answer
    assert "block" not in answer


def test_a_twin_that_carries_the_link_is_singled_out(noise):
    x = noise(size=200)
    data = pd.DataFrame({"x": x, "twin": x + noise(0, 0.4, 200), "y": x + noise(0, 0.3, 200)})
    text = page_one(data, "y ~ twin + x")
    assert "x carries it: once that is known, twin adds nothing clear" in text
    assert "cannot split" not in text


@pytest.mark.parametrize(
    ("means", "words"),
    [((0, 3, 6), "Every pair clearly"), ((0, 0.45, 0.9), "No other pair clearly")],
)
def test_of_a_few_groups_page_one_says_which_pairs_differ(means, words):
    y = np.repeat(means, 20) + np.tile(stats.norm.ppf(np.linspace(0.05, 0.95, 20)), 3)
    assert words in page_one({"y": y, "g": np.repeat(list("abc"), 20)}, "y ~ g", robust="none")


def test_the_remote_row_that_moves_a_finding_is_named_beside_a_more_remote_one(noise):
    size = np.abs(noise(5, 2, 26))
    data = pd.DataFrame({"a": size, "b": size + noise(0, 0.2, 26), "c": noise(size=26)})
    data["y"] = 3 * data.b + noise(0, 0.5, 26)
    data.loc[4, "c"] = 400
    data.loc[9, ["a", "b", "y"]] = 12, 1, 36
    assert 10 in analyze(data, "y ~ a + b + c").record.diagnostics.influential_lines


def test_a_bend_in_a_roughly_sorted_file_is_a_curve_and_no_series(noise):
    size = np.linspace(10, 45, 60) + noise(0, 1, 60)
    data = {"y": size**3 / 80 + noise(0, 30, 60), "size": size, "tag": np.arange(104, 164)}
    text = page_one(data, "y ~ size")
    assert "The link is curved" in text
    assert "Neighbouring" not in text
    twins = page_one(data | {"width": size / 6 + noise(0, 0.3, 60)}, "y ~ size + width")
    assert "is plainly curved, so a straight line gives only its average" in twins


def test_an_unused_rating_with_gaps_is_not_taken_for_units(noise):
    trait, x = noise(size=(2, 2000))
    rating = np.clip(np.round(3.5 + 1.5 * trait + x), 1, 6)
    rating[::80] = np.nan
    data = pd.DataFrame({"y": trait + 0.2 * x + noise(size=2000), "x": x, "rating": rating})
    assert analyze(data, "y ~ x").record.errors.units is None


def test_a_level_and_its_negation_are_named_with_their_column(noise):
    data = {"y": noise(size=60) + np.tile([0, 2], 30), "lunch": ["free", "non-free"] * 30}
    assert "where lunch is “non-free”" in page_one(data, "y ~ lunch").splitlines()[0]


def test_groups_that_start_level_and_part_are_told_with_their_average_gap(noise):
    age, group = np.tile(np.linspace(8, 18, 200), 2), np.repeat(["control", "patient"], 200)
    y = (age - 8.5) * np.where(group == "patient", 0.6, 0.15) + noise(size=400)
    text = page_one({"y": y, "age": age, "group": group}, "y ~ age + group")
    assert "more so where group is “patient”" in text.splitlines()[0]
    assert "higher for “patient” than for “control”" in text


def test_a_gross_row_that_hides_the_link_of_twins_is_named(noise):
    size = np.append(np.exp(noise(0, 0.8, 62)).clip(max=5), [10, 13, 14])
    a, b = size * np.exp(noise(0, 0.15, (2, 65)))
    a[-3:], b[-3:] = [13, 19, 16], [7.5, 9, 14]
    y = 5 * b + noise(size=65) * size**0.8
    y[-3] += 200
    text = page_one({"y": y, "a": a, "b": b}, "y ~ a + b")
    assert re.search("But unusual rows aside .* rises with b", text.splitlines()[0])
    assert "Row 63 " in text


def test_a_huge_percentage_is_also_given_as_a_multiple(noise):
    data = {"y": np.exp(noise(0, 0.01, 40)) * np.tile([1, 200], 20), "star": ["no", "yes"] * 20}
    assert "about 200 times as high" in page_one(data, "log(y) ~ star")


def test_a_link_that_is_far_weaker_within_a_few_units_says_so(noise):
    state = np.repeat(np.arange(6), 25)
    rich = np.array([-3.0, -2, -1, 1, 2, 3])[state]
    income = rich + noise(0, 0.5, 150)
    level = 5 * rich + np.array([3.0, -3, -3, 3, 3, -3])[state]
    data = {"y": level + 0.3 * income + noise(0, 0.2, 150), "income": income}
    data["state"] = np.array(["Ohio", "Utah", "Iowa", "Maine", "Texas", "Idaho"])[state]
    data |= {name: noise(size=6)[state] / 4 + noise(size=150) for name in ("a", "b")}
    answer = page_one(data, "y ~ income + a + b").splitlines()[0]
    assert "from one state to another, but far less within them" in answer


def test_a_bend_counts_when_one_predictor_is_put_above_all(noise):
    water, feed = np.repeat([10, 20, 30, 40], 24), np.tile([2, 4, 6, 8], 24)
    y = 1.25 * feed - (water - 27) ** 2 / 45 + noise(size=96)
    assert "Above all" not in page_one({"y": y, "water": water, "feed": feed}, "y ~ water + feed")


def test_a_predictor_that_only_stands_in_for_a_bend_is_no_finding(noise):
    age = np.linspace(-2, 2, 400)[np.argsort(noise(size=400))]
    data = {"y": noise(size=400) - age**2, "age": age, "income": noise(0, 2, 400) - age**2}
    answer, *rest = page_one(data, "y ~ age + income").splitlines()
    assert "income" not in answer
    assert "Income seems linked while age is fitted as a straight line" in "".join(rest)


def test_kinds_of_which_a_few_hold_most_rows_are_not_units(noise):
    sizes = [300, 100, 100, 60, *[8] * 20]
    kind = np.repeat(np.arange(24), sizes)[np.argsort(noise(size=720))]
    x = noise(size=24)[kind] + noise(size=720)
    data = pd.DataFrame({"y": x + noise(size=24)[kind] + noise(size=720), "x": x})
    data["gearbox"] = [f"{'abcdefghijklmnopqrstuvwx'[each]}-type" for each in kind]
    assert analyze(data, "y ~ x").record.errors.units is None


def test_numbered_treatments_are_told_as_groups_with_their_size(noise):
    data = pd.DataFrame({"feed": np.repeat([1, 2, 3], 12)})
    data["y"] = np.repeat([10, 8, 5], 12) + noise(size=36)
    text, means = page_one(data, "y ~ feed"), data.groupby("feed").y.mean()
    assert text.startswith("y differs by feed (highest for 1, lowest for 3).")
    assert_says(text, "y is {} higher where feed is 1 than where it is 3", means[1] - means[3])
    assert_says(text, "about {} for feed 1, {} for feed 2 and {} for feed 3.", *means)
    assert "Groups or amounts?" not in text


def test_samples_from_one_plot_are_judged_by_the_plots(noise):
    names = ["block", "shade", "vine"]
    data = pd.MultiIndex.from_product(
        [["east", "west", "north"], list("uvwx"), range(4)], names=names
    ).to_frame(index=False)
    data["y"] = np.repeat(noise(0, 1, 12), 4) + noise(size=48) + 3 * (data.shade == "u")
    record = analyze(data.drop(columns="vine"), "y ~ shade + block").record
    plots = data.groupby(names[:2], as_index=False).y.mean()
    fit = smf.ols("y ~ shade + block", plots).fit()
    assert set(record.errors.units.columns) == {"block", "shade"}
    variances = [each.value.std_error**2 for each in record.means[0].differences]
    assert np.mean(variances) == pytest.approx(fit.bse["shade[T.v]"] ** 2)


def test_a_treatment_that_shows_only_in_the_growth_of_its_units_is_told(noise):
    tree, week = np.repeat(np.arange(60), 5), np.tile(np.arange(-2.0, 3), 60)
    treated = tree % 2 == 1
    y = noise(0, 2, 30)[tree // 2] + week * np.where(treated, 0.8, 1) + noise(0, 0.3, 300)
    data = {"y": y, "week": week, "air": np.where(treated, "ozone", "clean"), "tree": tree + 1}
    text = page_one(data, "y ~ week + air")
    assert text.startswith("y rises with week (more so where air is “clean” than where air is")
    assert "Not clear" not in text


def test_a_growing_series_without_dates_is_not_taken_for_a_sorted_file(noise):
    trend = np.arange(150.0)
    y, x = trend + np.cumsum(noise(0, 0.8, 150)), trend + noise(0, 3, 150)
    assert "Neighbouring rows" in page_one({"y": y, "x": x, "people": 1.01**trend}, "y ~ x")
    plain = pd.DataFrame({"x": noise(size=150)}).assign(y=lambda d: d.x + noise(size=150))
    plain = plain.sort_values("y").assign(doubled=lambda d: 2 * d.y)
    assert "Neighbouring rows" not in page_one(plain, "y ~ x")


def test_a_difference_that_a_missed_bend_drowns_is_told_from_the_curved_model(noise):
    x = np.tile(np.arange(-2.0, 3), 12)
    data = pd.DataFrame({"week": x, "shift": np.repeat(["day", "night"], 30)})
    data = data.assign(y=4 * x**2 + (data["shift"] == "night") + noise(0, 0.5, 60))
    data = data.sample(frac=1, random_state=0)
    text, fit = page_one(data, "y ~ week + shift"), smf.ols("y ~ C(week) + shift", data).fit()
    sentence = "y is {} higher for “night” than for “day” (95% interval {} to {};"
    assert_says(text, sentence, fit.params["shift[T.night]"], *fit.conf_int().loc["shift[T.night]"])
    assert "That allows for the bend in week" in text
    trust = prose(Report(analyze(data, "y ~ week + shift")).document, "trust")
    assert "Page 1 allows for that in what it says of shift" in trust
    assert "Not clear" not in text


def test_a_plain_difference_that_belies_the_logs_is_not_given(noise):
    x = np.linspace(0, 1, 200)
    y = np.round(np.exp(noise(0, 0.5, 200)) * 3 * x**2)
    y[:6] = 150
    data = pd.DataFrame({"y": y, "x": x}).sample(frac=1, random_state=0)
    assert (
        smf.ols("y ~ x", data).fit().params.x < 0 < smf.ols("np.log1p(y) ~ x", data).fit().params.x
    )
    record = analyze(data, "log(y + 1) ~ x", robust="none").record
    assert record.findings[0].clear and not record.added_constant.findings
    assert "plain differences" not in page_one(data, "log(y + 1) ~ x", robust="none")


def test_one_of_several_ratings_is_no_label_whatever_its_name(noise):
    ratings = np.random.default_rng(2).integers(1, 6, (200, 3))
    data = pd.DataFrame(ratings, columns=["location", "staff", "price"])
    text = page_one(data.assign(y=ratings @ [3, 2, 1] + noise(size=200)), "y ~ .")
    assert "for each rise of 1 in location" in text
    assert "only labels" not in text


def test_arbitrary_codes_are_groups_and_the_tasters_do_not_lead(noise):
    data = pd.DataFrame({"judge": np.repeat(list("abcdefghij"), 3), "jar": [298, 493, 937] * 10})
    data["y"] = np.repeat(noise(0, 6, 10), 3) + np.tile([4, 3, 0], 10) + noise(0, 0.5, 30)
    text = page_one(data, "y ~ judge + jar")
    assert text.startswith("y differs by jar (highest for 298, lowest for 937).")


def test_a_cycle_in_a_few_animals_is_not_called_no_link(noise):
    time, mare = np.tile(np.linspace(0, 1, 25), 10), np.repeat(np.arange(10), 25)
    y = noise(0, 3, 10)[mare] + noise(2, 1.3, 10)[mare] * np.cos(2 * np.pi * time)
    data = {"y": y + noise(size=250), "time": time, "mare": mare + 1}
    assert page_one(data, "y ~ time").startswith("y first falls as time rises and then climbs.")


def test_the_dots_of_a_sorted_file_are_a_sample_and_months_keep_their_order(noise):
    months = np.tile(["Jan", "Feb", "Mar"], 400)
    y = np.sort(noise(size=1200)) + np.tile([1, 0, 2], 400)
    document = Report(analyze({"y": y, "month": months}, "y ~ month", robust="none")).document
    figure = next(each for each in document.sections[0].blocks if hasattr(each, "chart"))
    assert [row.label[-3:] for row in figure.chart.rows] == ["Jan", "Feb", "Mar"]
    assert all(abs(np.mean(row.points) - row.estimate) < 0.25 for row in figure.chart.rows)
    assert "a sample of the rows" in figure.caption


def test_a_wave_is_told_by_its_turns(noise):
    x = np.random.default_rng(1).uniform(0, 1, 300)
    text = page_one({"y": 5 * np.sin(2 * np.pi * x) + noise(size=300), "x": x}, "y ~ x")
    assert text.startswith("y goes up and down with x.")
    assert re.search(r"(9|10)\.\d+ lower", text)


def test_one_remote_row_is_no_uneven_spread(noise):
    x = np.append(noise(size=27), 7)
    y = np.append(x[:27] + noise(0, 0.6, 27), 2)
    assert analyze({"y": y, "x": x}, "y ~ x").record.errors.kind == "classical"


def test_many_groups_that_explain_most_are_in_the_answer(noise):
    team = np.repeat(np.arange(26), 20)
    data = {"team": [f"the {chr(97 + each) * 2}s" for each in team], "age": noise(size=520)}
    y = noise(size=26)[team] + 0.4 * data["age"] + noise(size=520)
    assert "differs by team" in page_one(data | {"y": y}, "y ~ age + team").splitlines()[0]


def test_one_of_two_curves_runs_through_the_data(noise):
    x, z = np.random.default_rng(0).uniform(-1, 1, (2, 400))
    record = analyze(
        {"y": x**2 + 3 * z**2 + noise(0, 0.1, 400), "x": x, "z": z}, "y ~ x + z"
    ).record
    curve = next(each for each in record.missed_curves if each.variable == "x")
    expected = [each.at["x"] ** 2 + np.mean(3 * z**2) for each in curve.predictions]
    assert [each.value.estimate for each in curve.predictions] == pytest.approx(expected, abs=0.07)


def test_the_times_of_repeated_measures_are_not_their_units(noise):
    time, who = np.tile(np.arange(14), 8), np.repeat(np.arange(8), 14)
    y = noise(size=8)[who] + 4 * np.exp(-((time - 3) ** 2) / 2) + noise(0, 0.3, 112)
    record = analyze({"y": y, "time": time, "who": who + 1}, "y ~ time").record
    assert record.errors.column == "who"
    assert all(each.value.clear for each in record.missed_curves[0].effects)


def test_a_numbered_treatment_in_an_interaction_does_not_rise(noise):
    diet, day = np.repeat([1, 2, 3], 30), np.tile(np.arange(10.0), 9)
    data = {"y": 20 * diet + day * (1 + 0.3 * diet) + noise(size=90), "day": day, "diet": diet}
    answer = page_one(data, "y ~ day * diet").splitlines()[0]
    assert "differs by diet (highest for 3, lowest for 1)" in answer


def test_years_of_school_that_fall_in_line_are_an_amount(noise):
    school = np.random.default_rng(0).integers(9, 19, 400)
    text = page_one({"y": 0.5 * school + noise(size=400), "school": school}, "y ~ school")
    assert text.startswith("y rises with school.")
    assert "labels" not in text


def test_two_factors_with_the_same_levels_are_named(noise):
    task, reply = np.tile(["visual", "verbal"], 20), np.repeat(["visual", "verbal"], 20)
    data = {"y": 3 * (task == "visual") + noise(size=40), "task": task, "reply": reply}
    assert "where task is “visual”" in page_one(data, "y ~ task + reply").splitlines()[0]


def test_units_that_stop_early_do_not_turn_a_trend_round(noise):
    rates = np.linspace(1, 2, 20)
    rows = [(f"P{i}", t, r * t) for i, r in enumerate(rates) for t in range(12) if r * t < 19]
    data = pd.DataFrame(rows, columns=["path", "time", "y"])
    text = page_one(data.assign(y=data.y + noise(0, 0.1, len(data))), "y ~ time")
    assert text.startswith("y rises with time.")


def test_units_far_apart_do_not_hide_a_hump(noise):
    hour, who = np.tile(np.arange(4.0), 12), np.repeat(np.arange(12), 4)
    y = noise(0, 2, 12)[who] + np.tile([0, 1.2, 1.2, 0], 12) + noise(0, 0.3, 48)
    text = page_one({"y": y, "hour": hour, "who": who + 1}, "y ~ hour")
    assert text.startswith("y first rises with hour and then falls.")
