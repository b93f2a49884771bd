"""One HTML file that works offline."""

from pathlib import Path

from markupsafe import Markup

from anova_report.render.prepared import PreparedReport
from anova_report.render.templating import FONT_ADDRESSES, page
from anova_report.render.webfonts import web_font

_FRAME = Markup(
    '<iframe title="{title}" srcdoc="{page}" '
    'style="width: 100%; height: 80vh; min-height: 36rem; border: 1px solid #d0d7de"></iframe>'
)


def files(prepared: PreparedReport, path: Path) -> dict[Path, bytes]:
    return {path: _whole_page(prepared).encode()}


def framed(prepared: PreparedReport) -> str:
    return str(_FRAME.format(title=prepared.outline.document.title, page=_whole_page(prepared)))


def _whole_page(prepared: PreparedReport) -> str:
    # The fonts depend on the page's characters, so they go in last.
    text = page(prepared, "screen")
    characters = "".join(set(text))
    for face, marker in FONT_ADDRESSES.items():
        text = text.replace(f'url("{marker}")', f'url("{web_font(face, characters)}")', 1)
    return text
