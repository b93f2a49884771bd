"""The overall table, the nested models, and sums of squares of Types I, II and III."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from math import log, pi

import numpy as np

from anova_report.analyse.inference import Inference
from anova_report.analyse.records import Test
from anova_report.design.coding import centrable
from anova_report.design.expressions import Floats
from anova_report.design.formula import Part
from anova_report.fit.linear import ALIASED, independent, lengths, remainder
from anova_report.fit.models import NO_TERMS, Comparison, Models, Terms

_EVERY_SUBSET_UP_TO = 3


@dataclass(frozen=True)
class Overall:
    """`centred` is false where the model spans no constant, and totals are about zero."""

    ss_total: float
    ss_model: float
    ss_residual: float
    df_total: int
    df_model: int
    df_residual: int
    ms_model: float | None
    ms_residual: float | None
    f_value: float | None
    p_value: float | None
    r_squared: float
    adjusted_r_squared: float | None
    centred: bool


@dataclass(frozen=True)
class TermTest:
    term: str
    test: Test
    adjusted_for: tuple[str, ...]


@dataclass(frozen=True)
class NestedModel:
    """`error` is SSE/n and `drop` its fall from the empty model. `r_squared_change` is from
    the model without its last term.
    """

    terms: tuple[str, ...]
    df_residual: int
    ss_residual: float
    error: float
    drop: float
    ms_residual: float | None
    r_squared: float
    r_squared_change: float | None
    aic: float | None


def overall(inference: Inference) -> Overall:
    models = inference.models
    full, test = models.full, inference.test(models.compare(NO_TERMS, models.all))
    df_total = models.survey.used - models.span(NO_TERMS).rank
    ms_residual = full.ss_residual / full.df_residual if full.df_residual > 0 else None
    return Overall(
        ss_total=models.ss_total,
        ss_model=test.sum_sq,
        ss_residual=full.ss_residual,
        df_total=df_total,
        df_model=test.df,
        df_residual=full.df_residual,
        ms_model=test.sum_sq / test.df if test.df else None,
        ms_residual=ms_residual,
        f_value=test.f_value,
        p_value=test.p_value,
        r_squared=min(1.0, test.sum_sq / models.ss_total),
        adjusted_r_squared=(
            None if ms_residual is None else 1 - ms_residual * df_total / models.ss_total
        ),
        centred=models.has_constant,
    )


def nested_models(models: Models) -> tuple[NestedModel, ...]:
    return tuple(_nested_model(models, terms) for terms in dict.fromkeys(_shown(models)))


def _shown(models: Models) -> Iterator[Terms]:
    count = len(models.terms)
    sizes = range(count + 1 if count <= _EVERY_SUBSET_UP_TO else 2)
    subsets = (frozenset(chosen) for size in sizes for chosen in combinations(range(count), size))
    yield from (terms for terms in subsets if not models.inside(terms))
    yield from (frozenset(range(size)) for size in range(count + 1))


def _nested_model(models: Models, terms: Terms) -> NestedModel:
    ss_residual, df_residual = models.fit_summary(terms)
    survey, explained = models.survey, models.compare(NO_TERMS, terms).sum_sq
    change = models.compare(terms - {max(terms)}, terms).sum_sq if terms else None
    aic = None
    if ss_residual:
        # R's AIC, which counts the error variance as a parameter.
        deviance = survey.used * (log(2 * pi * ss_residual / survey.used) + 1) - survey.log_weight
        aic = deviance + 2 * (survey.used - df_residual + 1)
    return NestedModel(
        terms=models.names(terms),
        df_residual=df_residual,
        ss_residual=ss_residual,
        error=ss_residual / survey.weight,
        drop=explained / survey.weight,
        ms_residual=ss_residual / df_residual if df_residual > 0 else None,
        r_squared=explained / models.ss_total,
        r_squared_change=None if change is None else change / models.ss_total,
        aic=aic,
    )


def type1(inference: Inference) -> tuple[TermTest, ...]:
    models = inference.models
    steps = [models.gain(frozenset({i}), frozenset(range(i))) for i in sorted(models.all)]
    rows = _rows(Inference(models), steps)
    if inference.robust:
        return tuple(replace(r, test=replace(r.test, f_value=None, p_value=None)) for r in rows)
    return rows


def type2(inference: Inference) -> tuple[TermTest, ...]:
    models = inference.models
    return _rows(inference, [last_in(models, frozenset({i})) for i in sorted(models.all)])


def type3(inference: Inference) -> tuple[TermTest, ...]:
    return _rows(inference, [_type3(inference.models, i) for i in sorted(inference.models.all)])


def first_in(models: Models, terms: Terms) -> Comparison:
    return models.gain(terms, models.inside(terms))


def last_in(models: Models, terms: Terms) -> Comparison:
    return models.gain(terms, models.apart_from(terms))


def _rows(inference: Inference, comparisons: list[Comparison]) -> tuple[TermTest, ...]:
    models = inference.models
    return tuple(
        TermTest(term.name, inference.test(comparison), models.names(comparison.smaller))
        for term, comparison in zip(models.terms, comparisons, strict=True)
    )


def _type3(models: Models, tested: int) -> Comparison:
    """SAS's Type III by LaMotte's formula: the full model's gain over [X0, X2 X2' N]."""
    others = models.all - {tested}
    if models.apart_from(frozenset({tested})) == others:
        return models.compare(others, models.all)
    block = models.layout.roles.block_of(models.terms[tested])
    blocks = {i: models.layout.roles.block_of(models.terms[i]) for i in others}
    containing = [
        i
        for i in sorted(others)
        if blocks[i].numbers == block.numbers and set(blocks[i].factors) > set(block.factors)
    ]
    rest = others - set(containing)
    reduced = _plain_basis(models, rest)
    if containing:
        within = _plain_basis(models, rest | {tested})
        x2 = _containing_columns(models, containing, rest | {tested})
        # Nothing else is left of the full model, so its basis less `within` is what X2 adds.
        spare = remainder(within, models.full.basis.vectors)
        added = np.linalg.svd(spare, full_matrices=False)[0][
            :, : models.full.rank - within.shape[1]
        ]
        equal_weighted = _containing_columns(models, containing, rest) @ (x2.T @ added)
        reduced = np.hstack([reduced, np.linalg.qr(remainder(reduced, equal_weighted))[0]])
    return models.compare(others, models.all, reduced)


def _containing_columns(models: Models, containing: list[int], others: Terms) -> Floats:
    """X2, up to what the other terms span."""
    terms = [models.terms[i] for i in containing]
    present = {models.terms[i].key for i in others}
    choices = [centrable(models.layout.roles, term, present) for term in terms]
    centred = choices[0] if len(set(choices)) == 1 else ()
    return np.hstack([models.plain_columns(term, centred) for term in terms])


def _plain_basis(models: Models, terms: Terms) -> Floats:
    """The span of terms that need not come with those inside them, so zero keeps its meaning."""
    constant = models.has_constant
    pieces, floors = [models.factor[:, : int(constant)]], [np.zeros(int(constant))]
    present = {frozenset[Part]()} if constant else set()
    for i in sorted(terms):
        term = models.terms[i]
        pieces.append(models.plain_columns(term, centrable(models.layout.roles, term, present)))
        own = models.coded.tolerances[models.coded.owners == i].min(initial=np.inf)
        floor = np.maximum(own if np.isfinite(own) else 0, ALIASED * lengths(pieces[-1]))
        floors.append(floor)
        present.add(term.key)
    return independent(np.hstack(pieces), np.concatenate(floors)).vectors
