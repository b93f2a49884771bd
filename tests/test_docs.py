"""Every `sh` and `python` sample in the manual runs, page by page, from the top of a clone."""

import re
import shutil

import pytest

from anova_report.run.cli import main
from tests.samples import ROOT, run_samples, samples

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]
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


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_quotes_real_output(tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    quoted = " ".join(line[2:] for line in readme.splitlines() if line.startswith("> "))
    data, report = ROOT / "examples/birthweight/babies.csv", tmp_path / "report.md"
    main(["build", str(data), "bwt ~ height + weight", "-o", str(report)])
    assert quoted.startswith("Alone")
    assert quoted in report.read_text(encoding="utf-8").replace("\\", "")
