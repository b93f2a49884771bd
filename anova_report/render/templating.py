"""Fill the templates, taking each from the user's folder if it is there."""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import cache, partial
from math import isfinite
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from anova_report.errors import InputError
from anova_report.explain.document import Figure
from anova_report.explain.templating.template_folder import SHIPPED, blaming
from anova_report.render import palette, prose
from anova_report.render.grid import PAGE, SCREEN, grids, length
from anova_report.render.prepared import PreparedReport
from anova_report.render.typeface import FACES, FAMILY

FONT_ADDRESSES = {face: f"typeface:{face.path.name}" for face in FACES}


def fill(name: str, prepared: PreparedReport, context: Mapping[str, object]) -> str:
    """A template, given what every template knows and the context of its own format."""
    folder = prepared.branding.templates
    with blaming(folder):
        return _environment(folder).get_template(name).render({**_shared(prepared), **context})


def page(prepared: PreparedReport, medium: Literal["screen", "print"]) -> str:
    """The report as HTML, with the typeface at FONT_ADDRESSES."""
    logo = prepared.branding.logo
    context = {
        "medium": medium,
        "logo": logo and data_url(logo.data, logo.media_type),
        "fonts": FONT_ADDRESSES,
        "grids": partial(grids, room=PAGE if medium == "print" else SCREEN),
        "prose": prose.breakable if medium == "print" else prose.for_screen,
        "image": lambda figure, kind="svg": prepared.image(figure, kind),
        "svg": partial(_svg, prepared),
        "asset": partial(_asset, prepared.branding.templates),
    }
    return fill("report.html", prepared, context)


def compile_page(folder: Path | None) -> None:
    for name in ("report.html", "base.html", "parts.html", "report.css"):
        _environment(folder).get_template(name)


def data_url(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def _shared(prepared: PreparedReport) -> dict[str, object]:
    return {
        "document": prepared.outline.document,
        "outline": prepared.outline,
        "results": prepared.outline.document.results,
        "layout": prepared.outline.say.layout,
        "slots": _slots,
        "family": FAMILY,
        "paper": prepared.branding.paper,
        "accent": prepared.branding.accent,
        "tint": palette.blend(prepared.branding.accent, palette.WHITE, 0.94),
    }


@cache
def _environment(folder: Path | None) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, SHIPPED] if folder else [SHIPPED]),
        autoescape=jinja2.select_autoescape(disabled_extensions=["css", "js"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    environment.filters["colour"] = palette.colour
    environment.filters["finite"] = lambda number: number if isfinite(number) else None
    environment.filters["multiple"] = jinja2.pass_context(
        lambda context, exponent: context["document"].notation.multiple(exponent)
    )
    environment.filters["cell_length"] = length
    environment.filters["css_string"] = _css_string
    environment.filters["kept"] = _kept
    environment.filters["href"] = quote
    environment.filters["breakable"] = prose.breakable
    return environment


def _svg(
    prepared: PreparedReport, figure: Figure, kind: Literal["svg", "narrow"] = "svg"
) -> Markup:
    """The drawing as an element. Inline, it can use the page's typeface, as an <img> cannot."""
    text = prepared.image(figure, kind).data.decode()
    opening = re.search(r"<svg\b[^>]*", text)
    assert opening is not None
    title = Markup(' role="img"><title>{}</title').format(figure.alt)
    return Markup(opening[0]) + title + Markup(text[opening.end() :])


def _asset(folder: Path | None, name: str) -> str:
    """A file of the template folder, as an address that carries its content."""
    path = folder and (folder / name).resolve()
    if not (folder and path and path.is_relative_to(folder) and path.is_file()):
        raise jinja2.TemplateError(f'asset("{name}") is not a file in the template folder')
    return data_url(path.read_bytes(), mimetypes.guess_type(name)[0] or "application/octet-stream")


def _slots(macro: Callable[..., str], *names: str) -> list[tuple[str, bool]]:
    """A macro's words, and between them the names of the facts that a format fills in itself."""
    parts = macro(**{name: f"\0{name}\0" for name in names}).split("\0")
    return [(part, index % 2 == 1) for index, part in enumerate(parts) if part]


def _css_string(text: str) -> str:
    return '"' + re.sub(r"[^\w ]", lambda match: f"\\{ord(match[0]):06x} ", text) + '"'


def _kept(content: Markup, key: str) -> Markup:
    """By now the sections are numbered and listed, so it is too late to drop one."""
    if not re.sub("<[^>]*>", "", content).strip():
        raise InputError(
            f'The "section" block of report.html drops "{key}", which would leave gaps in the '
            "numbers. List the sections that you want in the template folder's outline.toml "
            'instead, like: sections = ["findings", "effects", "appendix"]'
        )
    return content
