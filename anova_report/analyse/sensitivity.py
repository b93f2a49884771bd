"""Where a check fails: would the findings change if the problem were allowed for?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from anova_report.analyse.effects import Effect, Effects, Finding
from anova_report.analyse.tables import last_in

Remedy = Literal["hc3", "stretches", "without influential rows"]


@dataclass(frozen=True)
class Changed:
    """A finding that becomes clear, stops being clear, or changes sign."""

    term: str
    p_value_before: float | None
    p_value: float | None
    clear: bool
    effect: Effect | None


@dataclass(frozen=True)
class Sensitivity:
    remedy: Remedy
    changed: tuple[Changed, ...]


def retest(remedy: Remedy, findings: Mapping[str, Finding], again: Effects) -> Sensitivity:
    models, changed = again.inference.models, []
    for name, before in findings.items():
        comparison = last_in(models, again.subjects[name])
        test = again.inference.test(comparison)
        if test.p_value is None or before.test.p_value is None:
            continue
        effect, reversed_sign = None, False
        if len(before.effects) == 1 and before.test.df == 1:
            fit = models.fit(comparison.larger)
            effect = again.effect(before.effects[0].change, fit, models.full)
            reversed_sign = (effect.value.estimate or 0) * (
                before.effects[0].value.estimate or 0
            ) < 0
        if test.clear != before.test.clear or (test.clear and reversed_sign):
            changed.append(Changed(name, before.test.p_value, test.p_value, test.clear, effect))
    return Sensitivity(remedy, tuple(changed))
