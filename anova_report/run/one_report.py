"""One report, from rows to bytes. This is all that a worker does: it writes no file."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.estimates.across_groups import GroupCandidates, candidates
from anova_report.analyse.records import without_rows
from anova_report.analyse.results import Results
from anova_report.api import run
from anova_report.explain.document import Document, Paragraph
from anova_report.explain.other_documents.groups import Standing, naming_group, standing
from anova_report.planning import Plan
from anova_report.render import formats
from anova_report.render.saving import Files
from anova_report.report import Report
from anova_report.run.ending import Ending, Status
from anova_report.run.jobs.checks import Checks
from anova_report.run.workers import Render

if TYPE_CHECKING:
    from anova_report.run.delivery.notices import Notice

# A Dask worker has several threads, and neither matplotlib nor Pango is safe across them.
_RENDERING = threading.Lock()


@dataclass(frozen=True)
class Order:
    """`plan` holds the rows and options of this one report. `failed` are checks of the data.

    It says only whether the report is `mailed` or `posted`, so no password travels to a worker.
    """

    plan: Plan
    paths: tuple[Path, ...]
    checks: Checks
    failed: tuple[str, ...]
    by: str | None = None
    group: str | None = None
    mailed: bool = False
    posted: bool = False


@dataclass(frozen=True)
class Made:
    ending: Ending
    files: Files = field(default_factory=dict)
    standing: Standing | None = None
    notice: "Notice | None" = None
    # What the index needs of a group's model.
    record: Results | None = None
    candidates: GroupCandidates | None = None


def make(order: Order, render: Render = formats.render) -> Made:
    subject = run(order.plan)
    results = subject.results
    failed = (*order.failed, *order.checks.of_results(results))
    report = Report(subject, alerts=failed)
    if order.by and order.group is not None:
        report.document = naming_group(report.document, order.by, order.group, report.options)
    rows = report.rows_file()
    ending = Ending(
        status=Status.CHECK_FAILED if failed else Status.DONE,
        group=order.group,
        paths=order.paths,
        rows_file=next(iter(rows), None),
        rows=results["rows"]["used"],
        alerts=tuple(alert for alert in _alerts(report.document) if alert not in failed),
        failed_checks=failed,
        text="" if order.paths else str(report),
    )
    with _RENDERING:
        document, options = report.document, report.options
        made = Made(ending, {**render(document, order.paths, options), **rows}, standing(results))
        if order.by and isinstance(subject, Analysis):
            offered = candidates(subject.record, subject.effects)
            made = replace(made, record=without_rows(subject.record), candidates=offered)
        if not (order.mailed or order.posted):
            return made
        from anova_report.run.delivery.notices import of_report

        notice = of_report(document, failed, order.group, options, order.mailed)
        return replace(made, notice=notice)


def attempt(order: Order, render: Render = formats.render) -> Made:
    """Like `make`, but a failure is an ending, so that one group does not stop the others."""
    try:
        return make(order, render)
    except Exception as error:
        return Made(Ending.of_error(error, order.group))


def rehearse(order: Order) -> Ending:
    """How the report would end, with nothing rendered or shown."""
    return replace(attempt(order, lambda *_: {}).ending, paths=(), rows_file=None, text="")


def _alerts(document: Document) -> list[str]:
    return [
        f"{block.lead} {block.text}".strip()
        for block in document.findings
        if isinstance(block, Paragraph) and block.role == "alert"
    ]
