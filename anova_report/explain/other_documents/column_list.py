"""What `anova-report columns` prints."""

from collections.abc import Sequence

import numpy as np

from anova_report.explain.document import Document, Paragraph, Section
from anova_report.explain.sections.provenance import now
from anova_report.explain.tables import Items
from anova_report.explain.templating.sentences import MacroFile, load_sentences
from anova_report.read.listing import SHOWN, Listed


def column_list(name: str, listed: Sequence[Listed]) -> Document:
    say = load_sentences(None).columns
    table = say.as_table("columns", (_row(each, say) for each in listed))
    refusals = (Paragraph(each.refusal, role="alert") for each in listed if each.refusal)
    size = say.size(rows=max((each.rows for each in listed), default=0), count=len(listed))
    section = Section("findings", "", "", (table, *refusals))
    return Document(name, size, None, now(), (), (section,), {})


def _row(listed: Listed, say: MacroFile) -> Items:
    column = listed.column
    name = say.name(name=listed.name, label=column and column.label)
    if column is None:
        return name, say.refused(), "", ""

    def written(value: str | float) -> str:
        if isinstance(value, str):
            return value
        is_date = column.kind == "date"
        return str(np.datetime64(int(value // 1), "D")) if is_date else f"{value:.10g}"

    count = len(listed.values)
    is_few = count <= SHOWN and column.kind != "factor"
    shown = sorted(listed.values) if is_few else list(listed.values)[:SHOWN]
    ends = () if column.kind == "factor" or count <= SHOWN else (listed.low, listed.high)
    texts, range_ends = list(map(written, shown)), list(map(written, ends))
    read_as = (
        say.refused()
        if listed.refusal
        else say.read_as(kind=column.kind, count=count, unit=column.unit)
    )
    return name, read_as, listed.gaps, say.values(values=texts, more=count > SHOWN, ends=range_ends)
