"""Where a check fails: would the findings change if the problem were allowed for?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from anova_report.analyse.diagnostics import Diagnosis
from anova_report.analyse.effects import Effect, Effects, Finding
from anova_report.analyse.inference import Inference
from anova_report.analyse.last_pass import LastPass, Reader
from anova_report.analyse.profiles import Profiles
from anova_report.analyse.records import Estimate, about_rows
from anova_report.analyse.tables import last_in
from anova_report.fit.models import Terms
from anova_report.fit.reweighting import indicators_of
from anova_report.fit.sandwich import FULL_LEVERAGE, STRETCHES

Remedy = Literal["hc3", "stretches", "without influential rows", "without its one row"]


@dataclass(frozen=True)
class Changed:
    """A finding that becomes clear, stops being clear, or stays clear but leaves its interval."""

    term: str
    p_value_before: float | None
    p_value: float | None
    clear: bool
    effect: Effect | None


@dataclass(frozen=True)
class Sensitivity:
    """`line` is the one row without which the `changed` findings cannot be estimated at all."""

    remedy: Remedy
    changed: tuple[Changed, ...]
    line: int | None = about_rows(None, stored=False)


def retests(
    findings: Mapping[str, Finding],
    effects: Effects,
    diagnosis: Diagnosis | None,
    last: LastPass,
    reader: Reader,
) -> Iterator[Sensitivity]:
    """Single rows come first, since one wild row can fail the other checks too."""
    yield from _resting_on_one_row(findings, effects, last)
    if diagnosis is None:
        return
    if trimmed := diagnosis.trimmed:
        profiles = Profiles(trimmed, effects.profiles.variables, effects.profiles.equal_weights)
        again = Effects(reader.inference(trimmed), profiles, effects.subjects)
        yield _retest("without influential rows", findings, again)
    models = effects.inference.models
    tried: list[tuple[Remedy, bool, int | None]] = [
        ("hc3", diagnosis.checks.spread.failed, None),
        ("stretches", diagnosis.checks.dependence.failed, STRETCHES),
    ]
    for remedy, failed, clusters in tried:
        if failed and remedy in last.remedies:
            robust = Inference(models, {models.all: last.remedies[remedy]()}, clusters)
            yield _retest(remedy, findings, replace(effects, inference=robust))


def _resting_on_one_row(
    findings: Mapping[str, Finding], effects: Effects, last: LastPass
) -> Iterator[Sensitivity]:
    """A row of leverage 1 has no residual, so no measure of influence can see it."""
    if not last.residuals.full_leverage:
        return
    models, rows = effects.inference.models, last.rows_fitted_exactly()
    indicators = indicators_of(models, last.model, rows)

    def fitted_exactly(terms: Terms) -> set[int]:
        leverage = ((models.coded.basis(terms).vectors.T @ indicators) ** 2).sum(axis=0)
        return set(rows.lines[leverage >= FULL_LEVERAGE].tolist())

    by_line: dict[int, list[Changed]] = {}
    for name, finding in findings.items():
        if finding.test.clear and finding.test.df == 1:
            comparison = last_in(models, effects.subjects[name])
            if lines := fitted_exactly(comparison.larger) - fitted_exactly(comparison.smaller):
                lost = Changed(name, finding.test.p_value, None, False, None)
                by_line.setdefault(min(lines), []).append(lost)
    for line, changed in by_line.items():
        yield Sensitivity("without its one row", tuple(changed), line)


def _retest(remedy: Remedy, findings: Mapping[str, Finding], again: Effects) -> Sensitivity:
    models, changed = again.inference.models, []
    for name, before in findings.items():
        comparison = last_in(models, again.subjects[name])
        test = again.inference.test_of_effect(comparison)
        if test.p_value is None or before.test.p_value is None:
            continue
        effect, moved = None, False
        if len(before.effects) == 1 and before.test.df == 1:
            fit = models.fit(comparison.larger)
            effect = again.effect(before.effects[0].change, fit, models.full)
            moved = _is_outside(effect.value.estimate, before.effects[0].value)
        if test.clear != before.test.clear or (test.clear and moved):
            changed.append(Changed(name, before.test.p_value, test.p_value, test.clear, effect))
    return Sensitivity(remedy, tuple(changed))


def _is_outside(value: float | None, interval: Estimate) -> bool:
    if value is None or interval.low is None or interval.high is None:
        return False
    return not interval.low <= value <= interval.high
