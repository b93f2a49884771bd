"""Tables kept as Parquet files beside a log, which says which of the files still count.

The Delta log is described in PROTOCOL.md of github.com/delta-io/delta.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from anova_report.errors import InputError
from anova_report.read.table import unreadable

_UNREAD = {
    ".hoodie": "a Hudi",
    "metadata/*.metadata.json*": "an Iceberg",
    "snapshot/snapshot-*": "a Paimon",
}
# These leave the rows of a file as plain Parquet has them, or are checked where they are used.
_KNOWN_FEATURES = {"columnMapping", "deletionVectors", "timestampNtz", "vacuumProtocolCheck"}
_WAY_OUT = "Export the table to a folder of plain Parquet files, or to CSV."


def current_files(paths: Sequence[Path]) -> list[Path]:
    """The files, without those whose rows a table has since deleted or replaced."""
    places = {path: path.parent.resolve() / path.name for path in paths}
    for folder in sorted({folder for place in places.values() for folder in place.parents}):
        for marker, kind in _UNREAD.items():
            if any(folder.glob(marker)):
                raise InputError(
                    f"{folder.name} is {kind} table, whose files may hold rows that were deleted "
                    f"or replaced. {_WAY_OUT}"
                )
        if any(folder.glob("_delta_log")):
            live = _delta_files(folder)
            places = {
                path: place
                for path, place in places.items()
                if place in live or not place.is_relative_to(folder)
            }
    if not places:
        raise InputError("None of these files holds current rows of the Delta table.")
    return list(places)


def _delta_files(table: Path) -> set[Path]:
    live: dict[tuple[str, str], Any] = {}
    settings: dict[str, Any] = {}
    try:
        for action in _actions(table):
            settings |= {key: action[key] for key in ("protocol", "metaData") if action.get(key)}
            if added := action.get("add"):
                live[_identity(added)] = added
            elif removed := action.get("remove"):
                live.pop(_identity(removed), None)
        _require_plain_files(table, settings, list(live.values()))
    except (ValueError, KeyError, OSError, pa.ArrowException) as error:
        raise unreadable(table.name, "a Delta table", error) from error
    return {table / path for path, _ in live}


def _identity(file: Any) -> tuple[str, str]:
    """One commit may remove a file and add it again with other rows marked as deleted."""
    deletions = file.get("deletionVector") or {}
    return unquote(file["path"]), f"{deletions.get('pathOrInlineDv')}@{deletions.get('offset')}"


def _actions(table: Path) -> Iterator[Any]:
    """The last whole checkpoint, then each commit since."""
    log, version = table / "_delta_log", -1
    if checkpoint := _last_checkpoint(log):
        version = int(checkpoint[0].name[:20])
    for part in checkpoint:
        yield from pq.read_table(part, columns=["add", "metaData", "protocol"]).to_pylist()
    for commit in sorted(log.glob("[0-9]" * 20 + ".json")):
        if int(commit.stem) <= version:
            continue
        version += 1
        if int(commit.stem) != version:
            raise _refusal(table, f"whose log lacks version {version}")
        yield from map(json.loads, filter(bytes.strip, commit.read_bytes().splitlines()))


def _last_checkpoint(log: Path) -> list[Path]:
    for file in sorted(log.glob("*.checkpoint*.parquet"), reverse=True):
        if re.fullmatch(r"\d{20}\.checkpoint\.parquet", file.name):
            return [file]
        if name := re.fullmatch(r"(\d{20})\.checkpoint\.\d{10}\.(\d{10})\.parquet", file.name):
            parts = sorted(log.glob(f"{name[1]}.checkpoint.*.{name[2]}.parquet"))
            if len(parts) == int(name[2]):
                return parts
    return []


def _require_plain_files(table: Path, settings: dict[str, Any], files: list[Any]) -> None:
    if unknown := set(settings["protocol"].get("readerFeatures") or ()) - _KNOWN_FEATURES:
        raise _refusal(table, f"that uses {min(unknown)}")
    configuration = dict(settings["metaData"].get("configuration") or ())
    if configuration.get("delta.columnMapping.mode", "none") != "none":
        raise _refusal(table, "that maps its columns to other names")
    for file in files:
        path = unquote(file["path"])
        if file.get("deletionVector"):
            raise _refusal(table, "that marks single rows as deleted")
        if not (table / path).is_file() or not (table / path).is_relative_to(table):
            raise _refusal(table, f"whose folder lacks the file {Path(path).name}")
        if any(f"{key}=" not in unquote(path) for key in dict(file.get("partitionValues") or ())):
            raise _refusal(table, "whose folders do not name its partitions")


def _refusal(table: Path, reason: str) -> InputError:
    return InputError(f"{table.name} is a Delta table {reason}, so it cannot be read. {_WAY_OUT}")
