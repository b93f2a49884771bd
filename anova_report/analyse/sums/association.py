"""How two subjects go together in the data, in the measure that suits their kinds."""

from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal

import numpy as np

from anova_report.analyse.described.variables import Change, Variable, group_means, indicators
from anova_report.analyse.estimates.effects import Effects, remembered
from anova_report.analyse.ranking import ascending
from anova_report.design.expressions import LOG_BASES, Expression, Floats
from anova_report.design.formula import Term
from anova_report.fit.models import NO_TERMS, Models, Terms

Measure = Literal["r", "eta", "v", "canonical"]

# Under this, two predictors are almost unrelated.
SLIGHT = 0.1


@dataclass(frozen=True)
class Imbalance:
    """The two levels of `by` that differ most in the mean of a number or the share of a `level`.

    A logged number has `typical` values, which are geometric means.
    """

    by: str
    of: str
    level: str | None
    typical: bool
    low_level: str
    low: float
    high_level: str
    high: float


@dataclass(frozen=True)
class Association:
    """A correlation r, a correlation ratio eta, Cramér's V, or a canonical correlation."""

    measure: Measure
    strength: float | None
    degree: Literal["none", "slight", "related"]
    imbalance: Imbalance | None


@remembered
def association(
    effects: Effects, first: str, second: str, across: Change | None = None
) -> Association:
    """`across` picks the two levels of the first whose imbalance is wanted."""
    models = effects.inference.models
    pair = effects.subjects[first], effects.subjects[second]
    variables = [effects.variables(name) for name in (first, second)]
    widths = [sum(int(np.sum(models.coded.owners == i)) for i in terms) for terms in pair]
    grouped = [len(each) == 1 and bool(each[0].levels or each[0].absorbed) for each in variables]
    measure: Measure = "canonical"
    if widths == [1, 1]:
        measure = "r"
    elif all(grouped):
        measure = "v"
    elif any(grouped) and 1 in widths:
        measure = "eta"
    imbalance = None
    plain = all(len(each) == 1 and not each[0].absorbed for each in variables)
    if any(grouped) and plain and min(widths) > 0:
        by, of = (each[0] for each in variables)
        if across and by.levels:
            imbalance = _imbalance(models, by, of, (str(across.start), str(across.end)))
        else:
            by, of = sorted((by, of), key=lambda each: -len(each.levels))
            imbalance = _imbalance(models, by, of, by.levels)
    strength = _strength(models, pair, measure)
    size = abs(strength or 0)
    degree: Any = "related" if size >= SLIGHT else "slight" if size > 1e-6 else "none"
    return Association(measure, strength, degree, imbalance)


def own_directions(models: Models, terms: Terms) -> Floats:
    """An orthonormal basis of what some terms add to a constant, signed like their own columns."""
    coded, start = models.coded, int(models.has_constant)
    basis = coded.basis(terms)
    vectors, columns = basis.vectors[:, start:], coded.of(terms)[basis.kept[start:]]
    return np.asarray(vectors * np.sign(np.einsum("ij,ij->j", vectors, coded.matrix[:, columns])))


def _strength(models: Models, pair: tuple[Terms, Terms], measure: Measure) -> float | None:
    first, second = (own_directions(models, terms) for terms in pair)
    cosines = first.T @ second
    if not cosines.size:
        return None
    if measure == "r":
        return float(np.clip(cosines[0, 0], -1, 1))
    if measure == "v":
        fewest = min(models.gain(terms, NO_TERMS).df for terms in pair)
        return min(1.0, sqrt(float(np.sum(cosines**2)) / fewest))
    return min(1.0, float(np.linalg.norm(cosines, 2)))


def _imbalance(
    models: Models, by: Variable, of: Variable, levels: tuple[str, ...]
) -> Imbalance | None:
    wanted = set(levels)
    places = [place for place, level in enumerate(by.levels) if level in wanted]
    groups, level, typical = indicators(models, by)[:, places], None, False
    part = next((p for p in of.parts if p.expression.column), of.parts[0])
    if of.levels:
        table = group_means(groups, indicators(models, of).T)
        # Of two levels, the shares of either tell the same, and the second reads better.
        row = 1 if len(table) == 2 else int(ascending(-np.ptp(table, axis=1), 1.0)[0])
        means, level = np.clip(table[row], 0, 1), of.levels[row]
    else:
        typical = of.shape == "ratio" and _is_plain_log(part.expression)
        if not (typical or part.expression.column):
            return None
        centred = models.plain_columns(Term((part,)), [part])[:, 0]
        means = group_means(groups, centred) + models.layout.centres[part][0]
        means = LOG_BASES[part.expression.function] ** means if typical else means
    low, high = ((by.levels[places[j]], float(means[j])) for j in ascending(means)[[0, -1]])
    return Imbalance(by.name, of.name, level, typical, *low, *high)


def _is_plain_log(expression: Expression) -> bool:
    return expression.function in LOG_BASES and bool(expression.operands[0].column)
