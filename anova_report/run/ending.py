"""How one report ended."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from traceback import format_exception
from typing import Self

from anova_report.errors import AnovaReportError, InputError, TooFewRowsError


class Status(IntEnum):
    """The values are exit statuses. Of the failures, the lower is the graver."""

    DONE = 0
    FAILED = 1
    REFUSED = 2
    CHECK_FAILED = 3

    @classmethod
    def gravest(cls, statuses: Iterable[Self]) -> Self:
        return min(filter(None, statuses), default=cls(0))


@dataclass(frozen=True, kw_only=True)
class Ending:
    """`alerts` are the caveats of page 1. `text` is the report itself, if it has no file."""

    status: Status = Status.DONE
    group: str | None = None
    paths: tuple[Path, ...] = ()
    rows_file: Path | None = None
    rows: int | None = None
    alerts: tuple[str, ...] = ()
    failed_checks: tuple[str, ...] = ()
    error: str | None = None
    text: str = ""

    @property
    def written(self) -> tuple[Path, ...]:
        return (*self.paths, *filter(None, [self.rows_file]))

    @classmethod
    def of_error(cls, error: Exception, group: str | None = None) -> Self:
        if isinstance(error, TooFewRowsError) and group is not None:
            return cls(group=group, error=str(error))  # Leaving it out is what was asked for.
        status = Status.REFUSED if isinstance(error, InputError) else Status.FAILED
        return cls(status=status, group=group, error=_explain(error))

    def reason_for_readers(self, private: bool) -> str | None:
        """A refusal may quote a level, and a fault holds a traceback. A small group is neither."""
        hidden = self.status is Status.FAILED or (private and self.status is Status.REFUSED)
        return None if hidden else self.error


def _explain(error: Exception) -> str:
    if isinstance(error, AnovaReportError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory."
    trace = "".join(format_exception(error)).rstrip()
    return f"This is a fault in anova-report. Please report it with these lines.\n{trace}"
