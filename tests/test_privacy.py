"""The promise of --private, tested from outside: on every file and message that a run makes.

Every format that the product lists is written, and every option must be in a scenario or be
named as harmless, so a new feature cannot stay out of these tests.
"""

import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing, nullcontext
from dataclasses import fields, is_dataclass
from hashlib import sha256
from itertools import cycle, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest

from anova_report import Options, Report, analyze, audit
from anova_report.options import flag
from anova_report.render.formats import SUFFIXES
from anova_report.run import workers
from anova_report.run.cli import main
from tests.run.delivery.servers import HOST, MailServer, webhook_server

LINE_NUMBER = re.compile(
    r'(?i)\b(?:line|row)\s\d+|\b(?:line|row)s\s\d+(?:,| and)\s\d|lines?": \[?\s*\d+'
)
LITERAL = "Quillfeather"
BY = ("--by", "site", "--index", "out/index.html")
CROSSED = "pay ~ team * female + tenure"
# The arguments after the data, and the people whom they leave in a small group.
SCENARIOS = {
    "crossed": ([CROSSED, "--where", f"name != '{LITERAL}'"], ("board", "women", "chain", "gaps")),
    "learned": (["log(pay) ~ team + bs(tenure, df = 4) + scale(guess)"], ("board", "gaps")),
    "saturated": (["pay ~ grade + I(grade^2) + tenure"], ("board",)),
    "options": (
        [
            *("pay ~ team + female + tenure", "--focus", "female", "--block", "team"),
            *("--weights", "hours", "--cluster", "desk", "--bootstrap", "20", "--seed", "3"),
            *("--reference", "team=board", "--levels", "team=works,board,sales"),
            *("--mean-weights", "equal", "--control", "tenure"),
            *("--contrast", "planned=team: works vs rest", "--pairs", "holm"),
        ],
        ("board", "idle"),
    ),
    "models": (
        ["pay ~ tenure + female", "--model", f"Crossed={CROSSED}", "--block", "First=tenure"],
        ("board", "women", "chain", "gaps"),
    ),
    "robust": ([CROSSED, "--robust", "hc3", "--factor", "female"], ("board", "women")),
    "counts": ([CROSSED, "--weights", "once", "--weight-kind", "counts"], ("board", "women")),
    "strata": (["pay ~ team + tenure + Error(desk)"], ("board", "gaps")),
    "mixed": (["pay ~ team + tenure + (tenure | desk)"], ("board", "gaps")),
    "by": (["pay ~ team + tenure", *BY], ("board", "outpost")),
    "audit": (["pay ~ team + tenure"], ("board", "gaps")),
    "audit of predictions": (["--actual", "pay", "--predicted", "guess", *BY], ("outpost",)),
    "absorbed": (["pay ~ tenure + team", "--absorb", "team"], ("board", "gaps")),
}
# These name or lay out what is there, or say how a file is written.
HARMLESS = {
    *("sheet", "period", "na", "keep", "letter_case", "decimal", "date_order", "separator"),
    *("encoding", "header_line", "below_limit", "names_to", "values_to", "scheduler"),
    *("title", "author", "label", "unit", "value_label", "row_noun", "note", "section"),
    *("logo", "accent", "paper", "template", "text"),
}
TESTED_APART = {"rows", "private", "compare", "history", "query", "stack"}


def staff(seed):
    """`kind` names the people in each sort of small group."""
    random = np.random.default_rng(seed)
    groups = [
        *[("", team, female, 20) for team in ("office", "works") for female in (0, 1)],
        ("", "sales", 0, 20),
        ("women", "sales", 1, 3),
        ("board", "board", 0, 2),
        # Seven people, but in cells of four and three.
        *[("chain", "legal", female, 4 - female) for female in (0, 1)],
        *[(kind, "office", 0, 2) for kind in ("gaps", "idle", "outpost")],
    ]
    rows = [group[:3] for group in groups for _ in range(group[3])]
    table = pd.DataFrame(rows, columns=["kind", "team", "female"])
    table = table.sample(frac=1, random_state=seed, ignore_index=True)
    size, kind = len(table), table.kind
    tenure = random.lognormal(2, 0.5, size).round(6)
    pay = 40_000 + 900 * tenure - 3_000 * table.female + random.normal(0, 2_000, size)
    # One wild row and one code for "not known", which an open report points at.
    wild, coded = table.index[kind == ""][:2]
    pay[wild], pay[coded] = pay[wild] + 60_000, 999_999
    return table.assign(
        name=[f"person {n}" for n in range(size)],
        pay=pay.round(2),
        tenure=np.where(kind == "gaps", np.nan, tenure),
        guess=(40_000 + 900 * tenure + random.normal(0, 500, size)).round(2),
        grade=np.where(kind == "board", 9, random.integers(1, 3, size)),
        hours=np.where(kind == "idle", 0, random.integers(1, 4, size)),
        once=np.where(kind == "", random.integers(1, 4, size), 1),
        desk=random.integers(0, 30, size),
        site=np.where(kind == "outpost", "isle", random.choice(["east", "west"], size)),
    )


def contents(path):
    """All that a file holds: a zip's members, or a PDF's pages and attachments."""
    content = path.read_bytes()
    if path.suffix == ".pdf":
        reader = pypdf.PdfReader(path)
        attached = [each.decode() for files in reader.attachments.values() for each in files]
        return "\n".join([*(page.extract_text() for page in reader.pages), *attached])
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(io.BytesIO(content)) as members:
            return "\n".join(members.read(name).decode("latin-1") for name in members.namelist())
    return content.decode("latin-1")


@pytest.fixture
def outputs(tmp_path, monkeypatch, capsys):
    """Runs a scenario, and then a later period's. Gives every file and stream by name."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    # A fork server that an earlier test started would not have that date.
    monkeypatch.setattr(workers, "on_all_cores", lambda most: nullcontext(map))
    folders = (tmp_path / str(number) for number in range(100))

    def outputs(table, scenario, suffixes=(".json", ".md"), private=True):
        (folder := next(folders)).mkdir()
        monkeypatch.chdir(folder)
        words = [*SCENARIOS[scenario][0], *["--private"] * private]
        name, seen = "{group}" if "--by" in words else "all", {}

        def run(rows, data, *more):
            rows.drop(columns="kind").to_csv(data, index=False)
            verb = "audit" if scenario.startswith("audit") else "build"
            status = main([verb, data, *words, *more])
            seen[f"log of {data}"] = "\n".join([str(status), *capsys.readouterr()])

        run(table, "staff.csv", "--period=1", *(f"--output=out/{name}{each}" for each in suffixes))
        if not scenario.startswith(("audit", "absorbed")):  # These take no --compare.
            later = [f"--output=out/later-{name}{suffix}" for suffix in (".json", ".md")]
            index = ["--index", "out/later.json"] * ("--by" in words)
            later += ["--period=2", "--history", f"out/{name}.json"]
            run(staff(99), "later.csv", *later, *index, "--compare", f"out/{name}.json")
        seen |= {str(path): contents(path) for path in Path("out").rglob("*") if path.is_file()}
        # A page may break the hash anywhere.
        digest = r"\s*".join(sha256(Path("staff.csv").read_bytes()).hexdigest())
        return {key: re.sub(digest, "HASH", text) for key, text in seen.items()}

    return outputs


def with_other_outcomes(table, kinds, random):
    """Each of these people gets a far-off number, a code, a gap or a word."""
    pay = table.pay.astype(object)
    others = cycle(random.permutation(["far", "", "on leave", "n/a", "-99", "12,345,678.5"]))
    for row, other in zip(table.index[table.kind.isin(kinds)], others, strict=False):
        pay[row] = round(random.normal(0, 1e6), 2) if other == "far" else other
    return table.assign(pay=pay)


def differing(first, second):
    """The first line that differs, in each output that does."""
    found = {}
    for key in first | second:
        pairs = zip_longest(*(each.get(key, "").splitlines() for each in (first, second)))
        if pair := next((pair for pair in pairs if pair[0] != pair[1]), None):
            found[key] = [str(line)[:200] for line in pair]
    return found


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_output_depends_on_the_outcome_of_anyone_in_a_small_group(outputs, scenario):
    seed = list(SCENARIOS).index(scenario)
    table, random = staff(seed), np.random.default_rng(seed)
    suffixes = SUFFIXES if scenario == "crossed" else (".json", ".md", ".html")
    first = outputs(table, scenario, suffixes)
    assert [text for key, text in first.items() if "log of" in key and text[0] != "0"] == []
    assert all(any(key.endswith(suffix) for key in first) for suffix in suffixes)
    changed = with_other_outcomes(table, SCENARIOS[scenario][1], random)
    assert differing(first, outputs(changed, scenario, suffixes)) == {}
    assert telltales(first, table) == []


def telltales(seen, table):
    """The values, lines and literal text that point at one row, with where each was found."""
    values = pd.concat([table.pay, table.tenure, table.guess]).dropna()
    spellings = {form for value in values for form in (f"{value:.15g}", f"{value:,.15g}")}
    found = []
    for key, text in seen.items():
        # Coordinates and encoded fonts hold any number by chance.
        words = re.sub(r"<style.*?</style>|<[^>]*>", " ", text, flags=re.DOTALL)
        numbers = set(re.findall(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?(?!\w)", words))
        precise = {n for n in numbers if len(re.sub(r"\D", "", n).rstrip("0")) > 5}
        found += [(key, n) for n in (*sorted(spellings & precise), *LINE_NUMBER.findall(words))]
        found += [(key, LITERAL)] * (LITERAL in text)
    return found


def test_an_open_report_fails_both_tests(outputs):
    table = staff(0)
    first = outputs(table, "crossed", private=False)
    changed = table.assign(pay=table.pay + 1_000 * (table.kind == "board"))
    assert {"out/all.md", "out/later-all.json"} <= set(
        differing(first, outputs(changed, "crossed", private=False))
    )
    found = {text for _, text in telltales(first, table)}
    assert {LITERAL, "999999", f"{table.tenure.max():.15g}"} <= found
    assert f'line": {table.pay.idxmax() + 2}' in found


@pytest.mark.parametrize("private", [True, False])
def test_mail_and_posts_keep_the_promise(tmp_path, monkeypatch, private):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    monkeypatch.setenv("no_proxy", "*")

    def sent(table, folder):
        (folder := tmp_path / folder).mkdir()
        table.drop(columns="kind").to_csv(folder / "staff.csv", index=False)
        (folder / "job.toml").write_text(f"""
            data = "staff.csv"
            formula = "pay ~ team + tenure"
            where = "name != '{LITERAL}' and site != 'west'"
            by = "site"
            private = {str(private).lower()}
            output = "{{group}}.json"
            webhook.url = "{hook.url}"
            [mail]
            server = "smtp://{HOST}:{mailbox.port}"
            from = "r@example.com"
            to = "a@example.com"
        """)
        main(["run", str(folder / "job.toml")])
        seen = {"post": hook.posts.pop()["text"]}
        while mailbox.received:
            message = mailbox.received.pop()[1]
            subject, parts = message["Subject"], [p for p in message.walk() if not p.is_multipart()]
            seen[subject] = message["Message-ID"]
            seen |= {f"{subject} {p.get_content_type()}": str(p.get_content()) for p in parts}
        return seen

    table = staff(0).assign(site=lambda t: t.site.where(t.kind == "outpost", "east"))
    changed = table.assign(pay=table.pay + 50_000 * table.kind.isin(["board", "outpost"]))
    with MailServer() as mailbox, webhook_server() as hook:
        first, second = sent(table, "first"), sent(changed, "second")
    assert {"text/plain", "text/html", "image/png"} <= {key.split()[-1] for key in first}
    assert (differing(first, second) == {}) == private
    assert (telltales(first, table) == []) == private


def numbers_in(value):
    """Every number in a document, its charts and its results."""
    if is_dataclass(value):
        value = [getattr(value, each.name) for each in fields(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list | np.ndarray):
        return [number for each in value for number in numbers_in(each)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.parametrize(
    ("examine", "formula"),
    [
        (analyze, "pay ~ tenure + guess"),
        (analyze, "pay ~ team"),
        (analyze, "pay ~ bs(lumpy, df = 3) + female"),
        (analyze, "pay ~ lumpy * tenure"),
        (audit, "pay ~ tenure"),
    ],
)
def test_no_chart_or_record_holds_a_rows_number(examine, formula, private):
    table = staff(9).query("pay < 70_000").dropna().reset_index(drop=True)
    # Percentiles that tie, or that rounding would push out of range, tempt a use of the ends.
    table["lumpy"] = np.where(table.index % 12, 0.123457, 9.876543 - table.index / 1e3)
    own = {*table.pay, *table.guess, *table.tenure, table.lumpy.max()}
    shown = numbers_in(Report(examine(table, formula, private=private)).document)
    assert bool(own & {round(number, 7) for number in shown}) != private


def test_every_option_is_in_a_scenario():
    used = {word for words, _ in SCENARIOS.values() for word in words}
    # Add a new option to a scenario, or to HARMLESS if it can bring no figure into a report.
    untested = {option.name for option in fields(Options) if flag(option.name) not in used}
    assert untested - HARMLESS - TESTED_APART == set()


def test_the_rest_is_fitted_as_if_it_were_all():
    table = staff(1)
    results = analyze(table, CROSSED, private=True).results
    rest = analyze(table[~table.kind.isin(["board", "women", "chain"])], CROSSED).results
    assert results["rows"] == rest["rows"] | {"read": len(table), "set_aside": 12}
    assert results["type2"] == rest["type2"]


def test_setting_aside_is_repeated_until_no_group_is_small():
    # Without the lone "z", group "b" has four rows; without those, "y" has three.
    pairs = [("a", "x")] * 9 + [("c", "x")] * 6 + [("a", "y")] * 3 + [("b", "y")] * 4 + [("b", "z")]
    table = pd.DataFrame(pairs, columns=["g", "h"]).assign(y=np.sin(np.arange(23)))
    rows = analyze(table, "y ~ g + h", private=True).results["rows"]
    assert (rows["used"], rows["set_aside"]) == (15, 8)


def test_groups_are_counted_across_files(tmp_path):
    table = staff(1)
    for part in range(6):
        table[part * 20 : part * 20 + 20].to_parquet(tmp_path / f"{part}.parquet")
    parts, whole = (analyze(data, CROSSED, private=True) for data in (tmp_path, table))
    assert parts.results["rows"] == whole.results["rows"]
    assert parts.record.overall.r_squared == pytest.approx(whole.record.overall.r_squared)


def test_a_counted_row_stands_for_its_people():
    table = pd.DataFrame({"g": list("aabbcc"), "y": [0, 1] * 3, "n": [9, 1, 2, 3, 2, 2]})
    rows = analyze(table, "y ~ g", weights="n", weight_kind="counts", private=True).results["rows"]
    assert (rows["read"], rows["used"], rows["set_aside"]) == (19, 15, 4)


def test_stacked_outcomes_of_a_small_group_reach_nothing():
    table, seen = staff(8).rename(columns={"name": "person"}), []
    for bonus in (0, 1e6):
        rows = table.assign(guess=table.guess + bonus * (table.kind == "board"))
        results = analyze(rows, "value ~ team * name", stack="pay,guess", private=True).results
        seen.append(results | {"data": None})
    assert seen[0] == seen[1]


@pytest.mark.parametrize("formula", ["value ~ team", "value ~ team + name", "value ~ team * name"])
def test_stacking_does_not_make_a_group_of_four_people_larger(formula):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(15, 3)), columns=list("abc"))
    table["team"] = ["four"] * 4 + ["five"] * 5 + ["six"] * 6
    rows = analyze(table, formula, stack="a,b,c", private=True).results["rows"]
    assert (rows["used"], rows["set_aside"]) == (33, 12)


def test_the_outcomes_of_dropped_rows_are_not_blamed_or_averaged():
    table = pd.DataFrame({"x": np.cos(np.arange(60)), "y": np.sin(np.arange(60)), "w": 1})
    table.loc[:19, ["x", "y"]], table.loc[20, "w"] = [np.nan, 50], 0
    results = analyze(table, "y ~ x", weights="w", private=True).results
    assert [(loss["column"], loss["rows"]) for loss in results["rows"]["losses"]] == [
        ("w", 1),
        ("x", 20),
    ]
    assert [mistake["kind"] for mistake in results["mistakes"]] == ["many dropped"]


def test_a_group_is_as_large_as_its_usable_rows():
    table = pd.DataFrame({"g": list("abc") * 6, "y": np.sin(np.arange(18))})
    table.loc[[0, 3, 1], "y"] = np.nan
    rows = analyze(table, "y ~ g", private=True).results["rows"]
    assert (rows["used"], rows["dropped"], rows["set_aside"]) == (11, 1, 6)


@pytest.mark.parametrize("examine", [analyze, audit])
def test_a_report_can_be_made_private_or_open_afterwards(examine):
    table, where = staff(2), f"name != '{LITERAL}'"
    both = {
        switch: examine(table, CROSSED, where=where, private=switch) for switch in (True, False)
    }
    for switch, wanted in both.items():
        report = Report(both[not switch], private=switch)
        assert report.document.results == wanted.results
        assert (LITERAL in report.render("r.md")[Path("r.md")].decode()) != switch


def test_a_small_group_has_no_report_and_no_figures_in_the_index(outputs):
    seen = outputs(staff(3), "by")
    assert not [key for key in seen if "isle" in key]
    (isle,) = [
        each for each in json.loads(seen["out/later.json"])["groups"] if each["group"] == "isle"
    ]
    assert "fewer than 5" in isle["error"]
    assert not {"rows", "mean"} & isle.keys()


def test_an_earlier_open_report_passes_on_nothing_of_its_small_groups(tmp_path):
    table, seen = staff(4), []
    for bonus in (0, 1e6):
        earlier = analyze(table.assign(pay=table.pay + bonus * (table.kind == "board")), CROSSED)
        Report(earlier).write(tmp_path / "earlier.json")
        now = analyze(staff(5), CROSSED, private=True, compare=tmp_path / "earlier.json")
        seen.append((now.results, str(Report(now))))
    assert seen[0] == seen[1]
    assert seen[0][0]["change"]["reason"] == "too few rows"
    Report(now).write(tmp_path / "earlier.json")
    retry = analyze(staff(5), CROSSED, private=True, compare=tmp_path / "earlier.json")
    assert retry.results["change"] is None


def test_a_history_of_open_reports_passes_on_nothing_of_their_small_groups(tmp_path):
    table, seen = staff(4), []
    for bonus in (0, 1e6):
        rows = table.assign(pay=table.pay + bonus * (table.kind == "board"))
        Report(analyze(rows, CROSSED, period="1")).write(tmp_path / "1.json")
        now = analyze(staff(5), CROSSED, private=True, period="2", history=tmp_path / "*.json")
        seen.append((now.results, str(Report(now))))
    assert seen[0] == seen[1]
    assert seen[0][0]["trend"]["passed_over"] == {"too few rows": 1}


def test_a_query_is_not_printed(tmp_path, capsys):
    with closing(sqlite3.connect(tmp_path / "staff.db")) as connection:
        staff(6).to_sql("staff", connection)
    paths = [tmp_path / f"report{suffix}" for suffix in (".json", ".md", ".html", ".xlsx")]
    words = ["build", f"sqlite:///{tmp_path}/staff.db", CROSSED, "--private"]
    words += [f"--output={path}" for path in paths]
    assert main([*words, "--query", f"select * from staff where name != '{LITERAL}'"]) == 0
    assert main([*words, "--query", f"select * from staff where name != {LITERAL}"]) == 2
    assert LITERAL not in "".join([*map(contents, paths), *capsys.readouterr()])


@pytest.mark.parametrize(
    ("formula", "change", "more"),
    [
        ("pay ~ tenure", {"pay": LITERAL}, []),
        ("pay ~ tenure", {"tenure": LITERAL}, []),
        ("log(pay) ~ tenure", {"pay": -4321.5}, []),
        ("pay ~ tenure", {"hours": -4321.5}, ["--weights", "hours"]),
        ("pay ~ tenure", {}, ["--where", f"name == '{LITERAL}'"]),
        ("pay ~ tenure", {}, ["--where", f"tenure > '{LITERAL}'"]),
        ("pay ~ tenure", {}, ["--where", f"{LITERAL} == 1"]),
        ("pay ~ tenure", {}, ["--where", f"name '{LITERAL}'"]),
    ],
)
def test_a_refusal_quotes_no_row_or_condition(tmp_path, capsys, formula, change, more):
    table = staff(7).dropna().astype(object).reset_index(drop=True)
    for column, value in change.items():
        table.loc[75, column] = value
    table.to_csv(tmp_path / "staff.csv", index=False)
    assert main(["build", str(tmp_path / "staff.csv"), formula, "--private", *more]) == 2
    assert not re.search(rf"{LITERAL}|4321|\b77\b", capsys.readouterr().err)
