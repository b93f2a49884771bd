"""The calls that learn from the rows: center, scale, poly and bs.

The survey has summarised their operands, which is all that center and scale need.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.linalg import solve_triangular

from anova_report.design.expressions import Expression, Floats, legendre
from anova_report.design.formula import Part
from anova_report.design.rows import Selection
from anova_report.errors import InputError
from anova_report.fit.driver import Driver, added
from anova_report.fit.linear import triangle
from anova_report.fit.summary import Summary, summarise
from anova_report.read.source import Partition

Result = TypeVar("Result")

_BINS = 4_096


def surveyed(part: Part) -> list[Part]:
    """The part itself if its values are known at once, or else such operands of its calls."""
    calls = [each for each in part.expression.walk() if each.learns]
    operands = (Part(call.operands[0], part.text) for call in calls)
    plain = [each for each in operands if not any(e.learns for e in each.expression.walk())]
    return plain if calls else [part]


@dataclass(frozen=True)
class Learner:
    """Fills `learned`, innermost call first, and adds to the survey's `summaries`."""

    driver: Driver
    partitions: Sequence[Partition]
    selection: Selection
    summaries: dict[Expression, tuple[Summary, ...]]
    learned: dict[Expression, Floats] = field(default_factory=dict)

    def learn(self, part: Part) -> None:
        """Settle every call in a part, and summarise its columns."""
        for call in part.expression.walk():
            if call.learns and call not in self.learned:
                self.learned[call] = self._settle(call, Part(call.operands[0], part.text))
        self._summarise(part)

    def _reduce(
        self,
        part: Part,
        piece: Callable[[Floats], Result],
        merge: Callable[[Result, Result], Result],
    ) -> Result:
        selection, learned = self.selection, dict(self.learned)

        def pieces(partition: Partition) -> Iterator[Result]:
            return (piece(rows.values(part, learned)) for rows in selection.read(partition))

        return self.driver.reduce(pieces, merge, self.partitions)

    def _summarise(self, part: Part) -> tuple[Summary, ...]:
        expression = part.expression
        if expression not in self.summaries:
            self.summaries[expression] = self._deduced(expression) or self._reduce(
                part, lambda values: tuple(map(summarise, values.T)), added
            )
        return self.summaries[expression]

    def _deduced(self, call: Expression) -> tuple[Summary, ...]:
        """The summaries that follow from the operand's, if any do."""
        if call.function in ("center", "scale"):
            return (self.summaries[call.operands[0]][0].rescaled(*self.learned[call].tolist()),)
        if call.function == "poly" and len(call.columns) == 1:
            # Its columns are orthonormal. Their range is not told, where the report can name x.
            return (Summary(self.summaries[call.operands[0]][0].count, 0.0, 1.0),) * call.width
        return ()

    def _settle(self, call: Expression, operand: Part) -> Floats:
        (summary,) = self._summarise(operand)
        if call.function == "center":
            return np.array([summary.mean, 1.0])
        if summary.low == summary.high:
            raise InputError(f"{operand.text} needs values that vary, and all are the same.")
        if call.function == "scale":
            return np.array([summary.mean, summary.spread])
        if call.function == "poly":
            return self._polynomials(operand, summary, call.degree)
        inner = self._quantiles(operand, summary, np.linspace(0, 1, call.width - call.degree + 2))
        return np.pad(inner, call.degree, mode="edge")

    def _polynomials(self, operand: Part, summary: Summary, degree: int) -> Floats:
        """R's orthonormal polynomials, as columns after one that starts with the bounds."""
        bounds = (summary.low, summary.high)
        factor = self._reduce(
            operand,
            lambda values: triangle(legendre(values[:, 0], bounds, degree)),
            lambda a, b: triangle(np.vstack([a, b])),
        )
        diagonal = np.diag(factor)
        if len(diagonal) <= degree or np.abs(diagonal).min() < 1e-11 * abs(diagonal[0]):
            raise InputError(
                f"{operand.text} needs more than {degree} distinct values. Lower the degree."
            )
        basis = np.asarray(solve_triangular(factor, np.diag(np.sign(diagonal))))
        basis[:2, 0] = bounds
        return basis

    def _quantiles(self, operand: Part, summary: Summary, shares: Floats) -> Floats:
        """R's default quantiles, exact in bounded memory: each pass narrows a rank's bounds."""
        positions = shares * (summary.count - 1)
        ranks = np.concatenate([np.floor(positions), np.ceil(positions)])
        bounds = np.tile([summary.low, summary.high], (len(ranks), 1))
        while (bounds[:, 0] < bounds[:, 1]).any():
            bins = self._reduce(operand, partial(_bins, bounds.copy()), _merge_bins)
            for target, (counts, lows, highs) in enumerate(bins):
                found = int(np.searchsorted(np.cumsum(counts), ranks[target], side="right"))
                ranks[target] -= counts[:found].sum()
                bounds[target] = lows[found], highs[found]
        below, above = np.split(bounds[:, 0], 2)
        return np.asarray(below + (positions - np.floor(positions)) * (above - below))


def _bins(bounds: Floats, values: Floats) -> Floats:
    """For each pair of bounds, the count, least and greatest of the values in each bin."""
    ordered, bins = np.sort(values[:, 0]), np.empty((len(bounds), 3, _BINS + 1))
    for target, (low, high) in enumerate(bounds):
        edges = np.append(np.linspace(low, high, _BINS + 1), np.nextafter(high, np.inf))
        starts = np.searchsorted(ordered, edges)
        counts = np.diff(starts)
        least = np.where(counts, ordered.take(starts[:-1], mode="clip"), np.inf)
        bins[target] = counts, least, np.where(counts, ordered[starts[1:] - 1], -np.inf)
    return bins


def _merge_bins(a: Floats, b: Floats) -> Floats:
    merged = [a[:, 0] + b[:, 0], np.minimum(a[:, 1], b[:, 1]), np.maximum(a[:, 2], b[:, 2])]
    return np.stack(merged, axis=1)
