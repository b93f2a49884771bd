"""Each number in a sentence is its own field of the results, so that a swap is noticed."""

import re
from math import sqrt

import pytest

from anova_report import Report
from anova_report.explain.templating.template_folder import SHIPPED
from tests.explain.library import analysis_of, audits, section_lines
from tests.explain.ties import assert_says, shows


def printed(subject, **options):
    document = Report(subject, **options).document
    lines = (text for each in document.sections for _, text in section_lines(document, each))
    return "\n".join(lines), subject.record


def models(**options):
    text, results = printed(analysis_of("weighted"), unit="plain=kg", **options)
    overall, weight = results.overall, results.rows.total_weight
    before, after = overall.ss_total / weight, overall.ss_residual / weight
    sentence = (
        "is the average, {} kg, and a typical miss is {} kg. The full model cuts that to {} kg."
    )
    assert_says(text, sentence, results.response.mean, sqrt(before), sqrt(after))
    assert_says(text, "drops by {}, from {} kg² to {}.", overall.r_squared, before, after)
    assert_says(text, "more than chance would explain (p {}).", overall.p_value)
    sentence = "R² = {}; adjusted for the size of the model, {}."
    assert_says(text, sentence, overall.r_squared, overall.adjusted_r_squared)


def blocks():
    text, results = printed(analysis_of("focus"))
    first, second, _ = results.blocks
    assert_says(text, "The first block (x) accounts for {} of", first.r_squared)
    sentence = "Adding crop takes that to {}, a clear gain (p {})."
    assert_says(text, sentence, second.r_squared, second.own.p_value)


def sums(**options):
    text, results = printed(analysis_of("powers"), **options)
    overall, unique = results.overall, sum(row.test.sum_sq for row in results.type2)
    parts = unique, unique - overall.ss_model, overall.ss_residual, overall.ss_total
    sentence = "{} unique − {} (shared, which is negative) + {} residual = {}."
    assert_says(text, sentence, *parts, slack=1)
    assert_says(text, "the full model’s residual, on {} df.", overall.df_residual)
    curve = results.findings[0].test
    assert_says(text, "x adds {} on {} df (p {}).", curve.sum_sq, curve.df, curve.p_value)


def interactions():
    text, results = printed(analysis_of("balanced"))
    assert_says(text, "is not clear from these data (p = {}), so", results.type2[2].test.p_value)


def resamples(**options):
    text, results = printed(analysis_of("clustered"), **options)
    boot, gap = results.bootstrap, results.bootstrap.differences[0]
    top = max(boot.shares, key=lambda each: each.share)
    assert_says(text, "repeated on {} resamples", boot.resamples)
    sentence = "has a share of {} (95% interval {} to {}) and comes first in {} of them."
    assert_says(text, sentence, top.share, top.low, top.high, top.ranks[0])
    points = (100 * each for each in (gap.difference, gap.low, gap.high))
    assert_says(text, ": {} percentage points ({} to {}).", *points)


def geometry(**options):
    text, results = printed(analysis_of("overlap"), **options)
    check, plane, (_, model, residual) = results.identity, results.plane, results.identity.ranks
    parts = check.ss_model, check.ss_residual, check.ss_total
    assert_says(text, "miss, {} + {} = {}, so the identity holds.", *parts, slack=1)
    sentence = "are {}° apart, and the squared cosine of that angle is R² = {}."
    assert_says(text, sentence, check.angle, results.overall.r_squared)
    assert_says(text, "true angle, {}°, whose cosine is {}.", plane.angle, plane.cosine)
    assert_says(text, "{} for the model and {} for the residual.", model, residual)
    assert_says(text, "follows F on {} and {} df.", model, residual)


def appendix(**options):
    text, results = printed(analysis_of("saturated"), **options)
    rows = results.rows
    sentence = "Of {} rows read, {} did not meet the condition, {} were dropped and {} used."
    assert_says(text, sentence, rows.read, rows.excluded, rows.dropped, rows.used)


def audit(**options):
    text, results = printed(audits()["given"], **options)
    _, high, timid, flat = results.audit
    sentence = (
        "timid. R² is {}. The typical miss is {} kg. The parts fall short of the total by {}."
    )
    assert_says(text, sentence, timid.r_squared, timid.root_mean_square_error, -timid.gap_share)
    error, slope = high.mean_error, timid.slope
    sentence = "{} kg too high on average (95% interval {} to {})."
    assert_says(text, sentence, -error.estimate, -error.high, -error.low)
    sentence = "actual change of {} (95% interval {} to {})."
    assert_says(text, sentence, slope.estimate, slope.low, slope.high)
    assert_says(text, "squared error here by {}.", high.correction.saved)
    assert_says(text, "it is {}, while SSR/SST gives {}.", flat.r_squared, flat.model_share)
    text, results = printed(audits()["formula"], **options)
    ridge = results.audit[2].ridge
    sentence = "λ = {}, and the slopes of the standardised predictors have ‖b‖² = {}."
    assert_says(text, sentence, ridge.penalty, ridge.sum_sq)


def change(**options):
    later = analysis_of("both-parts")
    (text, _), mean, split = printed(later, **options), later.change.mean, later.change.split
    assert_says(text, "rose from {} kg to {} kg.", mean.earlier, mean.now)
    assert_says(text, "from {} lower to {} higher.", -mean.value.low, mean.value.high)
    assert_says(text, "expect a rise of {} kg.", split.predictors.value.estimate, slack=1)
    assert_says(text, "it fell by {} kg.", -split.rest.value.estimate, slack=1)
    counts = later.change.comparisons, later.change.flags
    assert_says(text, "Of the {} differences tested, {} are clear.", *counts)
    later = analysis_of("rate")
    (text, _), mean = printed(later, **options), later.change.mean
    assert_says(text, "rose from {} to {}.", mean.earlier, mean.now)
    ends = 100 * mean.value.low, 100 * mean.value.high
    assert_says(text, "between {} and {} percentage points.", *ends)


TIES = (models, blocks, sums, interactions, resamples, geometry, appendix, audit, change)


@pytest.mark.parametrize("ties", TIES)
def test_each_number_is_its_own_field(ties):
    ties()


@pytest.mark.parametrize(
    ("ties", "file", "macro", "one", "other"),
    [
        (models, "models", "error", "miss_before", "miss_after"),
        (models, "models", "overall_note", "r_squared", "adjusted_r_squared"),
        (sums, "sums", "sums_caption", "unique", "total"),
        (resamples, "resamples", "largest", "low", "high"),
        (geometry, "geometry", "identity", "model", "residual"),
        (appendix, "provenance", "columns_caption", "excluded", "used"),
        (change, "change", "mean_moved", "earlier", "now"),
        (audit, "audit", "ridge", "penalty", "sum_sq"),
    ],
)
def test_two_numbers_swapped_in_a_macro_are_noticed(ties, file, macro, one, other, tmp_path):
    shipped = (SHIPPED / f"text/{file}.jinja").read_text("utf-8")
    head, body = re.search(
        rf"(?s)(\{{% macro {macro}\(.*?%\}})(.*?endmacro %\}})", shipped
    ).groups()

    def swapped(tag):
        return re.sub(rf"\b({one}|{other})\b", lambda m: other if m[0] == one else one, tag[0])

    (tmp_path / "text").mkdir()
    own = head + re.sub(r"\{[{%].*?[%}]\}", swapped, body)
    (tmp_path / f"text/{file}.jinja").write_text(own, "utf-8")
    with pytest.raises(AssertionError, match=r"^\S+ is not"):
        ties(template=tmp_path)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [("1.25", 1.254, 1.256), ("−1,200", -1200, 1200), ("5.0%", 0.05, 5), ("< 0.001", 0, 0.002)],
)
def test_a_number_matches_at_one_scale_and_sign_only(text, right, wrong):
    assert shows(text, right)
    assert not shows(text, wrong)
