"""What a job has sent, and to whom: a small file a message, kept beside its reports."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from hashlib import sha256
from pathlib import Path

from anova_report.errors import AnovaReportError
from anova_report.read.keeping.buckets import content_of
from anova_report.render.saving import require_writable
from anova_report.run.delivery.notices import Notice
from anova_report.run.delivery.settings import Urgency
from anova_report.run.jobs.job import Job
from anova_report.run.signals import write_undisturbed


class Receipts:
    """They hold only digests, so they give away no address. With `afresh`, none is believed."""

    def __init__(self, job: Job, afresh: bool) -> None:
        self.folder: Path = job.home / ".anova-report-sent"
        self._job = (job.output[0] if job.output else job.file and job.file.name, job.formula)
        self._period = job.options.period
        self._afresh = afresh

    def require_writable(self) -> None:
        """A message that could not be noted would be sent again by every rerun."""
        require_writable([self.folder / "receipt"])

    def identity(self, notice: Notice) -> str:
        return _digest(repr((self._job, self._period, notice.group, notice.about)))

    def owed(self, notice: Notice, readers: Iterable[str]) -> list[str]:
        served: set[str] = set()
        with _allowance(notice):
            served = served if self._afresh else self._read(notice)
        return [reader for reader in readers if _digest(reader) not in served]

    def note(self, notice: Notice, readers: Iterable[str]) -> None:
        if digests := set(map(_digest, readers)):
            with _allowance(notice):
                content = "\n".join(sorted(digests | self._read(notice))).encode()
                write_undisturbed({self.folder / self.identity(notice): content})

    def _read(self, notice: Notice) -> set[str]:
        content = content_of(self.folder / self.identity(notice)) or b""
        return set(content.decode(errors="replace").split())


def _allowance(notice: Notice) -> AbstractContextManager[None]:
    """A run may have failed because this very disk or bucket has, and must still say so."""
    failure = notice.urgency is Urgency.FAILURE
    return suppress(AnovaReportError, OSError) if failure else nullcontext()


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
