"""What an audit found, in sentences."""

from collections.abc import Iterator

from anova_report.analyse.audit.sums import Audited
from anova_report.analyse.geometry import IDENTITY_TOLERANCE
from anova_report.explain import numbers
from anova_report.explain.audit.wording import Wording, percent, spoken, uncertain
from anova_report.explain.document import Paragraph
from anova_report.explain.words import listing

_SLOPES = {
    "shrunk": "They are shrunk, too close to their own average",
    "over-spread": "They are over-spread, too far from their own average",
    "reversed": "They point the wrong way",
}
_SOURCES = {"no constant": "leaving out the constant", "ridge": "the penalty"}


def verdict(wording: Wording) -> Paragraph:
    rows = wording.record.audit
    holding = listing([wording.quoted(row) for row in rows if row.holds], 5)
    failing = listing([wording.quoted(row) for row in rows if not row.holds], 5, "or")
    if holding and failing:
        outcome = f"They do for {holding}, but not for {failing}."
    else:
        outcome = f"They do for {holding}." if holding else f"They do not for {failing}."
    return Paragraph(
        f"R² can be read as “the share of the variation in {wording.outcome} that is explained” "
        f"only if the explained and unexplained parts add up to the total. {outcome}",
        role="finding",
    )


def finding(wording: Wording, row: Audited) -> Paragraph:
    if row.kind == "implied constant":
        text = "The formula’s terms imply a constant, so this is the least-squares fit again."
    else:
        text = " ".join([_accuracy(wording, row), *_identity(wording, row), *_causes(wording, row)])
    return Paragraph(text, f"{wording.title(row)}.", "finding")


def _accuracy(wording: Wording, row: Audited) -> str:
    if not row.ss_residual:
        return "R² is 100%: the predictions match every value."
    against = ""
    if abs(row.r_squared) <= IDENTITY_TOLERANCE:
        against = ", no better than always predicting the average"
    elif row.r_squared < 0:
        against = ", worse than always predicting the average"
    typical = wording.amount(numbers.significant(row.root_mean_square_error))
    constant = " The predictions never vary." if row.slope.estimate is None else ""
    return f"R² is {spoken(row.r_squared)}{against}. The typical miss is {typical}.{constant}"


def _identity(wording: Wording, row: Audited) -> Iterator[str]:
    if not row.holds:
        side = "exceed" if row.gap > 0 else "fall short of"
        yield f"The parts {side} the total by {spoken(abs(row.gap_share))}."
    elif not row.cancels:
        yield "The parts add up."
    if row.cancels:
        outcome = "The parts add up" if row.holds else "The gap is no larger"
        yield (
            f"{outcome} only because a shift (+{wording.gap(row, row.shift_part)}) and a wrong "
            f"scale ({wording.gap(row, row.scale_part)}) happen to cancel"
            f"{'' if row.holds else ' in part'}."
        )


def _causes(wording: Wording, row: Audited) -> Iterator[str]:
    for cause in row.causes:
        yield _bias(wording, row) if cause == "biased" else _slope(wording, row, _SLOPES[cause])
    if row.causes:
        remedy = "Shifting" if row.slope.estimate is None else "Shifting and rescaling"
        yield f"{remedy} them would cut their squared error here by {spoken(row.correction.saved)}."
    elif not row.holds and row.kind in _SOURCES:
        yield f"That comes from {_SOURCES[row.kind]}. No bias or wrong spread is clear here."
    elif not row.holds:
        yield "No cause is clear from these data: even a true model leaves a gap on new rows."


def _bias(wording: Wording, row: Audited) -> str:
    error, scale = row.mean_error, wording.error_scale(row)
    assert error.estimate is not None
    low, high = sorted(abs(end or 0) for end in (error.low, error.high))
    bounds = f" (95% interval {scale(low)} to {scale(high)})" if uncertain(error) else ""
    size, side = wording.amount(scale(abs(error.estimate))), "low" if error.estimate > 0 else "high"
    return f"The predictions are biased: {size} too {side} on average{bounds}."


def _slope(wording: Wording, row: Audited, fault: str) -> str:
    slope, scale = row.slope, wording.slope_scale(row)
    bounds = f" (95% interval {numbers.interval(slope, scale)})" if uncertain(slope) else ""
    if "biased" not in row.causes:
        fault = fault.replace("They", "The predictions")
    return (
        f"{fault}: a predicted rise of 1 goes with an actual change of "
        f"{scale(slope.estimate)}{bounds}."
    )


def which_to_quote(wording: Wording) -> Paragraph:
    """Judged on the figures as shown, so that the sentence never contradicts the table."""
    differing = [row for row in wording.record.audit if len(set(_rivals(row))) > 1]
    advice = (
        "Quote R² as above, 1 − SSE/SST: the share of squared error saved, against always "
        "predicting the average."
    )
    if not differing:
        same = "Its rivals, SSR/SST and the squared correlation, give no other figure here."
        return Paragraph(f"{advice} {same}", "What to quote.", "finding")
    row = max(differing, key=lambda row: abs(row.gap_share))
    rivals = f"SSR/SST gives {spoken(row.model_share)}"
    if row.squared_correlation is not None:
        rivals += f" and the squared correlation {spoken(row.squared_correlation)}"
    return Paragraph(
        f"{advice} For {wording.quoted(row)} it is {spoken(row.r_squared)}, while {rivals}.",
        "What to quote.",
        "finding",
    )


def _rivals(row: Audited) -> list[str]:
    values = (row.r_squared, row.model_share, row.squared_correlation)
    return [percent(value) for value in values if value is not None]


def in_sample() -> Paragraph:
    return Paragraph(
        "All three fits are judged on the rows that they were fitted to, where none can beat "
        "least squares. To compare them fairly, audit their predictions of other rows.",
        role="small",
    )


def reasons(wording: Wording) -> Paragraph:
    """Why the identity holds for least squares, and what each other fit of a formula gives up."""
    text = (
        "SST = SSR + SSE is Pythagoras’ theorem, and needs a right angle between the predictions "
        "and their errors. Least squares with a constant has one on its own rows, where the errors "
        "average zero and are uncorrelated with the predictions. Errors that do not average zero "
        "give the gap its shift part, and errors that go with the predictions its scale part."
    )
    return Paragraph(" ".join([text, *(_ridge(row) for row in wording.record.audit if row.ridge)]))


def _ridge(row: Audited) -> str:
    assert row.ridge is not None
    if row.ridge.penalty is None:
        return (
            "Generalised cross-validation finds no use for the predictors, "
            "so ridge predicts the mean."
        )
    return (
        "Ridge leaves its constant free, so its gap is −2λ‖b‖²: generalised cross-validation "
        f"chose the penalty λ = {numbers.significant(row.ridge.penalty, 4)}, and the slopes of "
        f"the standardised predictors have ‖b‖² = {numbers.significant(row.ridge.sum_sq, 4)}."
    )
