"""One report a group, and the index that compares them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from anova_report.analyse.estimates.across_groups import GroupEffects, across_groups
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.results import Results
from anova_report.api import analysis_of
from anova_report.errors import InputError
from anova_report.explain.other_documents.groups import Entry, index
from anova_report.explain.templating.sentences import load_sentences
from anova_report.fit.driver import Driver
from anova_report.read.keeping import buckets
from anova_report.read.source import Source
from anova_report.read.subsets.groups import MISSING_GROUP, split
from anova_report.render import formats
from anova_report.run import stale_reports, workers
from anova_report.run.console import Console
from anova_report.run.ending import Ending, Status
from anova_report.run.jobs import placeholders
from anova_report.run.jobs.destinations import check_destinations
from anova_report.run.jobs.job import Job
from anova_report.run.one_report import Made, Order, attempt
from anova_report.run.run_lock import turn_at
from anova_report.run.signals import write_undisturbed


def divide(job: Job, whole: Order) -> list[Order]:
    """An order for each group, with paths that are known to be fit to write."""
    assert job.by is not None
    sources = split(whole.plan.source, job.by)
    if not sources:
        raise InputError("There are no rows, and so no groups. Check the data and any condition.")
    orders = [
        _order(job, whole, sources[group], group, file_name)
        for group, file_name in placeholders.file_names(sources).items()
    ]
    everything = [job.index_path, *(path for order in orders for path in set(_written(order)))]
    check_destinations(job, everything)
    if twice := [path for path, count in Counter(everything).items() if count > 1]:
        raise InputError(f"Two reports would be written to {twice[0]}. Change one of the paths.")
    return orders


def run(job: Job, orders: Sequence[Order], console: Console, saved: Callable[[Made], None]) -> None:
    """Each report is written as it arrives, so only a few are ever held in memory."""
    entries, offers, sample = [], {}, None
    with turn_at(job.index_path), _spread(job, len(orders)) as spread:
        reports = spread(attempt, orders)
        earlier = {path for name in stale_reports.earlier_names(job) for path in job.written(name)}
        vanished = earlier.difference(*map(_written, orders))
        console.moved(stale_reports.move_aside(sorted(vanished, key=str)))
        for made, order in zip(console.progress(reports, len(orders)), orders, strict=True):
            write_undisturbed(made.files)
            if not made.standing:
                console.moved(stale_reports.move_aside(_written(order)))
            console.tell(made.ending)
            saved(made)
            entries.append(_entry(job, made))
            if made.candidates:
                offers[str(order.group)], sample = made.candidates, sample or made.record
        if not any(entry.standing for entry in entries):
            console.moved(stale_reports.move_aside([job.index_path]))
            console.statuses.add(Status.REFUSED)  # Even if all were only too small to show.
            return
        # A worker on this machine has the libraries loaded, which this process has not.
        where = map if job.options.scheduler else spread
        _write_index(job, entries, sample, across_groups(offers, partial(_refit, orders)), where)
    console.tell(Ending(paths=(job.index_path,)))


def _written(order: Order) -> tuple[Path, ...]:
    rows = order.plan.options.rows
    return (*order.paths, buckets.place(rows)) if rows else order.paths


def _order(job: Job, whole: Order, source: Source, group: str, file_name: str) -> Order:
    assert job.by is not None
    settings = job.filled_settings(job.group_title(group), file_name)
    # The rows are already chosen. The condition is for the commands that the report prints.
    settings["where"] = _condition(job.options.where, job.by, group)
    # A worker fits its group by itself, and does not hand the work on to the cluster.
    settings["scheduler"] = None
    paths = tuple(job.paths(file_name))
    # A group that missed a run compares with the last results that it had.
    for path in paths:
        if str(path) == settings.get("compare") and buckets.content_of(path) is None:
            settings["compare"] = str(stale_reports.aside(path))
    plan = replace(whole.plan, source=source, options=whole.plan.options.updated(settings))
    return replace(whole, plan=replace(plan, group=group), paths=paths, by=job.by, group=group)


def _condition(where: str | None, by: str, group: str) -> str:
    column = by if by.isidentifier() else f"`{by}`"
    text = group.replace('"', '""').replace("{period}", "{{period}}")
    own = f"{column} is missing" if group == MISSING_GROUP else f'{column} == "{text}"'
    return f"({where}) and {own}" if where else own


@contextmanager
def _spread(job: Job, count: int) -> Iterator[workers.Map]:
    """A `map` that runs on the cluster, on all cores or here."""
    if job.options.scheduler:
        with Driver(job.options.scheduler) as driver:
            yield driver.map
    elif job.pages and count > 1:
        with workers.on_all_cores(count) as spread:
            yield spread
    else:
        yield map


def _entry(job: Job, made: Made) -> Entry:
    ending = made.ending
    assert ending.group is not None
    # A browser opens a page more readily than anything else, and the results file least of all.
    paths = sorted(ending.paths, key=lambda path: {".html": 0, ".json": 2}.get(path.suffix, 1))
    files = tuple(filter(None, (stale_reports.link(path, job.index_path) for path in paths)))
    error = ending.error and (
        ending.reason_for_readers(job.options.private)
        or load_sentences(job.filled_options().template).groups.no_report()
    )
    return Entry(ending.group, made.standing, files, ending.failed_checks, error)


def _refit(orders: Sequence[Order], group: str) -> Effects:
    plan = next(order.plan for order in orders if order.group == group)
    alone = replace(plan, options=replace(plan.options, compare=None, history=None))
    return analysis_of(alone, plan.options.private).effects


def _write_index(
    job: Job,
    entries: Sequence[Entry],
    sample: Results | None,
    effect: GroupEffects | None,
    where: workers.Map,
) -> None:
    assert job.by is not None
    options = job.filled_options(job.group_title(None))
    document = index(entries, job.by, job.formula, options, sample, effect)
    paths = list({job.index_path, stale_reports.record_of(job.index_path)})
    write_undisturbed(next(where(formats.render, [document], [paths], [options])))
