"""The report's words: the macros in templates/text, any of which a user's folder may replace."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context, Macro

from anova_report.errors import InputError, suggestion
from anova_report.explain.charts import Chart
from anova_report.explain.document import (
    Block,
    Figure,
    Paragraph,
    ParagraphRole,
    Row,
    Section,
    Table,
)
from anova_report.explain.tables import Items, arranged, row
from anova_report.explain.templating.compiled import CompiledSentences
from anova_report.explain.templating.template_folder import SHIPPED, blaming, own_folder, settings
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Notation, Number, Range

NO_BREAK = "\u00a0"

# A user's paragraphs around a built-in section, which own_text.py renders.
_ADDITIONS = {"at_start", "at_end"}

_ROUNDING_FILTERS: dict[str, Callable[..., Number]] = {
    "percent": numbers.percent,
    "digits": numbers.significant,
    "decimals": lambda value, places: numbers.Scale(places)(value),
    "exact": numbers.exact,
    "p_value": numbers.p_value,
    "statistic": numbers.statistic,
    "correlation": numbers.correlation,
}
# Each is that method of the report's story, and takes one item or a list of them.
_STORY_FILTERS = {
    "label": "words.label",
    "rows": "words.rows",
    "variable": "naming.variable",
    "term": "naming.term",
    "subject": "naming.subject",
    "name": "naming.name",
    "amount": "amounts",
}

# A macro's own bars and brackets part its labels, so noncharacters stand in for those of its facts.
_MARKS, _STAND_INS = "|[]", "\ufdd0\ufdd1\ufdd2"
_HIDDEN, _RESTORED = str.maketrans(_MARKS, _STAND_INS), str.maketrans(_STAND_INS, _MARKS)
_BLANKS = re.compile(r"[ \t\r\n]+")
# What a line break in a macro, or a clause that came out empty, leaves beside punctuation.
_STRAY_SPACE = re.compile(r" (?=[,.;:)](?:[ ,.;:)]|$))|(?<=\() ")
_ORDINARY_WORD = re.compile(r"([^\W\d_][^\W\d_A-Z]*(?:['’-][^\W\d_]+)*)(?![\w(]|\.\w)")


def capital(text: str) -> str:
    """For the start of a sentence. A name such as "pH", "x1" or "mpg" is left as it is."""
    word = match[1] if (match := _ORDINARY_WORD.match(text)) else ""
    spoken = (len(word) > 2 or (len(word) == 2 and text[2:3] == " ")) and re.search(
        r"[aeiouy]|[^\x00-\x7f]", word
    )
    return text[0].upper() + text[1:] if spoken else text


class Sentences:
    """`say.geometry.identity(total=...)` is the macro `identity` of text/geometry.jinja.

    Every macro can also read `names`, which are to be complete before the first is called.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        # A user's folder is read anew for each report, as it may have been edited since the last.
        self.notation, self.environment = _read_folder(folder) if folder else _shipped_folder()
        self.names: dict[str, object] = {"say": self, "words": self.words, "nbsp": NO_BREAK}

    def __getattr__(self, name: str) -> "MacroFile":
        if name.startswith("_"):
            raise AttributeError(name)
        file = self.__dict__[name] = MacroFile(name, self)
        return file


class MacroFile:
    """One file's macros, as functions that give one line of plain text, and as whole blocks.

    A macro takes only the facts that it names, so a later release can offer more.
    """

    def __init__(self, key: str, say: Sentences) -> None:
        self._key, self._name, self._say = key, f"text/{key}.jinja", say

    def __getattr__(self, name: str) -> Callable[..., str]:
        if name.startswith("_") or name not in self._macros:
            raise AttributeError(f'{self._name} has no macro "{name}"')

        def sentence(*given: object, **facts: object) -> str:
            return tidy(self._raw(name, facts, *given))

        self.__dict__[name] = sentence
        return sentence

    def each(self, name: str, /, **facts: object) -> list[str]:
        """A macro that lists labels between bars."""
        return list(map(tidy, self._raw(name, facts).split("|")))

    def as_section(self, blocks: Iterable[Block | None], /, **facts: object) -> Section:
        title, question = self.title(**facts), self.question(**facts)
        return Section(self._key, title, question, tuple(filter(None, blocks)))

    def as_paragraph(
        self, name: str, role: ParagraphRole = "body", /, **facts: object
    ) -> Paragraph:
        """From the macros NAME and NAME_lead."""
        return Paragraph(getattr(self, name)(**facts), self._part(name, "lead", facts), role)

    def as_figure(self, name: str, chart: Chart, /, key: str = "", **facts: object) -> Figure:
        """From NAME_caption and, if it needs other words, NAME_alt."""
        caption, alt = (self._part(name, p, facts | {"chart": chart}) for p in ("caption", "alt"))
        return Figure(key or name, caption, alt or caption, chart)

    def as_table(
        self,
        name: str,
        rows: Iterable[Row | Items],
        /,
        key: str = "",
        detail: bool = False,
        **facts: object,
    ) -> Table:
        """From NAME_heads, like "Term | 95% interval [from | to]", NAME_caption and NAME_note."""
        made = [each if isinstance(each, Row) else row(*each) for each in rows]
        heads, titles, group = f"{name}_heads".replace("-", "_"), [], ""
        for text in self._raw(heads, facts).split("|"):
            if "[" in text:
                group, text = text.split("[", 1)
            titles.append((tidy(text.replace("]", "")), tidy(group)))
            group = "" if "]" in text else group
        if made and len(titles) != (needed := max(len(each.cells) for each in made)):
            raise InputError(
                f'In the template {self._name}, "{heads}" needs {needed} headings between bars.'
            )
        caption, note = (self._part(name, part, facts) for part in ("caption", "note"))
        return Table(key or name, caption, *arranged(titles, made), (note,) * bool(note), detail)

    def _part(self, name: str, part: str, facts: dict[str, object]) -> str:
        macro = f"{name}_{part}".replace("-", "_")
        return tidy(self._raw(macro, facts)) if macro in self._macros else ""

    def _raw(self, name: str, facts: dict[str, object], *given: object) -> str:
        macro = self._macros[name]
        with blaming(self._say.folder):
            return macro(*given, **{key: facts[key] for key in facts if key in macro.arguments})

    @cached_property
    def _macros(self) -> dict[str, Macro]:
        shipped, folder = self._defined(SHIPPED), self._say.folder
        with blaming(folder):
            own = self._defined(folder) if folder else {}
        for name in own.keys() - shipped.keys() - _ADDITIONS if shipped else ():
            raise InputError(
                f'The template {self._name} has a macro "{name}", which the report never uses. '
                + suggestion(name, [*shipped, *sorted(_ADDITIONS)], "macros")
            )
        return shipped | own

    def _defined(self, folder: Path) -> dict[str, Macro]:
        if not (path := folder / self._name).is_file():
            return {}
        module = self._say.environment.get_template(str(path)).make_module(self._say.names)
        return {name: each for name, each in vars(module).items() if isinstance(each, Macro)}


def load_sentences(template: str | None) -> Sentences:
    return Sentences(own_folder(template))


def _read_folder(folder: Path | None) -> tuple[Notation, jinja2.Environment]:
    notation = Notation(**settings("numbers.toml", folder))

    @jinja2.pass_context  # Or Jinja would write constants as it compiles, in one notation for all.
    def written(_: Context, value: object) -> object:
        if isinstance(value, int) and not isinstance(value, bool):
            value = numbers.count(value)
        if isinstance(value, Number):
            return notation.write(value).replace(" ", NO_BREAK)
        return notation.write(value).translate(_HIDDEN) if isinstance(value, str | Range) else value

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda path: (read_template(Path(path)), path, None)),
        undefined=jinja2.StrictUndefined,
        finalize=written,
        bytecode_cache=CompiledSentences(),
        optimized=False,  # Most macros are called once, so it would cost more than it saves.
    )
    environment.filters.update(_ROUNDING_FILTERS, capital=capital)
    for name, method in _STORY_FILTERS.items():
        environment.filters[name] = jinja2.pass_context(partial(_by_story, method))
    return notation, environment


@cache
def _shipped_folder() -> tuple[Notation, jinja2.Environment]:
    return _read_folder(None)


def _by_story(method: str, context: Context, given: Any) -> Any:
    apply = attrgetter(method)(context["story"])
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(map(apply, given)) if several else apply(given)


def tidy(text: str) -> str:
    return _STRAY_SPACE.sub("", _BLANKS.sub(" ", text.translate(_RESTORED))).strip(" ")


def read_template(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"The template {path.name} is not UTF-8. Save it as UTF-8.") from error
