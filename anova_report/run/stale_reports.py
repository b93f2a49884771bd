"""A group with no report in this run must not keep an earlier one where readers look for it."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from anova_report.read.keeping import buckets
from anova_report.run.jobs import placeholders
from anova_report.run.jobs.job import Job

_FOLDER = "outdated"


def aside(path: Path) -> Path:
    return path.parent / _FOLDER / path.name


def move_aside(paths: Iterable[Path]) -> list[Path]:
    """Gives the reports that were there to move. A Markdown file's figures go with it."""
    moved = [path for path in paths if _move(path)]
    for path in (path for path in moved if path.suffix.lower() == ".md"):
        for figure in buckets.matching(path.with_name(f"{path.stem}-figure-*.png")):
            if re.fullmatch(r"\w+", figure.stem.removeprefix(f"{path.stem}-figure-")):
                _move(figure)
    return moved


def record_of(index: Path) -> Path:
    """What lists a run's files: the index itself or, if that is hard to read back, its double."""
    readable = index.suffix.lower() in (".html", ".json")
    return index if readable else index.with_name(f".{index.name}.json")


def link(path: Path, index: Path) -> str | None:
    """The way from the index to a report, unless they are kept in different places."""
    if buckets.bucket_of(path) != buckets.bucket_of(index):
        return None
    return Path(os.path.relpath(str(path), str(index.parent))).as_posix()


def earlier_names(job: Job) -> set[str]:
    """The groups, by file name, that an earlier index lists at the paths that this run writes.

    Nothing else is known to be this job's: another's reports may lie in the same folder.
    """
    records = [record_of(job.index_path)]
    if job.index and placeholders.used(job.index):
        records = buckets.matching(record_of(job.pattern(job.index)))
    names = set()
    for record in records:
        links = set(_links(record))
        for template in filter(None, (link(path, record) for path in job.paths("{group}"))):
            first, *others = map(re.escape, template.split("{group}"))
            shape = re.compile(first + r"(\w[^/]*)" + r"(?:\1)".join(others))
            names |= {match[1] for match in map(shape.fullmatch, links) if match}
    return names


def _links(record: Path) -> Iterator[str]:
    text = (buckets.content_of(record) or b"").decode(errors="replace")
    if record.suffix.lower() == ".json":
        with suppress(ValueError, LookupError, TypeError):  # Then it is not an index.
            yield from (str(file) for each in json.loads(text)["groups"] for file in each["files"])
    elif '<meta name="generator" content="anova-report">' in text:
        tables = "".join(re.findall(r"<table.*?</table>", text, re.DOTALL))
        yield from map(unquote, re.findall(r'<a href="([^"]+)"', tables))


def _move(path: Path) -> bool:
    if buckets.bucket_of(path):
        with buckets.reaching(path) as (store, key):
            if found := bool(store.isfile(key)):
                store.cp_file(key, str(aside(path)).partition("://")[2])
                store.rm_file(key)
    elif found := path.is_file():
        aside(path).parent.mkdir(exist_ok=True)
        path.replace(aside(path))
    return found
