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
from anova_report.run import jobfile, location, run_job, scratch
from anova_report.run.arguments import options_of, parse
from anova_report.run.console import Console, prepare_streams, quieten_libraries
from anova_report.run.destinations import check_destinations
from anova_report.run.job import Job
from anova_report.run.outcome import Outcome, Status, exit_status
from anova_report.run.signals import orderly_stop, write_undisturbed


def start() -> int:
    """The command as a process of its own, which may tune the interpreter for one short run."""
    # Imports make many objects and no garbage, and looking for some takes a fifth of their time.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's allocator would reserve a gigabyte at once, which counts against `ulimit -v`.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
    scratch.claim()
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
        with orderly_stop():
            arguments = parse(sys.argv[1:] if words is None else words)
            console.as_json = getattr(arguments, "log_format", None) == "json"
            command = {
                "build": _build,
                "audit": _build,
                "columns": _columns,
                "demo": _demo,
                "run": _run,
                "template": _template,
            }
            return int(command[arguments.command](arguments, console))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return int(Status.FAILED)
    except Exception as error:
        outcome = Outcome.of_error(error)
        console.tell(outcome)
        return int(outcome.status)


def _build(arguments: Namespace, console: Console) -> Status:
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
        return run_job.run(job, console)
    file = Path(arguments.save_job)
    if file.suffix != ".toml":
        raise InputError(f'A job file is TOML, so name it like "{file.stem}.toml", not "{file}".')
    check_destinations(job, [file])
    jobfile.require_replaceable(file)
    content = jobfile.dump(job, file)
    status = run_job.run(job, console)
    if status is Status.REFUSED:
        return status
    write_undisturbed({file: content})
    console.say(f"Saved the job. Run it with: anova-report run {file}")
    if location.PASSWORD_VARIABLE.encode() in content:
        console.say(f"It holds no password, and takes one from {location.PASSWORD_VARIABLE}.")
    return status


def _columns(arguments: Namespace, console: Console) -> Status:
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
    console.tell(Outcome(text=terminal(column_list(describe(data), listed))))
    return Status.DONE


def _demo(arguments: Namespace, console: Console) -> Status:
    job = jobfile.load(Path(import_module("anova_report.demo").__path__[0], "job.toml"))
    output = tuple(str(Path(arguments.folder, path.name)) for path in job.paths())
    return run_job.run(replace(job, data=job.source, output=output, file=None), console)


def _template(arguments: Namespace, console: Console) -> Status:
    folder = Path(arguments.folder).expanduser()
    write_undisturbed(starter_files(folder))
    console.say(f"Wrote {folder}. Edit it, and use it with: --template {shlex.quote(str(folder))}")
    console.say(f"The sentences that it can reword are in {SHIPPED / 'text'}")
    return Status.DONE


def _run(arguments: Namespace, console: Console) -> Status:
    """Each job stands alone: one that fails does not keep the next from its report."""
    console.quiet = True
    statuses = set()
    for file in map(Path, arguments.jobs):
        try:
            job = jobfile.load(file, arguments.period)
            if arguments.check:
                statuses.add(run_job.check(job, console))
            else:
                statuses.add(run_job.run(job, console, arguments.resend))
        except BrokenPipeError:
            raise
        except Exception as error:
            outcome = Outcome.of_error(error)
            console.tell(outcome, file)
            statuses.add(outcome.status)
    return exit_status(statuses)
