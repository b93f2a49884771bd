"""Where the data is: a path, a bucket or a database, perhaps with secrets from the environment."""

import glob
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from anova_report.errors import InputError
from anova_report.read.keeping.buckets import bucket_of
from anova_report.render.formats import SUFFIXES

PASSWORD_VARIABLE = "${ANOVA_REPORT_PASSWORD}"

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
_FILE_DATABASE = re.compile(r"((?:sqlite|duckdb)(?:\+\w+)?:///)(?!file:|:memory:)([^?]+)(.*)")
# Greedy up to the last "@", because a password may hold one that nobody escaped.
_PASSWORDS = (
    re.compile(r"(://[^/:\s]*:)(\S+|[^@\n]+)(?=@)"),
    re.compile(r"((?:[?&;]|%3B)\w*(?:password|pwd|secret|token)(?:=|%3D))([^&;\s]+)", re.I),
)


def expand_variables(data: str, key: str = "data") -> str:
    """Fill ${NAME}, which must be set, and $NAME, which stays as it is when it is not."""

    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name not in os.environ and match[1]:
            raise InputError(f'"{key}" uses the environment variable {name}, which is not set.')
        if name not in os.environ:
            return match[0]
        before, after = data[: match.start()], data[match.end() :]
        in_password = re.search(r"://[^/]*:$", before) and after.startswith("@")
        return quote(os.environ[name], safe="") if in_password else os.environ[name]

    return _VARIABLE.sub(value, data)


def hide_passwords(text: str, mask: str = "***") -> str:
    """The text with every password in a URL masked. A variable's name is no secret and stays."""
    for pattern in _PASSWORDS:
        text = pattern.sub(
            lambda match: match[0] if re.fullmatch(r"\$\{\w+\}", match[2]) else match[1] + mask,
            text,
        )
    return text


def with_path(data: str, change: Callable[[str], str]) -> str:
    """The source with `change` applied to the path in it, if it has one."""
    if match := _FILE_DATABASE.fullmatch(data):
        return match[1] + change(match[2]) + match[3]
    return change(data) if path_in(data) or bucket_of(data) else data


def path_in(data: str) -> Path | None:
    """The file, folder or pattern that holds the data. A server and standard input have none."""
    if match := _FILE_DATABASE.fullmatch(data):
        return Path(match[2])
    return None if data == "-" or "://" in data else Path(data)


def files_of(data: str) -> list[Path]:
    """The files that hold the data. Reports that are kept in its folder are no part of it."""
    path = path_in(data)
    if path is None:
        return []
    if path.is_file():
        # SQLite may hold its latest changes in a log beside the database.
        return [file for file in (path, Path(f"{path}-wal")) if file.exists()]
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    found = (file for match in matches for file in (match, *match.rglob("[!._]*")))
    return [file for file in found if file.is_file() and file.suffix not in SUFFIXES]
