"""Put a report's sections together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit.result import Audit
from anova_report.analyse.outcomes import Outcomes
from anova_report.analyse.records import without_rows
from anova_report.explain.document import Document, Paragraph, Section
from anova_report.explain.other_documents import outcomes
from anova_report.explain.other_documents.audit import report as audit_report
from anova_report.explain.sections import (
    appendix,
    effects,
    geometry,
    mixed,
    models,
    provenance,
    sample,
    side_by_side,
    sums,
    trust,
)
from anova_report.explain.sections.change.findings import change_findings
from anova_report.explain.sections.change.section import change_section
from anova_report.explain.sections.findings import page
from anova_report.explain.sections.findings.slides import slides
from anova_report.explain.sections.overlap.section import section as overlap_section
from anova_report.explain.sections.trend import trend_findings, trend_section
from anova_report.explain.story import Story
from anova_report.explain.templating.own_text import empty_section, with_own_text
from anova_report.explain.templating.section_order import section_keys
from anova_report.explain.templating.sentences import load_sentences
from anova_report.options import Options

# The appendix has the whole formula.
_LONGEST_SUBTITLE = 200


def compose(
    subject: Analysis | Audit | Outcomes, options: Options, alerts: Sequence[str]
) -> Document:
    if isinstance(subject, Audit):
        document = _audit(subject, options, alerts)
    elif isinstance(subject, Outcomes):
        document = outcomes.document(subject, options, alerts, partial(_analysis, alerts=()))
        document = replace(document, subtitle=_shortened(subject.formula))
    else:
        document = _analysis(subject, options, alerts)
    return with_own_text(document, load_sentences(options.template), options.text)


def _audit(audit: Audit, options: Options, alerts: Sequence[str]) -> Document:
    document = audit_report.document(audit, options, alerts)
    built = {section.key: section for section in document.sections}
    sections = (built.get(key) or empty_section(key) for key in section_keys(options, "audit"))
    return replace(document, sections=tuple(sections))


def _analysis(analysis: Analysis, options: Options, alerts: Sequence[str]) -> Document:
    redone = ("private", "compare", "history")
    if any(getattr(options, name) != getattr(analysis.options, name) for name in redone):
        analysis = replace(analysis, options=options)
    results = without_rows(analysis.record) if options.private else analysis.record
    story = Story(results, options)
    builders: dict[str, Callable[[Story], Section | None]] = {
        "findings": lambda story: _findings(
            story,
            alerts,
            [
                *change_findings(story, analysis),
                *trend_findings(story, analysis),
                *side_by_side.summary(story),
            ],
        ),
        "change": lambda story: change_section(story, analysis),
        "trend": lambda story: trend_section(story, analysis),
        "sample": lambda story: sample.section(side_by_side.widened(story)),
        "side_by_side": side_by_side.section,
        "models": models.section,
        "sums": sums.section,
        "mixed": mixed.section,
        "overlap": overlap_section,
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
    return Document(
        title=options.title or story.say.layout.title(outcome=story.response.compared),
        subtitle=_shortened(results.formula),
        author=options.author,
        created=provenance.now(),
        facts=provenance.facts(results.data, results.rows, story.words, options),
        sections=tuple(filter(None, sections)),
        results=analysis.results,
        notation=story.say.notation,
    )


def _findings(story: Story, alerts: Sequence[str], changes: Sequence[Paragraph]) -> Section:
    section = page.section(story, alerts, changes)
    return replace(section, slides=tuple(slides(story, section.blocks)))


def _shortened(formula: str) -> str:
    return formula if len(formula) <= _LONGEST_SUBTITLE else f"{formula[:_LONGEST_SUBTITLE]} …"
