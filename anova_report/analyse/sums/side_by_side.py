"""Several models of one outcome on the same rows: their coefficients, and each pair compared.

Each is a submodel of one that has all their terms, so their columns can be compared directly.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

import numpy as np

from anova_report.analyse.described.data import TermUse, term_use
from anova_report.analyse.estimates.coefficients import heading, named_columns, uncentre
from anova_report.analyse.estimates.effects import Effects, Finding, Means
from anova_report.analyse.estimates.means import adjusted_means
from anova_report.analyse.inference import Inference
from anova_report.analyse.records import ALPHA, Estimate, Test
from anova_report.analyse.sums.blocks import cumulative
from anova_report.analyse.sums.overlap import Pair, strongest_pairs
from anova_report.analyse.sums.tables import NestedModel, nested_model
from anova_report.design.coding import code_terms
from anova_report.design.formula import Formula
from anova_report.errors import InputError
from anova_report.fit.linear import independent
from anova_report.fit.models import Models, Terms

_MOST_MODELS = 6
_STAR_LEVELS = (ALPHA, 0.01, 0.001)
# Models whose AICs are closer than this do about equally well.
_TIED_AIC = 2.0

# A model's name, which is None for the main one and "" for a step that has none.
Named = tuple[str | None, Terms]


@dataclass(frozen=True)
class ModelCoefficient:
    """`value` has the tables' errors, and gives the `stars`. `judged` has the findings'.

    It is `plain` if no other term of its model has its columns, so that it is the whole effect.
    Times `scale`, it is in standard deviations.
    """

    name: str
    term: str | None
    levels: dict[str, str]
    basis_columns: dict[str, int]
    value: Estimate
    judged: Estimate
    stars: int
    plain: bool
    scale: float


@dataclass(frozen=True)
class RivalModel:
    """`best` is true for the lowest AIC and those that all but tie with it.

    A model of just two predictors has their `pair`.
    """

    name: str | None
    main: bool
    fit: NestedModel
    adjusted_r_squared: float | None
    best: bool
    coefficients: tuple[ModelCoefficient, ...]
    pair: Pair | None


@dataclass(frozen=True)
class ModelPair:
    """Positions among the models. If they are "nested", the `first` is inside the `second`, and
    `test` is against the second's residual. `judged` is that test with the findings' errors.
    """

    first: int
    second: int
    relation: Literal["nested", "same", "neither"]
    aic_change: float | None
    test: Test | None
    judged: Test | None


@dataclass(frozen=True)
class ModelComparison:
    """`findings` and `means` only say what kind of thing each predictor is."""

    models: tuple[RivalModel, ...]
    pairs: tuple[ModelPair, ...]
    terms: tuple[TermUse, ...]
    findings: tuple[Finding, ...] = field(metadata={"stored": False})
    means: tuple[Means, ...] = field(metadata={"stored": False})


def line_up(
    united: Formula,
    main: Formula,
    rivals: Mapping[str, Formula],
    blocks: Sequence[Terms],
    step_names: Sequence[str],
) -> list[Named]:
    """The steps, then the rivals. If none is the main model, it goes first or, if fullest, last."""
    places = {term.key: i for i, term in enumerate(united.terms)}

    def placed(formula: Formula, which: Terms | None = None) -> Terms:
        terms = enumerate(formula.terms)
        return frozenset(places[t.key] for i, t in terms if which is None or i in which)

    steps = zip(step_names, cumulative(blocks), strict=False) if any(step_names) else ()
    listed: list[Named] = [(name, placed(main, terms)) for name, terms in steps]
    listed += [(name, placed(formula)) for name, formula in rivals.items()]
    if placed(main) not in [terms for _, terms in listed]:
        listed.insert(len(listed) if len(main.terms) == len(places) else 0, (None, placed(main)))
    if not 1 < len(listed) <= _MOST_MODELS:
        raise InputError(
            f"A report sets 2 to {_MOST_MODELS} models side by side, the main one included, "
            f"and --model and the named blocks make {len(listed)}."
        )
    return listed


def compare_models(
    tables: Inference, effects: Effects, listed: Sequence[Named], main: Formula
) -> ModelComparison:
    """`tables` and `effects` are of the united formula."""
    models = tables.models
    fits = [nested_model(models, _own_coding(models, *each)) for each in listed]
    lowest = min((fit.aic for fit in fits if fit.aic is not None), default=0.0)
    exact, total = any(fit.aic is None for fit in fits), models.ss_total / (models.survey.used - 1)
    rivals = tuple(
        RivalModel(
            name,
            {models.terms[i].key for i in terms} == {term.key for term in main.terms},
            fit,
            None if fit.ms_residual is None else 1 - fit.ms_residual / total,
            not exact and (fit.aic or 0) < lowest + _TIED_AIC,
            tuple(_coefficients(tables, effects.inference, terms)),
            _two_predictors(effects, terms),
        )
        for (name, terms), fit in zip(listed, fits, strict=True)
    )
    pairs = (
        _compared(tables, effects.inference, [terms for _, terms in listed], fits, *places)
        for places in combinations(range(len(listed)), 2)
    )
    added = [v for v in effects.profiles.variables.values() if not set(v.parts) & set(main.parts)]
    return ModelComparison(
        rivals,
        tuple(pairs),
        tuple(term_use(models, i) for i in sorted(models.all)),
        tuple(map(effects.finding, effects.subjects)),
        tuple(adjusted_means(effects, each) for each in added if each.levels[1:]),
    )


def _own_coding(models: Models, name: str | None, terms: Terms) -> Terms:
    """Beside a * b, the a:b of a model without b would lose columns that it needs."""
    own = code_terms(models.layout.roles, [models.terms[i] for i in sorted(terms)], True)
    for i, coding in zip(sorted(terms), own, strict=True):
        if coding != models.coded.codings[i]:
            lacking = " and ".join(models.names(models.inside([i]) - terms))
            raise InputError(
                f"{f'The model {name}' if name else 'The main model'} has {coding.term.name} "
                f"without {lacking}, which another model has. Add that to it."
            )
    return terms


def _coefficients(tables: Inference, found: Inference, terms: Terms) -> Iterator[ModelCoefficient]:
    models, plain = tables.models, uncentre(tables.models, terms)
    fit, (names, scales) = plain.fit, named_columns(models, terms)
    both = zip(*(each.estimates(plain.statistics, fit) for each in (tables, found)), strict=True)
    kept = dict(zip(fit.basis.kept.tolist(), both, strict=True))
    for j, owner in enumerate(fit.owners.tolist()):
        value, judged = kept.get(j, (Estimate(), Estimate()))
        stars = sum(value.p_value is not None and value.p_value < level for level in _STAR_LEVELS)
        head, own = heading(models, names[j], owner), set(models.terms[owner].columns)
        alone = owner >= 0 and sum(not own.isdisjoint(models.terms[i].columns) for i in terms) == 1
        scale = float(scales[j]) if owner >= 0 else 1.0
        yield ModelCoefficient(*head, value, judged, stars, alone and not head[-1], scale)


def _two_predictors(effects: Effects, terms: Terms) -> Pair | None:
    names = effects.named(terms)
    if len(names) != 2 or effects.terms_of(names) != terms:
        return None
    if any(effects.variables(name)[1:] for name in names):
        return None
    return strongest_pairs(effects, [(name,) for name in names])[0]


def _compared(
    tables: Inference,
    found: Inference,
    terms: Sequence[Terms],
    fits: Sequence[NestedModel],
    first: int,
    second: int,
) -> ModelPair:
    models = tables.models
    ranks = {i: models.span(terms[i]).rank for i in (first, second)}
    small, large = sorted(ranks, key=ranks.__getitem__)
    inside = _is_inside(models, terms[small], terms[large])
    first, second = (small, large) if inside else (first, second)
    before, after = fits[first].aic, fits[second].aic
    change = None if before is None or after is None else after - before
    if not inside or ranks[small] == ranks[large]:
        return ModelPair(first, second, "same" if inside else "neither", change, None, None)
    step = models.compare(terms[small], terms[large])
    tests = tables.test(step, terms[large]), found.test(step, terms[large])
    return ModelPair(first, second, "nested", change, *tests)


def _is_inside(models: Models, small: Terms, large: Terms) -> bool:
    """By the space that the columns span, so that x is inside poly(x, 2)."""
    coded = models.coded
    which = np.concatenate([coded.of(large), coded.of(small - large)[1:]])
    both = independent(coded.matrix[:, which], coded.tolerances[which])
    return len(both.kept) <= len(coded.basis(large).kept)
