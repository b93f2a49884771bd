"""The arithmetic that a formula may hold: checked against a list, then evaluated on arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anova_report.design import syntax

Floats = NDArray[np.float64]

MAX_DEGREE = 100
_ELEMENTWISE: Mapping[str, Callable[..., Floats]] = {
    "I": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "expm1": np.expm1,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "asinh": np.arcsinh,
}
_OPERATORS: Mapping[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
_SETTINGS = {"poly": ("degree", "raw"), "bs": ("df", "degree")}
LOG_BASES = {"log": float(np.e), "log2": 2.0, "log10": 10.0}


@dataclass(frozen=True)
class Expression:
    """A column, a constant, or a function of operands. Equal however it is spaced or cased.

    `function` is "column", "constant", a listed function, or a run of operators such as "+-".
    `width` is the number of columns of the result, above 1 only for `poly` and `bs`.
    """

    function: str
    operands: tuple["Expression", ...] = ()
    column: str = ""
    constant: float = 0.0
    degree: int = 0
    width: int = 1

    def walk(self) -> Iterator["Expression"]:
        """This expression and all within it, innermost first."""
        for operand in self.operands:
            yield from operand.walk()
        yield self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(e.column for e in self.walk() if e.function == "column"))

    @property
    def learns(self) -> bool:
        """Whether its value on one row depends on the other rows."""
        return self.function in ("center", "scale", "poly", "bs")


# What each learning call took from the rows: a mean and scale, a polynomial basis, or knots.
Learned = Mapping[Expression, Floats]


def column(name: str) -> Expression:
    return Expression("column", column=name)


def check(node: syntax.Node, resolve: Callable[[str], str], outermost: bool = True) -> Expression:
    """The expression for a tree, if all that it uses is on the list."""
    match node:
        case syntax.Numeral():
            return Expression("constant", constant=node.value)
        case syntax.Name():
            return column(resolve(node.name))
        case syntax.Signed():
            operand = check(node.operand, resolve, False)
            return Expression(node.sign, (Expression("constant"), operand))
        case syntax.Chain():
            operators = "".join(operator for operator, _ in node.rest)
            if ":" in operators:
                raise node.spot.error('":" joins terms. Inside a function, multiply with "*".')
            operands = (node.first, *(operand for _, operand in node.rest))
            return Expression(operators, tuple(check(each, resolve, False) for each in operands))
        case syntax.Grouped():
            raise node.misplaced()
    return _check_call(node, resolve, outermost)


def _check_call(call: syntax.Call, resolve: Callable[[str], str], outermost: bool) -> Expression:
    if call.function == "cbind":
        raise call.spot.error(
            "cbind() goes round the outcomes, as in cbind(a, b) ~ x. "
            "It must be the whole left side, and of the main formula only."
        )
    name = "C" if call.function in ("factor", "as.factor") else call.function
    if name in ("C", *_SETTINGS) and not outermost:
        raise call.spot.error(f"{call.function}() gives several columns, so it must stand alone.")
    settings = _settings(call)
    operand = check(call.arguments[0][1], resolve, False)
    if not operand.columns and (outermost or name in ("center", "scale")):
        raise call.spot.error(f"{call.spot.text} uses no column.")
    if name == "C" and operand.function != "column":
        raise call.spot.error(f"{call.function}() takes the name of one column.")
    if name == "poly":
        degree = settings.get("degree", 1)
        kind = "powers" if settings.get("raw") else "poly"
        return Expression(kind, (operand,), degree=degree, width=degree)
    if name == "bs":
        degree = settings.get("degree", 3)
        if settings.get("df", degree) < degree:
            raise call.spot.error(f"The df of bs() must be at least its degree, {degree}.")
        return Expression(name, (operand,), degree=degree, width=settings.get("df", degree))
    return Expression(name, (operand,))


def _settings(call: syntax.Call) -> dict[str, int]:
    """The arguments after the first. Only the first setting may go without its name."""
    allowed = _SETTINGS.get(call.function, ())
    settings: dict[str, int] = {}
    for position, (keyword, node) in enumerate(call.arguments):
        if position == 0 and keyword is None:
            continue
        name = keyword or (allowed[0] if allowed and position == 1 else "")
        if position == 0 or name not in allowed or name in settings:
            takes = f", then {' = and '.join(allowed)} =" if allowed else " and nothing else"
            takes += ". For another base, use log2() or log10()" if call.function == "log" else ""
            raise node.spot.error(f"{call.function}() takes one column or expression{takes}.")
        settings[name] = _flag(node) if name == "raw" else _count(node, name)
    return settings


def _flag(node: syntax.Node) -> bool:
    if node.spot.text.lower() not in ("true", "false", "t", "f"):
        raise node.spot.error("raw must be TRUE or FALSE.")
    return node.spot.text.lower().startswith("t")


def _count(node: syntax.Node, name: str) -> int:
    if not isinstance(node, syntax.Numeral) or node.value not in range(1, MAX_DEGREE + 1):
        raise node.spot.error(f"{name} must be a whole number from 1 to {MAX_DEGREE}.")
    return int(node.value)


def evaluate(expression: Expression, numbers: Mapping[str, Floats], learned: Learned) -> Floats:
    """A row a row of `numbers` and `width` columns. An undefined value is not finite."""
    with np.errstate(all="ignore"):
        values = _evaluate(expression, numbers, learned)
    return values.reshape(len(values), expression.width)


def _evaluate(expression: Expression, numbers: Mapping[str, Floats], learned: Learned) -> Floats:
    function = expression.function
    if function == "column":
        return numbers[expression.column]
    if function == "constant":
        return np.array(expression.constant)
    value, *others = (_evaluate(each, numbers, learned) for each in expression.operands)
    if others:
        for operator, other in zip(function, others, strict=True):
            value = _OPERATORS[operator](value, other)
        return value
    if function in ("center", "scale"):
        mean, spread = learned[expression]
        return np.asarray((value - mean) / spread)
    if function == "powers":
        return np.asarray(value[:, None] ** np.arange(1, expression.degree + 1))
    if function == "poly":
        bounds, basis = learned[expression][:, 0], learned[expression][:, 1:]
        return legendre(value, bounds[:2].tolist(), expression.degree) @ basis
    if function == "bs":
        return _splines(value, learned[expression], expression.degree)
    return _ELEMENTWISE[function](value)


def legendre(values: Floats, bounds: Sequence[float], degree: int) -> Floats:
    """Polynomials that are well conditioned over the data's range, unlike plain powers."""
    low, high = bounds
    scaled = 2 * (values - low) / (high - low) - 1
    return np.asarray(np.polynomial.legendre.legvander(scaled, degree), dtype=np.float64)


def _splines(values: Floats, knots: Floats, degree: int) -> Floats:
    """R's B-spline basis, which leaves out the first function in favour of the constant."""
    from scipy.interpolate import BSpline

    # SciPy would evaluate an end in the empty interval that a quantile on that end makes, where
    # every function is 0. So those knots go, and the functions with no support stay as zeros.
    below, above = ((knots == end).sum() - degree - 1 for end in (knots[0], knots[-1]))
    count = len(knots) - degree - 1
    functions = np.eye(count)[below : count - above, 1:]
    return np.asarray(BSpline(knots[below : len(knots) - above], functions, degree)(values))
