"""Where the pages break."""

from dataclasses import replace
from functools import cache

import pytest

from anova_report import Report
from anova_report.explain.document import Code, Heading, Paragraph
from anova_report.options import Options
from anova_report.render.prose import for_screen
from tests.render import reports, samples
from tests.render.reading import blank_share, boxes, laid_out, pages

REPORTS = [reports.birthweight, reports.interaction, reports.awkward]
JOBS = [
    path.relative_to(reports.EXAMPLES).as_posix()
    for path in sorted(reports.EXAMPLES.glob("*/*.toml"))
    if "formula" in path.read_text(encoding="utf-8")
]


@cache
def pages_of(report) -> list:
    return laid_out(report().document, report().options)


def sections_on(page) -> list:
    return [box.element for box in boxes(page) if box.element_tag == "section"]


def stranded(page) -> bool:
    """Whether the page ends with a heading, a question or a caption, and not what it announces."""
    *_, last = (box for box in boxes(page) if type(box).__name__ == "LineBox")
    if any(box.position_y > last.position_y for box in boxes(page) if box.element_tag == "figure"):
        return False
    return last.element_tag in ("h2", "h3") or last.element.get("class") in ("question", "caption")


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize("job", JOBS)
def test_the_examples_have_no_half_empty_page_and_no_stranded_heading(job, paper):
    report = reports.example(job)
    *full, last = laid_out(report.document, replace(report.options, paper=paper))
    assert max(map(blank_share, full)) < 0.4
    assert blank_share(last) < 0.8
    assert not any(map(stranded, full))


@pytest.mark.parametrize("filler", range(20, 34, 2))
@pytest.mark.parametrize("length", [8, 16, 40])
def test_closing_code_leaves_no_scrap_on_the_last_page(filler, length):
    closing = (
        Heading("Again"),
        Paragraph("Run:"),
        Code("a\nb\nc", "shell"),
        Paragraph("Versions."),
    )
    in_r = (Paragraph("In R:"), Code("\n".join("x" * length), "r"))
    *full, last = laid_out(samples.document(*[Paragraph("A line.")] * filler, *closing, *in_r))
    assert blank_share(last) < 0.78
    assert all(blank_share(page) < 0.4 and not stranded(page) for page in full)


def test_that_test_notices_a_stranded_heading_and_a_hole(tmp_path):
    (tmp_path / "custom.css").write_text("h2 { break-after: page }")
    first, _ = laid_out(samples.document(samples.effects()), Options(template=tmp_path))
    assert (stranded(first), blank_share(first) > 0.5) == (True, True)


@pytest.mark.parametrize("report", REPORTS)
def test_the_running_header_names_the_section_that_the_page_starts_with(report):
    for page in pages_of(report)[1:]:
        [corner] = [b for b in page._page_box.children[1:] if b.at_keyword == "@top-right"]
        text = "".join(getattr(box, "text", "") for box in corner.descendants())
        assert text == sections_on(page)[0].get("data-heading")


def test_nothing_leaves_the_text_area_or_its_cell():
    for page in [*pages_of(reports.awkward), *laid_out(samples.hostile("中文" * 30))]:
        area, *inside = boxes(page)
        for box in inside:
            if hasattr(box, "text"):
                assert box.position_x + box.width <= area.position_x + area.width + 1, box.text
            if type(box).__name__ == "TableCellBox":
                assert all(line.width <= box.width + 1 for line in box.children)


def test_the_findings_alone_make_one_page():
    brief = Report(reports.birthweight().subject, section=["findings"])
    assert len(laid_out(brief.document)) == 1


def test_a_paragraph_taller_than_a_page_flows_on():
    document = samples.document(Paragraph("Word. " * 1500), samples.long(5))
    first, second = pages(samples.render(document, ".pdf"))
    assert (first.count("Word.") + second.count("Word."), "Level4" in second) == (1500, True)


def test_a_screen_ties_without_changing_the_text():
    assert for_screen("<b> 9\u00a0oz & 3") == '&lt;b&gt; <span class="tied">9 oz</span> &amp; 3'
