"""Pairs of predictors whose effects depend on each other, though the formula only adds them.

Every pair is screened on the sample, and the best few are fitted on all the rows. To be told,
one must be beyond chance for so many pairs, survive a bend in each number and the scale that
suits the outcome, and turn an effect round or at least double it. Less will do for a treatment of
whole units that shows only in how they change, as page 1 would otherwise find no link with it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from math import hypot

import numpy as np

from anova_report.analyse.checking.measured import Measured, Screen, basis_of, bends
from anova_report.analyse.checking.variants import Variants
from anova_report.analyse.described.variables import Variable, variables_of
from anova_report.analyse.estimates import interactions
from anova_report.analyse.estimates.effects import Effect, Effects, Finding, Interaction
from anova_report.analyse.records import Test
from anova_report.analyse.uncertainty.record import Errors
from anova_report.design.expressions import Floats
from anova_report.design.formula import Term
from anova_report.design.layout import product

_LEAST_RATIO = 2.0
_BEYOND_CHANCE = 0.01
# How a treatment changes its units is the study's own question, and no search among many.
_AS_ASKED = 0.025
_LEAST_SHARE = 0.005
_MOST_LEVELS = 12
_MOST_COLUMNS = 120
_SCREENED, _FITTED, _TOLD = 6, 3, 2
# The two effects that are told must differ by this many standard errors.
_APART = 2.5


@dataclass(frozen=True)
class MissedInteraction:
    """From the model with the term added. `share` is of the outcome's total variation.

    `strongest` is the largest clear effect, and `other` the one least like it.
    """

    term: str
    test: Test
    share: float
    strongest: Effect
    other: Effect
    interaction: Interaction


@dataclass(frozen=True, eq=False)
class _Pair:
    """`level` is the p-value that it must beat, and `least` the share of the error it must take.

    For a treatment of whole units, only the `part` of the error that lies within them counts.
    """

    variables: tuple[Variable, Variable]
    columns: Floats
    level: float
    least: float
    part: float


def missed_interactions(
    sample: Measured,
    variants: Variants,
    errors: Errors,
    findings: Mapping[str, Finding],
    focus: str | None,
    skipped: Collection[str],
) -> tuple[tuple[MissedInteraction, ...], Screen]:
    """Those of the `focus` variable come first. Also gives the sample's model with them added."""
    effects, screen = variants.effects, sample.screen
    blocks = {v.name for term in errors.fitted_units for v in effects.variables(term)}
    variables = [v for v in effects.profiles.variables.values() if _can_cross(v, variants)]
    usable = [v for v in variables if v.name not in {*skipped, *blocks}]
    crossed = [set(variables_of(term)) for term in sample.models.terms]
    # Cells that the errors take for units, such as plots, differ by chance.
    crossed += [set(errors.units.columns)] if errors.units else []
    pairs = list(_promising_pairs(sample, usable, crossed, focus, _within(errors, findings)))
    bent = _with_bends(sample, usable) if pairs else screen
    found: list[MissedInteraction] = []
    fitted = 0
    for pair in pairs:
        if fitted == _FITTED or len(found) == _TOLD:
            break
        if _passes(bent, pair) and _passes(_on_best_scale(sample, bent, pair), pair):
            fitted += 1
            if confirmed := _confirmed(pair, variants, focus):
                found.append(confirmed)
                screen, bent = screen.plus(pair.columns), bent.plus(pair.columns)
    # One that is too slight or unsure to tell must not be taken for a curve either.
    for pair in pairs[:_FITTED]:
        if _passes(screen, pair) and screen.plus(pair.columns).variance < bent.variance:
            screen = screen.plus(pair.columns)
    return tuple(found), screen


def _within(errors: Errors, findings: Mapping[str, Finding]) -> dict[frozenset[str], float]:
    """For each unclear trait of the units, with each clear predictor that varies within them."""
    if not (units := errors.units) or not units.columns or not units.correlation:
        return {}
    plain = {f.variables[0]: f.clear for f in findings.values() if len(f.variables) == 1}
    traits = [name for name in units.constant if not plain.get(name, True)]
    varying = [name for name, clear in plain.items() if clear and name not in units.constant]
    return {frozenset((a, b)): 1 - units.correlation for a in traits for b in varying}


def _can_cross(variable: Variable, variants: Variants) -> bool:
    alone = any(term.parts == variable.parts[:1] for term in variants.formula.terms)
    return alone and (1 < len(variable.levels) <= _MOST_LEVELS or len(variable.typical) > 1)


def _promising_pairs(
    sample: Measured,
    variables: Sequence[Variable],
    crossed: Sequence[set[str]],
    focus: str | None,
    within: Mapping[frozenset[str], float],
) -> Iterator[_Pair]:
    """Two cross-products of the variables' columns give a rough share for every pair at once."""
    bases = _bases(sample, sorted(variables, key=lambda each: each.name != focus))
    screen = sample.screen
    pairs = [pair for pair in combinations(bases, 2) if not any(set(pair) <= c for c in crossed)]
    if not pairs or not screen.ss_residual:
        return
    columns = np.hstack(list(bases.values()))
    owners = np.repeat(list(bases), [basis.shape[1] for basis in bases.values()])
    along = (columns * screen.roots * screen.errors[:, None]).T @ columns
    sizes = ((columns * screen.roots) ** 2).T @ columns**2
    shares = along**2 / np.maximum(sizes, 1e-12 * sizes.max()) / screen.ss_residual
    parts = {pair: within.get(frozenset(pair), 1.0) for pair in pairs}
    rough = {(a, b): shares[np.ix_(owners == a, owners == b)].sum() / parts[a, b] for a, b in pairs}
    by_name = {variable.name: variable for variable in variables}
    for focused in (True, False):
        family = [pair for pair in pairs if (focus in pair) == focused]
        least = _LEAST_SHARE if focused else _least_share(sample)
        for a, b in sorted(family, key=lambda pair: -rough[pair])[:_SCREENED]:
            if rough[a, b] >= least / 4:
                products = product([bases[a], bases[b]], len(columns))
                asked = parts[a, b] < 1
                level = _AS_ASKED / len(within) if asked else _BEYOND_CHANCE / len(family)
                yield _Pair((by_name[a], by_name[b]), products, level, least, parts[a, b])


def _bases(sample: Measured, variables: Sequence[Variable]) -> dict[str, Floats]:
    """Centred orthonormal columns for as many variables as the bound allows."""
    constant = np.full((len(sample.rows), 1), len(sample.rows) ** -0.5)
    bases, width = {}, 0
    for variable in variables if len(variables) > 1 else ():
        basis = basis_of(sample.columns_of(variable.parts[0]), beyond=constant)
        if 0 < basis.shape[1] <= _MOST_COLUMNS - width:
            bases[variable.name], width = basis, width + basis.shape[1]
    return bases


def _least_share(sample: Measured) -> float:
    """1% of the total variation, or a twentieth of what a weak model explains."""
    total, error = sample.models.ss_total, sample.models.full.ss_residual
    return max(_LEAST_SHARE, min(0.01 * total, 0.05 * (total - error)) / error)


def _with_bends(sample: Measured, variables: Sequence[Variable]) -> Screen:
    """A curve looks like an interaction with any predictor that moves with the curved one."""
    curves = [bends(sample.columns_of(v.parts[0])[:, 0]) for v in variables if not v.levels]
    return sample.screen.plus(np.hstack(curves)) if curves else sample.screen


def _passes(screen: Screen, pair: _Pair) -> bool:
    gain = screen.gain(pair.columns, pair.part)
    return gain.p_value < pair.level and gain.excess >= pair.least


def _on_best_scale(sample: Measured, screen: Screen, pair: _Pair) -> Screen:
    """Effects that multiply look like an interaction, so Box and Cox's likelihood picks a scale."""
    values = sample.outcome
    if values.min() <= 0:
        values = values - values.min() + 0.1 * values.std()
    values = values / np.exp(np.log(values).mean())
    scales = [values, 2 * np.sqrt(values), np.log(values), -1 / values]
    larger = screen.plus(pair.columns)
    return screen.of(min(scales, key=lambda scale: larger.of(scale).ss_residual))


def _confirmed(pair: _Pair, variants: Variants, focus: str | None) -> MissedInteraction | None:
    order = variants.formula.parts.index
    term = Term(tuple(sorted((variable.parts[0] for variable in pair.variables), key=order)))
    if (again := variants.with_terms([term])) is None:
        return None
    test = again.finding(term.name).test
    if test.p_value is None or test.p_value >= pair.level:
        return None
    for interaction in _views(again, term, focus):
        if contrast := _contrast(interaction, _LEAST_RATIO if pair.part == 1 else 1):
            share = test.sum_sq / variants.ss_total
            return MissedInteraction(term.name, test, share, *contrast, interaction)
    return None


def _views(effects: Effects, term: Term, focus: str | None) -> Iterator[Interaction]:
    """The usual variable's effects at each setting of the other, then the other way round."""
    yield (usual := interactions.interaction(effects, term.name, focus))
    yield interactions.interaction(effects, term.name, usual.moderators[0])


def _contrast(interaction: Interaction, least: float) -> tuple[Effect, Effect] | None:
    for _, of_change in groupby(interaction.effects, key=lambda effect: effect.change):
        effects = [each for each in of_change if each.value.estimate is not None]
        if not (clear := [each for each in effects if each.value.clear]):
            continue
        strongest = max(clear, key=lambda each: abs(each.value.estimate or 0))
        ratios = [
            ((each.value.estimate or 0) / (strongest.value.estimate or 1), each)
            for each in effects
            if _are_apart(strongest, each)
        ]
        # A clear opposite effect says more than a larger one that is not clear.
        ratios.sort(key=lambda pair: (not (pair[0] < 0 and pair[1].value.clear), pair[0]))
        if ratios and ratios[0][0] <= 1 / least:
            return strongest, ratios[0][1]
    return None


def _are_apart(first: Effect, second: Effect) -> bool:
    gap = abs((first.value.estimate or 0) - (second.value.estimate or 0))
    return gap >= _APART * hypot(first.value.std_error or np.inf, second.value.std_error or np.inf)
