"""A fitted model in a form that the results file keeps, so that a later run can apply it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anova_report.analyse.inference import Inference
from anova_report.design.expressions import Expression, Floats
from anova_report.design.formula import Formula
from anova_report.design.layout import Block, Layout
from anova_report.fit.linear import triangle

# The covariance grows with the square of the columns, so a wider model is stored without it.
MOST_COVARIED = 150


@dataclass(frozen=True)
class StoredBlock:
    """A product of centred `numbers` in each of the `cells`, which name a level of each factor.

    `coefficients` and the columns' weighted `means` run cell by cell. `group` is a position in
    the model's groups, and None for the constant.
    """

    numbers: tuple[str, ...]
    factors: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    coefficients: tuple[float, ...]
    means: tuple[float, ...]
    group: int | None


@dataclass(frozen=True)
class Learnt:
    """What a call to center, scale, poly or bs took from the rows, as a flattened array."""

    call: str
    function: str
    values: tuple[float, ...]


@dataclass(frozen=True)
class StoredModel:
    """`groups` are the sets of columns that terms join, whose parts of a prediction no coding
    changes. `error_root` is a triangle R, less its leading zeros, with R'R the covariance of
    the coefficients. `constant` is whether the model spans one.
    """

    groups: tuple[tuple[str, ...], ...]
    blocks: tuple[StoredBlock, ...]
    centres: dict[str, tuple[float, ...]]
    learned: tuple[Learnt, ...]
    constant: bool
    aliased: bool
    error_root: tuple[tuple[float, ...], ...] | None

    def bases(self, formula: Formula) -> dict[Expression, Floats]:
        """What was learned, as `evaluate` takes it."""
        spelt, learned = expressions(formula), {}
        for each in self.learned:
            if call := spelt.get(each.call):
                shape = (call.degree + 1, -1) if call.function == "poly" else (-1,)
                learned[call] = np.reshape(each.values, shape)
        return learned

    def stacked(self, name: str) -> Floats:
        """All blocks' "coefficients" or "means"."""
        return np.concatenate([getattr(block, name) for block in self.blocks])

    @property
    def membership(self) -> Floats:
        """A row a column of the model, with a 1 under its group."""
        owners = [block.group for block in self.blocks for _ in block.coefficients]
        return np.array([[g == owner for g in range(len(self.groups))] for owner in owners], float)

    def variances(self, combinations: Floats) -> Floats:
        """Of combinations of the coefficients, a column each. NaN where they were not stored."""
        if self.error_root is None:
            return np.full(combinations.shape[1], np.nan)
        along = [np.array(row) @ combinations[-len(row) :] for row in self.error_root]
        return np.asarray(np.sum(np.square(along), axis=0))


def spelling(expression: Expression) -> str:
    """One text for an expression, however the formula spaced it."""
    if expression.function == "column":
        return f"`{expression.column}`"
    if expression.function == "constant":
        return repr(float(expression.constant))
    sizes = [str(expression.degree), str(expression.width)] if expression.degree else []
    return f"{expression.function}({','.join([*map(spelling, expression.operands), *sizes])})"


def expressions(formula: Formula) -> dict[str, Expression]:
    """The predictors and all within them, by their spelling."""
    return {spelling(each): each for part in formula.parts for each in part.expression.walk()}


def store_model(inference: Inference) -> StoredModel:
    models = inference.models
    layout, fit, ones = models.layout, models.full, models.factor[:, 0]
    coefficients = fit.in_layout(inference.params(fit))
    coefficients[0] += models.offset
    means = ones @ models.factor[:, :-1] / (ones @ ones)
    groups = _joined(layout.formula)
    return StoredModel(
        groups,
        tuple(
            _block(layout, block, coefficients[place], means[place], groups)
            for block, place in layout.places.items()
        ),
        {spelling(p.expression): tuple(layout.centres[p].tolist()) for p in layout.roles.numbers},
        tuple(
            Learnt(spelling(call), call.function, tuple(values.ravel().tolist()))
            for call, values in layout.learned.items()
        ),
        models.has_constant,
        fit.rank < len(fit.owners),
        _error_root(inference),
    )


def _joined(formula: Formula) -> tuple[tuple[str, ...], ...]:
    groups: list[set[str]] = []
    for term in formula.terms:
        touched = [group for group in groups if group.intersection(term.columns)]
        groups = [g for g in groups if g not in touched] + [set(term.columns).union(*touched)]
    ordered = (tuple(name for name in formula.columns if name in group) for group in groups)
    return tuple(sorted(ordered, key=lambda group: formula.columns.index(group[0])))


def _block(
    layout: Layout,
    block: Block,
    coefficients: Floats,
    means: Floats,
    groups: Sequence[tuple[str, ...]],
) -> StoredBlock:
    columns = {*block.factors, *(c for part in block.numbers for c in part.expression.columns)}
    return StoredBlock(
        tuple(spelling(part.expression) for part in block.numbers),
        block.factors,
        named_cells(layout, block.factors),
        tuple(coefficients.tolist()),
        tuple(means.tolist()),
        next((i for i, group in enumerate(groups) if columns.intersection(group)), None),
    )


def named_cells(layout: Layout, factors: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    return tuple(
        tuple(layout.levels[name][code] for name, code in zip(factors, cell, strict=True))
        for cell in layout.cells[factors].codes.tolist()
    )


def _error_root(inference: Inference) -> tuple[tuple[float, ...], ...] | None:
    """A root keeps the digits that the covariance itself loses with nearly collinear columns."""
    fit = inference.models.full
    if inference.models.layout.width > MOST_COVARIED or fit.df_residual <= 0 or not fit.rank:
        return None
    root = np.eye(fit.rank) * np.sqrt(fit.ss_residual / fit.df_residual)
    if inference.robust and fit.ss_residual:
        variances, axes = np.linalg.eigh(inference.errors.of(fit).among(fit.basis.vectors))
        root = axes * np.sqrt(np.maximum(variances, 0))
    rows = triangle(fit.in_layout(fit.inverse @ root).T)
    return tuple(tuple(row[start:].tolist()) for start, row in enumerate(rows))
