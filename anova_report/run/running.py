"""From a job to its files."""

from dataclasses import replace

from anova_report import api
from anova_report.render import formats
from anova_report.render.saving import write_together
from anova_report.report import Report
from anova_report.run import location
from anova_report.run.console import Console
from anova_report.run.job import Job
from anova_report.run.outcome import Outcome, Status


def run(job: Job, console: Console) -> Status:
    stale = tuple(job.checks.of_files(location.files_of(job.source)))
    plan = _plan(job)
    subject = plan.run(plan.source)
    failed = (*stale, *job.checks.of_results(subject.results))
    report = Report(subject, alerts=failed)
    paths = job.paths()
    outcome = Outcome(
        status=Status.CHECK_FAILED if failed else Status.DONE,
        paths=tuple(paths),
        failed_checks=failed,
    )
    if paths:
        write_together(report.render(*paths))
    else:
        outcome = replace(outcome, text=str(report))
    console.tell(outcome, job.file)
    return outcome.status


def check(job: Job, console: Console) -> Status:
    _plan(job)
    return Status.DONE


def _plan(job: Job) -> api.Plan:
    options = job.filled_options()
    formats.require(job.paths(), options)
    return api.plan(job.source, job.formula, options, auditing=job.auditing, by=job.by)
