"""Match the names that a user writes to the columns of a table."""

import re
import unicodedata

from anova_report.errors import InputError, suggestion
from anova_report.read.table import RawTable

# What pandas calls the index when it reads it back from a file.
_UNNAMED = re.compile(r"|Unnamed: \d+|__index_level_\d+__")


def usable_names(table: RawTable) -> tuple[str, ...]:
    names = (variable.name for variable in table.variables)
    return tuple(name for name in names if not _UNNAMED.fullmatch(name))


def candidates(table: RawTable, name: str) -> list[int]:
    """The columns with exactly this name or, failing that, with it in another letter case."""
    names = [variable.name for variable in table.variables]
    exact = [position for position, own in enumerate(names) if own == name]
    wanted = folded(name)
    return exact or [position for position, own in enumerate(names) if folded(own) == wanted]


def position_of(table: RawTable, name: str, option: str | None = None) -> int:
    found = candidates(table, name)
    if len(found) == 1:
        return found[0]
    if found:
        places = " and ".join(str(position + 1) for position in found)
        raise InputError(
            f'The name "{name}" appears more than once in {table.name}, in columns {places}. '
            "Rename one of them."
        )
    names = usable_names(table)
    named_by = f", which {option} names" if option else ""
    message = f'{table.name} has no column "{name}"{named_by}. {suggestion(name, names, "columns")}'
    if table.place == "line" and "Did you mean" not in message:
        message += " If those are not its names, set --header-line, --separator or --encoding."
    raise InputError(message)


def folded(name: str) -> str:
    """A name without the differences of letter case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
