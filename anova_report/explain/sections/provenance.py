"""Where a report's numbers came from: the data, its losses, the versions and the command."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from itertools import groupby
from platform import python_version
from typing import Any

from anova_report.explain.document import Block, Code, Document, Paragraph, Section, Table
from anova_report.explain.story import BaseStory, Record
from anova_report.options import Options

_LIBRARIES = ("statsmodels", "numpy", "scipy", "pandas")
# The command gives the numbers and their names. Paths and house style stay with their owner.
_NAMING = ("label", "unit", "value_label", "row_noun", "private")
_LINE_LENGTH = 84
_LONGEST_SUBTITLE = 200  # The appendix has the whole formula.


def now() -> datetime:
    """The time of the report, which SOURCE_DATE_EPOCH fixes for reproducible files."""
    if (epoch := os.environ.get("SOURCE_DATE_EPOCH", "")).isdigit():
        return datetime.fromtimestamp(int(epoch), UTC)
    return datetime.now(UTC).astimezone()


def document(
    story: BaseStory[Record],
    title: str,
    subtitle: str,
    sections: Iterable[Section],
    results: Mapping[str, Any],
) -> Document:
    """With the line of facts under its title."""
    say, options, record = story.say.provenance, story.options, story.results
    condition = (options.where or "").replace("{period}", options.period or "")
    values = (
        record.data.name if record.data.format else "",
        story.words.rows(record.rows.used),
        say.dropped(),
        say.set_aside(),
        say.hidden_condition() if options.private and condition else condition,
        "" if condition and not options.private else options.period or "",
        story.words.label(options.weights or ""),
    )
    facts = tuple(pair for pair in zip(say.each("fact_names"), values, strict=True) if pair[1])
    title, notation = options.title or title, story.say.notation
    if len(subtitle) > _LONGEST_SUBTITLE:
        subtitle = f"{subtitle[:_LONGEST_SUBTITLE]} …"
    return Document(title, subtitle, options.author, now(), facts, (*sections,), results, notation)


def data_tables(story: BaseStory[Record]) -> Iterator[Table]:
    """The columns in use, and what was skipped or converted in reading them, if anything."""
    say, columns, label = story.say.provenance, story.results.columns, story.words.label
    labelled = any(label(each.name) != each.name for each in columns)
    rows = (
        (each.name, label(each.name) if labelled else None, *say.each("column_row", column=each))
        for each in columns
    )
    yield say.as_table("columns", rows)
    say = story.say.reading
    if notes := [
        (
            say.where(note=note, spans=_spans(note.lines)),
            getattr(say, note.kind.replace(" ", "_"))(note=note),
        )
        for note in story.results.reading
    ]:
        yield say.as_table("reading", notes)


def _spans(lines: Sequence[int]) -> list[str]:
    """2, 3, 4 and 9 as "2–4" and "9"."""
    runs = groupby(enumerate(lines), lambda numbered: numbered[1] - numbered[0])
    spans = ([line for _, line in run] for _, run in runs)
    return [f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]


def reproduction(story: BaseStory[Record], verb: str, formula: str | None) -> Iterator[Block]:
    say, options, origin = story.say.provenance, story.options, story.results.data
    data = "DATABASE_URL" if options.query else origin.name if origin.format else "data.csv"
    hidden = [word for word in (options.where, options.query) if word and options.private]
    yield Paragraph(say.command(save_as="" if origin.format else data, hidden=hidden))
    yield Code(_command([verb, data, *filter(None, [formula])], options), "shell")
    yield say.as_paragraph("made_with", "small", versions=_versions())


@cache
def _versions() -> list[str]:
    own, *others = (f"{name} {version(name)}" for name in ("anova-report", *_LIBRARIES))
    return [own, f"Python {python_version()}", *others]


def _command(words: Sequence[str], options: Options) -> str:
    kept = {
        option.name: getattr(options, option.name)
        for option in fields(options)
        if option.name in _NAMING
        or (option.metadata["group"] != "report" and option.name != "scheduler")
    }
    pieces = [shlex.join(["anova-report", *words])]
    for word in Options(**kept).arguments():
        if word.startswith("--"):
            pieces.append(shlex.quote(word))
        else:
            pieces[-1] += f" {_quoted(word)}"
    lines = pieces[:1]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) < _LINE_LENGTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(f"  {piece}")
    return " \\\n".join(lines)


def _quoted(word: str) -> str:
    """Double quotes read better around an apostrophe, where the shell would expand nothing."""
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)
