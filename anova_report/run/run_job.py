"""From a job to its files."""

import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING

from anova_report.errors import AnovaReportError
from anova_report.render import formats
from anova_report.run import location
from anova_report.run.console import Console
from anova_report.run.destinations import check_compare_folder, check_destinations
from anova_report.run.job import Job
from anova_report.run.outcome import Outcome, Status, exit_status
from anova_report.run.signals import write_undisturbed

if TYPE_CHECKING:
    from anova_report.read.keeping.shelf import Shelf
    from anova_report.run.one_report import Made, Order

# The imports inside functions are the slow ones, which a job that is refused never reaches.


def run(job: Job, console: Console, resend: bool = False) -> Status:
    return _each_period(job, console, partial(_run, resend=resend))


def check(job: Job, console: Console) -> Status:
    """Go as far as a run goes before it renders, and tell of whatever would go wrong."""
    status = _each_period(job, console, _check)
    if status is Status.DONE:
        console.say(f"{job.file} is ready to run.")
    return status


def _each_period(
    job: Job, console: Console, work: Callable[[Job, Console, "Shelf | None"], Status]
) -> Status:
    """A period that fails does not stop the later ones."""
    if len(jobs := job.by_period()) == 1:
        return work(jobs[0], console, None)
    from anova_report.read.keeping.shelf import Shelf

    shelf, statuses = Shelf(), set()
    for each in jobs:
        console.period = each.options.period
        try:
            statuses.add(work(each, console, shelf))
        except (AnovaReportError, MemoryError) as error:
            console.tell(outcome := Outcome.of_error(error), job.file)
            statuses.add(outcome.status)
        finally:
            console.period = None
    # A refusal promises that nothing was written, and here other periods were.
    return Status.FAILED if statuses > {Status.REFUSED} else exit_status(statuses)


def _run(job: Job, console: Console, shelf: "Shelf | None", resend: bool) -> Status:
    """Nothing is sent until every file is saved."""
    if not (job.mail or job.webhook):
        return _write(job, console, shelf, lambda made: None)
    from anova_report.run.delivery.courier import Courier

    with tempfile.TemporaryFile() as spool:
        courier = Courier(job, spool, resend)
        try:
            courier.require_receipts()
            statuses = {_write(job, console, shelf, courier.take)}
            courier.take_absences()
        except BrokenPipeError:
            raise
        except Exception as error:
            failure = Outcome.of_error(error)
            console.tell(failure, job.file)
            courier.take_failure(failure)
            statuses = {failure.status}
        for unsent in courier.deliver():
            console.tell(unsent, job.file)
            statuses.add(unsent.status)
    return exit_status(statuses)


def _write(
    job: Job, console: Console, shelf: "Shelf | None", saved: Callable[["Made"], None]
) -> Status:
    if job.by:
        return _run_groups(job, console, shelf, saved)
    from anova_report.run.render_process import renderer_for

    formats.require_suffixes(job.paths())
    check_destinations(job, job.written())
    check_compare_folder(job)
    with renderer_for(job.paths(), job.filled_options(), bool(job.pages)) as renderer:
        import_module("anova_report.planning")  # While the other process checks the outputs.
        renderer.require()
        order = _read(job, shelf)
        from anova_report.run.one_report import make

        made = make(order, renderer.render)
    write_undisturbed(made.files)
    console.tell(made.outcome, job.file)
    saved(made)
    return made.outcome.status


def _check(job: Job, console: Console, shelf: "Shelf | None") -> Status:
    _check_outputs(job)
    from anova_report.run import groups
    from anova_report.run.one_report import rehearse

    whole = _read(job, shelf)
    statuses = set()
    orders = groups.divide(job, whole) if job.by else [whole]
    outcomes: Iterable[Outcome] = map(rehearse, orders)
    if job.mail or job.webhook:
        from anova_report.run.delivery import courier

        names = [order.group for order in orders if order.group is not None]
        outcomes = chain(outcomes, courier.rehearse(job, names))
    for outcome in outcomes:
        console.tell(outcome, job.file)
        statuses.add(outcome.status)
    return exit_status(statuses)


def _run_groups(
    job: Job, console: Console, shelf: "Shelf | None", saved: Callable[["Made"], None]
) -> Status:
    from anova_report.run import workers

    _check_outputs(job)
    if job.pages and not job.options.scheduler:
        workers.warm_up()
    from anova_report.run import groups

    return groups.run(job, groups.divide(job, _read(job, shelf)), console, saved)


def _check_outputs(job: Job) -> None:
    named = [job.index_path] if job.by else job.paths()
    formats.require([*job.paths(), *named], job.filled_options())
    check_destinations(job, named if job.by else job.written())
    check_compare_folder(job)


def _read(job: Job, shelf: "Shelf | None") -> "Order":
    from anova_report import planning
    from anova_report.read.opening import open_data

    data, opener = (shelf.local(job.source), shelf.open) if shelf else (job.source, open_data)
    options = job.filled_options()
    loading = ("anova_report.run.one_report", *planning.STATSMODELS)
    plan = planning.plan(
        data, job.formula, options, auditing=job.auditing, by=job.by, opener=opener, loading=loading
    )
    from anova_report.run.one_report import Order

    files = location.files_of(str(plan.download.path) if plan.download else data)
    failed = tuple(job.checks.of_files(files))
    paths, mailed, posted = tuple(job.paths()), bool(job.mail), bool(job.webhook)
    return Order(plan, paths, job.checks, failed, mailed=mailed, posted=posted)
