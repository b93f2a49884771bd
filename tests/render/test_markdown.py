from urllib.parse import unquote

from lxml import html
from markdown_it import MarkdownIt

from anova_report.explain.document import Paragraph
from tests.render import samples


def parsed(files: dict[str, bytes]) -> html.HtmlElement:
    return html.fromstring(MarkdownIt("commonmark").enable("table").render(files[".md"].decode()))


def texts(page: html.HtmlElement, path: str) -> list[str]:
    return [element.text_content() for element in page.xpath(path)]


def test_tables_keep_their_values_and_groups(realistic):
    page = parsed(realistic)
    assert texts(page, "//table[1]//th")[1:4] == [
        "df",
        "Sequential: Sum of squares",
        "Sequential: F",
    ]
    assert texts(page, "//table[1]//tr[1]/td")[:5] == [
        "Height",
        "1",
        "16,093.3",
        "53.27",
        "< 0.001",
    ]
    assert texts(page, "//h2")[2:] == ["3. Can it be trusted?", "Appendix"]


def test_figures_lie_beside_the_file(realistic):
    names = [unquote(source) for source in parsed(realistic).xpath("//img/@src")]
    assert names == ["my report-figure-1.png", "my report-figure-2.png"]
    assert all(realistic[name].startswith(b"\x89PNG") for name in names)


def test_text_stays_text(hostile):
    page, everything = parsed(hostile), " ".join(samples.TRICKS)
    assert texts(page, "//h1") == texts(page, "//h3") == [everything]
    assert texts(page, "//table[1]//td[1]") == [*samples.TRICKS, r"\x1b[31mred\x00"]
    assert texts(page, "//pre") == [f"```\n{everything}\n\\x1b[2J\n"]
    assert set(page.xpath("//a/@href")) == {"a%20b%231.html"}


def test_a_paragraph_opens_no_list_or_quotation():
    starts = ["1. one", "2) two", "- dash", "+ plus", "> more", "# hash", "---", "1.5 oz"]
    page = parsed(samples.render(samples.document(*map(Paragraph, starts)), ".md"))
    assert texts(page, "./p")[-len(starts) :] == starts
