"""Numbers that keep their value and their format, and the one place that writes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from anova_report.explain.templating.template_folder import settings

_SHIPPED = settings("numbers.toml", None)
NOTHING = "–"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Number:
    """`value`, to be written as `shown` with so many `decimals`, times ten to the `exponent`.

    A `percent` has a fraction as its value. With a `bound`, `shown` is only a limit, as in
    "< 0.001". Two numbers are equal when they would be written alike.
    """

    value: float | None = field(compare=False)
    shown: float | None
    decimals: int = 0
    exponent: int = 0
    signed: bool = False
    percent: bool = False
    bound: Literal["", "<", ">"] = ""
    grouped: bool = True

    @property
    def sign(self) -> str:
        shown = self.shown or 0
        return "−" if shown < 0 else "+" if shown and self.signed else ""

    @property
    def size(self) -> "Number":
        """The number without its sign."""
        value, shown = (each and abs(each) for each in (self.value, self.shown))
        return replace(self, value=value, shown=shown, signed=False)

    @property
    def limit(self) -> "Number":
        """The number without its bound."""
        return replace(self, bound="")

    @property
    def is_one(self) -> bool:
        return self.shown == 1 and not (self.decimals or self.exponent)

    def __str__(self) -> str:
        return Notation().write(self)


@dataclass(frozen=True)
class Range:
    """An interval in one cell of a table."""

    low: Number
    high: Number

    def __str__(self) -> str:
        return Notation().write(self)


class Halves(NamedTuple):
    """A written number, cut where a column of them lines up."""

    whole: str
    rest: str


@dataclass(frozen=True)
class Notation:
    """The keys of templates/numbers.toml."""

    decimal: str = _SHIPPED["decimal"]
    thousands: str = _SHIPPED["thousands"]
    percent: str = _SHIPPED["percent"]
    range: str = _SHIPPED["range"]
    powers: Mapping[str, str] = field(default_factory=_SHIPPED["powers"].copy)

    def write(self, item: Number | Range | str) -> str:
        if isinstance(item, Range):
            return self.write(item.low) + self.range + self.write(item.high)
        return item if isinstance(item, str) else "".join(self.halves(item))

    def halves(self, number: Number) -> Halves:
        if number.shown is None:
            return Halves(NOTHING, "")
        whole, _, fraction = f"{abs(number.shown):,.{number.decimals}f}".partition(".")
        bound = f"{number.bound} " if number.bound else ""
        rest = self.decimal + fraction if fraction else ""
        rest += self.multiple(number.exponent) if number.shown else ""
        rest += self.percent if number.percent else ""
        whole = whole.replace(",", self.thousands if number.grouped else "")
        return Halves(bound + number.sign + whole, rest)

    def multiple(self, exponent: int) -> str:
        """What follows the digits of a very large or small number."""
        if not exponent:
            return ""
        power = str(exponent)
        return f" {self.powers.get(power) or f'× 10{power.translate(_SUPERSCRIPTS)}'}"
