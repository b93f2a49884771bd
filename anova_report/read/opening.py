"""Open whatever the user calls data. Each format's library is imported only when it is needed."""

import glob
import os
import sys
from itertools import takewhile
from pathlib import Path

from anova_report.errors import InputError, suggestion
from anova_report.options import Options
from anova_report.read.dataset import Dataset
from anova_report.read.formats import frames, statistics_files
from anova_report.read.formats.databases import describe_url, is_url, open_query
from anova_report.read.table import RawTable

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".parq", ".pq")
_UNREAD = (".json", ".jsonl", ".rds", ".rdata", ".rda", ".feather", ".arrow", ".pkl", ".xz")


def open_data(data: object, options: Options) -> Dataset:
    """Open a path ("-" is standard input), a database URL, or a table held in memory."""
    if not isinstance(data, str | os.PathLike):
        return Dataset({"": frames.open_frame(data)}, options)
    location = os.fspath(data)
    if is_url(location):
        return Dataset({"": open_query(location, options)}, options)
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (pathlib raises for an unknown user)
    if options.query:
        raise InputError("--query needs a database URL as the data, such as sqlite:///sales.db.")
    if path.suffix.lower() in _WORKBOOKS and path.is_file():
        from anova_report.read.formats.workbooks import open_workbook

        return Dataset(open_workbook(path, options), options)
    try:
        table = _open_path(path, options)
    except PermissionError:
        raise InputError(f"{path} cannot be opened: permission is denied.") from None
    if options.sheet:
        raise InputError(f"--sheet is for workbooks, and {table.name} is not one.")
    return Dataset({"": table}, options)


def describe(data: object) -> str:
    """A name for the data that is safe to print: no password and no folder."""
    if not isinstance(data, str | os.PathLike):
        return frames.NAME
    location = str(os.fspath(data))
    if is_url(location):
        return describe_url(location)
    return "standard input" if location == "-" else Path(location).absolute().name


def _open_path(path: Path, options: Options) -> RawTable:
    suffix = path.suffix.lower()
    if str(path) != "-":
        if path.is_dir() or not path.exists() or suffix in _PARQUET:
            return _open_parquet(path, options.encoding)
        if suffix in statistics_files.FORMATS:
            return statistics_files.open_statistics_file(path, options.encoding)
        if suffix in _UNREAD:
            raise InputError(f"{suffix} files cannot be read. Save {path.name} as CSV or Parquet.")
    return _open_text(path, options)


def _open_text(path: Path, options: Options) -> RawTable:
    from anova_report.read.formats.delimited import open_delimited
    from anova_report.read.formats.text_files import Copy

    if str(path) == "-":
        return open_delimited(Copy(sys.stdin.buffer), describe(path), options)
    if path.is_file():
        return open_delimited(path.absolute(), path.name, options)
    with path.open("rb") as pipe:
        return open_delimited(Copy(pipe), path.name, options)


def _open_parquet(path: Path, encoding: str | None) -> RawTable:
    from anova_report.read.formats.parquet import files_in, open_parquet

    if path.is_file():
        return open_parquet([path], path.parent, path.name, encoding)
    if path.is_dir():
        files, root = files_in(path), path
        if not files:
            raise InputError(f"The folder {path} holds no Parquet files. Name one file in it.")
    else:
        root = Path(*takewhile(lambda part: glob.escape(part) == part, path.parts))
        found = sorted(root.glob(str(path.relative_to(root)))) if root != path else []
        files = [file for each in found for file in (files_in(each) if each.is_dir() else [each])]
        if not files:
            raise _not_found(path)
        if others := [file.name for file in files if file.suffix.lower() not in (*_PARQUET, "")]:
            raise InputError(f"A pattern may match only Parquet files, but it matches {others[0]}.")
    return open_parquet(files, root, describe(path), encoding)


def _not_found(path: Path) -> InputError:
    neighbours = [file.name for file in path.parent.glob(f"*{glob.escape(path.suffix)}")]
    hint = suggestion(path.name, neighbours, "files")
    nearest = hint if hint.startswith("Did you mean") else "Check the name and the folder."
    return InputError(f"The data file {path} was not found. {nearest}")
