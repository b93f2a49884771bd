"""What the reader skipped, converted or assumed, as records that the report can list."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

MOST_LINES = 100

NoteKind: TypeAlias = Literal[
    # Rows that are not data, and were skipped.
    "title rows",
    "header rows",
    "units row",
    "summary rows",
    "footnotes",
    # Rows that were used.
    "hidden rows",
    "stacked",  # `values` are the columns.
    # Cells that were converted.
    "unit",  # `values` is the unit that was taken off the numbers.
    "durations",  # `values` is the unit that they are given in, if the cells show it.
    "formatted numbers",  # With thousands separators, or in brackets for negative.
    "written dates",  # In another form than ISO's; `values` is dmy or mdy, where it matters.
    "missing words",  # `values` were read as missing.
    "merged levels",  # `count` spellings were read as another.
    "scores",  # `values` are the words, as `Column.scores`.
    "below limit",  # Cells such as <0.5, which were read as half their limit.
    # What was assumed.
    "decimal comma",
    "measured groups",  # A few values such as 10 mg; `count` is the groups.
    "unlabelled groups",  # A nominal variable of bare numbers; `count` is its groups.
]


@dataclass(frozen=True)
class ReadingNote:
    """`count` is a number of rows or cells. `lines` are the first of them, as `Batch.lines`.

    `values` are the file's own words or symbols.
    """

    kind: NoteKind
    column: str | None = None
    count: int = 0
    lines: tuple[int, ...] = field(default=(), metadata={"about_rows": True})
    values: tuple[str, ...] = ()
