"""Binary stores as other programs write them, and files that change or end too soon."""

import json
import os
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import anova_report
from anova_report import api, planning
from anova_report.errors import InputError
from anova_report.read import dataset
from anova_report.read.source import Request
from tests.read.reading import days, read, refusal

SPSS_1970 = 12_219_379_200


def test_sparks_timestamps_reach_the_year_9999(tmp_path):
    times = pa.array([datetime(9999, 12, 31), datetime(1, 1, 1)], pa.timestamp("us"))
    path = tmp_path / "spark.parquet"
    pq.write_table(
        pa.table({"t": times}), path, use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert read(path) == {"t": [days(9999, 12, 31), days(1, 1, 1)]}


@pytest.mark.parametrize("kind", ["binary", "large_binary", "category", "string"])
def test_parquet_bytes_that_are_not_utf8(tmp_path, kind):
    text = pa.array(["Zürich".encode("cp1252"), None])
    forms = {"category": text.dictionary_encode(), "string": text.view(pa.string())}
    path = tmp_path / "old.parquet"
    pq.write_table(
        pa.table({"g": forms[kind] if kind in forms else text.cast(kind), "y": [1, 2]}), path
    )
    assert 'column "g" holds bytes that are not UTF-8' in refusal(path)
    assert read(path, Request(numbers=("y",))) == {"y": [1, 2]}


def commit(table, version, *actions):
    (table / "_delta_log").mkdir(parents=True, exist_ok=True)
    lines = "\n".join(map(json.dumps, actions))
    (table / "_delta_log" / f"{version:020}.json").write_text(lines)


def added(table, name, value, **details):
    (table / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table({"y": [value]}), table / name)
    return {"add": {"path": name.replace(" ", "%20"), **details}}


START = ({"protocol": {"minReaderVersion": 1}}, {"metaData": {"id": "t"}})


@pytest.fixture
def delta(tmp_path):
    table = tmp_path / "sales"
    commit(table, 0, *START, added(table, "g=a/1.parquet", 1), added(table, "g=b c/2.parquet", 2))
    commit(table, 1, {"remove": {"path": "g=a/1.parquet"}}, added(table, "g=a/3.parquet", 3))
    added(table, "g=a/never-committed.parquet", 4)
    return table


def test_a_delta_table_holds_only_its_current_files(delta):
    assert read(delta) == read(delta / "*/*.parquet") == {"y": [3, 2], "g": ["a", "b c"]}
    assert read(delta.parent)["y"] == [3, 2]
    assert read(delta / "g=a") == {"y": [3]}
    assert read(delta / "g=a/1.parquet") == {"y": [1]}


def test_a_delta_table_starts_from_its_checkpoint(delta):
    rows = [*START, {"add": {"path": "g=a/3.parquet"}}, {"add": {"path": "g=b%20c/2.parquet"}}]
    columns = {key: [row.get(key) for row in rows] for key in ("add", "metaData", "protocol")}
    (delta / "_delta_log" / f"{0:020}.json").unlink()
    assert "lacks version 0" in refusal(delta)
    pq.write_table(pa.table(columns), delta / "_delta_log" / f"{1:020}.checkpoint.parquet")
    commit(delta, 2, {"remove": {"path": "g=b%20c/2.parquet"}})
    assert read(delta)["y"] == [3]


@pytest.mark.parametrize(
    "action",
    [
        {"add": {"path": "g=a/1.parquet", "deletionVector": {"pathOrInlineDv": "ab"}}},
        {"add": {"path": "g=a/1.parquet", "partitionValues": {"year": "2024"}}},
        {"add": {"path": "g=a/lost.parquet"}},
        {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}},
        {"protocol": {"readerFeatures": ["v2Checkpoint"]}},
    ],
)
def test_a_delta_table_that_is_more_than_its_files_is_refused(delta, action):
    commit(delta, 2, action)
    assert "sales is a Delta table" in refusal(delta)


@pytest.mark.parametrize(
    ("marker", "name"),
    [(".hoodie/hoodie.properties", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_other_tables_are_refused_by_name(tmp_path, marker, name):
    added(tmp_path, "data/1.parquet", 1)
    (tmp_path / marker).parent.mkdir()
    (tmp_path / marker).touch()
    assert name in refusal(tmp_path)
    assert name in refusal(tmp_path / "data")


@pytest.mark.parametrize(
    ("suffix", "display", "stored", "day"),
    [
        ("dta", "%tdDD/NN/CCYY", 21_946, (2020, 2, 1)),
        ("dta", "%-dD_m_Y", 21_946, (2020, 2, 1)),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 21_946 * 86_400_000, (2020, 2, 1)),
        ("dta", "%tw", 60 * 52 + 1, (2020, 1, 8)),
        ("dta", "%tmMon_CCYY", -1, (1959, 12, 1)),
        ("dta", "%tq", 241, (2020, 4, 1)),
        ("dta", "%th", 121, (2020, 7, 1)),
        ("sav", "MOYR8", SPSS_1970 + 86_400 * 31, (1970, 2, 1)),
        ("sav", "QYR8", SPSS_1970, (1970, 1, 1)),
        ("sav", "DATETIME23.2", SPSS_1970, (1970, 1, 1)),
        ("xpt", "MONYY7.", 21_946, (2020, 2, 1)),
        ("xpt", "DTDATE9.", 21_946 * 86_400, (2020, 2, 1)),
    ],
)
def test_a_display_format_makes_a_date(tmp_path, suffix, display, stored, day):
    path, frame = tmp_path / f"days.{suffix}", pd.DataFrame({"day": [stored, np.nan], "y": [1, 2]})
    WRITERS[suffix](frame, path, variable_format={"day": display})
    assert read(path)["day"] == [days(*day), None]


def test_declared_missing_dates(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"day": [SPSS_1970 + 86_400.0 * n for n in (0, 1, 5)]}),
        tmp_path / "days.sav",
        variable_format={"day": "DATE11"},
        missing_ranges={"day": [{"lo": 0, "hi": SPSS_1970 + 86_400}]},
    )
    assert read(tmp_path / "days.sav") == {"day": [None, None, 5]}
    pyreadstat.write_dta(
        pd.DataFrame({"day": [3_653.0, "a"]}),
        tmp_path / "days.dta",
        variable_format={"day": "%td"},
        missing_user_values={"day": ["a"]},
    )
    assert read(tmp_path / "days.dta") == {"day": [0, None]}


def test_a_duration_does_not_wrap_at_midnight(tmp_path):
    frame = pd.DataFrame({"t": [90_000.0, 30.5]})
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_format={"t": "TIME11.2"})
    assert read(tmp_path / "t.sav", Request(factors=("t",))) == {"t": ["25:00:00", "00:00:30.5"]}


WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "v5.xpt": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
    "parquet": pd.DataFrame.to_parquet,
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.mark.parametrize("suffix", ["sav", "zsav", "por", "dta", "xpt", "v5.xpt"])
def test_no_cut_loses_rows_in_silence(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    WRITERS[suffix](pd.DataFrame({"Y": np.arange(20) / 4, "G": list("ab") * 10}), path)
    content, whole = path.read_bytes(), read(path)
    for lost in range(1, 170):
        path.write_bytes(content[:-lost])
        try:
            assert read(path) == whole
        except InputError as error:
            assert "truncated" in str(error)


def line(slope):
    x = np.arange(40.0)
    return pd.DataFrame({"x": x, "y": slope * x + np.sin(x)})


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "sav", "parquet"])
def test_a_file_replaced_while_it_is_read_is_refused(tmp_path, monkeypatch, suffix):
    path, real = tmp_path / f"data.{suffix}", dataset.Dataset.read
    WRITERS[suffix](line(1), path)

    def read_and_replace(*arguments):
        source = real(*arguments)
        WRITERS[suffix](line(2), path)
        return source

    monkeypatch.setattr(dataset.Dataset, "read", read_and_replace)
    with pytest.raises(InputError, match="changed while it was being read"):
        anova_report.analyze(path, "y ~ x")


@pytest.mark.parametrize("name", ["part.parquet", "."])
def test_parquet_is_watched_through_every_pass(tmp_path, name):
    path = tmp_path / "part.parquet"
    line(1).to_parquet(path)
    plan = planning.plan(tmp_path / name, "y ~ x", anova_report.Options(), auditing=False)
    os.utime(path, (0, 0))
    assert api.run(plan).results["rows"]["used"] == 40
    line(2).to_parquet(path)
    with pytest.raises(InputError, match="changed while it was being read"):
        api.run(plan)


def test_a_file_is_watched_until_the_analysis_ends(tmp_path):
    path = tmp_path / "data.csv"
    line(1).to_csv(path, index=False)
    first = anova_report.analyze(path, "y ~ x").results
    plan = planning.plan(path, "y ~ x", anova_report.Options(), auditing=False)
    line(1).to_csv(path, index=False)
    assert api.run(plan).results["data"] == first["data"]
    line(2).to_csv(path, index=False)
    with pytest.raises(InputError, match="changed while it was being read"):
        api.run(plan)
