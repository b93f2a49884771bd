"""All that the command prints: reports on stdout, messages and logs on stderr."""

import codecs
import io
import json
import logging
import re
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from anova_report.run.ending import Ending, Status
from anova_report.run.jobs.data_address import hide_passwords

_Item = TypeVar("_Item")

# Escape codes and changes of direction can rewrite a terminal; new lines and tabs cannot.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PLAIN = str.maketrans("−–—─×‘’“”", "----x''\"\"")


class Console:
    """Tells how each report ended, and keeps the score for the exit status.

    `as_json` logs every report, a line each. For a `job` file it keeps to what went wrong.
    """

    def __init__(self, job: Path | None = None, as_json: bool = False) -> None:
        self.job = job
        self.as_json = as_json
        self.period: str | None = None  # Set while a range of periods is run.
        self.statuses: set[Status] = set()
        self._wrote = False
        self._last = time.monotonic()

    @property
    def status(self) -> Status:
        """A refusal promises that nothing was written, so beside other reports it is a failure."""
        broken_promise = self._wrote and Status.REFUSED in self.statuses
        return Status.FAILED if broken_promise else Status.gravest(self.statuses)

    @contextmanager
    def catching(self, also: Callable[[Ending], None] = lambda _: None) -> Iterator[None]:
        """A failure in the block is told, and given to `also`, and does not stop what follows."""
        try:
            yield
        except BrokenPipeError:
            raise
        except Exception as error:
            self.tell(ending := Ending.of_error(error))
            also(ending)

    def tell(self, ending: Ending) -> None:
        self.statuses.add(ending.status)
        self._wrote |= bool(ending.written)
        if ending.text:
            print(ending.text, flush=True)
        if self.as_json:
            print(json.dumps(self._record(ending)), file=sys.stderr)
            return
        group = ending.group and f'group "{ending.group}"'
        place = "".join(f"{part}: " for part in (self.job, self.period, group) if part)
        for problem in filter(None, (ending.error, *ending.failed_checks)):
            self.say(f"anova-report: {place}{problem}")
        if not self.job:
            for alert in ending.alerts if ending.paths else ():
                self.say(f"Note: {place}{alert}")
            for path in ending.written:
                print(harmless(f"Wrote {path}"))

    def moved(self, paths: Iterable[Path]) -> None:
        for path in () if self.job else paths:
            self.say(f"Note: {path} is from an earlier run, and was moved to outdated/ beside it.")

    def say(self, message: str) -> None:
        if not self.as_json:
            print(harmless(message), file=sys.stderr)

    def progress(self, items: Iterable[_Item], total: int) -> Iterator[_Item]:
        if self.as_json or not sys.stderr.isatty():
            yield from items
            return
        from tqdm import tqdm

        with tqdm(total=total, unit="report", leave=False) as bar:
            for item in items:
                bar.clear()  # The caller may print a line about the item.
                yield item
                bar.update()
                bar.refresh()

    def _record(self, ending: Ending) -> dict[str, object]:
        started, self._last = self._last, time.monotonic()
        return {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "job": self.job and str(self.job),
            "group": ending.group,
            "status": ending.status.name.lower(),
            "outputs": [str(path) for path in ending.written],
            "rows": ending.rows,
            "alerts": ending.alerts,
            "failed_checks": ending.failed_checks,
            "error": ending.error and hide_passwords(ending.error),
            "seconds": round(self._last - started, 3),
        }


def harmless(message: str) -> str:
    """A message with no password, and with control characters spelt out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], hide_passwords(message))


def prepare_streams() -> None:
    """Let the streams take any text, whatever their encoding."""
    codecs.register_error("anova-report", _approximate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="anova-report")


def quieten_libraries() -> None:
    """Print our own warnings, but not such as matplotlib's about a read-only home."""
    if not logging.root.handlers:
        handler = logging.StreamHandler()
        handler.addFilter(logging.Filter("anova_report"))
        logging.root.addHandler(handler)


def _approximate(error: UnicodeError) -> tuple[str, int]:
    """The nearest ASCII, so that a minus sign is still one in any locale."""
    assert isinstance(error, UnicodeEncodeError)
    text = unicodedata.normalize("NFKD", error.object[error.start : error.end].translate(_PLAIN))
    bare = "".join(character for character in text if not unicodedata.combining(character))
    return bare.encode("ascii", "replace").decode(), error.end
