"""The house style that the options name, checked: logo, accent colour, paper and templates."""

import re
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from anova_report.errors import InputError
from anova_report.explain.templating.template_folder import own_folder
from anova_report.options import Options


@dataclass(frozen=True)
class Logo:
    """`aspect` is its width over its height."""

    data: bytes
    media_type: str
    aspect: float


@dataclass(frozen=True)
class Branding:
    accent: str
    paper: str
    logo: Logo | None
    templates: Path | None


def branding(options: Options) -> Branding:
    logo = None if options.logo is None else _logo(Path(options.logo))
    return Branding(_accent(options.accent), options.paper, logo, own_folder(options.template))


def _accent(text: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise InputError(f'The accent "{text}" is not a colour. Write it as #RRGGBB, like #1f4e79.')
    return text.lower()


def _logo(path: Path) -> Logo:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f'The logo "{path}" cannot be read: {error.strerror}. Name a PNG, JPEG or SVG file.'
        ) from error
    logo = _vector_logo(data) or _raster_logo(data)
    if logo is None:
        raise InputError(f'The logo "{path}" is not a whole PNG, JPEG or SVG image. Name one.')
    return logo


def _vector_logo(data: bytes) -> Logo | None:
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError):
        return None
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        return None
    size = root.get("viewBox") or f"{root.get('width')} {root.get('height')}"
    # An SVG that names no size is 300 by 150.
    *_, width, height = 300.0, 150.0, *map(float, re.findall(r"\d*\.?\d+", size))
    return Logo(data, "image/svg+xml", width / height) if width and height else None


def _raster_logo(data: bytes) -> Logo | None:
    from PIL import Image

    try:
        with Image.open(BytesIO(data), formats=["PNG", "JPEG"]) as image:
            image.load()
            media_type = "image/png" if image.format == "PNG" else "image/jpeg"
            return Logo(data, media_type, image.width / image.height)
    except (OSError, Image.DecompressionBombError):
        return None
