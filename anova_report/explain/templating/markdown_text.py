"""A Markdown file as blocks. HTML in it is text, and an image is its description."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from anova_report.errors import InputError
from anova_report.explain.document import (
    Block,
    Cell,
    Head,
    Heading,
    ItemList,
    Paragraph,
    Row,
    Table,
    TextRun,
)

# Any other address would lead nowhere, or to a program, once the report has been sent.
_LINKS = ("https://", "http://", "mailto:")


def markdown_blocks(file: str, section: str) -> tuple[Block, ...]:
    try:
        text = Path(file).expanduser().read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"--text cannot read {file}: {error.strerror}. Check its path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"--text takes Markdown in UTF-8. Save {file} as that.") from error
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(text)
    return tuple(_blocks(SyntaxTreeNode(tokens).children, section))


def _blocks(nodes: Sequence[SyntaxTreeNode], section: str) -> Iterator[Block]:
    for node in nodes:
        match node.type:
            case "heading":
                yield Heading(_paragraph(node).text, role="own")
            case "table":
                yield _table(node, section)
            case "blockquote":
                yield from _blocks(node.children, section)
            case _:
                yield from _prose(node)


def _prose(node: SyntaxTreeNode) -> Iterator[Paragraph | ItemList]:
    match node.type:
        case "bullet_list" | "ordered_list":
            start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            yield ItemList(tuple(tuple(_prose(item)) for item in node.children), start)
        case "fence" | "code_block":
            for line in filter(str.strip, node.content.splitlines()):
                yield Paragraph(line, role="own", runs=(TextRun(line, code=True),))
        case "inline":
            yield _paragraph(node)
        case _:
            for child in node.children:
                yield from _prose(child)


def _table(node: SyntaxTreeNode, section: str) -> Table:
    first, *lines = (line.children for part in node.children for line in part.children)
    heads = (Head(_paragraph(c).text, "right" in str(c.attrs.get("style"))) for c in first)
    rows = (Row(tuple(Cell(_paragraph(cell).text) for cell in line)) for line in lines)
    key = f"text-{section}-{node.map and node.map[0] + 1}"
    return Table(key, "", tuple(heads), tuple(rows), role="own")


def _paragraph(node: SyntaxTreeNode) -> Paragraph:
    """Its plain text spells out each address, for the formats that have no links."""
    runs = tuple(_runs(node, TextRun("")))
    text = ""
    for run, following in zip(runs, (*runs[1:], TextRun("")), strict=False):
        text += run.text
        if run.link not in ("", following.link) and not text.endswith(run.link):
            text += f" ({run.link})"
    return Paragraph(text, role="own", runs=runs)


def _runs(node: SyntaxTreeNode, look: TextRun) -> Iterator[TextRun]:
    match node.type:
        case "text" | "text_special" | "code_inline" if node.content:
            yield replace(look, text=node.content, code=node.type == "code_inline")
        case "softbreak" | "hardbreak":
            yield replace(look, text=" ")
        case "strong":
            look = replace(look, bold=True)
        case "em":
            look = replace(look, italic=True)
        case "link" if str(node.attrs["href"]).lower().startswith(_LINKS):
            look = replace(look, link=str(node.attrs["href"]))
    for child in node.children:
        yield from _runs(child, look)
