"""Every `sh` and `python` sample in the manual runs, page by page, from the top of a clone.

A figure that a guide sets in bold must be on the page that it shows.
"""

import re
import shutil

import pytest
from pypdf import PdfReader

from anova_report.run.cli import main
from tests.samples import ROOT, run_samples, samples
from tests.showcase import SHOWN

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")]
PAGES.sort()
# Its commands run on a job and data that only the tests of jobs set up.
RUN_ELSEWHERE = {"jobs.md"}


def text(page):
    return page.read_text(encoding="utf-8")


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if samples(text(page)) and page.name not in RUN_ELSEWHERE],
    ids=name,
)
def test_the_samples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run_samples(text(page))
    if page.parent.name == "guides" and page.stem in SHOWN:
        shown = re.findall(r"[\d.]*\d%?", PdfReader(SHOWN[page.stem]).pages[0].extract_text())
        quoted = re.findall(r"\*\*(\d[^*]*)\*\*", text(page))
        assert [figure for figure in quoted if figure not in shown] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not heading or heading in anchors(file), f"{target}#{heading}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_readme_lists_every_page():
    pages = [name(page) for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"]({page})" not in text(ROOT / "README.md")] == []


def test_the_guide_quotes_the_monthly_job_as_it_is():
    quoted = re.search(r"```toml\n(.*?)```", text(ROOT / "docs/guides/monthly-job.md"), re.DOTALL)
    assert set(quoted[1].splitlines()) <= set(text(ROOT / "examples/sites/job.toml").splitlines())


def test_the_readme_quotes_real_output(tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    quoted = " ".join(line[2:] for line in readme.splitlines() if line.startswith("> "))
    data, report = ROOT / "examples/birthweight/babies.csv", tmp_path / "report.md"
    main(["build", str(data), "bwt ~ height + weight", "-o", str(report)])
    assert quoted.startswith("Alone")
    assert quoted in report.read_text(encoding="utf-8").replace("\\", "")
