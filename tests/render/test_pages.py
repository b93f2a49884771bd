"""Where the pages break."""

from functools import cache

import pytest

from anova_report import Report
from anova_report.explain.document import Paragraph
from anova_report.render import formats
from anova_report.render.floats import arranged
from anova_report.render.galley import Galley, Slug
from anova_report.render.heights import TEXT_HEIGHTS, line_count
from anova_report.render.pages import plan
from anova_report.render.prose import for_screen, tied
from tests.render import reports, samples
from tests.render.reading import blank_share, boxes, laid_out, pages

REPORTS = [reports.birthweight, reports.interaction, reports.awkward]


@cache
def pages_of(report) -> list:
    return laid_out(report().document, report().options)


def sections_on(page) -> list:
    return [box.element for box in boxes(page) if box.element_tag == "section"]


@pytest.mark.parametrize("report", REPORTS)
def test_predicted_heights_are_never_too_small_and_seldom_too_large(report):
    edition = formats._edition(report().document, report().options)
    outline, planned = arranged(edition, TEXT_HEIGHTS[report().options.paper])
    slugs = Galley(edition).slugs(outline.document.sections)
    heights = []
    for slug in slugs:
        place = planned.places[slug.key]
        if place.starts_page:
            heights.append(slug.repeated)
        heights[-1] += place.gap + slug.height - place.shrink
    room = TEXT_HEIGHTS[report().options.paper]
    actual = [room * (1 - blank_share(page)) for page in pages_of(report)]
    excess = sorted(ours - theirs for ours, theirs in zip(heights, actual, strict=True))
    assert excess[0] > -3
    assert excess[len(excess) // 2] < 20


@pytest.mark.parametrize("report", REPORTS)
def test_no_page_has_a_hole_and_the_geometry_is_on_one(report):
    assert max(map(blank_share, pages_of(report)[1:-1])) < 0.3
    keys = [section.get("id") for page in pages_of(report) for section in sections_on(page)]
    assert keys.count("geometry") == 1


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


def test_blank_is_shared_between_pages():
    slugs = [Slug((n,), height) for n, height in enumerate([500, 190, 400, 600])]
    places = plan(slugs, 703).places
    assert [place.starts_page for place in places.values()] == [True, True, False, True]


def test_gaps_open_and_figures_shrink_to_fill_a_page():
    loose = [Slug((0,), 600), Slug((1,), 90, stretch=(20, 0)), Slug((2,), 600)]
    assert plan(loose, 703).places[1,].gap == pytest.approx(10)
    tight = plan([Slug((0,), 500), Slug((1,), 210, shrink=20)], 703)
    assert (tight.pages, tight.places[1,].shrink) == (1, pytest.approx(10))


@pytest.mark.parametrize(
    ("text", "count"), [("", 1), ("00 00", 1), ("00 00 00", 2), ("0" * 13, 3), ("中文" * 4, 3)]
)
def test_lines_are_counted(text, count):
    assert line_count(text, 3.0) == count


@pytest.mark.parametrize(
    "expected",
    [
        "from 18.31~oz to −7.1~oz²",
        "Type~III (p~<~0.001), r~=~−0.06",
        "1.2~×~10⁻⁹~m and 165.18~billion~dollars",
        "463 and 724~births, x1 goes with 95%~interval",
    ],
)
def test_a_number_is_tied_to_its_unit(expected):
    assert tied(expected.replace("~", " ")) == expected.replace("~", "\u00a0")


def test_a_screen_ties_without_changing_the_text():
    assert for_screen("<b> 9 oz & 3") == '&lt;b&gt; <span class="tied">9 oz</span> &amp; 3'
