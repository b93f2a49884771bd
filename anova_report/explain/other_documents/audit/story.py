"""An audit's names and roundings, which its sentences and tables share."""

from anova_report.analyse.audit.result import AuditResults
from anova_report.analyse.audit.sums import Audited
from anova_report.analyse.records import Estimate
from anova_report.explain.story import BaseStory
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale, significant
from anova_report.options import Options

# A figure has room for this many predictions, and page 1 for as many paragraphs.
MOST_SHOWN = 6


class AuditStory(BaseStory[AuditResults]):
    def __init__(self, results: AuditResults, options: Options) -> None:
        super().__init__(results, options)
        self.shown = results.audit[:MOST_SHOWN]
        self.outcome = self.words.part(results.outcome)
        self.key = self.words.unit_key(results.outcome)
        self._sums = Scale.of([results.audit[0].ss_total], 5)

    def sum_sq(self, value: float | None) -> Number:
        """On the total's scale, unless that would give a wild prediction a wall of digits."""
        vast = value is not None and abs(value) > 1e4 * self.results.audit[0].ss_total
        return significant(value, 5) if vast else self._sums(value)

    def gap(self, row: Audited, value: float) -> Number:
        """The gap or a part of it. One that breaks the identity is never rounded to nothing."""
        hidden = not row.holds and not self._sums.round(value) and abs(value) >= abs(row.gap) / 10
        return significant(value, 2) if hidden else self.sum_sq(value)


def has_width(value: Estimate) -> bool:
    """Whether its interval is wider than rounding, as it is not after an exact shift."""
    return (value.std_error or 0) > 1e-9 * abs(value.estimate or 0)


def scale_for(value: Estimate, size: float | None) -> Scale:
    """By its interval, or else to three digits of `size`."""
    return Scale.for_estimates([value]) if has_width(value) else Scale.of([size], 3)
