"""Put the period into a SQL query as a bound parameter, so that it is never syntax."""

import re
from contextlib import suppress
from typing import Any

from anova_report.errors import InputError

COLLATION = "by_value"
_PERIOD = "{period}"
_NAME = r'(?:[^\W\d]\w*|"[^"{]*"|`[^`{]*`|\[[^]{]*\])'
# On SQLite, a column that stands alone on the left of a comparison.
_COMPARED = re.compile(
    rf"(?is)(?:\b(?:where|and|or|not|on|having|when)\s|\()\s*({_NAME}(?:\.{_NAME})*)"
    r"\s*(?:[<>=!]+|\sbetween\s)\s*$"
)


def bound(query: str, period: str | None, dialect: str) -> tuple[str, dict[str, str]]:
    """The query for sqlalchemy.text, with a parameter for {period} and each text that holds it."""
    parameters: dict[str, str] = {}

    def bind(token: re.Match[str]) -> str:
        if _PERIOD not in token[0] or token.lastgroup == "comment":
            return token[0]
        if token.lastgroup == "other":
            raise InputError(
                "--query holds {period} inside a quoted name or a special kind of string. "
                "Write it bare, or inside single quotes."
            )
        if period is None:
            raise InputError("--query holds {period}, but no period is given. Add --period.")
        text = token[0][1:-1].replace("''", "'") if token.lastgroup == "text" else token[0]
        key = f"period_{len(parameters)}"
        parameters[key] = text.replace("\\:", ":").replace(_PERIOD, period)
        is_number = token.lastgroup == "bare" and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", period)
        return _sqlite_number(key, token) if is_number and dialect == "sqlite" else f":{key} "

    return _tokens(dialect).sub(bind, query.replace(":", "\\:")), parameters


def _tokens(dialect: str) -> re.Pattern[str]:
    """All that may hold a quote which opens nothing is matched whole."""
    comments, others = [r"--[^\n]*", r"/\*.*?\*/"], [r'"[^"]*"', r"`[^`]*`"]
    text = r"'(?:[^']|'')*'"
    if dialect in ("sqlite", "mssql"):
        others.append(r"\[[^]]*\]")
    if dialect in ("postgresql", "duckdb", "mssql"):
        comments.insert(1, r"/\*(?:(?!/\*|\*/).|/\*.*?\*/)*+\*/")  # These nest.
    if dialect in ("postgresql", "duckdb"):
        others += [r"\b[Ee]'(?:[^'\\]|\\.|'')*'", r"(?<!\w)\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"]
    if dialect in ("mysql", "mariadb"):
        comments.append(r"#[^\n]*")
        text = r"'(?:[^'\\]|\\.|'')*'"
    kinds = {"comment": comments, "other": others, "text": [text], "bare": [re.escape(_PERIOD)]}
    return re.compile("|".join(f"(?P<{k}>{'|'.join(v)})" for k, v in kinds.items()), re.DOTALL)


def _sqlite_number(key: str, token: re.Match[str]) -> str:
    """Other databases give a parameter the type that its place needs. SQLite does not, and puts
    every number before any text (sqlite.org/datatype3.html, "Comparison Expressions").
    """
    before, after = token.string[: token.start()], token.string[token.end() :]
    if before.rstrip().endswith("||") or after.lstrip().startswith("||"):
        return f":{key} "
    if column := _COMPARED.search(before):
        number = f"cast(:{key} as numeric)"
        return f"(case typeof({column[1]}) when 'text' then :{key} else {number} end)"
    # Unlike a bound text, a cast makes text of an expression on the other side too.
    return f"cast(:{key} as text) collate {COLLATION} "


def by_value(first: str, second: str) -> int:
    """The order of `COLLATION`: 9 is before 10, and 2024 is after 2023-12-31."""
    pair: list[Any] = [first, second]
    with suppress(ValueError):
        pair = [float(first), float(second)]
    return int(pair[0] > pair[1]) - int(pair[0] < pair[1])
