"""The way in: random terms as one more choice of errors."""

from collections.abc import Sequence

import numpy as np

from anova_report.analyse.mixed.groups import design, varying
from anova_report.analyse.mixed.model import Mixed
from anova_report.analyse.uncertainty.choice import Choice
from anova_report.analyse.uncertainty.record import Units
from anova_report.design.expressions import Floats
from anova_report.design.formula import RandomTerm
from anova_report.design.layout import Encoded
from anova_report.design.rows import Rows
from anova_report.fit.driver import Driver
from anova_report.fit.models import Models
from anova_report.read.source import Source


def mixed_choice(
    models: Models, random: Sequence[RandomTerm], source: Source, driver: Driver
) -> Choice:
    """Its units are the outermost groups or, of several, those that a mean varies most by."""
    kinds = varying(models, random, source, driver)
    mixed = Mixed(models, kinds, source, driver)

    def errors_of(others: Models) -> Mixed:
        return mixed if others is models else Mixed(others, kinds, source, driver)

    kind = max(
        mixed.outermost, key=lambda each: np.sum(mixed.roots[each] ** 2) / each.grouping.count
    )
    count, share = kind.grouping.count, float(np.sum(mixed.roots[kind] ** 2)) * mixed.unit_share
    # With slopes, no one number is the correlation of two rows.
    alike = share if share and kind.slopes == (None,) else None
    sizes = mixed.sums.zz.diagonal()[mixed.of_kind(kind)][:count]
    equal = not (kind.slopes[0] or models.layout.selection.weights) and np.ptp(sizes) < 0.5
    columns = kind.random[0].columns
    units = Units(columns, count, models.survey.used / count, bool(equal), correlation=alike)
    layout, values = models.layout, mixed.predicted()

    def effects(rows: Rows, coded: Encoded) -> Floats:
        return np.asarray(design(kinds, layout, rows, coded) @ values)

    return Choice("mixed", "formula", errors_of, units, kind.grouping, unit_effects=effects)
