"""Jobs as TOML files."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from anova_report.errors import InputError
from anova_report.options import Options, coerce, require_known
from anova_report.read.keeping.buckets import bucket_of
from anova_report.run.delivery.settings import Mail, Webhook
from anova_report.run.jobs import data_address
from anova_report.run.jobs.checks import Checks
from anova_report.run.jobs.job import PATH_OPTIONS, Job

_OWN_KEYS = {
    "data": str,
    "formula": str,
    "audit": bool,
    "output": tuple[str, ...],
    "by": str,
    "index": str,
}
_TABLES = ("checks", "mail", "webhook")


def load(file: Path, period: str | None = None) -> Job:
    """The job in a file. `period`, when given, takes the place of the file's own."""
    table = _read(file)
    _check_keys(table)
    own = {
        key: coerce(key, table.pop(key), kind) for key, kind in _OWN_KEYS.items() if key in table
    }
    checks, mail, webhook = (table.pop(name, None) for name in _TABLES)
    options = Options().updated(table | ({"period": period} if period else {}))
    if mail is not None:
        mail = Mail.from_table(mail, own.get("output", ()), own.get("by"), options.rows)
    return Job(
        data=data_address.expand_variables(own.pop("data")),
        auditing=own.pop("audit", False) or bool(options.actual or options.predicted),
        options=options,
        checks=Checks.from_table({} if checks is None else checks),
        mail=mail,
        webhook=None if webhook is None else Webhook.from_table(webhook),
        file=file,
        **own,
    )


def dump(job: Job, file: Path) -> bytes:
    """A command's job as the content of `file`: paths relative to it, and no password."""

    def moved(path: str) -> str:
        if Path(path).is_absolute() or path.startswith("~") or bucket_of(path):
            return path
        return Path(os.path.relpath(path, file.parent.resolve())).as_posix()

    if job.data == "-":
        raise InputError("A job cannot be saved with standard input as its data. Name a file.")
    source = data_address.with_path(job.data, moved)
    settings = job.options.settings()
    table = {
        "data": data_address.hide_passwords(source, data_address.PASSWORD_VARIABLE),
        "formula": job.formula,
        "audit": job.auditing,
        "output": [moved(path) for path in job.output],
        "by": job.by,
        "index": job.index and moved(job.index),
    }
    paths = {name: moved(settings[name]) for name in PATH_OPTIONS if name in settings}
    if job.options.text:
        settings["text"] = {key: moved(path) for key, path in job.options.text.items()}
    given = {key: value for key, value in table.items() if value}
    return tomli_w.dumps(given | settings | paths).encode()


def require_replaceable(file: Path) -> None:
    """Refuse to save over what a command cannot write again, such as checks and comments."""
    if not file.exists():
        return
    with suppress(InputError):
        table = _read(file)
        as_saved = tomli_w.dumps(table).encode() == file.read_bytes()
        if as_saved and "data" in table and table.keys().isdisjoint(_TABLES):
            return
    raise InputError(f"Saving the job would lose what is written in {file}. Choose another name.")


def _read(file: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the job file: {error.strerror}. Check its path.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f'The job file is not TOML in UTF-8: {error}. Each line is like: data = "sales.csv"'
        ) from error
    return {key.replace("-", "_"): value for key, value in table.items()}


def _check_keys(table: dict[str, Any]) -> None:
    for key in table.keys() & vars(Checks()):
        raise InputError(f'"{key}" is a check. Put it under the heading [checks].')
    require_known("key", table, [*_OWN_KEYS, *_TABLES, *vars(Options())])
    if "data" not in table:
        raise InputError(
            'There is no "data". Add a line like data = "sales.csv" above the first [heading].'
        )
