"""An audit's names and roundings, which its sentences and tables share."""

from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse.audit.result import AuditResults
from anova_report.analyse.audit.sums import Audited
from anova_report.analyse.records import Estimate
from anova_report.explain.templating.sentences import MacroFile, capital
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import Words

# A figure has room for this many predictions, and page 1 for as many paragraphs.
MOST_SHOWN = 6


def percent(fraction: float | None) -> Number:
    """A share that, unlike one of a total, may be negative or vast."""
    if fraction is not None and abs(fraction) >= 10:
        return replace(numbers.significant(100 * fraction, 4), value=fraction, percent=True)
    return numbers.percent(fraction)


@dataclass(frozen=True)
class Wording:
    record: AuditResults
    words: Words

    @property
    def say(self) -> MacroFile:
        return self.words.say.audit

    @property
    def shown(self) -> tuple[Audited, ...]:
        return self.record.audit[:MOST_SHOWN]

    @property
    def outcome(self) -> str:
        return self.words.part(self.record.outcome)

    @property
    def outcome_key(self) -> str:
        """The name under which the outcome's unit is kept."""
        part = self.record.outcome
        return part.columns[0] if part.function == "column" else part.text

    def title(self, row: Audited) -> str:
        """A column's own name keeps its case, since another may differ from it only in that."""
        if row.kind != "column":
            return self.say.fit_title(kind=row.kind)
        label = self.words.label(row.predicted)
        return label if label == row.predicted else capital(label)

    def quoted(self, row: Audited) -> str:
        return self.say.fit_name(kind=row.kind, label=self.words.label(row.predicted))

    def amount(self, number: Number) -> str:
        """A difference in the outcome, with its unit."""
        return self.words.amount(self.outcome_key, number, difference=True)

    @cached_property
    def _sums(self) -> Scale:
        return Scale.of([self.record.audit[0].ss_total], 5)

    def sum_sq(self, value: float | None) -> Number:
        """On the total's scale, unless that would give a wild prediction a wall of digits."""
        vast = value is not None and abs(value) > 1e4 * self.record.audit[0].ss_total
        return numbers.significant(value, 5) if vast else self._sums(value)

    def gap(self, row: Audited, value: float) -> Number:
        """The gap or a part of it. One that breaks the identity is never rounded to nothing."""
        hidden = not row.holds and not self._sums.round(value) and abs(value) >= abs(row.gap) / 10
        return numbers.significant(value, 2) if hidden else self.sum_sq(value)

    @staticmethod
    def has_width(value: Estimate) -> bool:
        """Whether its interval is wider than rounding, as it is not after an exact shift."""
        return (value.std_error or 0) > 1e-9 * abs(value.estimate or 0)

    def error_scale(self, row: Audited) -> Scale:
        if self.has_width(row.mean_error):
            return Scale.for_estimates([row.mean_error])
        return Scale.of([row.root_mean_square_error], 3)

    def slope_scale(self, row: Audited) -> Scale:
        if self.has_width(row.slope):
            return Scale.for_estimates([row.slope])
        return Scale.of([row.slope.estimate], 3)
