"""Parse the condition of `--where`. It is never run as Python."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from anova_report.errors import InputError
from anova_report.read.cells.numbers import number_in

_TOKEN = re.compile(
    r"""\s*(?:(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*")|(?P<name>`[^`]+`)"""
    r"|(?P<symbol><=|>=|==|!=|<>|%in%|&&?|\|\|?|[<>=!(),\[\]])"
    r"""|(?P<word>[^\s'"`<>=!(),\[\]&|]+)|(?P<stray>\S))"""
)
_SYNONYMS = {
    **{"=": "==", "<>": "!=", "%in%": "in", "!": "not", "[": "(", "]": ")"},
    **{"&": "and", "&&": "and", "|": "or", "||": "or", "null": "missing", "na": "missing"},
}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_DEEPEST = 50


@dataclass(frozen=True)
class Value:
    """The right side of a comparison. Only a "word" may be either a value or a column."""

    text: str
    form: Literal["text", "word", "name"]


@dataclass(frozen=True)
class ColumnTest:
    """A test of one column. The operator "missing" has no value; "==" may have several."""

    column: str
    operator: str
    values: tuple[Value, ...] = ()

    def columns(self, names: Collection[str]) -> Iterator[str]:
        """Its own column, and those of these names that it is compared with."""
        yield self.column
        for value in self.values:
            is_word = value.form == "word" and number_in(value.text) is None
            if value.form == "name" or (is_word and value.text in names):
                yield value.text


@dataclass(frozen=True)
class Combination:
    operator: Literal["and", "or", "not"]
    parts: tuple["Condition", ...]


Condition: TypeAlias = ColumnTest | Combination


def parse_condition(text: str, period: str | None) -> Condition:
    parser = _ConditionParser(text, period)
    condition = parser.joined("or", depth=0)
    if parser.tokens:
        raise parser.expected('"and", "or" or the end')
    return condition


class _ConditionParser:
    def __init__(self, text: str, period: str | None) -> None:
        self.text, self.period = text, period
        self.tokens = list(_TOKEN.finditer(text))[::-1]

    def expected(self, what: str) -> InputError:
        rest = self.text[self.tokens[-1].start() :].strip() if self.tokens else ""
        spot = f'at "{rest[:40]}"' if rest else "at its end"
        return InputError(
            f'--where "{self.text[:200]}" needs {what} {spot}. A condition looks like: '
            "year >= 2020 and site in ('north', 'east') and `net gain` is not missing"
        )

    def take(self, *keywords: str) -> str | None:
        if not self.tokens or self.tokens[-1].lastgroup not in ("symbol", "word"):
            return None
        word = self.tokens[-1].group().strip().lower()
        if (keyword := _SYNONYMS.get(word, word)) not in keywords:
            return None
        self.tokens.pop()
        return keyword

    def require(self, keyword: str) -> None:
        if not self.take(keyword):
            raise self.expected(f'"{keyword}"')

    def joined(self, operator: Literal["and", "or"], depth: int) -> Condition:
        """Each part of an "or" is an "and", which binds tighter."""
        parts: list[Condition] = []
        while not parts or self.take(operator):
            parts.append(self.joined("and", depth) if operator == "or" else self.unit(depth))
        return Combination(operator, tuple(parts))

    def unit(self, depth: int) -> Condition:
        if depth > _DEEPEST:
            raise self.expected("less nesting")
        if self.take("not"):
            return Combination("not", (self.unit(depth + 1),))
        if self.take("("):
            inner = self.joined("or", depth + 1)
            self.require(")")
            return inner
        return self.comparison(self.value("a column").text)

    def comparison(self, column: str) -> Condition:
        if operator := self.take(*_COMPARISONS):
            test = ColumnTest(column, operator.replace("!", "="), (self.value("a value"),))
            return Combination("not", (test,)) if operator == "!=" else test
        asks_if_missing, negated = self.take("is"), self.take("not")
        if asks_if_missing:
            self.require("missing")
            test = ColumnTest(column, "missing")
        elif self.take("in"):
            test = ColumnTest(column, "==", self.values())
        else:
            raise self.expected('a comparison, "in" or "is missing"')
        return Combination("not", (test,)) if negated else test

    def values(self) -> tuple[Value, ...]:
        self.require("(")
        values = [self.value("a value")]
        while self.take(","):
            values.append(self.value("a value"))
        self.require(")")
        return tuple(values)

    def value(self, what: str) -> Value:
        if not self.tokens or self.tokens[-1].lastgroup in ("symbol", "stray"):
            raise self.expected(what)
        token = self.tokens.pop()
        if token["name"]:
            return Value(token["name"][1:-1], "name")
        text = token["word"] or token["text"][1:-1].replace(token["text"][0] * 2, token["text"][0])
        # Doubled braces stand for the word itself, as in the name of a group.
        pieces = text.split("{{period}}")
        if not any("{period}" in piece for piece in pieces):
            return Value("{period}".join(pieces), "word" if token["word"] else "text")
        if self.period is None:
            raise InputError("--where holds {period}, but no period is given. Add --period.")
        filled = (piece.replace("{period}", self.period) for piece in pieces)
        return Value("{period}".join(filled), "text")
