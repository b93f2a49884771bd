"""The `anova-report` command. It imports no scientific library until a job is known to be sound."""

import gc
import os
import shlex
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from anova_report.errors import InputError
from anova_report.explain.templating.template_folder import SHIPPED
from anova_report.render.starter import starter_files
from anova_report.run import run_job, temporary_folder
from anova_report.run.arguments import options_of, parse
from anova_report.run.console import Console, prepare_streams, quieten_libraries
from anova_report.run.ending import Ending, Status
from anova_report.run.jobs import data_address, jobfile
from anova_report.run.jobs.destinations import check_destinations
from anova_report.run.jobs.job import Job
from anova_report.run.signals import orderly_stop, write_undisturbed


def start() -> int:
    """The command as a process of its own, which may tune the interpreter for one short run."""
    # Imports make many objects and no garbage, and looking for some takes a fifth of their time.
    gc.set_threshold(200_000)
    # While libraries load, the reading threads would wait this long after each call to Arrow.
    sys.setswitchinterval(0.0003)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's allocator would reserve a gigabyte at once, which counts against `ulimit -v`.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
    temporary_folder.claim()
    status = main()
    gc.freeze()
    return status


def main(words: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    prepare_streams()
    quieten_libraries()
    # Charts need no backend, and matplotlib will not even load with one that it does not know.
    os.environ.pop("MPLBACKEND", None)
    console = Console()
    try:
        with orderly_stop(), console.catching():
            arguments = parse(sys.argv[1:] if words is None else words)
            console.as_json = getattr(arguments, "log_format", None) == "json"
            others = {"columns": _columns, "demo": _demo, "run": _run, "template": _template}
            others.get(arguments.command, _build)(arguments, console)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return int(Status.FAILED)
    return int(console.status)


def _build(arguments: Namespace, console: Console) -> None:
    job = Job(
        data=arguments.data,
        formula=arguments.formula,
        auditing=arguments.command == "audit",
        output=tuple(arguments.output or ()),
        by=arguments.by,
        index=arguments.index,
        options=options_of(arguments),
    )
    if not arguments.save_job:
        run_job.run(job, console)
        return
    file = Path(arguments.save_job)
    if file.suffix != ".toml":
        raise InputError(f'A job file is TOML, so name it like "{file.stem}.toml", not "{file}".')
    check_destinations(job, [file])
    jobfile.require_replaceable(file)
    content = jobfile.dump(job, file)
    run_job.run(job, console)
    if console.status is Status.REFUSED:
        return
    write_undisturbed({file: content})
    console.say(f"Saved the job. Run it with: anova-report run {file}")
    if data_address.PASSWORD_VARIABLE.encode() in content:
        console.say(f"It holds no password, and takes one from {data_address.PASSWORD_VARIABLE}.")


def _columns(arguments: Namespace, console: Console) -> None:
    from anova_report.explain.other_documents.column_list import column_list
    from anova_report.read.keeping.buckets import Download, bucket_of
    from anova_report.read.listing import list_columns
    from anova_report.read.opening import describe, open_data
    from anova_report.render.formats import terminal

    # As a job, so that its path is found as a build would find it. Only an audit needs no formula.
    job = Job(data=arguments.data, auditing=True, options=options_of(arguments))
    download = Download(job.source) if bucket_of(job.source) else None
    data = download.path if download else job.source
    listed = list_columns(open_data(data, job.options))
    console.tell(Ending(text=terminal(column_list(describe(data), listed))))


def _demo(arguments: Namespace, console: Console) -> None:
    job = jobfile.load(Path(import_module("anova_report.demo").__path__[0], "job.toml"))
    output = tuple(str(Path(arguments.folder, path.name)) for path in job.paths())
    run_job.run(replace(job, data=job.source, output=output, file=None), console)


def _template(arguments: Namespace, console: Console) -> None:
    folder = Path(arguments.folder).expanduser()
    write_undisturbed(starter_files(folder))
    console.say(f"Wrote {folder}. Edit it, and use it with: --template {shlex.quote(str(folder))}")
    console.say(f"The sentences that it can reword are in {SHIPPED / 'text'}")


def _run(arguments: Namespace, console: Console) -> None:
    """Each job stands alone: one that fails does not keep the next from its report."""
    for file in map(Path, arguments.jobs):
        own = Console(file, console.as_json)
        with own.catching():
            job = jobfile.load(file, arguments.period)
            run_job.run(job, own, rehearsing=arguments.check, resend=arguments.resend)
        if arguments.check and own.status is Status.DONE:
            own.say(f"{file} is ready to run.")
        console.statuses.add(own.status)
