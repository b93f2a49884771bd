"""The text of a formula to a syntax tree, with R's precedence. Nothing is ever run."""

import re
from dataclasses import dataclass

from anova_report.errors import InputError

MAX_LENGTH = 10_000
MAX_NESTING = 20
FUNCTIONS = (
    *("C", "factor", "as.factor", "I", "log", "log2", "log10", "log1p", "exp", "expm1", "sqrt"),
    *("abs", "sin", "cos", "asin", "acos", "atan", "asinh", "center", "scale", "poly", "bs"),
)
_ALLOWED = f"Its functions are: {', '.join(FUNCTIONS)}."

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
      | (?P<name>[\w.\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]+)
      | (?P<quoted>`[^`]+`)
      | (?P<symbol>\*\*|[-+*/:^~(),=|])
      | (?P<other>\S)""",
    re.VERBOSE,
)
_LEVELS = (("+", "-"), ("*", "/"), (":",))


@dataclass(frozen=True)
class Spot:
    """A stretch of a formula."""

    formula: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.formula[self.start : self.end].split())

    def to(self, other: "Spot") -> "Spot":
        return Spot(self.formula, self.start, other.end)

    def error(self, message: str) -> InputError:
        """A refusal that points at this stretch."""
        first = max(0, self.start - 40)
        shown = re.sub(r"\s", " ", self.formula[first : self.start + 60])
        pointer = " " * (self.start - first) + "^" * min(60, max(1, self.end - self.start))
        return InputError(f"{message}\n    {shown}\n    {pointer}")


@dataclass(frozen=True)
class Numeral:
    spot: Spot
    value: float


@dataclass(frozen=True)
class Name:
    spot: Spot
    name: str


@dataclass(frozen=True)
class Call:
    spot: Spot
    function: str
    arguments: tuple[tuple[str | None, "Node"], ...]


@dataclass(frozen=True)
class Signed:
    spot: Spot
    sign: str
    operand: "Node"


@dataclass(frozen=True)
class Chain:
    """Operands joined left to right. A flat chain keeps a long sum from nesting deeply."""

    spot: Spot
    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class Grouped:
    """`(varying | by)`, or with nothing `varying`, `Error(by)`."""

    spot: Spot
    varying: "Node | None"
    by: "Node"

    def misplaced(self) -> InputError:
        return self.spot.error(
            f'{self.spot.text} must stand alone, after the predictors and a "+".'
        )


Node = Numeral | Name | Call | Signed | Chain | Grouped


def parse_sides(formula: str) -> tuple[Node, Node]:
    parser = _FormulaParser(formula)
    hint = 'A formula is the outcome, "~", then the predictors, such as "y ~ x + z".'
    if "~" not in formula or parser.peek() == "~":
        raise Spot(formula, 0, len(formula)).error(hint)
    response = parser.chain()
    parser.expect("~")
    return response, parser.to_end()


def parse_expression(text: str) -> Node:
    return _FormulaParser(text).to_end()


class _FormulaParser:
    def __init__(self, formula: str) -> None:
        if len(formula) > MAX_LENGTH:
            raise InputError(
                f"The formula has {len(formula):,} characters; the limit is {MAX_LENGTH:,}. "
                'A "." stands for all other columns.'
            )
        self.tokens = [
            (str(match.lastgroup), Spot(formula, *match.span()))
            for match in _TOKEN.finditer(formula)
        ]
        self.tokens.append(("end", Spot(formula, len(formula), len(formula))))
        self.position = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> str | None:
        kind, spot = self.tokens[min(self.position + ahead, len(self.tokens) - 1)]
        return spot.text.replace("**", "^") if kind == "symbol" else None

    def take(self) -> Spot:
        self.position += 1
        return self.tokens[self.position - 1][1]

    def expect(self, symbol: str) -> Spot:
        if self.peek() != symbol:
            raise self.surprise(f'"{symbol}"')
        return self.take()

    def surprise(self, expected: str) -> InputError:
        kind, spot = self.tokens[self.position]
        if kind == "end":
            return spot.error(f"The formula ends where {expected} should follow.")
        if spot.text == "|":
            return spot.error('"|" belongs in brackets, as in y ~ x + (1 | group).')
        if kind == "other":
            return spot.error(
                f'A formula cannot use "{spot.text}". Its operators are + - * : / ^. {_ALLOWED} '
                "Put a column name that has spaces or symbols in backticks: `net gain`."
            )
        return spot.error(
            f'The formula has "{spot.text}" where {expected} should be. '
            "Put a column name that has spaces or symbols in backticks: `net gain`."
        )

    def to_end(self) -> Node:
        node = self.chain()
        if self.tokens[self.position][0] != "end":
            raise self.surprise("one of + - * : / ^")
        return node

    def chain(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self.signed()
        start = self.tokens[self.position][1]
        first, rest = self.chain(level + 1), []
        while (operator := self.peek()) and operator in _LEVELS[level]:
            self.take()
            rest.append((operator, self.chain(level + 1)))
        return Chain(self.since(start), first, tuple(rest)) if rest else first

    def since(self, start: Spot) -> Spot:
        return start.to(self.tokens[self.position - 1][1])

    def signed(self) -> Node:
        start = self.tokens[self.position][1]
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise start.error(f"The formula is nested more than {MAX_NESTING} deep. Simplify it.")
        if self.peek() in ("+", "-"):
            sign, operand = self.take().text, self.signed()
            node: Node = Signed(self.since(start), sign, operand)
        else:
            node = self.atom()
            if self.peek() == "^":
                self.take()
                power = self.signed()
                node = Chain(self.since(start), node, (("^", power),))
        self.depth -= 1
        return node

    def atom(self) -> Node:
        kind, spot = self.tokens[self.position]
        if self.peek() == "(":
            self.take()
            inner = self.chain()
            if self.peek() == "|":
                return self.grouped(spot, inner)
            self.expect(")")
            return inner
        if kind not in ("number", "name", "quoted"):
            raise self.surprise("a column")
        self.take()
        if kind == "number":
            return Numeral(spot, float(spot.text))
        if kind == "quoted":
            return Name(spot, spot.formula[spot.start + 1 : spot.end - 1])
        if self.peek() != "(":
            return Name(spot, spot.text)
        return self.grouped(spot, None) if spot.text == "Error" else self.call(spot)

    def grouped(self, start: Spot, varying: Node | None) -> Grouped:
        opening = self.take()
        if self.peek() == "|":
            raise opening.error(
                '"||" is not supported. For a slope x that is uncorrelated with the intercept, '
                "write (1 | g) + (0 + x | g). To fit their correlation, write (x | g)."
            )
        by = self.chain()
        return Grouped(start.to(self.expect(")")), varying, by)

    def call(self, function: Spot) -> Call:
        if function.text not in (*FUNCTIONS, "cbind"):
            raise function.error(
                f'A formula cannot use "{function.text}". {_ALLOWED} '
                "A column whose name has brackets goes in backticks: `dose (mg)`."
            )
        arguments: list[tuple[str | None, Node]] = []
        while not arguments or self.peek() == ",":
            self.take()
            keyword = None
            if self.peek(1) == "=":
                keyword = self.take().text
                self.take()
            arguments.append((keyword, self.chain()))
        return Call(function.to(self.expect(")")), function.text, tuple(arguments))
