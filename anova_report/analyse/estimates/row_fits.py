"""Every row in use with its prediction, a slice at a time. None is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import special

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.means import cell_positions
from anova_report.analyse.change.stored_model import named_cells
from anova_report.analyse.described.variables import Variable
from anova_report.analyse.records import ALPHA
from anova_report.design.expressions import LOG_BASES, Expression, Floats
from anova_report.design.layout import Encoded, Layout, product
from anova_report.design.rows import Rows
from anova_report.fit.sandwich import FULL_LEVERAGE, Whitened
from anova_report.read.source import Codes, LevelNames

_ALIASED = 1e-7
# A straight line can fall to nothing, so no spread is taken to be under this share of the average.
_LEAST_SPREAD = 0.2
# What a row is worth in df, where a normal spread is estimated from sizes and not squares.
_EFFICIENCY = 0.88

# Each row's standard deviation, and the df that it is known with.
Spreads = Callable[[Encoded], tuple[Floats, Floats]]


@dataclass(frozen=True)
class RowFits:
    analysis: Analysis

    def __iter__(self) -> Iterator[tuple[Rows, dict[str, Floats]]]:
        """The figures are by the keys of text/rows.jinja, and NaN where there is none."""
        models = self.analysis.models
        model = Whitened.of(models, models.full)
        uneven = self.analysis.record.errors.why == "spread"
        spreads = _own_spreads(self.analysis, model) if uneven else None
        for partition in self.analysis.source.partitions:
            for rows, encoded in models.layout.read(partition):
                with np.errstate(all="ignore"):
                    figures = self._figures(model, spreads, rows, encoded)
                yield rows, {k: np.where(np.isfinite(v), v, np.nan) for k, v in figures.items()}

    def _figures(
        self, model: Whitened, spreads: Spreads | None, rows: Rows, encoded: Encoded
    ) -> dict[str, Floats]:
        models, seen = self.analysis.models, model.see(encoded)
        full, response = models.full, models.layout.formula.response
        df, variance = full.df_residual, np.float64(full.ss_residual) / full.df_residual
        actual, predicted = encoded.within[:, -1] + models.centre, seen.fitted + models.centre
        spread, own_df = spreads(encoded) if spreads else (np.sqrt(variance), df)
        margin = -special.stdtrit(own_df, ALPHA / 2) * spread
        margin = margin * np.sqrt((1 + seen.leverage) / encoded.weights)
        room = np.where(seen.leverage < FULL_LEVERAGE, 1 - seen.leverage, np.nan)
        standardised = seen.errors / np.sqrt(room * variance)
        shift = self._shift(rows, self.focus) if self.focus else None

        def on_scale(scaled: Callable[[Floats], Floats], mark: str = "") -> dict[str, Floats]:
            figures = {
                "predicted": scaled(predicted),
                "miss": scaled(actual) - scaled(predicted),
                "low": scaled(predicted - margin),
                "high": scaled(predicted + margin),
            }
            if shift is not None:
                figures["as_reference"] = scaled(predicted + shift)
                figures["to_close_gap"] = scaled(actual + shift) - scaled(actual)
            return {mark + key: values for key, values in figures.items()}

        unlogged = _unlogged(response.expression)
        return {
            **on_scale(np.positive),
            **(on_scale(unlogged, "own_") if unlogged else {}),
            "studentised": standardised * np.sqrt((df - 1) / (df - standardised**2)),
            "leverage": seen.leverage,
            "cooks_distance": standardised**2 * seen.leverage / room / (full.rank + full.hidden),
        }

    @cached_property
    def focus(self) -> Variable | None:
        """The predictor in focus, if it has groups."""
        moves, variables = self.analysis.record.focus, self.analysis.effects.profiles.variables
        variable = variables[moves[0].change.variable] if moves else None
        return variable if variable and variable.levels else None

    def _shift(self, rows: Rows, focus: Variable) -> Floats:
        """How each prediction moves if its row joins the reference group, where the data tell."""
        name, level, layout = focus.name, focus.levels[focus.reference], self.analysis.models.layout
        if name in rows.factors:
            reference = Codes(np.zeros(len(rows), np.int32), LevelNames([level]))
            moved = replace(rows, factors={**rows.factors, name: reference})
        else:
            moved = replace(rows, numbers={**rows.numbers, name: np.full(len(rows), float(level))})
        after, before = (_part_of(name, layout, each, self._combinations) for each in (moved, rows))
        shift, open_part = (after - before).T
        size = 1 + np.abs(before[:, 1])
        return np.where(np.abs(open_part) <= _ALIASED * size, shift, np.nan)

    @cached_property
    def _combinations(self) -> Floats:
        """The fit, and a mixture of the aliased columns that is zero on every row in use."""
        full = self.analysis.models.full
        aliased = np.setdiff1d(np.arange(full.coding.shape[1]), full.basis.kept)
        mixture = np.random.default_rng(0).uniform(1, 2, len(aliased))
        mixture /= np.linalg.norm(full.coordinates[:, aliased], axis=0).clip(1)
        rebuilt = full.in_layout(full.inverse @ (full.coordinates[:, aliased] @ mixture))
        nothing = full.coding[:, aliased] @ mixture - rebuilt
        return np.column_stack([full.in_layout(full.params), nothing])


def _own_spreads(analysis: Analysis, model: Whitened) -> Spreads:
    """The sizes of the misses, regressed on the model's own columns (Glejser, 1969)."""
    models, cells = analysis.models, len(model.far)
    total, near, by_cell = 0.0, np.zeros((model.near.shape[1] - 1, 2)), np.zeros((cells, 2))
    for _, encoded in chain.from_iterable(map(models.layout.read, analysis.source.partitions)):
        seen = model.see(encoded)
        sizes = np.abs(seen.errors) * np.sqrt(np.pi / 2 / np.maximum(1 - seen.leverage, 1e-10))
        # The sizes and a constant are both regressed, as the model may have none.
        amounts = np.column_stack([sizes, np.ones(len(sizes))]) * encoded.weights[:, None]
        total += amounts[:, 0].sum()
        near += seen.near.T @ amounts
        np.add.at(by_cell, encoded.cell, amounts)
    mean = total / models.survey.weight
    slopes, levels = near @ [1, -mean], mean + model.far @ (model.far.T @ (by_cell @ [1, -mean]))

    def spreads(encoded: Encoded) -> tuple[Floats, Floats]:
        place = model.see(encoded).near
        reach = np.sum(place**2, axis=1) + model.far_leverage[encoded.cell]
        dfs = np.clip(_EFFICIENCY * (1 / reach / encoded.weights - 1), 1, models.full.df_residual)
        return np.maximum(place @ slopes + levels[encoded.cell], _LEAST_SPREAD * mean), dfs

    return spreads


def _part_of(name: str, layout: Layout, rows: Rows, combinations: Floats) -> Floats:
    """What the blocks that use a column give to each combination. A cell with no rows has NaN."""
    total = np.zeros((len(rows), combinations.shape[1]))
    for block, place in layout.places.items():
        if name in block.factors or any(name in part.expression.columns for part in block.numbers):
            centred = [rows.values(p, layout.learned) - layout.centres[p] for p in block.numbers]
            by_cell = combinations[place].reshape(-1, block.width, combinations.shape[1])
            by_cell = np.concatenate([by_cell, np.full_like(by_cell[:1], np.nan)])
            cells = cell_positions(rows, block.factors, named_cells(layout, block.factors))
            total += np.einsum("ij,ijk->ik", product(centred, len(rows)), by_cell[cells])
    return total


def _unlogged(outcome: Expression) -> Callable[[Floats], Floats] | None:
    """From a log back to what was logged, less any constant that was added to a column."""
    if outcome.function == "log1p":
        return np.expm1
    if outcome.function not in LOG_BASES:
        return None
    (inner,) = outcome.operands
    kinds = [inner.function, *sorted(each.function for each in inner.operands)]
    shifted = kinds == ["+", "column", "constant"]
    added = sum(each.constant for each in inner.operands) if shifted else 0.0
    return lambda values: LOG_BASES[outcome.function] ** values - added
