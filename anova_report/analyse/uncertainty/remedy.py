"""The pass over the rows that allows for a tie between them, or for uneven spread."""

from dataclasses import dataclass, field

import numpy as np

from anova_report.analyse.uncertainty.covariance import ErrorSource, mean_square
from anova_report.analyse.uncertainty.freedom import BLIND, Satterthwaite
from anova_report.analyse.uncertainty.kinds import BiasReduced, Likeness, Sandwiched
from anova_report.analyse.uncertainty.serial import Serial
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import Grouping, Stretches
from anova_report.fit.models import Models
from anova_report.fit.residuals import robust_pass
from anova_report.fit.sandwich import Sandwich, Whitened
from anova_report.fit.unit_folds import fold_size, fold_units
from anova_report.read.source import Source

# Past these sizes CR2 is slow, and there are so many units or rows that CR1 is as good.
_MOST_FOLDED = 2_000_000
_MOST_PRODUCTS = 2e9
_MOST_LEADING_ROWS = 5_000
_MOST_LEADING_NUMBERS = 500_000


def can_fold(models: Models, units: int) -> bool:
    work = models.survey.used * (models.full.rank + 2) ** 2
    if models.full.hidden:  # The folds would not show how its levels tie the units together.
        return False
    return fold_size(models, units) <= _MOST_FOLDED and work <= _MOST_PRODUCTS


@dataclass(frozen=True)
class Remedy:
    """For units, or with no `grouping` for uneven spread. It serves any models of these rows."""

    source: Source
    driver: Driver
    grouping: Grouping | None = None
    likeness: Likeness = field(default_factory=Likeness)

    def __call__(self, models: Models) -> ErrorSource:
        model, grouping = Whitened.of(models, models.full), self.grouping
        if grouping and can_fold(models, grouping.count):
            folds = fold_units(models, model, grouping, self.source.partitions, self.driver)
            errors = BiasReduced(models, folds, self.likeness)
            return Serial(errors) if isinstance(grouping, Stretches) else errors
        kind = "hc1" if grouping else "hc2"
        sandwich = Sandwich([model], kind, models.survey.used, grouping, models.layout)
        # The rows of most leverage decide the df of uneven spread.
        limit = min(_MOST_LEADING_ROWS, _MOST_LEADING_NUMBERS // models.layout.width)
        robust, leaders = robust_pass(
            sandwich, models.layout, self.source.partitions, self.driver, 0 if grouping else limit
        )
        (matrix,), totals = robust.covariances, robust.totals
        if grouping:
            return Sandwiched(models, {models.all: matrix}, grouping.count, totals, chosen=True)
        rows, seen = leaders[0].rows, model.see(leaders[0].rows)
        axes = seen.places @ model.rotation.T / np.sqrt(np.maximum(seen.leverage, 1e-300))[:, None]
        # A row that is fitted exactly shows nothing of its own spread.
        blind = axes[seen.leverage >= BLIND]
        matrix = matrix + blind.T @ blind * mean_square(models.full)
        slight = Satterthwaite(axes, seen.leverage, np.arange(len(rows)), models.full.df_residual)
        return Sandwiched(models, {models.all: matrix}, chosen=True, slight=slight)
