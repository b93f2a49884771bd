"""A sheet as SVG to place inline: no ids, no style sheet, no date, and text kept as text."""

import base64
import io
from html import escape

from matplotlib.backends.backend_svg import RendererSVG

from anova_report.explain.figures.painting import Bitmap, Painter
from anova_report.explain.figures.sheet import Box, Raster, Sheet, Text
from anova_report.explain.figures.typeface import FAMILY, REGULAR

_DOTS_PER_INCH = 240


def svg(sheet: Sheet, box: Box) -> bytes:
    body = io.StringIO()
    renderer = RendererSVG(box.width, box.height, body)  # type: ignore[no-untyped-call]
    # matplotlib opens with a prologue, a date and a `*` style rule that would restyle the page.
    renderer.writer.flush()  # type: ignore[no-untyped-call]
    body.seek(0)
    body.truncate()
    painter = Painter(renderer, box)
    for shape in sheet.shapes:
        if isinstance(shape, Raster):
            body.write(_image(shape, box))
        else:
            painter.paint(shape)
    body.writelines(_text(text, box) for text in sheet.texts)
    return f"{_opening(box)}{body.getvalue()}</svg>".encode()


def _opening(box: Box) -> str:
    width, height = f"{box.width:.0f}", f"{box.height:.0f}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt"'
        f' viewBox="0 0 {width} {height}" stroke-linejoin="round"'
        ' text-rendering="geometricPrecision"'
        f" font-family=\"'{FAMILY}',sans-serif\">\n"
    )


def _image(raster: Raster, box: Box) -> str:
    bitmap = Bitmap(raster.box, _DOTS_PER_INCH)
    bitmap.paint(raster)
    width, height = bitmap.pixels.width / bitmap.zoom, bitmap.pixels.height / bitmap.zoom
    x, y = raster.box.left - box.left, raster.box.bottom - height - box.top
    # PDF/A forbids interpolated images. WeasyPrint interpolates only under `auto`, while
    # browsers still smooth under `optimizeQuality`.
    return (
        f'<image x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}"'
        ' image-rendering="optimizeQuality"'
        f' href="data:image/png;base64,{base64.b64encode(bitmap.png(colours=128)).decode()}"/>\n'
    )


def _text(text: Text, box: Box) -> str:
    x, y, style = f"{text.x - box.left:.2f}", f"{text.y - box.top:.2f}", text.style
    attributes = f'x="{x}" y="{y}" font-size="{style.size:g}" fill="{style.colour}"'
    if style.face != REGULAR:
        attributes += f' font-weight="{style.face.weight}" font-style="{style.face.style}"'
    if text.align != "start":
        attributes += f' text-anchor="{text.align}"'
    if not text.upright:
        attributes += f' transform="rotate(-90 {x} {y})"'
    return f"<text {attributes}>{escape(text.content, quote=False)}</text>\n"
