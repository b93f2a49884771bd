"""Where a report's numbers came from: the data, its losses, the versions and the command."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from importlib.metadata import version
from platform import python_version

from anova_report.analyse.described.data import ColumnUse, RowCounts
from anova_report.analyse.results import Origin
from anova_report.explain.document import Block, Code, Paragraph, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.templating.sentences import Sentences
from anova_report.explain.wording.words import Words
from anova_report.options import Options

_LIBRARIES = ("statsmodels", "numpy", "scipy", "pandas")
# The command gives the numbers and their names. Paths and house style stay with their owner.
_NAMING = ("label", "unit", "value_label", "row_noun", "private")
_LINE_LENGTH = 84


def now() -> datetime:
    """The time of the report, which SOURCE_DATE_EPOCH fixes for reproducible files."""
    if (epoch := os.environ.get("SOURCE_DATE_EPOCH", "")).isdigit():
        return datetime.fromtimestamp(int(epoch), UTC)
    return datetime.now(UTC).astimezone()


def facts(
    origin: Origin, rows: RowCounts, words: Words, options: Options
) -> tuple[tuple[str, str], ...]:
    """The line under the title."""
    say, reasons = words.say.provenance, {loss.reason for loss in rows.losses}
    condition = (options.where or "").replace("{period}", options.period or "")
    values = (
        origin.name if origin.format else "",
        words.rows(rows.used),
        say.dropped(rows=rows.dropped, reasons=reasons),
        say.set_aside(rows=rows.set_aside),
        say.hidden_condition() if options.private and condition else condition,
        "" if condition and not options.private else options.period or "",
        words.label(options.weights or ""),
    )
    return tuple(pair for pair in zip(say.each("fact_names"), values, strict=True) if pair[1])


def columns_table(columns: Sequence[ColumnUse], rows: RowCounts, words: Words) -> Table:
    say, labelled = words.say.provenance, any(words.label(c.name) != c.name for c in columns)
    body = (
        row(
            column.name,
            *[words.label(column.name)] * labelled,
            say.role(role=column.role),
            say.read_as(kind=column.kind, groups=column.absorbed_levels or len(column.levels)),
            say.rows_lost(losses=[each for each in rows.losses if each.column == column.name]),
        )
        for column in columns
    )
    name, label, *others = map(cells.label_head, say.each("columns_heads"))
    caption = say.columns_caption(
        read=words.rows(rows.read),
        excluded=rows.excluded,
        dropped=rows.dropped,
        set_aside=rows.set_aside,
        used=rows.used,
    )
    notes = [say.lost_twice_note()] * (sum(loss.rows for loss in rows.losses) > rows.dropped)
    return table("columns", caption, (name, *[label] * labelled, *others), body, notes)


def reproduction(
    verb: str, formula: str | None, origin: Origin, options: Options, say: Sentences
) -> Iterator[Block]:
    data = "DATABASE_URL" if options.query else origin.name if origin.format else "data.csv"
    hidden = [word for word in (options.where, options.query) if word and options.private]
    yield Paragraph(say.provenance.command(save_as="" if origin.format else data, hidden=hidden))
    yield Code(_command([verb, data, *filter(None, [formula])], options), "shell")
    versions = [f"anova-report {version('anova-report')}", f"Python {python_version()}"]
    versions += [f"{name} {version(name)}" for name in _LIBRARIES]
    text = say.provenance.made_with(
        data=origin.name, format=origin.format, digest=origin.sha256, versions=versions
    )
    yield Paragraph(text, role="small")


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
