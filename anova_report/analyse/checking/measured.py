"""Kept rows as the full model sees them, for the checks that look at single residuals."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from anova_report.design.expressions import Floats
from anova_report.design.formula import Part, Term
from anova_report.design.layout import Encoded
from anova_report.fit.linear import independent, lengths, remainder
from anova_report.fit.models import Models
from anova_report.fit.sandwich import FULL_LEVERAGE, Seen, Whitened

_WIDEST_DESIGN = 200
# A sample's columns are rebuilt from the fit, so they are less exact than the factor's.
_ALIASED = 1e-7


@dataclass(frozen=True)
class Measured:
    """Rows with their standardised residuals and Cook's distances. Leverage 1 leaves neither."""

    models: Models
    model: Whitened
    rows: Encoded
    seen: Seen
    standardised: Floats
    cooks: Floats
    spreads: dict[tuple[str, ...], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, models: Models, model: Whitened, rows: Encoded) -> "Measured":
        rows = rows[np.flatnonzero(model.see(rows).leverage < FULL_LEVERAGE)]
        seen, full = model.see(rows), models.full
        room = 1 - seen.leverage
        standardised = seen.errors / np.sqrt(room * full.ss_residual / full.df_residual)
        cooks = standardised**2 * seen.leverage / room / max(1, full.rank + full.hidden)
        return cls(models, model, rows, seen, standardised, cooks)

    @cached_property
    def design(self) -> Floats:
        """The model's columns. The fitted values stand in for a factor with very many levels."""
        far, seen = self.model.far, self.seen
        by_cell = far[self.rows.cell] if far.shape[1] <= _WIDEST_DESIGN else seen.fitted
        return np.column_stack([seen.near, by_cell])

    @cached_property
    def screen(self) -> "Screen":
        roots, count = np.sqrt(self.rows.weights)[:, None], len(self.rows)
        constant = np.ones((count, int(self.models.has_constant)))
        space = basis_of(roots * np.hstack([constant, self.design]))
        df = min(count - space.shape[1], self.models.full.df_residual)
        return Screen(roots, space, remainder(space, self.seen.errors), df)

    @property
    def outcome(self) -> Floats:
        return self.rows.within[:, -1] + self.models.centre

    def columns_of(self, part: Part) -> Floats:
        """A number's centred columns, or an indicator for each level of a factor."""
        layout = self.models.layout
        place = layout.places[layout.roles.block_of(Term((part,)))]
        return layout.values(
            self.rows, np.eye(layout.width, place.stop - place.start, -place.start)
        )

    def columns_without(self, name: str) -> Floats:
        """The model's columns that do not use a column of the data."""
        models = self.models
        others = [i for i in models.all if name not in models.terms[i].columns]
        coding = models.coded.coding[:, models.coded.of(others)]
        return models.layout.values(self.rows, coding.toarray())


@dataclass(frozen=True)
class Gain:
    """The share of the residual variation that more columns explain, and its ordinary F test.

    `excess` is that share less what chance gives so many columns.
    """

    share: float
    excess: float
    p_value: float

    @classmethod
    def of(cls, share: float, extra: int, df: int) -> "Gain":
        """`df` is what the residuals had before the `extra` columns."""
        if not 0 < extra < df:
            return cls(0.0, 0.0, 1.0)
        share = min(1.0, max(0.0, share))
        p_value = float(special.betainc((df - extra) / 2, extra / 2, 1 - share))
        return cls(share, 1 - (1 - share) * df / (df - extra), p_value)


@dataclass(frozen=True)
class Screen:
    """The model on a sample of rows, to try what it leaves out. `roots` are of the weights."""

    roots: Floats
    space: Floats
    errors: Floats
    df: int

    @property
    def ss_residual(self) -> float:
        return float(self.errors @ self.errors)

    @property
    def variance(self) -> float:
        return self.ss_residual / max(1, self.df)

    def plus(self, columns: Floats) -> "Screen":
        added = basis_of(self.roots * columns, beyond=self.space)
        errors = remainder(added, self.errors)
        return Screen(self.roots, np.hstack([self.space, added]), errors, self.df - added.shape[1])

    def of(self, outcome: Floats) -> "Screen":
        return replace(self, errors=remainder(self.space, self.roots[:, 0] * outcome))

    def gain(self, columns: Floats, part: float = 1.0) -> Gain:
        """Of that `part` of the residual variation which the columns could explain."""
        added = basis_of(self.roots * columns, beyond=self.space)
        explained = float(np.sum((self.errors @ added) ** 2))
        return Gain.of(explained / (part * self.ss_residual or np.inf), added.shape[1], self.df)


def bends(values: Floats) -> Floats:
    """What a natural cubic spline adds to a line, with more knots for more rows."""
    count = 3 if len(values) < 40 else 4 if len(values) < 400 else 6
    values = values / (np.ptp(values) or 1)
    distinct = np.unique(values)
    knots = np.unique(np.quantile(values, np.linspace(0.02, 0.98, count)))
    if len(knots) < count or len(distinct) <= count:
        knots = np.unique(np.quantile(distinct, np.linspace(0, 1, count), method="nearest"))
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    pieces = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.asarray(pieces[:, :-1] - pieces[:, -1:])


def basis_of(columns: Floats, beyond: Floats | None = None) -> Floats:
    """An orthonormal basis of the columns, or of what they add to another."""
    left = columns if beyond is None else remainder(beyond, columns)
    return independent(left, _ALIASED * lengths(columns)).vectors
