"""The house style that the options name, checked: logo, accent colour, paper and templates."""

import re
from dataclasses import dataclass
from pathlib import Path

from anova_report.errors import InputError
from anova_report.options import Options


@dataclass(frozen=True)
class Logo:
    data: bytes
    media_type: str


@dataclass(frozen=True)
class House:
    accent: str
    paper: str
    logo: Logo | None
    templates: Path | None


def house_style(options: Options) -> House:
    logo = None if options.logo is None else _logo(Path(options.logo))
    templates = None if options.template is None else _templates(Path(options.template))
    return House(_accent(options.accent), options.paper, logo, templates)


def _accent(text: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise InputError(f'The accent "{text}" is not a colour. Write it as #RRGGBB, like #1f4e79.')
    return text.lower()


def _templates(folder: Path) -> Path:
    if not folder.is_dir():
        raise InputError(
            f'There is no template folder "{folder}". Name the folder that holds your '
            "report.html or custom.css."
        )
    return folder.resolve()


def _logo(path: Path) -> Logo:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f'The logo "{path}" cannot be read: {error.strerror}. Name a PNG, JPEG or SVG file.'
        ) from error
    media_type = "image/svg+xml" if _is_svg(data) else _raster_type(path)
    if media_type is None:
        raise InputError(f'The logo "{path}" is not a whole PNG, JPEG or SVG image. Name one.')
    return Logo(data, media_type)


def _is_svg(data: bytes) -> bool:
    from xml.etree import ElementTree

    try:
        return ElementTree.fromstring(data).tag == "{http://www.w3.org/2000/svg}svg"
    except (ElementTree.ParseError, ValueError):
        return False


def _raster_type(path: Path) -> str | None:
    from PIL import Image

    try:
        with Image.open(path, formats=["PNG", "JPEG"]) as image:
            image.load()
            return "image/png" if image.format == "PNG" else "image/jpeg"
    except (OSError, Image.DecompressionBombError):
        return None
