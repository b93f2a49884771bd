"""An outcome such as log(y + 1), where the constant is much of what is logged.

A difference in it is then no percentage of y: another constant would give another.
"""

from dataclasses import dataclass

import numpy as np

from anova_report.analyse.checking.variants import Variants
from anova_report.analyse.estimates.effects import Effects, Finding, Means
from anova_report.analyse.estimates.means import adjusted_means
from anova_report.design.expressions import LOG_BASES, Expression, evaluate
from anova_report.design.formula import Part
from anova_report.design.layout import Encoded

# A value is small if the constant is a fifth of what is logged, or more.
_SMALL = 4.0
# Small values matter from this share of the rows, or of the outcome's variation.
_COMMON = 0.1


@dataclass(frozen=True)
class AddedConstant:
    """`findings` and `means` are those of the same model for the plain `column`, with no log.

    A clear finding is left out if its plain difference is not clear, or goes the other way.
    `zeros` is the share of the sampled rows in which the column is 0.
    """

    column: str
    constant: float
    zeros: float
    findings: tuple[Finding, ...]
    means: tuple[Means, ...]


def added_constant(sample: Encoded, variants: Variants) -> AddedConstant | None:
    outcome = variants.formula.response.expression
    if (split := _split(outcome)) is None:
        return None
    plain, constant = split
    values = evaluate(plain, sample.numbers, variants.effects.inference.models.layout.learned)[:, 0]
    small, squares = values <= _SMALL * constant, sample.within[:, -1] ** 2
    if max(small.mean(), squares[small].sum() / (squares.sum() or 1)) < _COMMON:
        return None
    zeros, name = float(np.mean(values == 0)), plain.columns[0]
    again = variants.with_outcome(Part(plain, name)) if plain.column else None
    if again is None:
        return AddedConstant(name, constant, zeros, (), ())
    findings = tuple(map(again.finding, again.subjects))
    alone = [again.profiles.variables[f.variables[0]] for f in findings if len(f.variables) == 1]
    means = tuple(adjusted_means(again, variable) for variable in alone if len(variable.levels) > 1)
    agreed = (each for each in findings if _agree(variants.effects, again, each))
    return AddedConstant(name, constant, zeros, tuple(agreed), means)


def _agree(logged: Effects, plain: Effects, finding: Finding) -> bool:
    own, full = logged.finding(finding.term), plain.inference.models.full
    alike = (plain.effect(e.change, full, full).sign == e.sign for e in own.effects if e.is_sure)
    return not own.test.clear or (finding.test.clear and all(alike))


def _split(outcome: Expression) -> tuple[Expression, float] | None:
    """What is logged, and the constant that is added to it."""
    if outcome.function == "log1p":
        return outcome.operands[0], 1.0
    if outcome.function not in LOG_BASES:
        return None
    inner = outcome.operands[0]
    while inner.function == "I":
        inner = inner.operands[0]
    if inner.function != "+":
        return None
    constant, plain = sorted(inner.operands, key=lambda each: bool(each.columns))
    if constant.columns:
        return None
    one_row = Expression("+", (constant, Expression("column")))
    amount = float(evaluate(one_row, {"": np.zeros(1)}, {})[0, 0])
    return (plain, amount) if amount > 0 else None
