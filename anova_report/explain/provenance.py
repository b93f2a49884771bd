"""Where a report's numbers came from: the data, its losses, the versions and the command."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from importlib.metadata import version
from platform import python_version

from anova_report.analyse.data import ColumnUse, RowCounts
from anova_report.analyse.results import Origin
from anova_report.explain import cells
from anova_report.explain.document import Block, Cell, Code, Paragraph, Row, Table
from anova_report.explain.words import Words, listing, plural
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
    pairs = [("Data", origin.name)] if origin.format else []
    pairs.append(("Used", words.rows(rows.used)))
    reasons = {
        "missing values" if "missing" in loss.reason else loss.reason for loss in rows.losses
    }
    dropped = (
        f"{rows.dropped:,} ({listing(sorted(reasons), joint='or')})" if rows.dropped else "none"
    )
    pairs.append(("Dropped", dropped))
    if options.where:
        pairs.append(("Only where", options.where.replace("{period}", options.period or "")))
    elif options.period:
        pairs.append(("Period", options.period))
    if options.weights:
        pairs.append(("Weighted by", words.label(options.weights)))
    return tuple(pairs)


def columns_table(columns: Sequence[ColumnUse], rows: RowCounts, words: Words) -> Table:
    labelled = any(words.label(column.name) != column.name for column in columns)
    body = []
    for column in columns:
        kind = (
            f"{len(column.levels):,} {plural(len(column.levels), 'group')}"
            if column.levels
            else column.kind
        )
        losses = [
            f"{loss.rows:,} {loss.reason}" for loss in rows.losses if loss.column == column.name
        ]
        texts = [column.name, *[words.label(column.name)] * labelled, column.role]
        texts += ["groups" if kind == "factor" else kind, ", ".join(losses) or "none"]
        body.append(Row(tuple(map(Cell, texts))))
    excluded = f"{rows.excluded:,} did not meet the condition, " if rows.excluded else ""
    caption = (
        f"Of {words.rows(rows.read)} read, {excluded}{rows.dropped:,} "
        f"{plural(rows.dropped, 'was', 'were')} dropped and {rows.used:,} used."
    )
    if rows.used == rows.read:
        caption = f"All {words.rows(rows.read)} were used."
    heads = ("Column", *["Label"] * labelled, "Role", "Read as", "Rows lost")
    overlap = sum(loss.rows for loss in rows.losses) > rows.dropped
    notes = ("A row can be lost to more than one column.",) * overlap
    return Table("columns", caption, tuple(map(cells.label_head, heads)), tuple(body), notes)


def reproduction(
    verb: str, formula: str | None, origin: Origin, options: Options
) -> Iterator[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    is_file = origin.format is not None and not options.query
    data = origin.name if is_file else "DATABASE_URL" if options.query else "data.csv"
    how = "" if origin.format else " Save the table as data.csv first."
    yield Paragraph(f"This command gives the same numbers.{how}")
    yield Code(_command([verb, data, *filter(None, [formula])], options), "shell")
    yield Paragraph(
        (
            f"Data: {origin.name}{f' ({origin.format})' if origin.format else ''}, SHA-256 "
            f"{origin.sha256}. Made with anova-report {version('anova-report')}, Python "
            f"{python_version()}, {libraries}."
        ),
        role="small",
    )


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
