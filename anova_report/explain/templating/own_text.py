"""The user's own paragraphs: whole sections, `at_start` and `at_end` of others, and --text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from anova_report.errors import InputError, suggestion
from anova_report.explain.document import Document, Paragraph, Section
from anova_report.explain.numbering import numbering
from anova_report.explain.templating.sentences import Sentences, capital, read_template, tidy
from anova_report.explain.templating.template_folder import blaming

# Only the file's own blank lines part paragraphs, and not those that its tags leave behind.
_BLANK_LINE = re.compile(r"(?<=\n)[ \t]*(?=\n)")
_PARAGRAPH_BREAK = "\u2029"


def empty_section(key: str) -> Section:
    """Holds the place and the number of a user's section, so that any text can refer to it."""
    return Section(key, capital(re.sub("[-_]", " ", key)), "", ())


def with_own_text(document: Document, say: Sentences, files: Mapping[str, str]) -> Document:
    """`files` hold Markdown, by section."""
    document, by_key = _from_templates(document, say), {k.lower(): files[k] for k in files}
    sections = (_with_file(each, by_key.get(each.key.lower())) for each in document.sections)
    return replace(document, sections=tuple(sections))


def _with_file(section: Section, file: str | None) -> Section:
    """It opens a section, but follows the findings, which must lead with their answer."""
    if file is None:
        return section
    from anova_report.explain.templating.markdown_text import markdown_blocks  # Slow to import.

    own = markdown_blocks(file, section.key)
    blocks = (*section.blocks, *own) if section.key == "findings" else (*own, *section.blocks)
    return replace(section, blocks=blocks)


def _from_templates(document: Document, say: Sentences) -> Document:
    if say.folder is None:
        return document
    environment = say.environment.overlay(loader=jinja2.FunctionLoader(_marked))
    names = _names(document, say)
    sections = []
    for section in document.sections:
        path = say.folder / "text" / f"{section.key}.jinja"
        if path.is_file():
            with blaming(say.folder):
                section = _filled(section, environment.get_template(str(path)).make_module(names))
        sections.append(section)
    return replace(document, sections=tuple(sections))


def _marked(path: str) -> tuple[str, str, None]:
    return _BLANK_LINE.sub(_PARAGRAPH_BREAK, read_template(Path(path))), path, None


def _filled(section: Section, module: Any) -> Section:
    def text(macro: str) -> str:
        return str(getattr(module, macro, str)())

    if section.blocks:
        if str(module).strip():
            raise InputError(
                f"The template text/{section.key}.jinja has text outside its macros. To add to a "
                "built-in section, put it in {% macro at_start() %} or {% macro at_end() %}."
            )
        blocks = (*_paragraphs(text("at_start")), *section.blocks, *_paragraphs(text("at_end")))
        return replace(section, blocks=blocks)
    title, question = (
        tidy(text(each).replace(_PARAGRAPH_BREAK, " ")) for each in ("title", "question")
    )
    return Section(section.key, title or section.title, question, _paragraphs(str(module)))


def _paragraphs(text: str) -> tuple[Paragraph, ...]:
    texts = filter(None, map(tidy, text.split(_PARAGRAPH_BREAK)))
    return tuple(Paragraph(each, role="own") for each in texts)


def _names(document: Document, say: Sentences) -> dict[str, object]:
    """What the user's paragraphs can use."""
    numbers = numbering(document.sections)
    titles = {section.key: section.title for section in document.sections}
    labels = {
        "table": _labels(numbers.tables, say.layout.table),
        "figure": _labels(numbers.figures, say.layout.figure),
        "section": titles | _labels(numbers.sections, say.layout.section),
    }
    return {
        **say.names,
        "results": document.results,
        **{kind: partial(_reference, kind, each) for kind, each in labels.items()},
        **{f"{kind}s": list(each) for kind, each in labels.items()},
    }


def _labels(numbers: Mapping[str, str], label: Callable[..., str]) -> dict[str, str]:
    return {key: label(number=number) for key, number in numbers.items() if number}


def _reference(kind: str, labels: Mapping[str, str], key: str) -> str:
    if key not in labels:
        hint = suggestion(key, labels, f"{kind}s") if labels else "It has none."
        raise jinja2.TemplateError(
            f'this report has no {kind} "{key}". {hint} Where only some reports have it, '
            f'write {{% if "{key}" in {kind}s %}}'
        )
    return labels[key]
