"""What a model predicts when some variables are set and the rest are averaged over.

Numbers that are not set stand at their means. Factors that are not set are weighted by their
observed joint shares, or equally. A number with two values is weighted like a factor.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from anova_report.analyse.described.variables import Change, Value, Variables, variable_of
from anova_report.analyse.inference import Statistics
from anova_report.design.expressions import Floats, evaluate
from anova_report.design.formula import Part
from anova_report.design.layout import Block, Factors, Layout
from anova_report.fit.linear import lengths
from anova_report.fit.models import Fit, Models

Setting = Mapping[str, Value]
# A code for each factor. A code of −1 stands for a level that no row has in that place.
Cell = tuple[int, ...]
_Shares = dict[Cell, float]
# The share of each observed cell, and of each cell that has no rows.
_CellShares = tuple[Floats, _Shares]


@dataclass(frozen=True)
class Profile:
    """A value for each of the layout's columns, and what would fall in cells that have no rows."""

    values: Floats
    unobserved: Mapping[tuple[Block, Cell], Floats]

    def __sub__(self, other: "Profile") -> "Profile":
        left = {
            key: np.asarray(self.unobserved.get(key, 0) - other.unobserved.get(key, 0))
            for key in self.unobserved.keys() | other.unobserved.keys()
        }
        return Profile(self.values - other.values, {k: v for k, v in left.items() if v.any()})


def weighted_sum(profiles: Sequence[Profile], weights: Floats) -> Profile:
    """What falls in an empty cell has to cancel, but need do so only as far as rounding goes."""
    left: dict[tuple[Block, Cell], Floats] = {}
    for profile, weight in zip(profiles, weights / np.abs(weights).sum(), strict=True):
        left |= {key: left.get(key, 0) + weight * v for key, v in profile.unobserved.items()}
    values = weights @ np.array([profile.values for profile in profiles])
    return Profile(values, {key: v for key, v in left.items() if np.abs(v).max() > 1e-12})


class Profiles:
    def __init__(self, models: Models, variables: Variables, equal_weights: bool) -> None:
        self.models = models
        self.layout = models.layout
        self.variables = variables
        self.equal_weights = equal_weights
        self._shares: dict[object, _CellShares] = {}
        self._single: dict[object, Profile] = {}
        self._at_mean = {part: self._number(part, {}) for part in self.layout.roles.numbers}
        # Most settings leave most blocks as they are on average.
        self._blocks = [
            (block, {*block.factors, *map(variable_of, block.numbers)}, self._in_block(block, {}))
            for block in self.layout.places
        ]

    def at(self, setting: Setting) -> Profile:
        if len(setting) > 1:
            return self._at(setting)
        # The same few steps and levels are asked of many models.
        if (key := tuple(setting.items())) not in self._single:
            self._single[key] = self._at(setting)
        return self._single[key]

    def _at(self, setting: Setting) -> Profile:
        pieces = [
            averaged if names.isdisjoint(setting) else self._in_block(block, setting)
            for block, names, averaged in self._blocks
        ]
        unobserved = {key: v for piece in pieces for key, v in piece.unobserved.items()}
        return Profile(np.concatenate([piece.values for piece in pieces]), unobserved)

    def _in_block(self, block: Block, setting: Setting) -> Profile:
        products = np.ones(1)
        if block.absorbed and self.layout.absorbed:
            products = self.layout.absorbed.columns.mean(axis=0) * self.equal_weights
        for part in block.numbers:
            is_set = variable_of(part) in setting
            columns = self._number(part, setting) if is_set else self._at_mean[part]
            products = np.outer(products, columns).ravel()
        shares, missing = self._cell_shares(block.factors, setting)
        unobserved = {(block, cell): share * products for cell, share in missing.items()}
        return Profile(np.outer(shares, products).ravel(), unobserved)

    def across(self, change: Change, setting: Setting | None = None) -> Profile:
        others = dict(setting or {})
        start, end = ({**others, change.variable: value} for value in (change.start, change.end))
        return self.at(end) - self.at(start)

    def predict(self, profiles: Sequence[Profile], fit: Fit) -> Statistics:
        """NaN where an empty cell or an aliased column leaves the prediction open."""
        values = np.array([profile.values for profile in profiles]).reshape(-1, self.layout.width)
        defined = np.isfinite(values).all(axis=1)
        values[~defined] = 0
        rows = values @ fit.coding
        along = rows[:, fit.basis.kept] @ fit.inverse
        if fit.rank < rows.shape[1]:
            aliased = np.delete(np.arange(rows.shape[1]), fit.basis.kept)
            columns = fit.coordinates[:, aliased]
            allowed = 1e-7 * np.outer(lengths(along.T), lengths(columns))
            defined &= (np.abs(along @ columns - rows[:, aliased]) <= allowed).all(axis=1)
        if any(each.unobserved for each in profiles):
            used = {self.layout.roles.block_of(self.models.terms[i]).factors for i in fit.terms}
            defined &= [all(b.factors not in used for b, _ in each.unobserved) for each in profiles]
        levels = rows[:, fit.basis.kept] @ fit.params + values[:, 0] * self.models.offset
        return Statistics(np.where(defined, levels, np.nan), fit.basis.vectors @ along.T)

    def _number(self, part: Part, setting: Setting) -> Floats:
        name, centre = variable_of(part), self.layout.centres[part]
        if len(part.expression.columns) > 1:
            return float(setting[name]) - centre if name in setting else 0 * centre
        variable = self.variables[name]
        if name not in setting and variable.shape == "levels":
            if not self.equal_weights:
                return 0 * centre
            values = np.array(variable.levels, dtype=float)
        else:
            values = np.array([float(setting.get(name, variable.summary.mean))])
        columns = evaluate(part.expression, {name: values}, self.layout.learned)
        return np.asarray(columns.mean(axis=0) - centre)

    def _cell_shares(self, factors: Factors, setting: Setting) -> _CellShares:
        positions = self.layout.level_positions
        fixed = {name: positions[name][str(setting[name])] for name in factors if name in setting}
        key = factors, tuple(fixed.items())
        if key not in self._shares:
            cells = self.layout.cells[factors]
            shares, missing = np.zeros(len(cells)), {}
            for cell, share in _mix(self.layout, factors, fixed, self.equal_weights).items():
                if cell in cells.positions:
                    shares[cells.positions[cell]] = share
                else:
                    missing[cell] = share
            self._shares[key] = shares, missing
        return self._shares[key]


def _mix(layout: Layout, factors: Factors, fixed: Mapping[str, int], equal: bool) -> _Shares:
    """Factors with a term of their own mix alike everywhere. Nested ones mix within a parent."""
    in_terms = {layout.roles.block_of(term).factors for term in layout.formula.terms}
    known = tuple(name for name in factors if name in fixed or (name,) in in_terms)
    shares = _crossed(layout, factors, known, fixed, equal)
    homes = sorted(sorted(home for home in in_terms if set(home) < set(factors)), key=len)
    for home in (*homes, factors):
        if nested := tuple(name for name in home if name not in known):
            shares = _spread(layout, shares, known, home, nested, equal)
            known += nested
    return {_pick(cell, known, factors): share for cell, share in shares.items()}


def _crossed(
    layout: Layout, factors: Factors, known: Factors, fixed: Mapping[str, int], equal: bool
) -> _Shares:
    if equal or all(name in fixed for name in known):
        codes = ([fixed[f]] if f in fixed else range(len(layout.levels[f])) for f in known)
        return _normalised(dict.fromkeys(product(*codes), 1.0))
    cells, weights = layout.cells[factors], defaultdict[Cell, float](float)
    for cell, weight in zip(cells.positions, cells.weights.tolist(), strict=True):
        weights[tuple(fixed.get(name, cell[factors.index(name)]) for name in known)] += weight
    return _normalised(weights)


def _spread(
    layout: Layout, shares: _Shares, known: Factors, home: Factors, nested: Factors, equal: bool
) -> _Shares:
    """Divide each share among the levels that the `nested` factors have there."""
    parents, cells = tuple(name for name in home if name in known), layout.cells[home]
    within = defaultdict[Cell, _Shares](dict)
    for cell, weight in zip(cells.positions, cells.weights.tolist(), strict=True):
        within[_pick(cell, home, parents)][_pick(cell, home, nested)] = 1.0 if equal else weight
    nowhere = {(-1,) * len(nested): 1.0}
    return {
        cell + inner: share * part
        for cell, share in shares.items()
        for inner, part in _normalised(within.get(_pick(cell, known, parents), nowhere)).items()
    }


def _pick(cell: Cell, factors: Factors, wanted: Factors) -> Cell:
    return tuple(cell[factors.index(name)] for name in wanted)


def _normalised(weights: _Shares) -> _Shares:
    total = sum(weights.values())
    return {cell: weight / total for cell, weight in weights.items()}
