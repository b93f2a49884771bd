"""What a model predicts when some variables are set and the rest are averaged over.

Numbers that are not set stand at their means. Factors that are not set are weighted by their
observed joint shares, or equally.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from anova_report.analyse.inference import Statistics
from anova_report.analyse.variables import Change, Value, Variables, variable_of
from anova_report.design.expressions import Floats, evaluate
from anova_report.design.formula import Part
from anova_report.design.layout import Block, Factors
from anova_report.fit.linear import lengths
from anova_report.fit.models import Fit, Models

Setting = Mapping[str, Value]
_Cell = tuple[int, ...]


@dataclass(frozen=True)
class Profile:
    """A value for each of the layout's columns, and what would fall in cells that have no rows."""

    values: Floats
    unobserved: Mapping[tuple[Block, _Cell], Floats]

    def __sub__(self, other: "Profile") -> "Profile":
        left = {
            key: np.asarray(self.unobserved.get(key, 0) - other.unobserved.get(key, 0))
            for key in self.unobserved.keys() | other.unobserved.keys()
        }
        return Profile(self.values - other.values, {k: v for k, v in left.items() if v.any()})


class Profiles:
    def __init__(self, models: Models, variables: Variables, equal_weights: bool) -> None:
        self.models = models
        self.layout = models.layout
        self.variables = variables
        self.equal_weights = equal_weights
        self._shares: dict[
            tuple[Factors, tuple[int | None, ...]], tuple[Floats, dict[_Cell, float]]
        ] = {}
        self._at_mean = {part: self._number(part, {}) for part in self.layout.roles.numbers}
        blocks = [self.layout.roles.block_of(term) for term in models.terms]
        self._crossed = {block.factors[0] for block in blocks if len(block.factors) == 1}

    def at(self, setting: Setting) -> Profile:
        numbers = self._at_mean | {
            part: self._number(part, setting)
            for name in setting
            for part in self.variables[name].parts
            if part in self._at_mean
        }
        values = np.empty(self.layout.width)
        unobserved: dict[tuple[Block, _Cell], Floats] = {}
        for block, place in self.layout.places.items():
            products = np.ones(1)
            if block.numbers:
                products = reduce(
                    np.multiply.outer, map(numbers.__getitem__, block.numbers)
                ).ravel()
            shares, missing = self._cell_shares(block.factors, setting)
            values[place] = (shares[:, None] * products).ravel()
            unobserved |= {(block, cell): share * products for cell, share in missing.items()}
        return Profile(values, unobserved)

    def across(self, change: Change, setting: Setting | None = None) -> Profile:
        others = dict(setting or {})
        start, end = ({**others, change.variable: value} for value in (change.start, change.end))
        return self.at(end) - self.at(start)

    def predict(self, profiles: Sequence[Profile], fit: Fit) -> Statistics:
        """NaN where an empty cell or an aliased column leaves the prediction open."""
        values = np.array([profile.values for profile in profiles]).reshape(-1, self.layout.width)
        defined = np.isfinite(values).all(axis=1)
        values[~defined] = 0
        rows = (fit.coding.T @ values.T).T
        along = rows[:, fit.basis.kept] @ fit.inverse
        aliased = np.setdiff1d(np.arange(rows.shape[1]), fit.basis.kept)
        columns = fit.coordinates[:, aliased]
        allowed = 1e-7 * np.outer(lengths(along.T), lengths(columns))
        defined &= (np.abs(along @ columns - rows[:, aliased]) <= allowed).all(axis=1)
        used = {self.layout.roles.block_of(self.models.terms[i]).factors for i in fit.terms}
        defined[[any(b.factors in used for b, _ in each.unobserved) for each in profiles]] = False
        levels = rows[:, fit.basis.kept] @ fit.params + values[:, 0] * self.models.offset
        return Statistics(np.where(defined, levels, np.nan), fit.basis.vectors @ along.T)

    def _number(self, part: Part, setting: Setting) -> Floats:
        name, centre = variable_of(part), self.layout.centres[part]
        if len(part.expression.columns) > 1:
            return float(setting[name]) - centre if name in setting else 0 * centre
        variable = self.variables[name]
        if name not in setting and variable.shape == "levels":
            return 0 * centre
        value = np.array([float(setting.get(name, variable.summary.mean))])
        return np.asarray(evaluate(part.expression, {name: value}, self.layout.learned)[0] - centre)

    def _cell_shares(self, factors: Factors, setting: Setting) -> tuple[Floats, dict[_Cell, float]]:
        positions = self.layout.level_positions
        fixed = tuple(positions[f][str(setting[f])] if f in setting else None for f in factors)
        if (factors, fixed) not in self._shares:
            cells = self.layout.cells[factors]
            shares, missing = np.zeros(len(cells)), {}
            for cell, share in self._mix(factors, fixed).items():
                if cell in cells.positions:
                    shares[cells.positions[cell]] = share
                else:
                    missing[cell] = share
            self._shares[factors, fixed] = shares, missing
        return self._shares[factors, fixed]

    def _mix(self, factors: Factors, fixed: tuple[int | None, ...]) -> dict[_Cell, float]:
        free = [name for name, code in zip(factors, fixed, strict=True) if code is None]
        cells = self.layout.cells[factors]
        weights: Counter[_Cell] = Counter()
        if not free:
            weights[tuple(code for code in fixed if code is not None)] = 1
        elif not self._crossed.issuperset(free):
            # A nested factor is averaged over the levels that it has where it is nested.
            for cell, weight in zip(cells.positions, cells.weights.tolist(), strict=True):
                if all(code in (None, c) for code, c in zip(fixed, cell, strict=True)):
                    weights[cell] = 1 if self.equal_weights else weight
        elif self.equal_weights:
            sizes = [len(self.layout.levels[name]) for name in factors]
            choices = [range(n) if c is None else [c] for n, c in zip(sizes, fixed, strict=True)]
            weights.update(product(*choices))
        else:
            for cell, weight in zip(cells.positions, cells.weights.tolist(), strict=True):
                moved = (c if code is None else code for code, c in zip(fixed, cell, strict=True))
                weights[tuple(moved)] += weight
        total = weights.total()
        # With no such cell at all, one that cannot exist marks the prediction as open.
        nowhere = {tuple(-1 if code is None else code for code in fixed): 1.0}
        return {cell: weight / total for cell, weight in weights.items()} or nowhere
