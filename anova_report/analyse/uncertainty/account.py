"""The record of the errors in force, with the other readings that a reader should know of."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from anova_report.analyse.estimates.effects import Effects, Finding
from anova_report.analyse.inference import Inference, intervals
from anova_report.analyse.last_pass import LastPass, Reader
from anova_report.analyse.records import Estimate
from anova_report.analyse.uncertainty.choice import Choice
from anova_report.analyse.uncertainty.kinds import BiasReduced
from anova_report.analyse.uncertainty.record import Doubt, Errors, OtherReading, WithinAndAcross
from anova_report.analyse.uncertainty.remedy import can_fold
from anova_report.analyse.uncertainty.within import p_of_gap, sides
from anova_report.fit.models import Models, Terms
from anova_report.fit.unit_folds import UnitFolds, fold_units

# A p-value that only edges across the line changes no one's mind.
_LEAST_P_RATIO = 3.0
_LEAST_DF = 4
_DIFFERENT, _DIFFERENT_IF_OPPOSITE = 0.01, 0.1
_LEAST_GAP, _SAME = 1 / 3, 0.05


def account(reader: Reader, last: LastPass, effects: Effects) -> Errors:
    choice, models, options = last.choice, last.inference.models, reader.options
    return Errors(
        kind=choice.kind,
        df=len(models.survey.clusters) - 1 if options.cluster else models.full.df_residual,
        full_leverage_rows=last.residuals.full_leverage,
        tables=choice.kind if choice.why == "formula" else reader.kind,
        why=choice.why,
        by_checks=last.found is not None,
        column=choice.sampled.column if choice.sampled else None,
        units=choice.units,
        weights=options.weight_kind if options.weights else None,
        fitted_units=effects.named(last.search.fitted_units | _strata_fitted(models)),
    )


def _strata_fitted(models: Models) -> Terms:
    """Blocks that are written both as a predictor and in Error()."""
    strata = [set(columns) for columns in models.layout.formula.strata]
    return frozenset(i for i, term in enumerate(models.terms) if set(term.columns) in strata)


def with_other_readings(
    errors: Errors,
    reader: Reader,
    last: LastPass,
    effects: Effects,
    findings: Mapping[str, Finding],
) -> Errors:
    told = {name: each for name, each in findings.items() if name not in errors.fitted_units}
    return replace(
        errors,
        doubt=None if reader.options.cluster else _doubt(last, effects, told),
        within_and_across=tuple(_within_and_across(_folds(reader, last), effects, told)),
    )


def _doubt(last: LastPass, effects: Effects, findings: Mapping[str, Finding]) -> Doubt | None:
    other = _not_allowed_for(last, findings)
    if other is None or other.units is None:
        return None
    models = effects.inference.models
    again = replace(effects, inference=other.inference(models))
    changed = []
    for name, before in findings.items():
        after = again.finding(name)
        if before.test.p_value is None or after.test.p_value is None:
            continue
        # A test with hardly any df finds nothing clear, whatever the data.
        if (
            before.test.clear
            and (after.test.df_residual or 0) < _LEAST_DF
            and last.search.tie is not other
        ):
            continue
        low, high = sorted((before.test.p_value, after.test.p_value))
        if before.test.clear != after.test.clear and high >= _LEAST_P_RATIO * low:
            effect = after.effects[0].value if after.effects else None
            changed.append(OtherReading(name, after.test.p_value, after.test.clear, effect))
    return Doubt(other.units, tuple(changed)) if changed else None


def _not_allowed_for(last: LastPass, findings: Mapping[str, Finding]) -> Choice | None:
    """The tie that the user's options override, or else the likeliest of those in doubt."""
    search = last.search
    if search.tie and search.tie is not last.choice:
        return search.tie
    clear = [each.test.f_value or 0.0 for each in findings.values() if each.test.clear]
    return search.in_doubt(min(clear, default=np.inf))


def _folds(reader: Reader, last: LastPass) -> UnitFolds | None:
    choice, models = last.choice, last.inference.models
    if choice.why not in ("column", "asked") or not choice.grouping:
        return None
    if isinstance(errors := last.inference.errors, BiasReduced):
        return errors.folds
    if last.search.look.is_whole and can_fold(models, choice.grouping.count):
        partitions = reader.source.partitions
        return fold_units(models, last.model, choice.grouping, partitions, reader.driver)
    return None


def _within_and_across(
    folds: UnitFolds | None, effects: Effects, findings: Mapping[str, Finding]
) -> Iterator[WithinAndAcross]:
    simple = [f for f in findings.values() if f.test.df == len(f.effects) == 1 and not f.inside_of]
    if folds is None or not simple:
        return
    full, profiles, both = effects.inference.models.full, effects.profiles, sides(folds)
    for finding in simple:
        change = finding.effects[0].change
        statistics = profiles.predict([profiles.across(change)], full)
        contrast = full.basis.vectors.T @ statistics.directions[:, 0]
        if not both[0].can_estimate(contrast):
            continue
        values = statistics.values[0] + np.array([side.shift @ contrast for side in both])
        errors = np.array([np.linalg.norm(side.pulls @ contrast) for side in both])
        degrees = np.array([max(1, side.df) for side in both], float)
        within, across = intervals(values, errors, degrees)
        split = WithinAndAcross(finding.term, change, within, Estimate(), None, False)
        # With few units the two sides seldom differ clearly, however far apart they are.
        told = finding.test.clear and split.is_slight_within(float(statistics.values[0]))
        # The finding may be the effect within units already, as when they hardly differ in it.
        same = abs(values[0] - statistics.values[0]) < _SAME * abs(values[0])
        if both[1].can_estimate(contrast) and not (same and finding.test.clear and within.clear):
            p_value, opposite = p_of_gap(*both, contrast), bool(values[0] * values[1] < 0)
            split = replace(split, across=across, p_value=p_value, opposite=opposite)
            ordinary = Inference(effects.inference.models).estimates(statistics, full)[0]
            telling = any(each.clear for each in (within, across, ordinary))
            wide = abs(values[0] - values[1]) >= _LEAST_GAP * np.abs(values).max()
            differ = p_value < (_DIFFERENT_IF_OPPOSITE if opposite else _DIFFERENT)
            only_within = not finding.test.clear and (within.p_value or 1) < _DIFFERENT
            told = told or (telling and wide and differ) or only_within
        if told:
            yield split
