"""Kept rows as the full model sees them, for the checks that look at single residuals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from anova_report.design.expressions import Floats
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

    @classmethod
    def of(cls, models: Models, model: Whitened, rows: Encoded) -> "Measured":
        rows = rows[np.flatnonzero(model.see(rows).leverage < FULL_LEVERAGE)]
        seen, full = model.see(rows), models.full
        room = 1 - seen.leverage
        standardised = seen.errors / np.sqrt(room * full.ss_residual / full.df_residual)
        cooks = standardised**2 * seen.leverage / room / max(1, full.rank)
        return cls(models, model, rows, seen, standardised, cooks)

    @cached_property
    def design(self) -> Floats:
        """The model's columns. The fitted values stand in for a factor with very many levels."""
        far, seen = self.model.far, self.seen
        by_cell = far[self.rows.cell] if far.shape[1] <= _WIDEST_DESIGN else seen.fitted
        return np.column_stack([seen.near, by_cell])

    @cached_property
    def _fitted_space(self) -> Floats:
        constant = np.ones((len(self.rows), int(self.models.has_constant)))
        return basis_of(self._weighted(np.hstack([constant, self.design])))

    def _weighted(self, columns: Floats) -> Floats:
        return np.asarray(columns * np.sqrt(self.rows.weights)[:, None])

    def gain(self, columns: Floats) -> tuple[float, float] | None:
        """The share of the residual variation that more columns explain, and its p-value."""
        space = self._fitted_space
        added = basis_of(self._weighted(columns), beyond=space)
        errors, extra = remainder(space, self.seen.errors), added.shape[1]
        df = min(len(errors) - space.shape[1], self.models.full.df_residual) - extra
        if not extra or df < 1 or not errors.any():
            return None
        share = min(1.0, float(np.sum((errors @ added) ** 2) / (errors @ errors)))
        return share, float(special.betainc(df / 2, extra / 2, 1 - share))


def basis_of(columns: Floats, beyond: Floats | None = None) -> Floats:
    """An orthonormal basis of the columns, or of what they add to another."""
    left = columns if beyond is None else remainder(beyond, columns)
    return independent(left, _ALIASED * lengths(columns)).vectors
