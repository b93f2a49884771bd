"""The way in to every format. A format's libraries load only when it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from anova_report.errors import InputError, suggestion
from anova_report.explain.templating.section_order import section_keys
from anova_report.options import Options
from anova_report.render.branding import branding
from anova_report.render.pango import require_pango
from anova_report.render.typeface import FACES

if TYPE_CHECKING:
    from anova_report.explain.document import Document
    from anova_report.render.prepared import PreparedReport

# Each of these modules has `files(prepared, path)`.
_MODULES = {
    ".pdf": "pdf",
    ".html": "html",
    ".docx": "word",
    ".xlsx": "excel",
    ".md": "markdown",
    ".pptx": "slides.deck",
    ".png": "figure_files",
    ".svg": "figure_files",
}
SUFFIXES = (*_MODULES, ".json")


def require(paths: Sequence[Path], options: Options) -> None:
    """Refuse, before any analysis, what could not be rendered after it."""
    suffixes = require_suffixes(paths)
    branding(options)
    section_keys(replace(options, text={}))
    require_rows(paths, options)
    if ".pdf" in suffixes:
        require_pango()
    if ".pptx" in suffixes:
        import_module(f"{__package__}.slides.master").master(branding(options))


def require_rows(paths: Sequence[Path], options: Options) -> None:
    if not options.rows:
        return
    if options.private:
        raise InputError("--rows shows every row, and --private none. Leave one of them out.")
    if Path(options.rows).suffix.lower() not in (".csv", ".xlsx", ".parquet"):
        raise InputError(f'--rows writes .csv, .xlsx or .parquet, not "{options.rows}".')
    if Path(options.rows).resolve() in map(Path.resolve, paths):
        raise InputError(f"--rows and an output both name {options.rows}. Give each its own name.")
    if options.weight_kind == "counts":
        raise InputError("With --weight-kind counts a row stands for many, so leave out --rows.")


def require_suffixes(paths: Sequence[Path]) -> list[str]:
    return [_suffix(path) for path in paths]


def warm_up(paths: Sequence[Path], options: Options) -> None:
    """Do ahead of time what rendering these would do whatever the document."""
    require(paths, options)  # Without Pango, loading WeasyPrint prints its own advice.
    import_module("anova_report.render.figures.drawing")
    for path in paths:
        _module(path)
    suffixes = set(require_suffixes(paths))
    if suffixes & {".html", ".pdf"}:
        from anova_report.render.templating import compile_page

        compile_page(branding(options).templates)
    if ".html" in suffixes:
        from anova_report.render.webfonts import web_font

        for face in FACES:
            web_font(face, "")


def render(document: "Document", paths: Sequence[Path], options: Options) -> dict[Path, bytes]:
    """The bytes for each path, and for the figures that go beside one."""
    require(paths, options)
    prepared = _prepared(document, options)
    files: dict[Path, bytes] = {}
    for path in paths:
        module = _module(path)
        files |= module.files(prepared, path) if module else {path: prepared.results}
    return files


def terminal(document: "Document", template: str | None = None) -> str:
    """The findings and the main tables as plain text."""
    from anova_report.render.outline import outline
    from anova_report.render.terminal import summary

    return summary(outline(document, template))


def notebook(document: "Document", options: Options) -> str:
    """The HTML report in a frame, which keeps its styles and the notebook's apart."""
    from anova_report.render.html import framed

    return framed(_prepared(document, options))


def _suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        hint = suggestion(suffix, SUFFIXES, "suffixes")
        raise InputError(f'The suffix of "{path}" names no format of report. {hint}')
    return suffix


def _prepared(document: "Document", options: Options) -> "PreparedReport":
    from anova_report.render.outline import outline
    from anova_report.render.prepared import PreparedReport

    return PreparedReport(outline(document, options.template), branding(options))


def _module(path: Path) -> ModuleType | None:
    name = _MODULES.get(_suffix(path))
    return import_module(f"{__package__}.{name}") if name else None
