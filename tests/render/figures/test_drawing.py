"""The files: literal text, nothing shared with the page, the same bytes every time."""

import base64
import hashlib
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import PIL.Image
import pypdf
import pytest
import weasyprint
from matplotlib.figure import Figure

from anova_report.explain.charts import Panel, Scatter
from anova_report.explain.document import Figure as Exhibit
from anova_report.render.figures import drawing
from anova_report.render.typeface import FAMILY
from tests.render import samples
from tests.render.figures import gallery
from tests.render.figures.gallery import AWKWARD, EASY, GALLERY
from tests.render.figures.looking import draw

SVG = "{http://www.w3.org/2000/svg}"

OWN_SETTINGS = """
font.family: serif
font.size: 30
text.usetex: True
text.hinting: force_autohint
svg.fonttype: path
svg.image_inline: False
svg.id: mine
path.simplify: False
path.simplify_threshold: 1
path.sketch: 1, 100, 2
path.snap: False
agg.path.chunksize: 200
figure.facecolor: black
savefig.dpi: 10
axes.grid: True
figure.constrained_layout.use: True
lines.marker: x
xtick.minor.visible: True
"""

DRAW_ELSEWHERE = """
import hashlib, sys
from tests.render.figures.looking import draw
from tests.render.figures.gallery import EASY
files = [draw(chart, kind).data for chart in EASY.values() for kind in ("svg", "png")]
print(hashlib.sha256(b"".join(files)).hexdigest(), "matplotlib.pyplot" in sys.modules)
"""


def tree(chart):
    return ElementTree.fromstring(draw(chart, "svg").data)


def texts(chart):
    return [element.text for element in tree(chart).iter(f"{SVG}text")]


@pytest.mark.parametrize("name", GALLERY)
def test_svg_shares_nothing_with_the_page_around_it(name):
    root = tree(GALLERY[name])
    assert FAMILY in root.attrib["font-family"]
    for element in root.iter():
        assert element.tag.removeprefix(SVG) in ("svg", "path", "text", "image")
        assert not {"id", "class", "clip-path"} & element.attrib.keys()
        assert element.get("href", "data:").startswith("data:")
        assert "nan" not in element.get("d", "")


def test_users_text_stays_text():
    assert set(AWKWARD) <= set(texts(GALLERY["bars of awkward"]))


def test_control_characters_are_spelled_out():
    figure = Exhibit("odd", "", "", gallery.intervals(["\x1b[31m\nred\x00"]))
    root = ElementTree.fromstring(samples.render(samples.document(figure), ".svg")[".svg"])
    assert r"\x1b[31m red\x00" in [element.text for element in root.iter(f"{SVG}text")]


def test_weasyprint_sets_the_text_and_an_image_that_archives_accept():
    figures = (GALLERY["bars of awkward"], Scatter((gallery.panel(0),)))
    page = "".join(draw(chart, "svg").data.decode() for chart in figures)
    pdf = weasyprint.HTML(string=page).write_pdf(uncompressed_pdf=True)
    found = "".join(pypdf.PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())
    assert all(label.replace(" ", "") in found for label in AWKWARD[:6])
    assert b"/Interpolate false" in pdf
    assert b"/Interpolate true" not in pdf


def test_a_cloud_is_one_image_on_pure_white_with_its_points_in_place():
    x, y = np.array([0.0, 1.0]), np.array([0.0, 1.0])
    (image,) = tree(Scatter((Panel("", "x", "y", 0, x, y),))).iter(f"{SVG}image")
    data = base64.b64decode(image.attrib["href"].split(",")[1])
    pixels = np.asarray(PIL.Image.open(io.BytesIO(data)).convert("L"))
    rows, columns = pixels.shape[0] // 2, pixels.shape[1] // 2
    assert pixels[:rows, :columns].min() == pixels[rows:, columns:].min() == 255
    assert max(pixels[rows:, :columns].min(), pixels[:rows, columns:].min()) < 150


def test_thousands_of_points_make_a_small_file():
    assert len(list(tree(GALLERY["scatter two"]).iter())) < 120
    assert len(draw(GALLERY["scatter two"], "svg").data) < 120_000


def test_png_takes_letters_that_the_typeface_lacks_from_an_installed_font(caplog):
    def picture(label):
        return draw(gallery.bars([label]), "png").data

    # matplotlib's own DejaVu has Georgian, and no font has an unassigned code point.
    assert picture("აბ") != picture("გდ")
    assert picture("\u0378") != picture("")
    assert caplog.records == []


def test_another_process_with_its_own_matplotlibrc_writes_the_same_bytes(tmp_path):
    (tmp_path / "matplotlibrc").write_text(OWN_SETTINGS)
    root = Path(__file__).parents[3]
    finished = subprocess.run(
        [sys.executable, "-W", "error", "-c", DRAW_ELSEWHERE],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(root), "PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
        check=True,
    )
    files = [draw(chart, kind).data for chart in EASY.values() for kind in ("svg", "png")]
    assert finished.stdout.split() == [hashlib.sha256(b"".join(files)).hexdigest(), "False"]
    assert [file.name for file in tmp_path.iterdir()] == ["matplotlibrc"]


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_a_chart_leaves_no_trace_on_the_next(kind, monkeypatch):
    names = np.random.default_rng(0).permutation([*GALLERY, *EASY])
    in_turn = [(name, draw(GALLERY[name], kind)) for name in names]
    monkeypatch.setattr(drawing, "_scratch", Figure)
    fresh = {name: draw(chart, kind) for name, chart in GALLERY.items()}
    assert [name for name, image in in_turn if image != fresh[name]] == []


def test_threads_draw_alike_and_leave_the_settings_alone():
    settings = matplotlib.rcParams.copy()
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda chart: draw(chart, "svg"), EASY.values()))
    assert images == [draw(chart, "svg") for chart in EASY.values()]
    assert dict.items(matplotlib.rcParams) == dict.items(settings)
