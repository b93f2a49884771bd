"""The outputs that are refused before any work, because writing them would fail or do harm."""

from collections.abc import Sequence
from pathlib import Path

from anova_report.errors import InputError
from anova_report.render.saving import require_writable
from anova_report.run import location
from anova_report.run.job import Job


def check_destinations(job: Job, paths: Sequence[Path]) -> None:
    require_writable(paths)
    inputs = dict.fromkeys(map(_identity, location.files_of(job.source)), "data")
    if job.file:
        inputs[_identity(job.file)] = "job file"
    for path in paths:
        if path.exists() and (role := inputs.get(_identity(path))):
            raise InputError(
                f"The output {path} is also an input, the {role}, which would be overwritten. "
                "Choose another name."
            )


def _identity(path: Path) -> tuple[int, int]:
    """The same for a file under any of its names: through a link, or in another case."""
    status = path.stat()
    return status.st_dev, status.st_ino
