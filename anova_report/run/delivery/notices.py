"""What there is to say of one report, or of the lack of one, whichever way it is sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from anova_report.explain.document import Document, Paragraph, Section
from anova_report.explain.other_documents.groups import group_name
from anova_report.explain.sections.provenance import now
from anova_report.explain.templating.sentences import load_sentences
from anova_report.options import Options
from anova_report.render.letter import Letter, letter, page_one
from anova_report.run.delivery.settings import Urgency


@dataclass(frozen=True)
class Notice:
    """`about` tells it from other news of the same group and period, and is the same in a rerun.

    `lines` are the main paragraphs of page 1, the answer first. `own_readers_only` spares those
    who get every group's mail, as they have heard it already.
    """

    group: str | None
    urgency: Urgency
    about: str
    subject: str
    lines: tuple[str, ...]
    letter: Letter | None = None
    own_readers_only: bool = False


def of_report(
    document: Document,
    failed_checks: Sequence[str],
    group: str | None,
    options: Options,
    mailed: bool,
) -> Notice:
    news = "check" if failed_checks else _news(document.results)
    subject = load_sentences(options.template).messages.subject(
        title=document.title, period=_period(document, options), news=news
    )
    urgency = Urgency.CHANGE if news else Urgency.ALWAYS
    about = f"{_figures(document.results)} {len(failed_checks)}"
    return _notice(document, options, mailed, Notice(group, urgency, about, subject, ()))


def of_failure(
    name: str, reason: str | None, by: str | None, group: str | None, options: Options, mailed: bool
) -> Notice:
    """`name` stands in for a title. The same failure is news once a day."""
    say, title = load_sentences(options.template), options.title or name
    if by and group is not None and (shown := group_name(by, group, options)) not in title:
        title = say.groups.report_title(title=title, label=options.label.get(by, by), group=shown)
    blocks = (
        Paragraph(say.messages.no_report(period=options.period), role="answer"),
        Paragraph(reason or say.messages.see_the_log(), role="alert"),
    )
    page = Section("findings", "", "", blocks)
    document = Document(title, "", options.author, now(), (), (page,), {})
    subject = say.messages.failure_subject(title=title, period=_period(document, options))
    about = f"{document.created.date()} {reason}"
    return _notice(document, options, mailed, Notice(group, Urgency.FAILURE, about, subject, ()))


def _notice(document: Document, options: Options, mailed: bool, bare: Notice) -> Notice:
    page = page_one(document, options)
    lines = tuple(
        f"{block.lead} {block.text}".strip()
        for block in page.outline.document.findings
        if isinstance(block, Paragraph) and block.role in ("answer", "finding", "alert")
    )
    return replace(bare, lines=lines, letter=letter(page) if mailed else None)


def _period(document: Document, options: Options) -> str:
    return options.period if options.period and options.period not in document.title else ""


def _news(results: Mapping[str, Any]) -> str:
    """Runs that could not be compared are news too, as silence would say that nothing changed."""
    trend, change = results.get("trend"), results.get("change")
    if trend and trend["judged"]:
        return "unusual" if trend["flags"] else ""
    if change is None:
        return ""
    return "change" if change["flags"] else "" if change["comparisons"] else "not compared"


def _figures(results: Mapping[str, Any]) -> str:
    """These stand for the rows. A file's hash would not, as later periods may be added to it."""
    figures = []
    for one in results.get("outcomes", [results]):
        figures += [one["response"]["mean"], one.get("overall", {}).get("ss_residual")]
        figures += [row["estimate"] for row in one.get("coefficients", ())]
        figures += [row["ss_residual"] for row in one.get("audit", ())]
    return f"{results['rows']['used']} {[f'{each or 0:.8g}' for each in figures]}"
