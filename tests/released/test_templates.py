"""Template folders that follow the manual of 0.1.0."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from anova_report import InputError, Report, analyze
from anova_report.render.typeface import FACES
from tests.render.reading import squeezed, text_of
from tests.samples import ROOT

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def analysis():
    return analyze(ROOT / "examples/birthweight/babies.csv", "bwt ~ height + weight")


def rendered(analysis, suffix):
    report = Report(analysis, template="ours", title="Births", section=["sums"])
    (content,) = report.render(f"report{suffix}").values()
    return squeezed(text_of({suffix: content}, suffix))


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_every_block_name_and_filter_works(analysis, suffix):
    shutil.copytree(HERE / "template", "ours")
    shutil.copy(next(iter(FACES)).path, "ours/house.ttf")
    Image.new("RGB", (8, 8)).save("ours/seal.png")
    text = rendered(analysis, suffix)
    r_squared = f"[R² {analysis.overall.r_squared[0]:.3f}]"
    marks = ("[title Births", "[fact ", "[contents 1", "[Table 1]", "[section sums", "[cells ")
    assert [each for each in (*marks, "Checked on", r_squared) if squeezed(each) not in text] == []
    assert "Number(" not in text


def test_copies_of_its_word_templates_work(analysis):
    shutil.copytree(HERE / "copies", "ours", ignore=shutil.ignore_patterns("*.html", "*.css"))
    text = rendered(analysis, ".docx")
    assert all(part in text for part in ("Births", "Table1", "Figure1"))


@pytest.mark.parametrize("name", ["base.html", "parts.html", "print.css"])
def test_a_whole_copy_that_plans_pages_is_refused_with_the_upgrade_step(analysis, name):
    Path("ours").mkdir()
    shutil.copy(HERE / "copies" / name, "ours")
    with pytest.raises(InputError, match=f"{name}.*copy it again"):
        rendered(analysis, ".pdf")
