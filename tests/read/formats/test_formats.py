"""Workbooks, Parquet and the files of statistics packages."""

import pickle
import sys
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from anova_report.read.formats import statistics_files
from anova_report.read.source import Request
from tests.read.reading import (
    CLEAN,
    VALUES,
    batches_of,
    days,
    lines_of,
    read,
    refusal,
    source_of,
    values_of,
)

ROWS = [list(VALUES), *zip(*VALUES.values(), strict=True)]
ALL = Request(either=tuple(VALUES))


@pytest.fixture
def workbook(tmp_path):
    def save(merged=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if merged:
            sheet.merge_cells(merged)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_table_is_found_within_a_workbook(workbook):
    rows = [["Growth trial"], [], *([None, *row] for row in ROWS)]
    source = source_of(workbook(notes=[["Read me"]], data=rows), ALL)
    assert values_of(source) == VALUES
    assert lines_of(source) == [4, 5, 6, 7]


def test_like_sheets_need_a_choice(workbook):
    path = workbook(spring=ROWS, autumn=ROWS[:3])
    assert "autumn, spring. Choose one with --sheet" in refusal(path)
    assert read(path, sheet="Autumn")["x"] == [10, -20]
    assert 'Did you mean "autumn"' in refusal(path, sheet="autum")


def test_cells_of_every_type(workbook):
    rows = [
        ["dose", "mixed", "day", "flag", "plot"],
        [1.0, 1.125, date(2024, 1, 5), True, "A"],
        [2.0, "2.5", "2024-01-06", False, None],
        [1.0, "#N/A", None, True, "B"],
    ]
    assert read(workbook(data=rows, merged="E2:E3"), factor=("dose",)) == {
        "dose": ["1", "2", "1"],
        "mixed": [1.125, 2.5, None],
        "day": [days(2024, 1, 5), days(2024, 1, 6), None],
        "flag": ["TRUE", "FALSE", "TRUE"],
        "plot": ["A", "A", "B"],
    }


@pytest.mark.parametrize("cell", ["#DIV/0!", "1,5", date(2024, 3, 4)])
def test_a_stray_cell_is_refused(workbook, cell):
    assert 'row 6, column "y"' in refusal(workbook(data=[*ROWS, [cell, 1, "ash"]]))


def test_opendocument(tmp_path):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{rows}</table:table>')
    assert read(tmp_path / "book.ods") == VALUES


@pytest.mark.parametrize(
    "suffix", [".xlsx", ".xls", ".ods", ".parquet", ".sav", ".dta", ".sas7bdat"]
)
def test_a_mislabelled_file_is_refused(saved, suffix):
    assert f"data{suffix} cannot be read as" in refusal(saved(CLEAN, f"data{suffix}"))


def test_parquet_pieces_travel_without_their_rows(tmp_path):
    values = np.arange(600_000.0)
    table = pa.table({"y": values, "g": pa.array(["early", "late"]).take((values > 590_000) * 1)})
    pq.write_table(table, tmp_path / "long.parquet", row_group_size=100_000)
    source = source_of(tmp_path / "long.parquet", where="y >= 10")
    sent = [pickle.dumps(partition) for partition in source.partitions]
    assert len(sent) == 2
    assert max(map(len, sent)) < 10_000
    batches = [batch for message in sent for batch in pickle.loads(message).batches()]
    assert np.array_equal(np.concatenate([batch.numbers["y"] for batch in batches]), values[10:])
    assert np.array_equal(np.concatenate([batch.lines for batch in batches]), values[10:] + 1)
    assert sum(batch.excluded for batch in batches) == 10
    assert "late" in batches[-1].factors["g"].levels


def test_parquet_folders_and_patterns(tmp_path):
    frame = pd.DataFrame(
        {"y": [1.0, 2.0, 3.0], "year": [2023, 2024, 2024], "site": ["007", "7", "a b"]}
    )
    frame.to_parquet(tmp_path / "sales", partition_cols=["year", "site"])
    (tmp_path / "sales" / "_SUCCESS").touch()
    assert read(tmp_path / "sales", factor=("site",)) == frame.to_dict("list")
    assert read(tmp_path / "sales/*/*/*.parquet", Request(("y", "year")), where="year > 2023") == {
        "y": [2, 3],
        "year": [2024, 2024],
    }
    assert "not found" in refusal(tmp_path / "*.parquet")


@pytest.mark.parametrize(
    ("second", "words"),
    [({"x": [1.0]}, 'lacks the column "y"'), ({"y": ["oops"]}, 'row 2, column "y": "oops"')],
)
def test_parquet_files_that_disagree_are_refused(tmp_path, second, words):
    pq.write_table(pa.table({"y": [1.0]}), tmp_path / "a.parquet")
    pq.write_table(pa.table(second), tmp_path / "b.parquet")
    assert words in refusal(tmp_path)


def test_parquet_keeps_categories(tmp_path):
    columns = {"g": pd.Categorical(["high", "low"], ["low", "high"]), "n": pd.Categorical([4, 6])}
    pd.DataFrame(columns, index=[5, 2]).to_parquet(tmp_path / "data.parquet")
    source = source_of(tmp_path / "data.parquet")
    assert values_of(source) == {"g": ["high", "low"], "n": ["4", "6"]}
    assert source.columns["g"].levels == ("low", "high")


@pytest.fixture
def survey(tmp_path):
    frame = pd.DataFrame(
        {"age": [30.0, 999, 41, 97], "vote": [2.0, 1, 3, 9], "ward": [7.0, 8, 7, 8]}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "survey.sav",
        column_labels={"age": "Age in years"},
        variable_value_labels={
            "age": {999: "declined"},
            "vote": {1: "yes", 2: "other", 3: "other", 9: "declined"},
        },
        missing_ranges={"age": [{"lo": 990, "hi": 999}], "vote": [9]},
        variable_measure={"ward": "nominal"},
    )
    return tmp_path / "survey.sav"


def test_spss_meaning_is_kept(survey):
    source = source_of(survey)
    assert values_of(source) == {
        "age": [30, None, 41, 97],
        "vote": ["other (2)", "yes", "other (3)", None],
        "ward": ["7", "8", "7", "8"],
    }
    assert source.columns["age"].label == "Age in years"
    assert source.columns["vote"].levels[:3] == ("yes", "other (2)", "other (3)")
    assert batches_of(source)[0].declared_missing["vote"].tolist() == [False, False, False, True]


@pytest.mark.parametrize("condition", ["vote == 1", "vote == 'yes'", "vote < 2"])
def test_labelled_values_are_selected_by_code_or_label(survey, condition):
    assert lines_of(source_of(survey, where=condition)) == [2]


@pytest.mark.parametrize("rows", [2, 3])
def test_a_statistics_file_is_read_in_chunks(survey, monkeypatch, rows):
    whole = read(survey)
    monkeypatch.setattr(statistics_files, "_CHUNK_ROWS", rows)
    assert read(survey) == whole


def test_a_truncated_spss_file_is_refused(survey):
    survey.write_bytes(survey.read_bytes()[:-30])
    assert "truncated" in refusal(survey)


def test_stata_labels_and_tagged_missing_values(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"y": [1.5, "a", 2.5], "sex": [1, 2, 1]}),
        tmp_path / "data.dta",
        variable_value_labels={"sex": {1: "male", 2: "female"}},
        missing_user_values={"y": ["a"]},
    )
    source = source_of(tmp_path / "data.dta")
    assert values_of(source) == {"y": [1.5, None, 2.5], "sex": ["male", "female", "male"]}
    assert batches_of(source)[0].declared_missing["y"].tolist() == [False, True, False]


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(pd.DataFrame(VALUES), tmp_path / "data.xpt")
    assert read(tmp_path / "data.xpt", ALL) == VALUES


def test_a_missing_extra_is_named(survey, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert 'pip install "anova-report[stats-files]"' in refusal(survey)
