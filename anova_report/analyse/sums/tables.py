"""The overall table, the nested models, Types I, II and III, and where the types agree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import log, pi

from anova_report.analyse.estimates.effects import Finding
from anova_report.analyse.inference import Inference
from anova_report.analyse.records import Test
from anova_report.fit.models import NO_TERMS, Comparison, Models, Terms
from anova_report.fit.type3 import type3_comparison

# Below this share of the total, a difference between sums is rounding.
ROUNDING = 1e-9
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
    clear: bool


@dataclass(frozen=True)
class TermTest:
    """`findings_p_value` is under the errors that the checks chose, if they chose any."""

    term: str
    test: Test
    adjusted_for: tuple[str, ...]
    findings_p_value: float | None = None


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
        clear=test.clear,
    )


def nested_models(models: Models) -> tuple[NestedModel, ...]:
    return tuple(nested_model(models, terms) for terms in dict.fromkeys(_shown(models)))


def _shown(models: Models) -> Iterator[Terms]:
    count = len(models.terms)
    sizes = range(count + 1 if count <= _EVERY_SUBSET_UP_TO else 2)
    subsets = (frozenset(chosen) for size in sizes for chosen in combinations(range(count), size))
    yield from (terms for terms in subsets if not models.inside(terms))
    yield from (frozenset(range(size)) for size in range(count + 1))


def nested_model(models: Models, terms: Terms) -> NestedModel:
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
    if inference.declared:
        return _rows(inference, steps)
    rows = _rows(Inference(models), steps)
    if inference.robust:
        return tuple(replace(r, test=replace(r.test, f_value=None, p_value=None)) for r in rows)
    return rows


def type2(inference: Inference, found: Inference | None = None) -> tuple[TermTest, ...]:
    models = inference.models
    return _rows(inference, [last_in(models, frozenset({i})) for i in sorted(models.all)], found)


def type3(inference: Inference, found: Inference | None = None) -> tuple[TermTest, ...]:
    models = inference.models
    return _rows(inference, [type3_comparison(models, i) for i in sorted(models.all)], found)


def first_in(models: Models, terms: Terms) -> Comparison:
    return models.gain(terms, models.inside(terms))


def last_in(models: Models, terms: Terms) -> Comparison:
    return models.gain(terms, models.apart_from(terms))


def _rows(
    inference: Inference, comparisons: list[Comparison], found: Inference | None = None
) -> tuple[TermTest, ...]:
    models = inference.models
    return tuple(
        TermTest(
            term.name,
            inference.test(comparison),
            models.names(comparison.smaller),
            found.test_of_effect(comparison).p_value
            if found and i not in models.absorbed
            else None,
        )
        for i, (term, comparison) in enumerate(zip(models.terms, comparisons, strict=True))
    )


@dataclass(frozen=True)
class Disagreement:
    """Terms that are clear by this `type` and not by Type II, and the reverse."""

    type: str
    only_here: tuple[str, ...]
    only_by_type2: tuple[str, ...]


@dataclass(frozen=True)
class TypeAgreement:
    """`alike` groups neighbouring types whose sums are the same, as (("I",), ("II", "III")).

    `restated` are the findings whose verdict is not that of their row in Type II.
    """

    alike: tuple[tuple[str, ...], ...]
    disagreements: tuple[Disagreement, ...]
    restated: tuple[str, ...]


def type_agreement(
    types: Mapping[str, Sequence[TermTest]], findings: Sequence[Finding], ss_total: float
) -> TypeAgreement:
    alike: list[tuple[str, ...]] = []
    for name, rows in types.items():
        joins = alike and _same_sums(types[alike[-1][-1]], rows, ss_total)
        alike.append((*alike.pop(), name) if joins else (name,))
    partial = {row.term: row.test.clear for row in types["II"] if row.test.p_value is not None}
    single = (each for each in findings if len(each.terms) == 1 and each.terms[0] in partial)
    restated = (each.term for each in single if each.test.clear != partial[each.terms[0]])
    return TypeAgreement(tuple(alike), tuple(_disagreements(types)), tuple(restated))


def _same_sums(ours: Sequence[TermTest], theirs: Sequence[TermTest], ss_total: float) -> bool:
    return all(
        a.test.df == b.test.df and abs(a.test.sum_sq - b.test.sum_sq) <= ROUNDING * ss_total
        for a, b in zip(ours, theirs, strict=True)
    )


def _disagreements(types: Mapping[str, Sequence[TermTest]]) -> Iterator[Disagreement]:
    for name in ("I", "III"):
        differing = [
            row
            for row, partial in zip(types[name], types["II"], strict=True)
            if None not in (row.test.p_value, partial.test.p_value)
            and row.test.clear != partial.test.clear
        ]
        if differing:
            here = tuple(row.term for row in differing if row.test.clear)
            yield Disagreement(name, here, tuple(r.term for r in differing if not r.test.clear))
