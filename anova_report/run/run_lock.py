"""Runs that overlap take turns."""

from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path

from anova_report.read.keeping.buckets import bucket_of
from anova_report.render.saving import locked
from anova_report.run.temporary_folder import shared_folder


def turn_at(path: Path) -> AbstractContextManager[None]:
    """A bucket has no locks, so there only the runs on this machine wait for each other."""
    if bucket_of(path):
        digest = sha256(str(path).encode()).hexdigest()[:16]
        return locked(shared_folder() / f".anova-report-{digest}.lock")
    return locked(path.with_name(f".{path.name.lstrip('.')}.lock"))
