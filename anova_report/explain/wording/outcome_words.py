"""How the report speaks of the outcome, and of sums of squares as the error that they remove."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from anova_report.analyse.results import Results
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import Words

LARGEST_EXPONENT = 50
# Squared units outside these sizes mean nothing to a reader.
_READABLE = (10, 10_000)

GapKind = Literal["percent", "points", "plain"]


@dataclass(frozen=True)
class OutcomeWords:
    results: Results
    words: Words

    @property
    def label(self) -> str:
        """The outcome as it is modelled, such as "log of income"."""
        return self.words.part(self.results.outcome)

    @property
    def key(self) -> str:
        """The name under which the modelled outcome's unit is kept."""
        return self.words.unit_key(self.results.outcome)

    @property
    def unit(self) -> str:
        return self.words.unit(self.key)

    @property
    def is_logged(self) -> bool:
        """Whether differences are percentages, which an added constant would decide."""
        return self.results.response.log_base is not None and not self.results.added_constant

    @property
    def is_binary(self) -> bool:
        return self.results.response.binary

    @property
    def compared(self) -> str:
        """The outcome whose differences are spoken of: a logged one in its own terms."""
        if self.is_binary:
            return self.words.say.words.rate(self.label, self.words.event(self.key))
        if not self.is_logged:
            return self.label
        part = self.results.outcome
        if part.operand:
            return self.words.label(part.operand)
        inner = part.text[part.text.index("(") + 1 : -1]
        return self.words.part(replace(part, text=inner, function="sum"))

    @property
    def spoken(self) -> str:
        """As `compared`, or the plain column where its log has an added constant."""
        added = self.results.added_constant
        return self.words.label(added.column) if added and added.findings else self.compared

    def pictured(self, value: float) -> float:
        """A prediction as a picture shows it: not logged, and a rate as a percentage."""
        base = self.results.response.log_base
        if base and self.is_logged:
            return float(base ** min(value, LARGEST_EXPONENT))
        return 100 * value if self.is_binary else value

    @property
    def axis(self) -> str:
        if self.is_binary:
            return self.words.say.words.axis(self.compared, "%", False)
        return self.words.axis(self.spoken_key, self.compared)

    @property
    def spoken_key(self) -> str:
        """The name under which the unit of `pictured` is kept."""
        return (self.is_logged and self.results.outcome.operand) or self.key

    @property
    def variation(self) -> str:
        return self.words.say.words.variation(self.label, self.results.overall.centred)

    @property
    def modelled_axis(self) -> str:
        return self.words.axis(self.key, self.label)

    @property
    def squared_unit(self) -> str:
        """Only a short symbol reads well when squared."""
        return f"{self.unit}²" if self.unit.isalpha() and len(self.unit) <= 3 else ""

    @property
    def kind(self) -> GapKind:
        """What a difference is given in."""
        return "percent" if self.is_logged else "points" if self.is_binary else "plain"

    @property
    def difference_head(self) -> str:
        return self.words.say.words.difference_head(self.kind, self.unit)


class Amounts:
    """Drops in error where a reader can picture them, and else percentages of the variation."""

    def __init__(self, results: Results) -> None:
        self._total, self._weight = results.overall.ss_total, results.rows.total_weight
        is_readable = _READABLE[0] <= self._total / self._weight < _READABLE[1]
        self.in_percent = results.outcome.function != "column" or not is_readable
        # Three digits of what the model explains.
        whole = self.size(results.overall.ss_model)
        self._scale = Scale(min(3, Scale.of([whole], 3).decimals) if whole > 1e-3 else 3)

    def size(self, sum_sq: float) -> float:
        return 100 * (sum_sq / self._total) if self.in_percent else sum_sq / self._weight

    def __call__(self, sum_sq: float) -> Number:
        if self.in_percent:
            return numbers.percent(sum_sq / self._total, self._scale.decimals)
        return self._scale(self.size(sum_sq))

    def closed(self, parts: Sequence[float], total: float) -> list[Number]:
        """Parts that add up to the total as they are printed."""
        rounded = self._scale.closed(list(map(self.size, parts)), self.size(total))
        return list(map(self._shown_as, parts, rounded))

    def summed(self, parts: Sequence[float]) -> Number:
        """The sum of the parts as each is printed."""
        return self._shown_as(sum(parts), sum(self._scale.round(self.size(p)) for p in parts))

    def possible_sum(self, parts: Sequence[float]) -> Number | None:
        """None where it is more than all the variation, which would only puzzle."""
        return self.summed(parts) if sum(parts) <= self._total else None

    def _shown_as(self, sum_sq: float, shown: float) -> Number:
        return replace(self(sum_sq), shown=round(shown, self._scale.decimals) + 0.0, bound="")
