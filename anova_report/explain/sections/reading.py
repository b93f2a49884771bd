"""The appendix's list of the rows that were skipped and the cells that were converted."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from anova_report.explain.document import Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.wording.words import Words
from anova_report.read.notes import ReadingNote


def reading_table(notes: Sequence[ReadingNote], place: str, words: Words) -> Iterator[Table]:
    """Nothing, for data that was read just as it stands."""
    if not notes:
        return
    say, rows = words.say.reading, []
    for note in notes:
        spans, more = _spans(note.lines), note.count - len(note.lines)
        where = say.where(note=note, place=place, spans=spans, more=more)
        rows.append(row(where, getattr(say, note.kind.replace(" ", "_"))(note=note)))
    yield table("reading", say.caption(), map(cells.label_head, say.each("heads")), rows)


def _spans(lines: Sequence[int]) -> list[str]:
    """2, 3, 4 and 9 as "2–4" and "9"."""
    runs = groupby(enumerate(lines), lambda numbered: numbered[1] - numbered[0])
    spans = ([line for _, line in run] for _, run in runs)
    return [f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
