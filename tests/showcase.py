"""Remake the report that is kept in git and the manual's pictures, by the guides' own commands."""

import shutil
import subprocess
from contextlib import chdir
from io import BytesIO
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from anova_report.run.cli import main
from tests.samples import ROOT, run_samples

# The PDF of each guide whose first page it shows.
SHOWN = {
    "experiment": "wheat.pdf",
    "pay-gap": "pay.pdf",
    "drivers": "drivers.pdf",
    "monthly-job": "reports/sites/2026-11/Riverside.pdf",
    "house-style": "styled.pdf",
}


def picture(pdf, name):
    """Page 1, less its blank edges, in few colours so that the file is small."""
    words = ["pdftoppm", "-png", "-singlefile", "-r", "80", pdf]
    page = Image.open(BytesIO(subprocess.run(words, capture_output=True, check=True).stdout))
    page = page.crop((0, 0, page.width, page.height * 0.93))  # Without the footer.
    page = ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 20, "white")
    few = page.quantize(128, Image.Quantize.FASTOCTREE)
    few.putpalette([255 if level > 251 else level for level in few.getpalette()])
    few.save(ROOT / f"docs/pictures/{name}.png", optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        assert main(["demo"]) == 0
        picture(shutil.copy("reports/birthweight.pdf", ROOT / "reports"), "birthweight")
        for name, pdf in SHOWN.items():
            run_samples((ROOT / f"docs/guides/{name}.md").read_text(encoding="utf-8"))
            picture(pdf, name)
