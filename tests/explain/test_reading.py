"""The appendix lists what the reader did, and page 1 tells what a reader must know of it."""

from typing import get_args

import openpyxl
import pytest

from anova_report import Report, analyze
from anova_report.explain.templating.sentences import load_sentences
from anova_report.read.notes import NoteKind, ReadingNote

ROWS = [("ab"[i % 2], 50 + i * 7 % 13, round(20 + i * 5 % 11 * 0.7 + i % 2, 1)) for i in range(16)]


def markdown(analysis, tmp_path):
    Report(analysis).write(tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    return " ".join(text.replace("\\", "").split())


@pytest.fixture
def untidy(tmp_path):
    lines = ["Trial", "Spring", "g,x,y", *(f"{g},{x} kg,{y}" for g, x, y in ROWS)]
    lines += [f"Total,,{sum(y for _, _, y in ROWS):.1f}", "", "Source: field book"]
    (tmp_path / "data.csv").write_text("\n".join(lines))
    return tmp_path / "data.csv"


def test_the_appendix_lists_rows_and_conversions(untidy, tmp_path):
    text = markdown(analyze(untidy, "y ~ g + x"), tmp_path)
    assert "Lines 1–2 | Skipped: above the names" in text
    assert "Line 20 | Skipped: the numbers are totals" in text
    assert "Line 22 | Skipped: text below the table." in text
    assert "x | Read as numbers, without the “kg”." in text


def test_a_private_report_counts_the_rows_instead(untidy, tmp_path):
    analysis = analyze(untidy, "y ~ g + x", private=True)
    assert not any(note["lines"] for note in analysis.results["reading"])
    assert "2 lines | Skipped: above the names" in markdown(analysis, tmp_path)


def test_only_the_hidden_rows_in_use_are_counted(tmp_path):
    book = openpyxl.Workbook()
    for cells in [("g", "x", "y"), *ROWS, ("a", 50, None), ("a", 99, 1)]:
        book.active.append(cells)
    book.active.row_dimensions.group(16, 19, hidden=True)
    book.save(tmp_path / "book.xlsx")
    analysis = analyze(tmp_path / "book.xlsx", "y ~ g", where="x < 99")
    assert analysis.record.reading == (ReadingNote("hidden rows", None, 2, (16, 17)),)
    assert "Two rows that are hidden" in markdown(analysis, tmp_path)


def test_values_below_a_limit_are_counted():
    data = {"y": ["<0.5", "1", "2", "<0.5", "4", "3"], "x": [1, 2, 3, 4, 5, 7]}
    analysis = analyze(data, "y ~ x", below_limit="half")
    assert analysis.record.response.mean == pytest.approx(10.5 / 6)
    assert analysis.record.reading == (ReadingNote("below limit", "y", 2, (1, 4)),)


def test_rating_words_as_the_outcome():
    data = {"y": ["poor", "good", "fair", "good", "good"], "x": [1, 2, 3, 4, 5]}
    analysis = analyze(data, "y ~ x", levels="y=poor,fair,good")
    assert analysis.record.response.mean == pytest.approx(12 / 5)


def test_the_original_row_can_be_the_cluster():
    wide = {"before": [y for _, _, y in ROWS], "after": [x for _, x, _ in ROWS]}
    analysis = analyze(wide, "value ~ name", stack="before,after", cluster="row")
    assert (analysis.record.rows.used, analysis.record.rows.clusters) == (32, 16)


@pytest.mark.parametrize("kind", get_args(NoteKind))
def test_every_kind_of_note_has_its_sentence(kind):
    note = ReadingNote(kind, "v", 3, (2, 3, 4), ("dmy", "other"))
    assert getattr(load_sentences(None).reading, kind.replace(" ", "_"))(note=note).endswith(".")
