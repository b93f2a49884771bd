"""A stored model applied to this run's rows: the means that follow, and their variances.

The quantities are the outcome, the model's prediction, what that leaves, and then each group's
part of the prediction. All are measured from the stored run's means.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from anova_report.analyse.change.stored_model import StoredModel, expressions
from anova_report.analyse.inference import Inference
from anova_report.analyse.mixed.model import Mixed
from anova_report.design.expressions import Floats, evaluate
from anova_report.design.layout import Layout, product
from anova_report.design.rows import Flags, Integers, Rows
from anova_report.fit.driver import Driver
from anova_report.fit.gathering import gather
from anova_report.fit.grouping import Grouping, Met, UnitSums, sum_by
from anova_report.fit.linear import lengths
from anova_report.options import Options
from anova_report.read.source import Source

OUTCOME, PREDICTED, LEFT, GROUPS = 0, 1, 2, slice(3, None)


@dataclass(frozen=True)
class Applied:
    """`shifts` is how far the mean of each of the model's columns moved.

    The model has no prediction for `unseen` rows, so they stand at its means and shift nothing.
    `seen` is the others' share of the weight. `variances` are those of the quantities' means.
    """

    shifts: Floats
    variances: Floats
    unseen: int
    seen: float


class _Sums(NamedTuple):
    """Weighted sums of the model's columns, and of the quantities after a column of ones."""

    columns: Floats
    quantities: Floats
    spread: Any
    unseen: int


@dataclass(frozen=True)
class _Applier:
    model: StoredModel
    layout: Layout
    weight: float
    grouping: Grouping | None

    def sums(self, rows: Rows, _: object) -> _Sums:
        numbers, blocks = self._numbers(rows), self.model.blocks
        cells = [cell_positions(rows, block.factors, block.cells) for block in blocks]
        known = [*(c >= 0 for c in cells), *(np.isfinite(v).all(axis=1) for v in numbers.values())]
        seen: Flags = np.logical_and.reduce(known)
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        which = slice(None) if seen.all() else seen
        parts, columns = np.zeros((len(self.model.groups), len(rows))), []
        for block, cell in zip(blocks, (each[which] for each in cells), strict=True):
            values = product([numbers[name] for name in block.numbers], len(rows))[which]
            slopes = np.reshape(block.coefficients, (len(block.cells), -1))
            if block.factors:
                columns.append((sum_by(cell, weights[which], len(slopes)) @ values).ravel())
                slopes = slopes.take(cell, axis=0)
            else:
                columns.append(weights[which] @ values)
            if block.group is not None:
                average = np.dot(block.coefficients, block.means)
                parts[block.group, which] += np.einsum("ij,ij->i", values, slopes) - average
        response = self.layout.formula.response
        outcome = rows.values(response, self.layout.learned) - self.layout.centres[response]
        table = np.column_stack([np.ones(len(rows)), _quantities(outcome[:, 0], parts.T)])
        spread = self._spread(rows, weights, table)
        return _Sums(np.concatenate(columns), weights @ table, spread, int((~seen).sum()))

    def _numbers(self, rows: Rows) -> Mapping[str, Floats]:
        """With the stored centres, knots and bases, not this run's."""
        spelt, learned = expressions(self.layout.formula), self.model.bases(self.layout.formula)
        return {
            name: evaluate(spelt[name], rows.numbers, learned) - np.array(centre)
            for name, centre in self.model.centres.items()
        }

    def _spread(self, rows: Rows, weights: Floats, table: Floats) -> Any:
        if self.grouping:
            met = Met.of(self.grouping, rows)
            return UnitSums(met, met.sums(weights, table))
        # HC2, which without weights is the usual variance of a mean.
        amounts = weights**2 / np.maximum(1 - weights / self.weight, 1e-12)
        return np.array([amounts @ table, amounts @ table**2])

    def variances(self, sums: _Sums) -> Floats:
        means = sums.quantities[1:] / self.weight
        if self.grouping:
            totals, count = sums.spread.whole(), self.grouping.count
            squares = lengths(totals[:, 1:] - totals[:, :1] * means) ** 2 * count / (count - 1)
        else:
            first, second = sums.spread
            squares = second[1:] - 2 * means * first[1:] + means**2 * first[0]
        return np.asarray(np.maximum(squares, 0) / self.weight**2)


def apply_model(
    model: StoredModel, inference: Inference, source: Source, options: Options
) -> Applied:
    models, errors = inference.models, inference.errors
    survey, grouping = models.survey, inference.sampled.grouping if inference.sampled else None

    def applied(units: Grouping | None) -> tuple[_Sums, Floats]:
        applier = _Applier(model, models.layout, survey.weight, units)
        with Driver(options.scheduler) as driver:
            size = units.count * len(model.groups) if units else 0
            sums = _Sums(*gather(applier.sums, models.layout, source.partitions, driver, size))
        return sums, applier.variances(sums)

    sums, variances = applied(grouping)
    outermost = [kind.grouping for kind in errors.outermost] if isinstance(errors, Mixed) else []
    if crossing := [each for each in outermost if each is not grouping]:
        # Each kind of group adds what it has beyond the variation of single rows.
        rows = applied(None)[1]
        variances += sum(np.maximum(applied(each)[1] - rows, 0) for each in crossing)
    columns = sums.columns / survey.weight
    # The first column is the constant.
    shifts = columns - columns[0] * model.stacked("means")
    return Applied(shifts, variances, sums.unseen, float(columns[0]))


def own_variances(
    model: StoredModel, inference: Inference, source: Source, options: Options
) -> Floats:
    """For a model on its own rows, which are read again only for units that have no totals yet."""
    models, root = inference.models, inference.unit_totals
    if root is not None:
        root = root * np.sqrt(len(root) / (len(root) - 1))
    elif inference.sampled or (root := models.mean_root) is None:
        return apply_model(model, inference, source, options).variances
    ones, parts = models.factor[:, 0], model.stacked("coefficients")[:, None] * model.membership
    centred = root - root[:, :1] * (ones @ models.factor / (ones @ ones))
    quantities = _quantities(centred[:, -1], centred[:, :-1] @ parts)
    return (lengths(quantities) / models.survey.weight) ** 2


def _quantities(outcome: Floats, parts: Floats) -> Floats:
    predicted = parts.sum(axis=1)
    return np.column_stack([outcome, predicted, outcome - predicted, parts])


def cell_positions(rows: Rows, names: Sequence[str], cells: Sequence[tuple[str, ...]]) -> Integers:
    """Each row's position among cells, which name a level of each factor, or −1."""
    if not names:
        return np.zeros(len(rows), dtype=np.int64)
    factors = [rows.factor(name) for name in names]
    shape = [len(factor.levels) for factor in factors]
    keys = np.ravel_multi_index([factor.codes for factor in factors], shape)
    inverse, met = pd.factorize(keys)
    codes = np.transpose(np.unravel_index(met, shape)).tolist()
    known = {cell: position for position, cell in enumerate(cells)}
    seen = (tuple(f.levels[c] for f, c in zip(factors, cell, strict=True)) for cell in codes)
    return np.array([known.get(cell, -1) for cell in seen], dtype=np.int64).take(inverse)
