"""From a job to its files."""

import tempfile
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from anova_report.render import formats
from anova_report.run.console import Console
from anova_report.run.jobs import data_address
from anova_report.run.jobs.destinations import check_paths
from anova_report.run.jobs.job import Job
from anova_report.run.signals import write_undisturbed

if TYPE_CHECKING:
    from anova_report.read.keeping.shelf import Shelf
    from anova_report.run.one_report import Made, Order

# The imports inside functions are the slow ones, which a job that is refused never reaches.


def run(job: Job, console: Console, *, rehearsing: bool = False, resend: bool = False) -> None:
    """A period that fails does not stop the later ones."""
    jobs, shelf = job.by_period(), None
    if len(jobs) > 1:
        from anova_report.read.keeping.shelf import Shelf

        shelf = Shelf()
    for each in jobs:
        console.period = each.options.period if len(jobs) > 1 else None
        with console.catching():
            if rehearsing:
                _rehearse(each, console, shelf)
            elif each.mail or each.webhook:
                _write_and_send(each, console, shelf, resend)
            else:
                _write(each, console, shelf, lambda made: None)


def _write_and_send(job: Job, console: Console, shelf: "Shelf | None", resend: bool) -> None:
    """Nothing is sent until every file is saved."""
    from anova_report.run.delivery.courier import Courier

    with tempfile.TemporaryFile() as spool:
        courier = Courier(job, spool, resend)
        with console.catching(courier.take_failure):
            courier.receipts.require_writable()
            _write(job, console, shelf, courier.take)
            courier.take_absences()
        for unsent in courier.deliver():
            console.tell(unsent)


def _write(
    job: Job, console: Console, shelf: "Shelf | None", saved: Callable[["Made"], None]
) -> None:
    if job.by:
        _write_groups(job, console, shelf, saved)
        return
    from anova_report.run.workers import renderer_for

    formats.require_suffixes(job.paths())
    check_paths(job)
    with renderer_for(job.paths(), job.filled_options(), bool(job.pages)) as (require, render):
        import_module("anova_report.planning")  # While the other process checks the outputs.
        require()
        order = _read(job, shelf)
        from anova_report.run.one_report import make

        made = make(order, render)
    write_undisturbed(made.files)
    console.tell(made.ending)
    saved(made)


def _write_groups(
    job: Job, console: Console, shelf: "Shelf | None", saved: Callable[["Made"], None]
) -> None:
    from anova_report.run import workers

    _check_outputs(job)
    if job.pages and not job.options.scheduler:
        workers.warm_up()
    from anova_report.run import groups

    groups.run(job, groups.divide(job, _read(job, shelf)), console, saved)


def _rehearse(job: Job, console: Console, shelf: "Shelf | None") -> None:
    """Go as far as a run goes before it renders, and tell of whatever would go wrong."""
    _check_outputs(job)
    from anova_report.run import groups
    from anova_report.run.one_report import rehearse

    whole = _read(job, shelf)
    orders = groups.divide(job, whole) if job.by else [whole]
    for order in orders:
        console.tell(rehearse(order))
    if job.mail or job.webhook:
        from anova_report.run.delivery import courier

        for failure in courier.rehearse(job, [order.group for order in orders if order.group]):
            console.tell(failure)


def _check_outputs(job: Job) -> None:
    formats.require([*job.paths(), *([job.index_path] if job.by else [])], job.filled_options())
    check_paths(job)


def _read(job: Job, shelf: "Shelf | None") -> "Order":
    from anova_report import planning
    from anova_report.read.opening import open_data

    data, opener = (shelf.local(job.source), shelf.open) if shelf else (job.source, open_data)
    options = job.filled_options()
    # Workers fit the groups, so then this process has no use for statsmodels.
    loading = ("anova_report.run.one_report", *(() if job.by else planning.STATSMODELS))
    plan = planning.plan(
        data, job.formula, options, auditing=job.auditing, by=job.by, opener=opener, loading=loading
    )
    from anova_report.run.one_report import Order

    files = data_address.files_of(str(plan.download.path) if plan.download else data)
    failed = tuple(job.checks.of_files(files))
    paths, mailed, posted = tuple(job.paths()), bool(job.mail), bool(job.webhook)
    return Order(plan, paths, job.checks, failed, mailed=mailed, posted=posted)
