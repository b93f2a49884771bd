"""An audit's report: findings for a manager, then the sums behind them."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.audit.result import Audit
from anova_report.analyse.records import plain
from anova_report.analyse.results import FORMAT
from anova_report.explain.document import Block, Document, Paragraph, Section
from anova_report.explain.other_documents.audit import exhibits
from anova_report.explain.other_documents.audit.findings import findings
from anova_report.explain.other_documents.audit.wording import Wording
from anova_report.explain.sections import provenance
from anova_report.explain.sections.caveats import slips
from anova_report.explain.sections.reading import reading_table
from anova_report.explain.templating.sentences import load_sentences
from anova_report.explain.wording import numbers
from anova_report.explain.wording.words import Words, joined
from anova_report.options import Options, refuse_unused_by_audit


def document(audit: Audit, options: Options, alerts: Sequence[str]) -> Document:
    refuse_unused_by_audit(options)
    record = audit.shown(options)
    wording = Wording(record, Words(record.columns, options, load_sentences(options.template)))
    return Document(
        title=options.title or wording.say.report_title(outcome=wording.outcome),
        subtitle=record.formula or wording.say.subtitle(),
        author=options.author,
        created=provenance.now(),
        facts=provenance.facts(record.data, record.rows, wording.words, options),
        sections=(
            _findings(wording, options, alerts),
            _details(wording),
            _appendix(wording, options),
        ),
        results={"format": FORMAT} | plain(record),
        notation=wording.words.say.notation,
    )


def _findings(wording: Wording, options: Options, alerts: Sequence[str]) -> Section:
    say = wording.say
    blocks: list[Block] = [
        *findings(wording),
        *(Paragraph(text, role="alert") for text in alerts),
        *(Paragraph(text, lead, "alert") for lead, text in _caveats(wording)),
        *(Paragraph(text, role="note") for text in options.note),
        exhibits.triangles(wording),
    ]
    if wording.record.formula:
        blocks.append(Paragraph(say.in_sample(), role="small"))
    return Section("findings", say.findings_title(), say.findings_question(), tuple(blocks))


def _caveats(wording: Wording) -> Iterator[tuple[str, str]]:
    say, record = wording.say, wording.record
    yield from slips(record.mistakes, record.rows, wording.words)
    if record.rows.set_aside:
        yield say.set_aside_lead(), say.set_aside(rows=wording.words.rows(record.rows.set_aside))
    if record.rows.few_clusters:
        clusters = record.rows.clusters
        yield say.few_clusters_lead(clusters=clusters), say.few_clusters(clusters=clusters)


def _details(wording: Wording) -> Section:
    say = wording.say
    ridges = (
        say.ridge(
            penalty=numbers.significant(row.ridge.penalty, 4),
            sum_sq=numbers.significant(row.ridge.sum_sq, 4),
        )
        for row in wording.record.audit
        if row.ridge
    )
    blocks = (
        Paragraph(joined(say.reasons(), *ridges)),
        exhibits.sums_table(wording),
        exhibits.rivals_table(wording),
        exhibits.calibration_table(wording),
        exhibits.calibration_plot(wording),
    )
    return Section("audit", say.title(), say.question(), blocks)


def _appendix(wording: Wording, options: Options) -> Section:
    say, record = wording.words.say, wording.record
    conventions = say.audit.conventions(
        fitted=bool(record.formula), weighted=bool(options.weights), private=options.private
    )
    blocks = (
        provenance.columns_table(record.columns, record.rows, wording.words),
        *reading_table(record.reading, record.data.place, wording.words),
        Paragraph(conventions, say.appendix.conventions_lead()),
        *provenance.reproduction("audit", record.formula, record.data, options, say),
    )
    return Section("appendix", say.appendix.title(), say.appendix.question(), blocks)
