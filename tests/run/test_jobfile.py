"""Job files: what they mean, and what is refused before any work."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from anova_report import InputError, Options
from anova_report.run.jobs import jobfile
from anova_report.run.jobs.job import Job

MODEL = 'data = "sales.csv"\nformula = "y ~ x"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = Path("jobs/job.toml")
    file.parent.mkdir()

    def load(text, period=None):
        file.write_text(text, encoding="utf-8")
        return jobfile.load(file, period)

    return load


def test_paths_are_relative_to_the_job_and_have_their_placeholders_filled(load):
    text = """
        data = "../data/{period}.csv"
        formula = "y ~ x"
        by = "site"
        output = ["out/{period}/{group}.json", "/srv/{date}-{group}.pdf"]
        compare = "out/{previous_period}/{group}.json"
        template = "house"
        title = "Sales in {group}, {period} {draft}"
        row-noun = "orders"
        period = "2020-05"
    """
    job = replace(load(text, period="2027-01"), today=date(2027, 2, 3))
    assert job.source == "data/2027-01.csv"
    assert job.paths("a-b") == [Path("jobs/out/2027-01/a-b.json"), Path("/srv/2027-02-03-a-b.pdf")]
    assert job.filled_options("a b", "a-b") == Options(
        compare="jobs/out/2026-12/a-b.json",
        template="jobs/house",
        title="Sales in a b, 2027-01 {draft}",
        row_noun="orders",
        period="2027-01",
    )


@pytest.mark.parametrize(
    ("output", "index"),
    [
        (["out/{group}.pdf"], "out/index.html"),
        (["raw/{group}.json", "out/sales-{group}.docx"], "out/sales-index.html"),
        (["out/{group}/report.html"], "out/index.html"),
        (["out/{group}.json"], "out/index.json"),
    ],
)
def test_the_index_lies_beside_the_reports(output, index):
    job = Job(data="d.csv", formula="y ~ x", by="site", output=tuple(output))
    assert job.index_path == Path(index)


@pytest.mark.parametrize(
    ("data", "source"),
    [
        ("${FOLDER}/a.csv", "/srv/a.csv"),
        ("$FOLDER/a$b_unset.csv", "/srv/a$b_unset.csv"),
        ("postgresql://me:${SECRET}@localhost/db", "postgresql://me:p%40ss%2F1@localhost/db"),
        ("sqlite:///shop.db", "sqlite:///jobs/shop.db"),
        ("sqlite:////srv/shop.db", "sqlite:////srv/shop.db"),
        ("-", "-"),
    ],
)
def test_the_source(load, monkeypatch, data, source):
    monkeypatch.setenv("FOLDER", "/srv")
    monkeypatch.setenv("SECRET", "p@ss/1")
    assert load(f'data = "{data}"\nformula = "y ~ x"').source == source


def test_predictions_or_the_audit_key_make_an_audit(load):
    assert load('data = "d.csv"\nactual = "y"\npredicted = "p"').auditing
    assert load(MODEL + "audit = true").auditing
    assert not load(MODEL).auditing


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MODEL + 'outputs = ["a.pdf"]', 'Unknown key "outputs". Did you mean "output"?'),
        (MODEL + "output = [true]", '"output" takes text'),
        (MODEL + 'bootstrap = "many"', '"bootstrap" takes a whole number'),
        (MODEL + "min_rows = 5", "under the heading [checks]"),
        (MODEL + "checks = 5", "takes a table"),
        (MODEL + "[checks]\nmin_row = 5", 'Did you mean "min_rows"?'),
        (MODEL + '[checks]\nmin_rows = "5"', "takes a number"),
        (MODEL + "[checks]\nmax_dropped_share = 5", "a share from 0 to 1"),
        (MODEL + "audit = true\n[checks]\nmax_vif = 5", 'Remove "max_vif"'),
        ('data = "-"\nformula = "y ~ x"\n[checks]\nmax_age_days = 1', "needs data in a file"),
        (MODEL + "title = Sales", "line 3"),
        ('formula = "y ~ x"', 'no "data"'),
        ('data = "d.csv"', 'no "formula"'),
        ('data = "${NOBODY_SET_THIS}"\nformula = "y ~ x"', "NOBODY_SET_THIS, which is not set"),
        (MODEL + 'output = "{perod}.pdf"', 'Did you mean "period"?'),
        (MODEL + 'output = "{period}.pdf"', "--period"),
        (MODEL + 'where = "month == {period}"', "--period"),
        (MODEL + 'output = "{period}.pdf"\nperiod = "../up"', "cannot be part of a file name"),
        (MODEL + 'compare = "{previous_period}.json"\nperiod = "autumn"', 'before "autumn"'),
        (MODEL + 'output = "{group}.pdf"', 'need "by"'),
        (MODEL + 'by = "site"', "there is no output"),
        (MODEL + 'by = "site"\noutput = ["{group}.pdf", "all.json"]', '"all.json" has none'),
        (MODEL + 'by = "site"\noutput = "{group}.pdf"\ncompare = "a.json"', '"a.json" has none'),
    ],
)
def test_a_faulty_job_is_refused(load, text, message):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert message in str(refusal.value)


def test_a_saved_job_means_what_the_command_meant(load):
    options = Options(logo="logo.png", na=("-99",), value_label={"am": {"1": "manual"}})
    command = Job(data="d.csv", formula="y ~ x", auditing=True, output=("a.pdf",), options=options)
    saved = load(jobfile.dump(command, Path("jobs/job.toml")).decode())
    assert (saved.source, saved.formula, saved.auditing) == ("d.csv", "y ~ x", True)
    assert (saved.paths(), saved.filled_options()) == ([Path("a.pdf")], options)


def test_a_saved_job_holds_no_password(load, monkeypatch):
    command = Job(data="postgresql://me:hunter2@localhost/shop", formula="y ~ x")
    text = jobfile.dump(command, Path("job.toml")).decode()
    assert "hunter2" not in text
    monkeypatch.setenv("ANOVA_REPORT_PASSWORD", "hunter2")
    assert load(text).source == command.data
