"""Delimited text.

Python's reader defines what a file means. Arrow's, many times faster, takes the rows of a large
file for as long as they are regular, and hands over at the first block that is not.
"""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, filterfalse, islice, repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.arrays import may_hold, to_mask
from anova_report.read.formats.text_files import Copy, TextFile, open_text, separator_of
from anova_report.read.meanwhile import one_ahead
from anova_report.read.source import Dialect
from anova_report.read.table import Chunk, Habits, RawTable, digest_of_file, unreadable
from anova_report.read.tidying.footnotes import is_note, without_footnotes
from anova_report.read.tidying.layout import (
    HEAD_ROWS,
    TableLayout,
    chunks_of,
    find_habits,
    find_layout,
)
from anova_report.read.tidying.rows import Row, is_blank
from anova_report.read.tidying.summaries import WithoutSummaries

BLOCK_BYTES = 2**20  # Arrow reads dozens of blocks ahead, so this bounds the memory.
# Threads wait for each other after every call to a library, so the calls must be few and long.
# But each column's kind is decided on the first chunk, which is slow work.
_FIRST_BLOCKS, _LATER_BLOCKS = 2, 8
_END = "\x00end"  # A last line that only a quote left open can swallow.
_LONGEST_FIELD = 2**24


def open_delimited(path: Path | Copy, name: str, options: Options) -> RawTable:
    with _refusing_damage(name):
        file = open_text(path, name, options.encoding)
    separator = separator_of(file.head, options.separator)
    keeps_na = any(setting.rpartition("=")[2] == "NA" for setting in options.keep)
    bare_na = _quotes_like_r(file.head, separator) and not keeps_na
    parser = _TextParser(file, name, separator, bare_na)
    rows = parser.rows(io.StringIO(file.head, newline=""), whole=file.is_small)
    head = [row for row in islice(rows, HEAD_ROWS) if not _declares_separator(row)]
    row_names = bare_na or separator in " \t"
    layout = find_layout(head, name, options.header_line, row_names)
    usual = Habits(usual_mark="." if separator in ", " else None, bare_na=bare_na)
    habits = find_habits(head, layout, usual)
    digest = partial(digest_of_file, file.path) if file.copy is None else None
    chunks = WithoutSummaries(
        lambda positions: one_ahead(parser.chunks(layout, positions)), len(layout.names), options
    )
    notes = partial(layout.notes, chunks.skipped, parser.footnotes)
    format, variables = f"delimited text, {file.encoding}", layout.variables()
    dialect = Dialect(separator, habits.mark or ".", layout.header.line, file.encoding)
    return RawTable(name, format, "line", variables, chunks, digest, habits, (), dialect, notes)


@dataclass(frozen=True)
class _TextParser:
    file: TextFile
    name: str
    separator: str
    bare_na: bool
    footnotes: set[int] = field(default_factory=set)

    def chunks(self, layout: TableLayout, positions: Sequence[int]) -> Iterator[Chunk]:
        with _refusing_damage(self.name):
            done: int | None = layout.last_heading
            if not self.file.is_small and self._suits_arrow(layout):
                done = yield from self._arrow_chunks(layout, positions)
            if done is not None:
                with self.file.lines() as lines:
                    # The header may span lines, so it is parsed again, not skipped.
                    skipped = done if done > layout.last_heading else 0
                    rows = self.rows(islice(lines, skipped, None), skipped, whole=True)
                    data = self._checked(rows, layout, done)
                    yield from chunks_of(data, positions, len(layout.names))

    def rows(self, lines: Iterable[str], skipped: int = 0, *, whole: bool) -> Iterator[Row]:
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        if self.bare_na:
            # Python's reader does not tell which fields were quoted.
            edge = re.escape(self.separator)
            bare = re.compile(rf'("[^"]*")|(?<![^{edge}])NA(?![^{edge}\r\n])')
            lines = (bare.sub(_marked_if_bare, line) if "NA" in line else line for line in lines)
        # The limit is the process's, and its default is less than a map's outline takes.
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
        reader = csv.reader(chain(lines, [_END]), delimiter=self.separator, skipinitialspace=True)
        line = skipped + 1
        try:
            for cells in reader:
                if cells and cells[-1].endswith(_END):
                    if whole and cells != [_END]:
                        raise self._open_quote(line)
                    return
                if skipped + reader.line_num > line and self._swallow_rows(cells, len(cells)):
                    raise self._open_quote(line)
                yield line, cells
                line = skipped + reader.line_num + 1
        except csv.Error:
            raise self._open_quote(line) from None

    def _checked(self, rows: Iterable[Row], layout: TableLayout, done: int) -> Iterator[Row]:
        body = (row for row in rows if row[0] > layout.last_heading and not is_blank(row[1]))
        for line, cells in without_footnotes(body, layout, done, self.footnotes):
            if not layout.fits(cells):
                raise self._ragged(line, cells, len(layout.names))
            yield line, cells

    def _ragged(self, line: int, cells: Sequence[str], width: int) -> InputError:
        fields = "1 field" if len(cells) == 1 else f"{len(cells)} fields"
        return InputError(
            f"{self.name}, line {line} has {fields} where the header has {width}: "
            f'"{self.separator.join(cells)[:80]}". Correct or delete the line, and quote any value '
            "that holds the separator. If it is the last line, the file may be truncated."
        )

    def _open_quote(self, line: int) -> InputError:
        return InputError(
            f'{self.name}, line {line} opens a quote (") that is not closed in that row. '
            "Close or remove it. If it is the last line, the file may be truncated."
        )

    def _swallow_rows(self, cells: Iterable[str], width: int) -> bool:
        """Whether any cell holds a row's worth of separators a line, with numbers between them."""
        edge = re.escape(self.separator)
        return self.separator != " " and any(
            cell.count(self.separator) >= (len(cell.strip().splitlines()) - 1) * (width - 1) > 0
            and re.search(rf"[\r\n{edge}]-?\d[\d.,]*{edge}", cell)
            for cell in cells
        )

    def _suits_arrow(self, layout: TableLayout) -> bool:
        """Arrow cannot skip the spaces before a field, nor count lines within the header."""
        above = "".join(self.file.head.splitlines()[: layout.last_heading])
        spaced = self.separator == " " or f'{self.separator} "' in self.file.head
        return not spaced and above.count('"') % 2 == 0

    def _arrow_chunks(
        self, layout: TableLayout, positions: Sequence[int]
    ) -> Generator[Chunk, None, int | None]:
        """Yields regular rows; returns the last line that it read, or None if that was all."""
        done, records = layout.last_heading, layout.last_heading
        skipped: list[int] = []
        try:
            for batch in _joined(self._arrow_reader(layout, skipped)):
                if batch.num_rows == 0:
                    continue
                breaks = self._line_breaks(batch)
                if breaks is None or _may_end_in_notes(batch, layout):
                    return done
                # Arrow counts records, among them the lines of spaces that it skipped.
                numbers = np.arange(records + 1, records + 1 + batch.num_rows)
                if gaps := skipped[bisect_right(skipped, records) :]:
                    numbers += np.searchsorted(gaps - np.arange(len(gaps)), numbers, side="right")
                last_lines = numbers + (done - records) + np.cumsum(breaks)
                yield _without_blank_rows(batch, last_lines - breaks, positions)
                done, records = int(last_lines[-1]), int(numbers[-1])
        except pa.ArrowInvalid:
            return done
        return None

    def _arrow_reader(self, layout: TableLayout, skipped: list[int]) -> Any:
        def skip_if_blank(row: Any) -> str:
            if row.text.strip(f" \t\x1a{self.separator}"):
                return "error"
            skipped.append(row.number)
            return "skip"

        names = [str(position) for position in range(len(layout.names))]
        return pa.csv.open_csv(
            self.file.bytes(),
            pa.csv.ReadOptions(
                use_threads=False,  # Only then does it number the rows that it skips.
                block_size=BLOCK_BYTES,
                skip_rows=layout.last_heading,
                column_names=names,
                encoding=self.file.encoding,
            ),
            pa.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_if_blank,
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=["", "NA"] if self.bare_na else [""],
                quoted_strings_can_be_null=not self.bare_na,
                strings_can_be_null=True,
                check_utf8=False,  # Cell by cell, that is a quarter of its work.
            ),
        )

    def _line_breaks(self, batch: Any) -> Any:
        """The line breaks inside each row, or None if a quote seems to have swallowed rows."""
        breaks = np.zeros(1, dtype=np.int64)
        for column in filterfalse(_is_printable_ascii, batch.columns):
            column.validate(full=True)
            if may_hold(column, b"\n") or may_hold(column, b"\r"):
                own = pc.count_substring_regex(column, r"\r\n|\r|\n").fill_null(0).to_numpy()
                broken = column.filter(pa.array(own > 0)).to_pylist()
                if self._swallow_rows(broken, batch.num_columns):
                    return None
                breaks = breaks + own
        return breaks


def _is_printable_ascii(text: Any) -> bool:
    """As signed bytes, all that is not ASCII is negative."""
    return bool(np.frombuffer(text.buffers()[2], np.int8).min(initial=ord(" ")) >= ord(" "))


def _joined(blocks: Iterator[Any]) -> Iterator[Any]:
    for count in chain([_FIRST_BLOCKS], repeat(_LATER_BLOCKS)):
        if not (several := list(islice(blocks, count))):
            return
        yield pa.concat_batches(several)


def _without_blank_rows(batch: Any, lines: Any, positions: Sequence[int]) -> Chunk:
    filled = np.zeros(batch.num_rows, dtype=bool)
    for column in batch.columns:
        filled |= to_mask(pc.not_equal(pc.ascii_trim_whitespace(column), ""))
        if filled.all():
            break
    else:
        batch, lines = batch.filter(pa.array(filled)), lines[filled]
    return Chunk(lines, {position: batch.column(position) for position in positions})


def _may_end_in_notes(batch: Any, layout: TableLayout) -> bool:
    for row in range(batch.num_rows - 1, -1, -1):
        if not is_blank(cells := [column[row].as_py() for column in batch.columns]):
            above = [column[max(0, row - 1)].as_py() for column in batch.columns]
            set_apart = is_blank(above) or is_note(above, layout, set_apart=True)
            return is_note(cells, layout, set_apart)
    return False


def _marked_if_bare(match: re.Match[str]) -> str:
    return match[1] or "<NA>"


def _declares_separator(row: Row) -> bool:
    return row[0] == 1 and bool(row[1]) and row[1][0].lower().startswith("sep=")


def _quotes_like_r(head: str, separator: str) -> bool:
    """Whether names and text are in quotes, and numbers are not."""
    header, _, body = head.partition("\n")
    edge = re.escape(separator)
    bare_number = re.search(rf"(?m)(^|{edge})-?\d", re.sub(r'"[^"]*("|$)', '""', body[:20_000]))
    quoted_names = re.fullmatch(rf'"[^"]*"({edge}"[^"]*")*\s*', header)
    return bool(quoted_names and bare_number and '"' in body)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name} holds bytes that do not fit its encoding ({error}). It may be truncated; "
            "otherwise name the encoding, such as --encoding cp1252, gbk or shift_jis."
        ) from error
    except OSError as error:
        raise unreadable(name, "text", error) from error
