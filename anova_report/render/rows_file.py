"""The file of --rows, written a batch at a time. No text in it can become a formula."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit.result import Audit
from anova_report.errors import InputError
from anova_report.explain.other_documents.row_table import row_batches
from anova_report.explain.templating.sentences import load_sentences
from anova_report.read.arrays import Array, is_text
from anova_report.render.saving import Spool

_SHEET_ROWS = 1_048_575


def rows_file(analysis: Analysis | Audit, path: Path, template: str | None) -> Spool:
    if isinstance(analysis, Audit):
        raise InputError("An audit has no --rows. To write them, use build with a formula.")
    if analysis.models.layout.formula.groupings:
        raise InputError(
            "--rows predicts by least squares, which a formula with Error() or a term like "
            "(1 | g) is not fitted by. Leave out --rows, or write the grouping as a predictor."
        )
    suffix, used = path.suffix.lower(), analysis.record.rows.used
    if suffix == ".xlsx" and used > _SHEET_ROWS:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows, and there are {used:,}. "
            "Give --rows a .csv or .parquet file."
        )
    say, spool = load_sentences(template), Spool()
    first = next(rest := row_batches(analysis, say))
    batches = chain([first], rest)
    if suffix == ".xlsx":
        _workbook(spool.file, first.schema, batches, say.rows.sheet())
    else:
        (_csv if suffix == ".csv" else _parquet)(spool.file, first.schema, batches)
    analysis.source.digest()  # It refuses a file that has changed since it was opened.
    return spool


def _csv(file: IO[bytes], schema: Any, batches: Iterator[Any]) -> None:
    from pyarrow import csv

    names = _defused(pa.array(schema.names)).to_pylist()
    file.write("\ufeff".encode())  # Without it, Excel does not take the file for UTF-8.
    for place, batch in enumerate(batches):
        cells = [_defused(each) if is_text(each) else each for each in batch.columns]
        csv.write_csv(
            pa.record_batch(cells, names), file, csv.WriteOptions(include_header=not place)
        )


def _defused(text: Array) -> Array:
    """Quotes do not stop a spreadsheet from running a cell, but an apostrophe before it does."""
    return pc.replace_substring_regex(text, r"^(\s*[=+@-]|[\t\r])", r"'\1", max_replacements=1)


def _parquet(file: IO[bytes], schema: Any, batches: Iterator[Any]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _workbook(file: IO[bytes], schema: Any, batches: Iterator[Any], name: str) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, bold, line = book.add_worksheet(name), book.add_format({"bold": True}), 0
        for column, head in enumerate(schema.names):
            sheet.set_column(column, column, max(12, len(head) + 4))
            sheet.write_string(0, column, head, bold)
        for batch in batches:
            writers = [sheet.write_string if is_text(c) else sheet.write_number for c in batch]
            for cells in zip(*(column.to_pylist() for column in batch), strict=True):
                line += 1
                for column, cell in enumerate(cells):
                    if cell is not None:
                        writers[column](line, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, line, len(schema) - 1)
