"""Put a report's sections together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit.result import Audit
from anova_report.analyse.outcomes import Outcomes
from anova_report.analyse.records import without_rows
from anova_report.explain.document import Document, Section
from anova_report.explain.other_documents import outcomes
from anova_report.explain.other_documents.audit import report as audit_report
from anova_report.explain.sections import (
    appendix,
    change,
    effects,
    geometry,
    mixed,
    models,
    provenance,
    sample,
    side_by_side,
    sums,
    trend,
    trust,
)
from anova_report.explain.sections.findings import page
from anova_report.explain.sections.findings.slides import slides
from anova_report.explain.sections.overlap import section as overlap
from anova_report.explain.story import Story
from anova_report.explain.templating.own_text import empty_section, with_own_text
from anova_report.explain.templating.section_order import section_keys
from anova_report.explain.templating.sentences import load_sentences
from anova_report.options import Options


def compose(
    subject: Analysis | Audit | Outcomes, options: Options, alerts: Sequence[str]
) -> Document:
    if isinstance(subject, Audit):
        document = audit_report.document(subject, options, alerts)
    elif isinstance(subject, Outcomes):
        document = outcomes.document(subject, options, alerts, partial(_analysis, alerts=()))
    else:
        document = _analysis(subject, options, alerts)
    return with_own_text(document, load_sentences(options.template), options.text)


def _analysis(analysis: Analysis, options: Options, alerts: Sequence[str]) -> Document:
    redone = ("private", "compare", "history")
    if any(getattr(options, name) != getattr(analysis.options, name) for name in redone):
        analysis = replace(analysis, options=options)
    results = without_rows(analysis.record) if options.private else analysis.record
    story = Story(results, options)
    builders: dict[str, Callable[[Story], Section | None]] = {
        "findings": lambda story: _findings(story, analysis, alerts),
        "change": lambda story: change.section(story, analysis),
        "trend": lambda story: trend.section(story, analysis),
        "sample": lambda story: sample.section(side_by_side.widened(story)),
        "side_by_side": side_by_side.section,
        "models": models.section,
        "sums": sums.section,
        "mixed": mixed.section,
        "overlap": overlap.section,
        "effects": effects.section,
        "trust": trust.section,
        "geometry": geometry.section,
        "appendix": appendix.section,
    }
    worded = set(map(str.lower, options.text))
    sections = (
        (builders[key](story) if key in builders else None)
        or (empty_section(key) if key not in builders or key in worded else None)
        for key in section_keys(options)
    )
    title = story.say.layout.title(outcome=story.response.compared)
    return provenance.document(
        story, title, results.formula, filter(None, sections), analysis.results
    )


def _findings(story: Story, analysis: Analysis, alerts: Sequence[str]) -> Section:
    compared = change.findings(story, analysis) + trend.findings(story, analysis)
    section = page.section(story, alerts, compared + side_by_side.summary(story))
    return replace(section, slides=tuple(slides(story, section.blocks)))
