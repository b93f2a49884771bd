"""How the report speaks of the outcome, and of sums of squares as the error that they remove."""

from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse.results import Results
from anova_report.explain.document import Cell
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import Words

_LARGEST_EXPONENT = 50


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
        part = self.results.outcome
        return part.columns[0] if part.function == "column" else part.text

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
            return float(base ** min(value, _LARGEST_EXPONENT))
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

    @cached_property
    def error_scale(self) -> Scale:
        overall, weight = self.results.overall, self.results.rows.total_weight
        detail = max(overall.ss_model / 10, 1e-4 * overall.ss_total)
        return Scale.for_squares(overall.ss_total / weight, 4, detail / weight)

    def as_error(self, sum_sq: float) -> float:
        return sum_sq / self.results.rows.total_weight

    def error_cell(self, sum_sq: float) -> Cell:
        return Cell(self.error_scale(self.as_error(sum_sq)), self.as_error(sum_sq))

    def in_error_units(self, text: str) -> str:
        squared = self.words.squared_unit(self.key)
        return f"{text} ({squared})" if squared else text
