"""What `anova-report columns` prints."""

from collections.abc import Sequence

import numpy as np

from anova_report.explain.document import Block, Cell, Document, Head, Paragraph, Row, Section
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.sections import provenance
from anova_report.explain.templating.sentences import Sentences, load_sentences
from anova_report.explain.wording import numbers
from anova_report.read.listing import SHOWN, Listed


def column_list(name: str, listed: Sequence[Listed]) -> Document:
    say = load_sentences(None)
    column, read_as, gaps, values = say.columns.each("heads")
    heads = column, cells.label_head(read_as), Head(gaps), cells.label_head(values)
    blocks: tuple[Block, ...] = (
        table("columns", "", heads, (_row(each, say) for each in listed)),
        *(Paragraph(each.refusal, role="alert") for each in listed if each.refusal),
    )
    size = say.columns.size(rows=max((each.rows for each in listed), default=0), count=len(listed))
    return Document(
        name, size, None, provenance.now(), (), (Section("findings", "", "", blocks),), {}
    )


def _row(listed: Listed, say: Sentences) -> Row:
    column = listed.column
    name = say.columns.name(name=listed.name, label=column and column.label)
    if column is None:
        return row(name, say.columns.refused(), "", "")

    def written(value: str | float) -> str:
        if isinstance(value, str):
            return value
        is_date = column.kind == "date"
        return str(np.datetime64(int(value // 1), "D")) if is_date else f"{value:.10g}"

    count = len(listed.values)
    is_few = count <= SHOWN and column.kind != "factor"
    shown = sorted(listed.values) if is_few else list(listed.values)[:SHOWN]
    ends = () if column.kind == "factor" or count <= SHOWN else (listed.low, listed.high)
    read_as = say.columns.read_as(kind=column.kind, count=count, unit=column.unit)
    values = say.columns.values(
        values=list(map(written, shown)), more=count > SHOWN, ends=list(map(written, ends))
    )
    read_as = say.columns.refused() if listed.refusal else read_as
    return row(name, read_as, Cell(numbers.count(listed.gaps)), values)
