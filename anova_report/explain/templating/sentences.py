"""The report's words: the macros in templates/text, any of which a user's folder may replace."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

import jinja2
from jinja2.runtime import Macro

from anova_report.errors import InputError, suggestion
from anova_report.explain.templating.compiled import CompiledSentences
from anova_report.explain.templating.template_folder import SHIPPED, blaming, own_folder, settings
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Notation, Number, Range

NO_BREAK = "\u00a0"

# A user's paragraphs around a built-in section, which own_text.py renders.
_ADDITIONS = {"at_start", "at_end"}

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
    """`say.geometry.identity(total=...)` is the macro `identity` of text/geometry.jinja."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.notation = Notation(**settings("numbers.toml", folder))
        self.environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(lambda path: (read_template(Path(path)), path, None)),
            undefined=jinja2.StrictUndefined,
            finalize=self._written,
            bytecode_cache=CompiledSentences(),
            optimized=False,  # Most macros are called once, so it would cost more than it saves.
        )
        self.environment.globals.update(say=self, words=self.words, nbsp=NO_BREAK)
        self.environment.filters.update(
            capital=capital, percent=numbers.percent, digits=numbers.significant
        )

    def __getattr__(self, name: str) -> "MacroFile":
        if name.startswith("_"):
            raise AttributeError(name)
        file = self.__dict__[name] = MacroFile(name, self.folder, self.environment)
        return file

    @jinja2.pass_context  # Or Jinja would write constants as it compiles, in one notation for all.
    def _written(self, _: object, value: object) -> object:
        if isinstance(value, int) and not isinstance(value, bool):
            value = numbers.count(value)
        if isinstance(value, Number):
            return self.notation.write(value).replace(" ", NO_BREAK)
        return self.notation.write(value) if isinstance(value, Range) else value


class MacroFile:
    """One file's macros, as functions that give one line of plain text."""

    def __init__(self, name: str, folder: Path | None, environment: jinja2.Environment) -> None:
        self._name = f"text/{name}.jinja"
        self._folder = folder
        self._environment = environment

    def __getattr__(self, name: str) -> Callable[..., str]:
        if name.startswith("_") or not (macro := self._own.get(name) or self._shipped.get(name)):
            raise AttributeError(f'{self._name} has no macro "{name}"')

        def sentence(*given: object, **facts: object) -> str:
            if name in self._own:
                # A user's macro need not take every fact, so a later release can offer more.
                facts = {key: facts[key] for key in facts if key in macro.arguments}
            with blaming(self._folder):
                return tidy(macro(*given, **facts))

        self.__dict__[name] = sentence
        return sentence

    def each(self, name: str) -> list[str]:
        """A macro that lists fixed labels between bars, such as a table's headings."""
        return [label.strip() for label in getattr(self, name)().split("|")]

    @cached_property
    def _shipped(self) -> dict[str, Macro]:
        return self._macros(SHIPPED)

    @cached_property
    def _own(self) -> dict[str, Macro]:
        with blaming(self._folder):
            own = self._macros(self._folder) if self._folder else {}
        for name in own.keys() - self._shipped.keys() - _ADDITIONS if self._shipped else ():
            raise InputError(
                f'The template {self._name} has a macro "{name}", which the report never uses. '
                + suggestion(name, [*self._shipped, *sorted(_ADDITIONS)], "macros")
            )
        return own

    def _macros(self, folder: Path) -> dict[str, Macro]:
        if not (folder / self._name).is_file():
            return {}
        module = self._environment.get_template(str(folder / self._name)).module
        return {name: each for name, each in vars(module).items() if isinstance(each, Macro)}


def load_sentences(template: str | None) -> Sentences:
    """A user's folder is read anew for each report, as it may have been edited since the last."""
    return Sentences(own_folder(template)) if template else _shipped_sentences()


@cache
def _shipped_sentences() -> Sentences:
    return Sentences(None)


def tidy(text: str) -> str:
    return _STRAY_SPACE.sub("", _BLANKS.sub(" ", text)).strip(" ")


def read_template(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"The template {path.name} is not UTF-8. Save it as UTF-8.") from error
