"""An audit's report: findings for a manager, then the sums behind them."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.audit.result import Audit
from anova_report.analyse.audit.sums import Audited
from anova_report.analyse.records import plain
from anova_report.analyse.results import FORMAT
from anova_report.explain.document import Block, Document, Paragraph, Section
from anova_report.explain.other_documents.audit import exhibits
from anova_report.explain.other_documents.audit.story import AuditStory, has_width, scale_for
from anova_report.explain.sections import provenance
from anova_report.explain.sections.caveats import slips
from anova_report.explain.templating.own_text import empty_section
from anova_report.explain.templating.section_order import section_keys
from anova_report.explain.wording.numbers import percent
from anova_report.explain.wording.words import joined
from anova_report.options import Options, refuse_unused_by_audit


def document(audit: Audit, options: Options, alerts: Sequence[str]) -> Document:
    refuse_unused_by_audit(options)
    record = audit.shown(options)
    story = AuditStory(record, options)
    say, page_one = story.say.audit, tuple(_page_one(story, alerts))
    appendix = (
        *provenance.data_tables(story),
        say.as_paragraph("conventions"),
        *provenance.reproduction(story, "audit", record.formula),
    )
    built = {
        "findings": Section("findings", say.findings_title(), say.findings_question(), page_one),
        "audit": say.as_section((say.as_paragraph("reasons"), *exhibits.details(story))),
        "appendix": story.say.appendix.as_section(appendix),
    }
    sections = (built.get(key) or empty_section(key) for key in section_keys(options, "audit"))
    subtitle, results = record.formula or say.subtitle(), {"format": FORMAT} | plain(record)
    return provenance.document(story, say.report_title(), subtitle, sections, results)


def _page_one(story: AuditStory, alerts: Sequence[str]) -> Iterator[Block]:
    say, record = story.say.audit, story.results
    holding, failing = (
        [say.fit_name(row=row) for row in record.audit if row.holds == holds]
        for holds in (True, False)
    )
    yield say.as_paragraph("verdict", "finding", holding=holding, failing=failing)
    for row in story.shown:
        yield Paragraph(joined(*_finding(story, row)), f"{say.fit_title(row=row)}.", "finding")
    differing = max(
        filter(_rivals_differ, record.audit), key=lambda r: abs(r.gap_share), default=None
    )
    yield say.as_paragraph("quote", "finding", differing=differing)
    yield from (Paragraph(text, role="alert") for text in alerts)
    yield from slips(story)
    if record.rows.set_aside:
        yield say.as_paragraph("set_aside", "alert")
    if record.rows.few_clusters:
        yield say.as_paragraph("few_clusters", "alert", clusters=record.rows.clusters)
    yield from (Paragraph(text, role="note") for text in story.options.note)
    yield exhibits.triangles(story)
    if record.formula:
        yield say.as_paragraph("in_sample", "small")


def _finding(story: AuditStory, row: Audited) -> Iterator[str]:
    say = story.say.audit
    if row.kind == "implied constant":
        yield say.implied_constant()
        return
    yield say.accuracy(row=row)
    shift, scale = story.gap(row, row.shift_part), story.gap(row, row.scale_part)
    yield say.identity(row=row, shift=shift, scale=scale)
    yield from (_cause(story, row, cause) for cause in row.causes)
    if row.causes:
        yield say.remedy(row=row)
    elif not row.holds:
        yield say.no_cause(kind=row.kind)


def _cause(story: AuditStory, row: Audited, cause: str) -> str:
    say, error, slope = story.say.audit, row.mean_error, row.slope
    if cause == "biased":
        scale = scale_for(error, row.root_mean_square_error)
        sizes = sorted(abs(end or 0) for end in (error.low, error.high)) if has_width(error) else []
        return say.biased(error=scale(error.estimate), interval=list(map(scale, sizes)))
    scale = scale_for(slope, slope.estimate)
    ends = [scale(slope.low), scale(slope.high)] if has_width(slope) else []
    return say.wrong_spread(row=row, cause=cause, slope=scale(slope.estimate), interval=ends)


def _rivals_differ(row: Audited) -> bool:
    """Judged on the figures as shown, so that the sentence never contradicts the table."""
    values = (row.r_squared, row.model_share, row.squared_correlation)
    return len({percent(value) for value in values if value is not None}) > 1
