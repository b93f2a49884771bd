"""The table of --rows: each row's place, its cells and its figures, under their headings."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.estimates.row_fits import RowFits
from anova_report.design.rows import Rows
from anova_report.explain.templating.sentences import Sentences
from anova_report.read.arrays import Array
from anova_report.read.companions import Companions
from anova_report.read.source import Column

_DAY_MILLISECONDS = 86_400_000


def row_batches(analysis: Analysis, say: Sentences) -> Iterator[Any]:
    """Arrow record batches, all of one schema."""
    source = analysis.source
    others = Companions(source.bystanders)
    for rows, figures in RowFits(analysis):
        named = (name for name in source.columns if name in rows.numbers or name in rows.factors)
        used = {name: _cells(rows, name, source.columns[name]) for name in named}
        cells = others.at(rows.lines) | used
        place = _free(say.rows.place(place=source.place), cells, say)
        columns = {place: pa.array(rows.lines), **cells}
        # The outcome's own scale is the one to act on, so it comes first.
        for key in sorted(figures, key=lambda key: not key.startswith("own_")):
            name = say.rows.figure(key=key.removeprefix("own_"), logged=f"own_{key}" in figures)
            columns[_free(name, columns, say)] = pa.array(figures[key], from_pandas=True)
        yield pa.record_batch(columns)


def _free(name: str, taken: dict[str, Array], say: Sentences) -> str:
    return _free(say.rows.taken(name=name), taken, say) if name in taken else name


def _cells(rows: Rows, name: str, column: Column) -> Array:
    if name not in rows.numbers:
        factor = rows.factors[name]
        return pa.array(factor.levels, pa.string()).take(factor.codes)
    if column.kind == "date":
        times = np.round(rows.numbers[name] * _DAY_MILLISECONDS).astype("datetime64[ms]")
        return pa.array(np.char.replace(np.datetime_as_string(times, "s"), "T00:00:00", ""))
    return pa.array(rows.numbers[name])
