"""A document made ready for any format: its text harmless and its parts numbered."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import UTC, datetime
from typing import Any

from anova_report.explain.document import Block, Code, Document, Figure, Section, Table
from anova_report.explain.numbering import Numbering, numbering
from anova_report.explain.templating.sentences import Sentences, load_sentences
from anova_report.explain.wording.notation import Notation, Number, Range
from anova_report.render.digits import written

# Control characters drive terminals and are illegal in XML, direction overrides reorder
# their neighbours, and lone surrogates cannot be encoded.
_HARMFUL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_BREAKS = re.compile(r"\r\n|[\n\t]")


@dataclass(frozen=True)
class Outline:
    document: Document
    numbering: Numbering
    say: Sentences

    @property
    def numbers(self) -> Mapping[str, str]:
        """By a section's key."""
        return self.numbering.sections

    def number(self, block: Table | Figure) -> str:
        numbers = self.numbering.tables if isinstance(block, Table) else self.numbering.figures
        return numbers[block.key]

    def label(self, block: Table | Figure) -> str:
        """Such as "Table 2", or nothing for a table without a caption."""
        label = self.say.layout.table if isinstance(block, Table) else self.say.layout.figure
        return self.number(block) and label(number=self.number(block))

    def anchor(self, block: Table | Figure) -> str:
        """A name fit for a link or a file, whatever the key and the language."""
        if number := self.number(block):
            return f"{type(block).__name__.lower()}-{number}"
        return f"list-{list(self.numbering.tables).index(block.key) + 1}"

    def heading(self, section: Section) -> str:
        number = self.numbers[section.key]
        return f"{number}. {section.title}" if number else section.title

    @property
    def created(self) -> datetime:
        """The time for a file's properties, which is in UTC whatever zone the machine is in."""
        created = self.document.created
        return created.astimezone(UTC) if created.tzinfo else created.replace(tzinfo=UTC)

    @property
    def date(self) -> str:
        created = self.document.created
        return self.say.layout.date(day=created.day, month=created.month, year=str(created.year))

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.document.author, self.date]))

    @property
    def wordy(self) -> bool:
        """Whether the title and subtitle need smaller type, to leave page 1 to the findings."""
        return len(self.document.title) + len(self.document.subtitle) > 150

    @property
    def tables(self) -> list[Table]:
        return [block for block in _blocks(self.document) if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in _blocks(self.document) if isinstance(block, Figure)]


def outline(document: Document, template: str | None = None) -> Outline:
    say = load_sentences(template)
    document = _made_harmless(replace(document, notation=say.notation), say.notation)
    return Outline(document, numbering(document.sections), say)


def harmless(text: str) -> str:
    r"""The text with each character that would act, not show, spelt out as in `\x1b`."""
    return _HARMFUL.sub(lambda match: ascii(match[0])[1:-1], text)


def _blocks(document: Document) -> Iterator[Block]:
    for section in document.sections:
        yield from section.blocks


def _made_harmless(part: Any, notation: Notation) -> Any:
    """A copy of nested records with numbers written, and all text but code on one line."""
    if part is None or isinstance(part, float | int):
        return part
    if isinstance(part, Number | Range):
        return written(part, notation)
    if isinstance(part, str):
        return harmless(_BREAKS.sub(" ", part))
    if isinstance(part, Code):
        return replace(part, text=harmless(part.text))
    if isinstance(part, tuple):
        return tuple(_made_harmless(each, notation) for each in part)
    if is_dataclass(part) and not isinstance(part, type):
        values = {
            field.name: _made_harmless(getattr(part, field.name), notation)
            for field in fields(part)
        }
        return type(part)(**values)
    return part
