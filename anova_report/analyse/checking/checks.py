"""The order of the checks. Each allows for what those before it found, so a fault has one name."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from anova_report.analyse.checking.added_constant import AddedConstant, added_constant
from anova_report.analyse.checking.codes import (
    Label,
    are_in_line,
    is_named_as_groups,
    labels,
    possible_codes,
    unsure_labels,
    whole_slopes,
)
from anova_report.analyse.checking.diagnostics import LEAST_DF, Diagnostics, diagnose
from anova_report.analyse.checking.measured import Measured
from anova_report.analyse.checking.missed_curves import MissedCurve, missed_curves
from anova_report.analyse.checking.missed_interactions import MissedInteraction, missed_interactions
from anova_report.analyse.checking.sensitivity import Sensitivity, retests
from anova_report.analyse.checking.variants import Variants
from anova_report.analyse.described import data
from anova_report.analyse.described.data import Mistake
from anova_report.analyse.estimates.effects import Finding
from anova_report.analyse.last_pass import LastPass
from anova_report.analyse.uncertainty.record import Errors


@dataclass(frozen=True)
class Checked:
    mistakes: tuple[Mistake, ...]
    labels: tuple[Label, ...]
    added_constant: AddedConstant | None
    sensitivity: tuple[Sensitivity, ...]
    diagnostics: Diagnostics | None = None
    missed_interactions: tuple[MissedInteraction, ...] = ()
    missed_curves: tuple[MissedCurve, ...] = ()


def check(
    findings: Mapping[str, Finding],
    variants: Variants,
    last: LastPass,
    errors: Errors,
    focus: str | None,
) -> Checked:
    """`focus` names a finding."""
    effects, rows = variants.effects, last.residuals.sample.rows
    models = effects.inference.models
    mistakes = data.mistakes(models, variants.reader.source)
    codes = [mistake for mistake in mistakes if mistake.kind == "missing code"]
    skipped = _spoilt_by(codes, variants)
    fitted, model, residuals = variants.reader.to_check(last)
    sample = None
    if fitted.full.ss_residual:
        same = fitted is last.search.models
        sample = last.search.sample if same else Measured.of(fitted, model, residuals.sample.rows)
    slopes = whole_slopes(variants, skipped)
    found = tuple(labels(sample, slopes, variants, errors.units is not None)) if sample else ()
    skipped |= {label.variable for label in found}
    unsure = tuple(possible_codes([each for each in slopes if each.name not in skipped]))
    diagnosis, repeated = None, errors.units.repeated if errors.units else ()
    if sample and models.full.df_residual >= LEAST_DF:
        diagnosis = diagnose(sample, residuals, effects.subjects, repeated)
    untold = {label.term for label in found}
    told = {name: findings[name] for name in findings if name not in untold}
    checked = Checked(
        tuple(mistakes),
        found,
        added_constant(rows, variants),
        tuple(retests(told, variants, diagnosis, last, codes)),
    )
    if diagnosis is None:
        return _with_codes(checked, unsure, variants)
    rest, led = diagnosis.rest, focus and findings[focus].variables[0]
    interactions, screen = missed_interactions(rest, variants, errors, findings, led, skipped)
    not_amounts = skipped | {each.name for each in slopes if is_named_as_groups(each.name)}
    curvature, curves = missed_curves(rest, screen, variants, not_amounts, errors.units)
    # A smooth curve shows that a number is an amount after all.
    unsure = tuple(each for each in unsure if each.column not in {c.variable for c in curves})
    return replace(
        _with_codes(checked, unsure, variants),
        diagnostics=replace(diagnosis.checks, curvature=curvature),
        missed_interactions=interactions,
        missed_curves=curves,
    )


def _with_codes(checked: Checked, codes: tuple[Mistake, ...], variants: Variants) -> Checked:
    found = list(unsure_labels(codes, variants))
    amounts = {label.variable for label in found if are_in_line(label)}
    return replace(
        checked,
        mistakes=(*checked.mistakes, *(each for each in codes if each.column not in amounts)),
        labels=(*checked.labels, *(each for each in found if each.variable not in amounts)),
    )


def _spoilt_by(codes: list[Mistake], variants: Variants) -> set[str]:
    """The variables whose shape a missing-value code distorts: all, if it is in the outcome."""
    coded = {mistake.column for mistake in codes}
    outcome = variants.formula.response.expression.columns
    return {
        name
        for name, variable in variants.effects.profiles.variables.items()
        if coded.intersection([*outcome, *variable.parts[0].expression.columns])
    }
