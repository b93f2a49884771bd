"""Make one column of several that each hold a group or an occasion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import Array, plain, to_arrow, to_mask
from anova_report.read.names import candidates, position_of, usable_names
from anova_report.read.notes import ReadingNote
from anova_report.read.table import Chunk, RawColumn, RawTable

ROW = "row"


def stacked_names(table: RawTable, options: Options) -> list[str]:
    """A name may hold a comma, so only an unknown one is taken for a list."""
    lists = ([each] if candidates(table, each) else each.split(",") for each in options.stack)
    return [name.strip().strip("`") for names in lists for name in names]


def stacked(table: RawTable, options: Options) -> RawTable:
    """The table with its other columns, then the names, the values and the original row."""
    if not options.stack:
        return table
    chosen = [position_of(table, name, "--stack") for name in stacked_names(table, options)]
    if len(set(chosen)) < max(2, len(chosen)):
        raise InputError("--stack takes two or more different columns, such as --stack A,B,C.")
    others = [position for position in range(len(table.variables)) if position not in chosen]
    sources = [table.variables[position] for position in chosen]
    names = tuple(variable.name for variable in sources)
    rest = replace(table, variables=tuple(table.variables[position] for position in others))
    _check_new_names(rest, options)
    new = [RawColumn(options.names_to, levels=names), _values(sources, options.values_to)]
    if not candidates(rest, ROW) and ROW not in (options.names_to, options.values_to):
        new.append(RawColumn(ROW, measure="identifier"))
    # With nothing beside the columns, a blank only pads a shorter group.
    is_ragged = not usable_names(rest)

    def chunks(positions: Sequence[int]) -> Iterator[Chunk]:
        kept = [others[position] for position in positions if position < len(others)]
        done = 0
        for chunk in table.chunks(sorted([*kept, *chosen])):
            size = len(chunk.lines)
            values = _joined([plain(chunk.cells[position]) for position in chosen])
            rows, columns = np.divmod(np.arange(len(values)), len(chosen))
            if is_ragged:
                filled = to_mask(values.is_valid())[columns * size + rows]
                rows, columns = rows[filled], columns[filled]
            cells = {others.index(old): chunk.cells[old].take(rows) for old in kept}
            made = (pa.array(names).take(columns), values.take(columns * size + rows))
            cells |= dict(enumerate([*made, pa.array(chunk.lines[rows])], len(others)))
            numbers = np.arange(done + 1, done + 1 + len(rows))
            yield Chunk(chunk.lines[rows], cells, chunk.doubtful, numbers)
            done += len(rows)

    note = ReadingNote("stacked", options.values_to, len(names), values=names)
    return replace(
        table,
        variables=(*rest.variables, *new),
        chunks=chunks,
        pieces=(),
        notes=lambda: (*table.notes(), note),
    )


def _joined(arrays: Sequence[Array]) -> Array:
    if len({array.type for array in arrays}) == 1:
        return pa.concat_arrays(arrays)
    return to_arrow([value for array in arrays for value in array.to_pylist()])


def _values(sources: Sequence[RawColumn], name: str) -> RawColumn:
    first, *others = (replace(each, name=name, label=None, measure=None) for each in sources)
    for source, other in zip(sources[1:], others, strict=True):
        if other != first:
            raise InputError(
                f'--stack cannot join "{sources[0].name}" and "{source.name}": they differ in '
                "their units, labels or codes for missing. Give them the same, or stack others."
            )
    return first


def _check_new_names(rest: RawTable, options: Options) -> None:
    for option, name in (("--names-to", options.names_to), ("--values-to", options.values_to)):
        if candidates(rest, name) or options.names_to == options.values_to:
            raise InputError(
                f'--stack would make a second column "{name}". Give it another name with {option}.'
            )
