"""Absorb a factor: when that is allowed, and the pass that finds its stand-in columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from anova_report.design.absorbed import Absorbed
from anova_report.design.expressions import Floats
from anova_report.design.formula import Formula, resolve
from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Rows
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.gathering import gather
from anova_report.fit.grouping import Met
from anova_report.fit.linear import ROUNDING, independent, lengths
from anova_report.options import Options
from anova_report.read.source import MAX_COLUMNS, Partition, like_an_id

_MOST_MEANS = 25_000_000
# A factor with a level for this share of the rows is an ID.
_NEARLY_ALL = 0.9


def require_absorbable(name: str, formula: Formula, options: Options) -> None:
    holding = [term for term in formula.terms if name in term.columns]
    if not holding:
        raise InputError(
            f'--absorb names "{name}", which is not a predictor. Add it to the formula.'
        )
    function = holding[0].parts[0].expression.function
    alone = len(holding) == len(holding[0].parts) == 1 and function in ("column", "C")
    ordered = {resolve(given, formula.names) for given in (*options.reference, *options.levels)}
    focus = formula.find(options.focus, "--focus") if options.focus else ()
    obstacles = {
        "an interaction or another term that holds it": not alone,
        "a formula with no constant": not formula.intercept,
        "Error() or a term like (1 | g)": formula.groupings,
        "--bootstrap": options.bootstrap,
        "--compare or --history": options.compare or options.history,
        "--focus on it": any(formula.terms[i] in holding for i in focus),
        "--reference or --levels for it": name in ordered,
        "--robust hc2 with --cluster by another column": options.robust == "hc2"
        and options.cluster not in (None, name),
    }
    for obstacle in (text for text, present in obstacles.items() if present):
        why = "--absorb names it" if options.absorb else f"it has more than {MAX_COLUMNS:,} levels"
        raise InputError(
            f'"{name}" is absorbed, as {why}, and that does not work with {obstacle}. '
            f'Do without that, or take "{name}" out of the formula.'
        )


@dataclass(frozen=True)
class _Totals:
    """By level: its rows, then the weighted sum of each of the layout's columns.

    `squares` are of those columns over all the rows.
    """

    keys: NDArray[np.uint64]
    sums: Floats
    squares: Floats

    def __add__(self, other: "_Totals") -> "_Totals":
        keys, places = np.unique(np.append(self.keys, other.keys), return_inverse=True)
        if len(keys) * len(self.squares) > _MOST_MEANS:
            raise InputError(
                f"{len(keys):,} levels or more are too many to absorb beside {len(self.squares):,} "
                "other columns. Use fewer predictors, or merge levels."
            )
        sums = np.zeros((len(keys), self.sums.shape[1]))
        sums[places[: len(self.keys)]] = self.sums
        sums[places[len(self.keys) :]] += other.sums
        return _Totals(keys, sums, self.squares + other.squares)


def _totals(layout: Layout, indicators: Floats, rows: Rows, encoded: Encoded) -> _Totals:
    keys, codes = rows.keys(str(layout.roles.absorbed))
    met, weights = Met(len(keys), np.arange(len(keys)), codes), encoded.weights
    by_cell = met.sums_by_cell(weights, encoded.cell, indicators)
    sums = np.column_stack([np.bincount(codes), by_cell, met.sums(weights, encoded.within)])
    return _Totals(keys, sums, np.append(by_cell.sum(axis=0), weights @ encoded.within**2))


def absorb(layout: Layout, partitions: Sequence[Partition], driver: Driver) -> Layout:
    totals = gather(partial(_totals, layout, layout.indicators), layout, partitions, driver)
    order = np.argsort(totals.keys)
    counts, sums = totals.sums[order, 0].astype(np.int64), totals.sums[order, 1:]
    if len(counts) > max(MAX_COLUMNS, _NEARLY_ALL * counts.sum()):
        raise like_an_id(str(layout.roles.absorbed))
    weights = sums[:, 0].copy()
    roots = np.sqrt(weights)[:, None]
    # The first gives a mean that counts levels equally. The second keeps a balanced factor from
    # having a single column, and so passing for a number.
    spare = np.column_stack([1 / roots, roots[:, 0] * np.arange(len(roots))])
    tolerances = 10 * ROUNDING * np.append(np.sqrt(totals.squares), lengths(spare))
    columns = independent(np.hstack([sums / roots, spare]), tolerances).vectors[:, 1:] / roots
    leverage = 1 / weights - 1 / weights.sum() - np.einsum("ij,ij->i", columns, columns)
    absorbed = Absorbed(
        totals.keys[order], counts, weights, np.ascontiguousarray(columns), leverage
    )
    return replace(layout, absorbed=absorbed)
