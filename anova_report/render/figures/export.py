"""A figure as PNG, or as SVG that can stand inline beside others and in a PDF/A."""

import io
import math
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure

from anova_report.render.figures.canvas import Box
from anova_report.render.measure import ems
from anova_report.render.typeface import FAMILY, REGULAR, SEMIBOLD

_DOTS_PER_INCH = 240
_STACKED_GAP = 8.0
_STYLE = re.compile(r'style="([^"]*)"')
# Digits past a hundredth of a point, and turns through no angle.
_NEEDLESS = re.compile(r'(?<=\.\d\d)\d+(?=[ ",)])| transform="rotate\(-?0 [^"]*"')
_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{0}pt" height="{1}pt"'
    ' viewBox="0 0 {0} {1}" stroke-linejoin="round" text-rendering="geometricPrecision"'
    " font-family=\"'{2}',sans-serif\">\n{3}</svg>"
)


@dataclass(frozen=True)
class Image:
    """A file's bytes, and the size in inches at which its text prints at 8 to 9 points.

    `stacked` has the same plots one above the other, for a phone.
    """

    data: bytes
    width: float
    height: float
    stacked: "Image | None" = None


def png(figure: Figure) -> Image:
    figure.set_dpi(_DOTS_PER_INCH)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    picture = PIL.Image.frombytes("RGBA", size, pixels).convert("RGB")
    return Image(_saved(picture), *figure.get_size_inches().tolist())


def svg(figure: Figure, parts: Sequence[Box]) -> Image:
    """With no ids and no style sheet, which would be shared with the page."""
    plots = _plots(figure)
    whole = _document("".join(plots), *(72 * figure.get_size_inches()).round())
    if len(plots) < 2:
        return whole
    body, top, width = "", 0.0, max(part.width for part in parts)
    for plot, part in zip(plots, parts, strict=True):
        shift = f"{width / 2 - part.middle:.2f} {top - part.top:.2f}"
        body += f'<g transform="translate({shift})">{plot}</g>'
        top += part.height + _STACKED_GAP
    return replace(whole, stacked=_document(body, width, top - _STACKED_GAP))


def _document(body: str, width: float, height: float) -> Image:
    width, height = math.ceil(width), math.ceil(height)
    return Image(_SVG.format(width, height, FAMILY, body).encode(), width / 72, height / 72)


def _plots(figure: Figure) -> list[str]:
    """The elements of each Axes."""
    figure.set_dpi(72)
    text, (width, height) = io.StringIO(), figure.get_size_inches()
    vectors = _InlineRenderer(72 * width, 72 * height, text)  # type: ignore[no-untyped-call]
    renderer: Any = MixedModeRenderer(  # type: ignore[no-untyped-call]
        figure, width, height, _DOTS_PER_INCH, vectors
    )
    plots = []
    for axes in filter(Axes.get_visible, figure.axes):
        for tick in (*axes.xaxis.majorTicks, *axes.yaxis.majorTicks):
            tick.label1.set_in_layout(False)  # Or each is measured twice.
        start = text.tell()
        axes.draw(renderer)
        plots.append(re.sub(r"<(?:path|text) [^>]+>", _plain_tag, text.getvalue()[start:]))
    return plots


def _plain_tag(tag: re.Match[str]) -> str:
    text = _STYLE.sub(lambda style: _attributes(style[1]), " ".join(tag[0].split()))
    return _NEEDLESS.sub("", text)


@lru_cache(maxsize=256)
def _attributes(style: str) -> str:
    """WeasyPrint reads attributes much faster than CSS. Text takes the family of the page."""
    pairs = re.findall(r"([\w-]+): ([^;]+)", style)
    return " ".join(f'{name}="{value}"' for name, value in pairs if name != "font-family")


class _Unclipped(GraphicsContextBase):
    """Nothing reaches past its limits, and each clipping path would need an id."""

    def set_clip_rectangle(self, rectangle: object) -> None:
        pass


class _InlineRenderer(RendererSVG):
    # The plain versions draw each mark in place, where these would refer to it by an id.
    draw_markers = RendererBase.draw_markers
    draw_path_collection = RendererBase.draw_path_collection
    open_group = RendererBase.open_group
    close_group = RendererBase.close_group

    def new_gc(self) -> GraphicsContextBase:
        return _Unclipped()

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        """As the layout measured it, whatever fonts are installed."""
        face = SEMIBOLD if prop.get_weight() == SEMIBOLD.weight else REGULAR
        return prop.get_size() * ems(s, face), 0.64 * prop.get_size(), 0.0

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        """On white and in few colours, at a fifth of the bytes. Clouds lie under all else."""
        layer = PIL.Image.fromarray(im[::-1])
        cloud = PIL.Image.new("RGB", layer.size, "white")
        cloud.paste(layer, mask=layer)
        reduced = cloud.quantize(128, PIL.Image.Quantize.FASTOCTREE)
        # White is averaged with its neighbours, which would show as a tinted box on the page.
        palette = np.array(reduced.getpalette(), dtype=np.uint8).reshape(-1, 3)
        palette[palette.min(axis=1) >= 248] = 255
        reduced.putpalette(palette.tobytes())
        width, height = (72 * pixels / _DOTS_PER_INCH for pixels in layer.size)
        place = {"x": x, "y": self.height - y - height, "width": width, "height": height}
        attributes = {name: f"{value:.2f}" for name, value in place.items()}
        attributes["href"] = f"data:image/png;base64,{b64encode(_saved(reduced)).decode()}"
        # PDF/A forbids interpolated images. WeasyPrint interpolates only under `auto`, while
        # browsers still smooth under `optimizeQuality`.
        attributes["image-rendering"] = "optimizeQuality"
        self.writer.element("image", attrib=attributes)  # type: ignore[no-untyped-call]


def _saved(image: PIL.Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "png", compress_level=3, dpi=(_DOTS_PER_INCH,) * 2)
    return file.getvalue()
