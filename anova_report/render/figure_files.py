"""The figures alone: the first at the path that is named, and the others beside it."""

from pathlib import Path

from markupsafe import escape

from anova_report.errors import InputError
from anova_report.explain.document import Figure
from anova_report.render.prepared import PreparedReport
from anova_report.render.typeface import FAMILY, REGULAR, SEMIBOLD
from anova_report.render.webfonts import web_font


def files(prepared: PreparedReport, path: Path) -> dict[Path, bytes]:
    outline, is_svg = prepared.outline, path.suffix.lower() == ".svg"
    if not outline.figures:
        raise InputError(f"This report has no figure to write to {path}. Leave that output out.")
    others = (path.with_stem(f"{path.stem}-{outline.anchor(each)}") for each in outline.figures[1:])
    return {
        place: _svg(prepared, figure) if is_svg else prepared.image(figure, "png").data
        for place, figure in zip((path, *others), outline.figures, strict=True)
    }


def _svg(prepared: PreparedReport, figure: Figure) -> bytes:
    """With what a page would have given it: a title, the typeface and a white ground."""
    opening, body = prepared.image(figure, "svg").data.decode().split(">", 1)
    faces = "".join(
        f"@font-face {{ font-family: '{FAMILY}'; font-weight: {face.weight}; "
        f"src: url({web_font(face, body)}); }}"
        for face in (REGULAR, SEMIBOLD)
    )
    head = f"<title>{escape(figure.alt)}</title><style>{faces}</style>"
    return f'{opening}>{head}<rect width="100%" height="100%" fill="#fff"/>{body}'.encode()
