"""What an audit found, for page 1."""

from collections.abc import Iterator

from anova_report.analyse.audit.sums import Audited
from anova_report.explain.document import Paragraph
from anova_report.explain.other_documents.audit.wording import Wording, percent
from anova_report.explain.wording import numbers
from anova_report.explain.wording.words import joined


def findings(wording: Wording) -> Iterator[Paragraph]:
    say, rows = wording.say, wording.record.audit
    holding = [wording.quoted(row) for row in rows if row.holds]
    failing = [wording.quoted(row) for row in rows if not row.holds]
    text = say.verdict(outcome=wording.outcome, holding=holding, failing=failing)
    yield Paragraph(text, role="finding")
    for row in wording.shown:
        yield Paragraph(joined(*_finding(wording, row)), f"{wording.title(row)}.", "finding")
    yield Paragraph(_which_to_quote(wording), say.quote_lead(), "finding")


def _finding(wording: Wording, row: Audited) -> Iterator[str]:
    say = wording.say
    if row.kind == "implied constant":
        yield say.implied_constant()
        return
    yield say.accuracy(
        perfect=not row.ss_residual,
        r_squared=percent(row.r_squared),
        against_mean=row.against_mean,
        miss=wording.amount(numbers.significant(row.root_mean_square_error)),
        constant=row.slope.estimate is None,
    )
    yield say.identity(
        holds=row.holds,
        gap=percent(abs(row.gap_share)),
        exceeds=row.gap > 0,
        cancels=row.cancels,
        shift=wording.gap(row, row.shift_part),
        scale=wording.gap(row, row.scale_part),
    )
    yield from (_cause(wording, row, cause) for cause in row.causes)
    if row.causes:
        yield say.remedy(constant=row.slope.estimate is None, saved=percent(row.correction.saved))
    elif not row.holds:
        yield say.no_cause(kind=row.kind)


def _cause(wording: Wording, row: Audited, cause: str) -> str:
    if cause == "biased":
        error, scale = row.mean_error, wording.error_scale(row)
        low, high = map(scale, sorted(abs(end or 0) for end in (error.low, error.high)))
        return wording.say.biased(
            size=wording.amount(scale(error.estimate).size),
            too_low=(error.estimate or 0) > 0,
            interval=(low, high) if wording.has_width(error) else None,
        )
    slope, scale = row.slope, wording.slope_scale(row)
    return wording.say.wrong_spread(
        cause=cause,
        also_biased="biased" in row.causes,
        slope=scale(slope.estimate),
        interval=(scale(slope.low), scale(slope.high)) if wording.has_width(slope) else None,
    )


def _which_to_quote(wording: Wording) -> str:
    """Judged on the figures as shown, so that the sentence never contradicts the table."""
    differing = [row for row in wording.record.audit if _rivals_differ(row)]
    if not differing:
        return joined(wording.say.quote(), wording.say.rivals_agree())
    row = max(differing, key=lambda row: abs(row.gap_share))
    rivals = wording.say.rivals_differ(
        name=wording.quoted(row),
        r_squared=percent(row.r_squared),
        model_share=percent(row.model_share),
        squared_correlation=percent(row.squared_correlation),
    )
    return joined(wording.say.quote(), rivals)


def _rivals_differ(row: Audited) -> bool:
    values = (row.r_squared, row.model_share, row.squared_correlation)
    return len({percent(value) for value in values if value is not None}) > 1
