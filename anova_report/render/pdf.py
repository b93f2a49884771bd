"""A tagged PDF/A-3a with the results file attached, set by WeasyPrint."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.request import DataHandler, Request

import weasyprint
from weasyprint.urls import URLFetcher, URLFetcherResponse

from anova_report.errors import AnovaReportError, InputError
from anova_report.render.edition import Edition
from anova_report.render.floats import arranged
from anova_report.render.heights import TEXT_HEIGHTS
from anova_report.render.pages import Plan
from anova_report.render.templating import FONT_ADDRESSES, page

_LOGGER = logging.getLogger(__name__)


def files(edition: Edition, path: Path) -> dict[Path, bytes]:
    fetcher = ClosedFetcher()
    with _errors() as errors, warnings.catch_warnings():
        # WeasyPrint 70 leaves its own colour profile for the garbage collector to close.
        warnings.filterwarnings("ignore", r"unclosed file.*\.icc", ResourceWarning)
        pages = lay_out(edition, fetcher)
        data = pages.write_pdf(pdf_variant="pdf/a-3a", attachments=[_results(edition)])
    _refuse_incomplete(fetcher.refused, errors)
    _name_missing_characters(pages, path)
    return {path: data}


def lay_out(edition: Edition, fetcher: "ClosedFetcher") -> Any:
    """By the plan, unless a house style may have changed the sizes, or a page runs over."""
    outline, plan = arranged(edition, TEXT_HEIGHTS[edition.house.paper])

    def document(plan: Plan) -> Any:
        text = page(replace(edition, outline=outline), "print", plan)
        return weasyprint.HTML(string=text, url_fetcher=fetcher).render()

    if edition.house.templates is None:
        planned = document(plan)
        if len(planned.pages) == plan.pages:
            return planned
    return document(Plan())


class ClosedFetcher(URLFetcher):  # type: ignore[misc]
    """Serves the typeface and data: addresses, and opens no other file and no connection."""

    def __init__(self) -> None:
        # The parent's set-up is skipped: it only builds network handlers, and loads certificates.
        self._fail_on_errors = False
        self.refused: list[str] = []

    def fetch(self, url: str, headers: object = None) -> Any:
        for face, address in FONT_ADDRESSES.items():
            if url == address:
                return URLFetcherResponse(url, face.path.read_bytes())
        if url.startswith("data:"):
            response = DataHandler().data_open(Request(url))
            return URLFetcherResponse(url, response, response.headers)
        self.refused.append(url)
        raise ValueError("not part of the report")


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if threading.get_ident() == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def _errors() -> Iterator[list[str]]:
    """WeasyPrint only logs a picture that it cannot draw, and goes on without it."""
    collector = _Collector()
    weasyprint.LOGGER.addHandler(collector)
    try:
        yield collector.messages
    finally:
        weasyprint.LOGGER.removeHandler(collector)


def _results(edition: Edition) -> Any:
    created = edition.outline.created
    return weasyprint.Attachment(
        file_obj=BytesIO(edition.results),
        url_fetcher=ClosedFetcher(),
        name="results.json",
        description="Every number in this report, unrounded",
        created=created,
        modified=created,
        relationship="Data",
    )


def _refuse_incomplete(refused: list[str], errors: list[str]) -> None:
    if refused:
        raise InputError(
            f'The template or the logo points to "{refused[0]}", and a report fetches nothing. '
            'Put the file in the template folder and write {{ asset("NAME") }} for its address.'
        )
    if errors:
        raise AnovaReportError(f"The PDF would be incomplete. WeasyPrint says: {errors[0][:300]}")


def _name_missing_characters(pages: Any, path: Path) -> None:
    missing = sorted({point for font in pages.fonts.values() for point in font.missing})
    if missing:
        names = ", ".join(f"{chr(point)} (U+{point:04X})" for point in missing[:10])
        more = f" and {len(missing) - 10:,} more" if len(missing) > 10 else ""
        _LOGGER.warning(
            "No installed font has %s%s, so %s shows a box instead. Install a font for that "
            "script, such as one of the Noto family.",
            names,
            more,
            path.name,
        )
