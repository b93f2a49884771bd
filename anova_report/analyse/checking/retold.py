"""A finding as a variant of the model has it, for page 1 to give in place of the model's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from anova_report.analyse.estimates.effects import Effects, Finding, Means
from anova_report.analyse.estimates.means import adjusted_means

# A p-value that only edges across the line changes no one's mind.
_GONE, _GAINED = 0.15, 0.01
# An effect has moved if it changes by this share, and each estimate leaves the other's interval.
_MOVED = 1 / 3


@dataclass(frozen=True)
class Retold:
    """`finding` has the name of the one that it replaces."""

    finding: Finding
    means: Means | None

    @classmethod
    def of(cls, variant: Effects, subject: str, name: str) -> "Retold":
        finding, (variable,) = variant.finding(subject), variant.variables(subject)
        means = adjusted_means(variant, variable) if variable.levels else None
        return cls(replace(finding, term=name, clear=finding.test.clear), means)


def beside_bends(straight: Effects, curved: Effects, bent: Sequence[str]) -> Iterator[Retold]:
    """A predictor can take the credit for another's bend, or be lost in the error that it makes."""
    for name in straight.subjects:
        first, *others = straight.variables(name)
        if others or first.name in bent or name not in curved.subjects:
            continue
        before, after = straight.finding(name), curved.finding(name).test
        if before.inside_of or not before.effects or after.p_value is None:
            continue
        if before.test.clear:
            changed = after.p_value > _GONE or (after.clear and _has_moved(before, curved))
        else:
            changed = after.passes(_GAINED)
        if changed:
            yield Retold.of(curved, name, name)


def _has_moved(finding: Finding, curved: Effects) -> bool:
    effect, full = finding.effects[0], curved.inference.models.full
    old, new = effect.value, curved.effect(effect.change, full, full).value
    if old.estimate is None or new.estimate is None or old.low is None or new.low is None:
        return False
    margin = max(old.estimate - old.low, new.estimate - new.low)
    size = max(abs(old.estimate), abs(new.estimate))
    return abs(old.estimate - new.estimate) > max(margin, _MOVED * size)
