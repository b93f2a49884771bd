import bz2
import gc
import gzip
import hashlib
import io
import random
import sys
import tempfile

import pytest

from anova_report.options import Options
from anova_report.read.formats import delimited
from anova_report.read.opening import open_data
from anova_report.read.source import Request
from tests.read.reading import CLEAN, VALUES, lines_of, read, refusal, source_of, values_of

HEADER, _, BODY = CLEAN.partition("\n")
ROWS = [line.split(",") for line in CLEAN.splitlines()]
FORMS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "".join(f"{y:>7}{x:>7}{g:>7}\n" for y, x, g in ROWS),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte order mark": "\ufeff" + CLEAN,
    "title": "Growth trial, spring\n\n" + CLEAN,
    "padded title": "Growth trial,,\n,,\n" + CLEAN,
    "notes as wide as the table": "Site,North,Field\nExported,2024-01-05,Ann\n\n" + CLEAN,
    "comments": "# made by a logger, model 7, today\n" + CLEAN,
    "group names": "Measures,,Plot\n" + CLEAN,
    "blank rows": CLEAN.replace("elm\n", "elm\n\n   \n,,\n") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator in header": f"{HEADER},\n{BODY}",
    "padded with a null": CLEAN.replace("oak", "oak\0").replace("y,", "\ufeffy,"),
    "padded with a null, and no mark": CLEAN.replace("oak", "oak\0"),
    "stray spaces": CLEAN.replace(",", " , "),
    "all quoted": "".join(f'"{y}", "{x}", "{g}"\n' for y, x, g in ROWS),
    "write.csv": '"","y","x","g"\n'
    + "".join(f'"{i}",{y},{x},"{g}"\n' for i, (y, x, g) in enumerate(ROWS[1:])),
    "write.table": '"y" "x" "g"\n'
    + "".join(f'"{i}" {y} {x} "{g}"\n' for i, (y, x, g) in enumerate(ROWS[1:])),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_resaved_file_reads_like_the_clean_one(saved, form):
    assert read(saved(FORMS[form])) == VALUES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(saved, encoding):
    path = saved(CLEAN.replace("oak", "chêne").replace("x", "Größe"), encoding=encoding)
    assert read(path, Request(either=("größe", "g")))["g"][-1] == "chêne"


def test_options_settle_the_encoding_separator_and_header(saved):
    path = saved("a#b\n1#2\ny#g\n3#дуб\n", encoding="cp1251")
    assert read(path, encoding="cp1251", separator="#", header_line=3) == {"y": [3], "g": ["дуб"]}


@pytest.mark.parametrize(("library", "name"), [(gzip, "data.csv.gz"), (bz2, "data.csv.bz2")])
@pytest.mark.parametrize("level", [1, 9])
def test_compressed_text_and_its_truncation(saved, library, name, level):
    packed = library.compress(CLEAN.encode(), level)
    assert read(saved(packed, name)) == VALUES
    assert "truncated" in refusal(saved(packed[:-12], name))


@pytest.mark.parametrize(
    "name", ["A Coruña", "Tromsø", "5 µg", "20 °C", "Sí", "£5", "Größe", "São João"]
)
def test_western_names_in_windows_1252(saved, name):
    assert read(saved(CLEAN.replace("oak", name), encoding="cp1252"), factor=("g",))["g"][3] == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Москва", "cp1251"), ("Wrocław", "cp1250"), ("Αθήνα", "cp1253"), ("東京", "shift_jis")],
)
def test_another_code_page_must_be_named(saved, name, encoding):
    path = saved(CLEAN.replace("oak", name), encoding=encoding)
    assert "--encoding" in refusal(path)
    assert read(path, encoding=encoding)["g"][3] == name


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Wrocław Łódź Gdańsk Poznań", "cp1250"),
        ("Plzeň Třebíč Děčín České", "cp1250"),
        ("Москва Казань Омск Тула", "cp1251"),
        ("Αθήνα Πάτρα Βόλος Χανιά", "cp1253"),
        ("İzmir Muğla Eskişehir Ayd\u0131n", "cp1254"),
        ("北京 上海 广州 深圳", "gbk"),
    ],
)
def test_plain_names_do_not_hide_another_code_page(saved, names, encoding):
    rows = "".join(f"1,2,{name}\n" + "3,4,Leeds\n" * 14 for name in names.split())
    assert "--encoding" in refusal(saved("y,x,g\n" + rows, encoding=encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_control_characters_do_not_make_text_binary(saved, encoding):
    path = saved(CLEAN.replace("oak", "o\x1b\x01\x02k"), encoding=encoding)
    assert read(path)["y"] == VALUES["y"]


def test_a_long_cell_does_no_harm(saved):
    assert read(saved(CLEAN.replace("oak", '"' + "p " * 100_000 + '"')))["y"] == VALUES["y"]


def test_standard_input_leaves_no_file(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    source = source_of("-")
    assert (source.name, values_of(source)) == ("standard input", VALUES)
    del source
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_the_digest_is_that_of_the_file(saved):
    assert source_of(saved(CLEAN)).digest() == hashlib.sha256(CLEAN.encode()).hexdigest()


def test_a_name_may_start_like_a_comment(saved):
    assert read(saved("# of visits,y\n1,2\n3,4\n")) == {"# of visits": [1, 3], "y": [2, 4]}


def test_narrow_files(saved):
    assert read(saved(",y\n0,2\n1,4\n2,7\n")) == {"y": [2, 4, 7]}
    grouped = "y;x\n" + "1\u00a0234,5;2\u00a0345,25\n" * 3
    assert read(saved(grouped)) == {"y": [1234.5] * 3, "x": [2345.25] * 3}


def test_names_leave_out_unnamed_columns(saved):
    path = saved("Unnamed: 0,y,,g,\n0,1,2,a,\n1,3,4,b,\n")
    assert open_data(path, Options()).names == ("y", "g")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("2.25", "2,25"), "line 3 has 4 fields"),
        (CLEAN.replace("2.25,-20,elm", "2,25,-20,"), "line 3 has 4 fields"),
        (CLEAN.replace("\n", ",\n").replace("2.25,", ""), "line 3 has 3 fields"),
        (CLEAN[:-8], "line 5 has 1 field "),
        (CLEAN.replace("oak", '"oa'), "line 5 opens a quote"),
        (CLEAN.replace("ash", '"ash'), "line 2 opens a quote"),
        (CLEAN + "13,70,Total\n", 'line 6 looks like a row of totals ("Total")'),
        ("y,x,y\n1,2,3\n", "more than once"),
        ("y,x\n", "no rows"),
        ("", "empty"),
        (b"PK\x03\x04\x14\x00", "application/zip"),
    ],
)
def test_refusals(saved, content, words):
    assert words in refusal(saved(content))


def test_a_row_of_totals_can_be_left_out_or_kept(saved):
    path = saved(CLEAN + "12,60,Total\n")
    assert read(path, where="g != 'Total'") == VALUES
    assert read(path, keep=("Total",))["g"][-1] == "Total"


def test_a_missing_file_gets_the_nearest_name(saved):
    assert 'not found. Did you mean "data.csv"' in refusal(saved(CLEAN).with_name("dta.csv"))


def untidy_file(seed, ending):
    """Text with every kind of line that is not a row, and the line on which each row starts."""
    generator = random.Random(seed)
    lines, starts = ["A title", "", "y,note,g"], []
    for row in range(400):
        lines += generator.choices(["", "  ", ",,", " , ,"], k=generator.choice([0, 0, 0, 1, 2]))
        starts.append(len(lines) + 1)
        note = generator.choice(["plain"] * 5 + ['"two\nlines"', '"and\n\nthree, too"'])
        lines += f"{row}.5,{note},g{row % 3}".split("\n")
    return ending.join(lines) + ending, starts


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("large", [False, True])
def test_rows_know_their_lines(saved, request, monkeypatch, ending, encoding, large):
    if large:
        request.getfixturevalue("small_blocks")
        monkeypatch.delattr(delimited, "chunks_of")  # Arrow must manage on its own.
    text, starts = untidy_file(len(ending), ending)
    source = source_of(saved(text, encoding=encoding), Request(("y",), ("g",)), separator=",")
    assert lines_of(source) == starts
    assert values_of(source)["y"] == [row + 0.5 for row in range(400)]


@pytest.mark.usefixtures("small_blocks")
class TestLongFiles:
    START = "y,x,g\n" + "".join(f"{row},,ash\n" for row in range(1000))

    def test_decimals_values_and_levels_may_come_late(self, saved):
        values = read(saved(self.START + "0.25,7.5,elm\n"))
        assert values["y"] == [*range(1000), 0.25]
        assert values["x"] == [None] * 1000 + [7.5]
        assert values["g"] == ["ash"] * 1000 + ["elm"]

    @pytest.mark.parametrize(
        ("row", "words"),
        [
            ("oops,1,elm", 'line 1002, column "y": "oops"'),
            ("1,2,elm,4", "line 1002 has 4 fields"),
            ('1,2,"elm\n3,4,oak\n5,6,oak', "line 1002 opens a quote"),
            ("1,2,Ash", '"Ash" and "ash" differ only in letter case'),
            ("9,9,Total", "line 1002 looks like a row of totals"),
        ],
    )
    def test_late_faults_are_placed(self, saved, row, words):
        assert words in refusal(saved(f"{self.START}{row}\n"))

    @pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
    def test_the_first_accent_may_come_late(self, saved, encoding):
        assert read(saved(self.START + "1,2,Zürich\n", encoding=encoding))["g"][-1] == "Zürich"

    def test_two_encodings_in_one_file_are_refused(self, saved):
        start = self.START.replace("ash", "é", 1).encode()
        assert "--encoding" in refusal(saved(start + "1,2,chêne\n".encode("cp1252")))

    def test_no_row_is_lost_or_repeated_where_python_takes_over(self, saved):
        source = source_of(saved(self.START + '1000,1, "a, b"\n1001,2,oak\n'))
        assert values_of(source)["y"] == list(range(1002))
        assert lines_of(source) == list(range(2, 1004))

    def test_a_late_na_among_numbers_settles_an_early_one_in_text(self, saved):
        text = self.START.replace("ash", "NA", 1) + "NA,1,elm\n"
        assert read(saved(text))["g"][:2] == [None, "ash"]

    def test_r_quoting(self, saved):
        text = '"y","g"\n' + '1,"EU"\n2,NA\n3,"NA"\n' * 200
        assert read(saved(text))["g"] == ["EU", None, "NA"] * 200


def test_bad_bytes_far_down_are_refused_in_any_column(tmp_path, small_blocks):
    rows = [f"{i},{i % 7},note".encode() for i in range(3_000)]
    rows[2_500] = b"1,2,\xff"
    (tmp_path / "late.csv").write_bytes(b"\n".join([b"y,x,note", *rows]))
    assert "do not fit its encoding" in refusal(tmp_path / "late.csv", encoding="utf-8")


@pytest.mark.parametrize("names", ["Łódź Kraków Gdańsk", "Győr Pécs Gödöllő", "Čačak Šabac Niš"])
def test_central_european_names_are_not_garbled(saved, names):
    rows = "".join(f"{i},{i % 3},{name}\n" for i, name in enumerate(names.split() * 4))
    assert "--encoding" in refusal(saved("y,x,g\n" + rows, encoding="cp1250"))
