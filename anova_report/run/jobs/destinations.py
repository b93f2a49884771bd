"""The paths that are refused before any work, because using them would fail or do harm."""

import re
from collections.abc import Sequence
from pathlib import Path

from anova_report.errors import InputError
from anova_report.read.keeping import buckets
from anova_report.render.saving import require_writable
from anova_report.run.jobs import data_address
from anova_report.run.jobs.job import Job


def check_paths(job: Job) -> None:
    """The paths of groups are checked later, once the data has named them."""
    check_destinations(job, [job.index_path] if job.by else job.written())
    _check_compare_folder(job)


def check_destinations(job: Job, paths: Sequence[Path]) -> None:
    require_writable(paths)
    inputs = dict.fromkeys(map(_identity, data_address.files_of(job.source)), "data")
    texts = (
        path for each in job.options.text.values() for path in buckets.matching(job.pattern(each))
    )
    inputs |= {_identity(path): "text" for path in texts if not buckets.bucket_of(path)}
    if job.file:
        inputs[_identity(job.file)] = "job file"
    for path in paths:
        if buckets.bucket_of(path):
            role = "data" if str(path) == job.source else None
        else:
            role = inputs.get(_identity(path)) if path.exists() else None
        if role:
            raise InputError(
                f"The output {path} is also an input, the {role}, which would be overwritten. "
                "Choose another name."
            )


def _check_compare_folder(job: Job) -> None:
    """A missing file means a first run, so with a mistyped folder every run would be the first."""
    made = {_undated(each) for output in job.output for each in job.pattern(output).parents}
    for key in ("compare", "history"):
        if not (template := getattr(job.options, key)):
            continue
        folder = job.pattern(template).parent
        while folder.name == "*":
            folder = folder.parent
        if _undated(folder) not in made and not buckets.matching(folder):
            raise InputError(
                f'"{key}" names {template}, in a folder that does not exist and that no '
                "output goes to. Correct the path or, if this is a first run, make the folder."
            )


def _undated(folder: Path) -> str:
    """The same for reports/2026-10 and reports/2026-11."""
    return re.sub(r"\d+", "0", str(folder))


def _identity(path: Path) -> tuple[int, int]:
    """The same for a file under any of its names: through a link, or in another case."""
    status = path.stat()
    return status.st_dev, status.st_ino
