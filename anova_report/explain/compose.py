"""Put a report's sections together."""

from collections.abc import Callable, Sequence

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit import Audit
from anova_report.analyse.records import plain, withhold
from anova_report.analyse.results import FORMAT
from anova_report.explain import (
    appendix,
    audit,
    effects,
    findings,
    geometry,
    models,
    overlap,
    provenance,
    sums,
    trust,
)
from anova_report.explain.document import Document, Section
from anova_report.explain.story import Story
from anova_report.options import Options


def compose(subject: Analysis | Audit, options: Options, alerts: Sequence[str]) -> Document:
    if isinstance(subject, Audit):
        return audit.document(subject, options, alerts)
    return _analysis(subject, options, alerts)


def _analysis(analysis: Analysis, options: Options, alerts: Sequence[str]) -> Document:
    results = withhold(analysis.record) if options.private else analysis.record
    story = Story(results, options)
    builders: dict[str, Callable[[Story], Section | None]] = {
        "models": models.section,
        "sums": sums.section,
        "overlap": overlap.section,
        "effects": effects.section,
        "trust": trust.section,
        "geometry": geometry.section,
        "appendix": lambda story: appendix.section(story, analysis),
    }
    # Page 1 is always there, since it carries the caveats.
    sections = [findings.section(story, alerts)] + [
        section
        for key, build in builders.items()
        if (key in options.section or not options.section) and (section := build(story))
    ]
    return Document(
        title=options.title or f"What goes with {story.compared}",
        subtitle=results.formula,
        author=options.author,
        created=provenance.now(),
        facts=provenance.facts(results.data, results.rows, story.words, options),
        sections=tuple(sections),
        results={"format": FORMAT} | plain(results),
    )
