"""R's term algebra: a formula to a response and an ordered list of terms."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from anova_report.design import syntax
from anova_report.design.expressions import Expression, check, column
from anova_report.errors import InputError, suggestion

MAX_TERMS = 100
# A formula may pass the limit on its way, as in ". - id", but not without bound.
_MAX_PASSING_TERMS = 5_000
_MAX_HANDLED_TERMS = 200_000
_BASES = ("C", "poly", "powers", "bs")


@dataclass(frozen=True)
class Part:
    """A variable as the formula writes it."""

    expression: Expression
    text: str = field(compare=False)


@dataclass(frozen=True)
class Term:
    """A part, or an interaction of several."""

    parts: tuple[Part, ...]

    @property
    def name(self) -> str:
        # Backticks keep a column called "a:b" apart from the interaction of a and b.
        return ":".join(
            f"`{part.text}`" if ":" in part.text and part.expression.column else part.text
            for part in self.parts
        )

    @cached_property
    def key(self) -> frozenset[Part]:
        return frozenset(self.parts)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(c for part in self.parts for c in part.expression.columns))

    def is_inside(self, other: "Term") -> bool:
        return self.key < other.key


@dataclass(frozen=True)
class RandomTerm:
    """What varies at random among the groups that some `columns` make together."""

    columns: tuple[str, ...]
    slopes: tuple[Term, ...] = ()
    intercept: bool = True

    @property
    def name(self) -> str:
        return ":".join(self.columns)


@dataclass(frozen=True)
class Formula:
    """`names` are the data's columns, against which the formula was read.

    `strata` are the terms of Error(), each as its columns. They and `random` are not in `terms`.
    A row must be complete in the `also` columns too, which other models or outcomes use.
    """

    text: str
    response: Part
    terms: tuple[Term, ...]
    intercept: bool
    names: tuple[str, ...]
    strata: tuple[tuple[str, ...], ...] = ()
    random: tuple[RandomTerm, ...] = ()
    also: tuple[str, ...] = ()

    @cached_property
    def groupings(self) -> tuple[str, ...]:
        """The columns that tell which rows belong together."""
        groups = (*self.strata, *(each.columns for each in self.random))
        return tuple(dict.fromkeys(name for columns in groups for name in columns))

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(dict.fromkeys(part for term in self.terms for part in term.parts))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        own = (c for part in (self.response, *self.parts) for c in part.expression.columns)
        return tuple(dict.fromkeys([*own, *self.also]))

    def find(self, text: str, option: str) -> frozenset[int]:
        """The positions of the terms that `text` writes. A bare column finds its main effects."""
        found: set[int] = set()
        for wanted in _Algebra(self.names, ()).expand(syntax.parse_expression(text)):
            matches = [i for i, term in enumerate(self.terms) if term.key == wanted.key]
            if all(part.expression.column for part in wanted.parts) and not matches:
                columns = set(wanted.columns)
                matches = [i for i, term in enumerate(self.terms) if set(term.columns) == columns]
            if not matches:
                offer = suggestion(wanted.name, [term.name for term in self.terms], "terms")
                raise InputError(f'{option} names "{wanted.name}", not in the formula. {offer}')
            found.update(matches)
        return frozenset(found)


def resolve(name: str, names: Collection[str]) -> str:
    """The data's own spelling of a name that differs from it only in case or outer spaces."""
    if name in names:
        return name
    alike = [each for each in names if each.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else name


def parse(text: str, names: Sequence[str], reserved: Collection[str] = ()) -> Formula:
    """Read a formula. "." is every name but the response's and the `reserved` ones."""
    left, right = syntax.parse_sides(text)
    response = _Algebra(names, ()).part(left)
    if not response.expression.columns or response.expression.function in _BASES:
        raise left.spot.error("The outcome must be one numeric column, or a function of columns.")
    added = [each for each in response.expression.operands if each.columns]
    if "+" in response.expression.function and isinstance(left, syntax.Chain) and len(added) > 1:
        raise left.spot.error(
            "For more than one outcome, write cbind(a, b). "
            f"If the outcome is their sum, write I({left.spot.text})."
        )
    right, grouped = _without_groupings(right)
    strata, random = _groupings(grouped, names, response)
    groups = (*strata, *(each.columns for each in random))
    taken = {*response.expression.columns, *reserved, *(c for columns in groups for c in columns)}
    algebra = _Algebra(names, [name for name in names if name not in taken])
    terms = sorted(algebra.expand(right), key=lambda term: len(term.parts))
    if groups and not terms:
        outcome, first = left.spot.text, groups[0][0]
        group = first if first.isidentifier() else f"`{first}`"
        raise right.spot.error(
            f"The formula has groups but no predictor. Add one, as in {outcome} ~ x + "
            f"{grouped[0].spot.text}. To see only how much the groups differ, "
            f"write {outcome} ~ C({group})."
        )
    if not terms:
        raise right.spot.error('The formula has no predictor. Name at least one after "~".')
    if len(terms) > MAX_TERMS:
        raise _too_many(right, f"{len(terms):,}")
    if any(response in term.parts for term in terms):
        raise right.spot.error(f'"{response.text}" is the outcome, so it cannot be a predictor.')
    for slope in (slope for each in random for slope in each.slopes):
        if slope.key not in {term.key for term in terms}:
            raise right.spot.error(
                f'"{slope.name}" has a slope for each group, so add it to the predictors too.'
            )
    text = " ".join(text.split())
    return Formula(text, response, tuple(terms), algebra.intercept, tuple(names), strata, random)


def _without_groupings(right: syntax.Node) -> tuple[syntax.Node, list[syntax.Grouped]]:
    """The sum of the predictors, and the Error() or random terms that were added to it."""
    added: list[tuple[str, syntax.Node]] = [("+", right)]
    if isinstance(right, syntax.Chain) and right.rest[0][0] in "+-":
        added = [("+", right.first), *right.rest]
    grouped = [node for sign, node in added if sign == "+" and isinstance(node, syntax.Grouped)]
    rest = tuple((sign, node) for sign, node in added if node not in grouped)
    return syntax.Chain(right.spot, syntax.Numeral(right.spot, 1), rest), grouped


def _groupings(
    grouped: list[syntax.Grouped], names: Sequence[str], response: Part
) -> tuple[tuple[tuple[str, ...], ...], tuple[RandomTerm, ...]]:
    random: list[RandomTerm] = []
    for node in grouped:
        by = sorted(_Algebra(names, ()).expand(node.by), key=lambda term: len(term.parts))
        functions = {part.expression.function for term in by for part in term.parts}
        if not by or functions - {"column", "C"}:
            raise node.by.spot.error("Groups are named by columns, as in subject or block/plot.")
        if any(name in term.columns for term in by for name in response.expression.columns):
            raise node.by.spot.error("The outcome cannot also say which rows belong together.")
        if node.varying is None:
            if len(grouped) > 1:
                raise node.spot.error("A formula takes one Error(), or else terms like (1 | g).")
            return tuple(term.columns for term in by), ()
        algebra = _Algebra(names, ())
        slopes = tuple(algebra.expand(node.varying))
        if not slopes and not algebra.intercept:
            raise node.spot.error('Nothing varies here. Write 1 or a predictor before "|".')
        random += [RandomTerm(term.columns, slopes, algebra.intercept) for term in by]
    return (), tuple(dict.fromkeys(random))


def _too_many(node: syntax.Node, count: str) -> InputError:
    return node.spot.error(
        f"The formula has {count} terms; the limit is {MAX_TERMS}. "
        "Use fewer predictors or interactions."
    )


class _Algebra:
    """Expands a tree into terms, and notes on the way what it says of the intercept."""

    def __init__(self, names: Sequence[str], dot: Sequence[str]) -> None:
        self.names = names
        self.dot = dot
        self.intercept = True
        self.handled = 0

    def part(self, node: syntax.Node) -> Part:
        expression = check(node, lambda name: resolve(name, self.names))
        return Part(expression, node.name if isinstance(node, syntax.Name) else node.spot.text)

    def expand(self, node: syntax.Node, removing: bool = False) -> list[Term]:
        match node:
            case syntax.Numeral(value=0 | 1):
                self.intercept = bool(node.value) != removing
                return []
            case syntax.Numeral():
                raise node.spot.error("Arithmetic goes inside I(), as in I(2 * x) or I(x / 10).")
            case syntax.Name() if node.spot.text == ".":
                return [Term((Part(column(n), n),)) for n in self.dot]
            case syntax.Signed():
                terms = self.expand(node.operand, removing != (node.sign == "-"))
                return terms if node.sign == "+" else []
            case syntax.Chain():
                terms = self.expand(node.first, removing)
                for operator, operand in node.rest:
                    terms = self.apply(node, terms, operator, operand, removing)
                return terms
        return [Term((self.part(node),))]

    def apply(
        self, node: syntax.Node, left: list[Term], operator: str, other: syntax.Node, removing: bool
    ) -> list[Term]:
        if operator == "^":
            return self.power(node, left, other)
        right = self.expand(other, removing != (operator == "-"))
        self.count(node, len(left) + len(right))
        if operator == "+":
            return distinct([*left, *right])
        if operator == "-":
            self.require_columns(other, right)
            removed = {term.key for term in right}
            return [term for term in left if term.key not in removed]
        if not left or not right:
            raise node.spot.error(f'"{operator}" needs a column on each side.')
        if operator == "/":
            outer = Term(tuple(dict.fromkeys(part for term in left for part in term.parts)))
            return distinct([*left, *self.crossed(node, [outer], right)])
        crossed = self.crossed(node, left, right)
        return distinct([*left, *right, *crossed]) if operator == "*" else crossed

    def crossed(self, node: syntax.Node, left: list[Term], right: list[Term]) -> list[Term]:
        self.count(node, len(left) * len(right))
        return distinct(Term(tuple(dict.fromkeys(a.parts + b.parts))) for a in left for b in right)

    def power(self, node: syntax.Node, base: list[Term], exponent: syntax.Node) -> list[Term]:
        if len(base) == 1:
            raise node.spot.error(
                f'In a formula "^" crosses terms. For a power, write I({node.spot.text}).'
            )
        if not isinstance(exponent, syntax.Numeral) or exponent.value not in range(1, MAX_TERMS):
            raise exponent.spot.error("Terms are crossed to a whole number, as in (a + b + c)^2.")
        terms = base
        for _ in range(min(int(exponent.value), len(base)) - 1):
            terms = self.crossed(node, base, terms)
        return terms

    def count(self, node: syntax.Node, terms: int) -> None:
        """Bounds the work on a formula that adds and removes many terms over and over."""
        self.handled += terms
        if terms > _MAX_PASSING_TERMS or self.handled > _MAX_HANDLED_TERMS:
            raise _too_many(node, "too many")

    def require_columns(self, node: syntax.Node, terms: list[Term]) -> None:
        """A misspelt name after "-" would silently leave the real column in the model."""
        for name in (name for term in terms for name in term.columns):
            if name not in self.names:
                offer = suggestion(name, self.names, "columns")
                raise node.spot.error(f'There is no column "{name}". {offer}')


def distinct(terms: Iterable[Term]) -> list[Term]:
    """Each as it is first written: b:a is a:b."""
    by_key: dict[frozenset[Part], Term] = {}
    for term in terms:
        by_key.setdefault(term.key, term)
    return list(by_key.values())
