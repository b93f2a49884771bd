"""Choose the errors that the data call for: units first, then order, then spread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from anova_report.analyse.checking.diagnostics import LEAST_DF
from anova_report.analyse.checking.measured import Measured
from anova_report.analyse.inference import Inference, Sampled
from anova_report.analyse.uncertainty.covariance import ErrorSource, mean_square
from anova_report.analyse.uncertainty.kinds import Likeness
from anova_report.analyse.uncertainty.nesting import Nested
from anova_report.analyse.uncertainty.record import ErrorKind, Units, Why
from anova_report.analyse.uncertainty.remedy import Remedy, can_fold
from anova_report.analyse.uncertainty.spread import is_uneven
from anova_report.analyse.uncertainty.ties.fitted import (
    fitted_units,
    holders,
    nested_units,
    of_factors,
)
from anova_report.analyse.uncertainty.ties.look import Look
from anova_report.analyse.uncertainty.ties.order import Series, find_series
from anova_report.analyse.uncertainty.ties.signs import BEYOND_CHANCE, MATERIAL, Signs, one_way
from anova_report.analyse.uncertainty.ties.units import Candidates, find_units
from anova_report.analyse.uncertainty.welch import with_own_spreads
from anova_report.design.layout import UnitEffects
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import ByColumns, Grouping, Stretches
from anova_report.fit.models import Models, Terms
from anova_report.fit.residuals import Residuals
from anova_report.fit.sandwich import Whitened
from anova_report.read.bystanders import UNREADABLE
from anova_report.read.source import Source

# Few units can leave a finding unclear that has this many times the F ratio that it needs.
_REACH = 50


@dataclass(frozen=True)
class Choice:
    """Errors of some kind, and the way to have them for any models of the same rows."""

    kind: ErrorKind
    why: Why | None
    errors_of: Callable[[Models], ErrorSource]
    units: Units | None = None
    grouping: Grouping | None = None
    inner: Mapping[int, int] = field(default_factory=dict)
    unit_effects: UnitEffects | None = None

    def inference(self, models: Models, sampled: Sampled | None = None) -> Inference:
        return Inference(models, self.errors_of(models), sampled, self.inner, self.why == "formula")

    @property
    def sampled(self) -> Sampled | None:
        if self.units is None or self.grouping is None:
            return None
        return Sampled(":".join(self.units.columns) or None, self.grouping)


@dataclass(frozen=True)
class Search:
    """Nothing is looked at until it is asked for. `separate` rows have no ties left to find."""

    models: Models
    model: Whitened
    residuals: Residuals
    source: Source
    driver: Driver
    separate: bool

    @cached_property
    def look(self) -> Look:
        """The first rows will do for large data, unless the residuals drift through the file."""
        sample = self.residuals.sample.rows
        stretches = np.argsort(np.argsort(sample.lines)) * 200 // max(1, len(sample))
        drifts = len(sample) < self.models.survey.used and (
            one_way(stretches, self.model.see(sample).errors).p_value < BEYOND_CHANCE
        )
        return Look.at(self.models, self.model, self.source, throughout=drifts)

    @property
    def _has_error(self) -> bool:
        return self.models.full.df_residual >= LEAST_DF - 1 and bool(self.models.full.ss_residual)

    @cached_property
    def candidates(self) -> Candidates:
        return (
            find_units(self.look) if self._has_error and not self.separate else Candidates([], [])
        )

    @property
    def fitted_units(self) -> Terms:
        units = next(iter(self.candidates.units), None)
        return self.models.absorbed.union(fitted_units(self.look, units))

    @cached_property
    def tie(self) -> Choice | None:
        """What ties the rows together, if anything does."""
        if not self._has_error or self.separate:
            return None
        if nested := self._nested():
            return nested
        units = next(iter(self.candidates.units), None)
        if self._series and not self._series.doubtful:
            return self._in_order(self._series)
        return self.by(units) if units else None

    @cached_property
    def _series(self) -> Series | None:
        searched = self._has_error and not self.separate
        return find_series(self.look, next(iter(self.candidates.units), None)) if searched else None

    def in_doubt(self, least_f: float) -> Choice | None:
        """The likeliest tie besides, unless no F ratio as large as `least_f` could fall to it."""
        if self.tie and self.tie.why not in ("column", "cells"):
            return None
        rivals = [each for each in self.candidates.units[1:] if each.inflation >= MATERIAL]
        signs = next(iter(rivals if self.tie else self.candidates.doubtful), None)
        reach = _REACH * self.models.survey.used / len(self.look.rows)
        if signs:
            return self.by(signs) if least_f < reach * signs.inflation else None
        if self._series and not self.tie and least_f < reach * self._series.inflation:
            return self._in_order(self._series)
        return None

    @cached_property
    def sampled(self) -> Sampled | None:
        """Days may matter most to a mean of all rows, where routes matter most to a finding."""
        if self.tie is None or self.tie.why not in ("column", "cells"):
            return self.tie.sampled if self.tie else None
        units = self.candidates.units
        widest = max(units, key=lambda each: each.inflation_of_mean)
        other = widest.inflation_of_mean >= MATERIAL * units[0].inflation_of_mean and self.by(
            widest
        )
        return (other or self.tie).sampled

    @cached_property
    def sample(self) -> Measured:
        return Measured.of(self.models, self.model, self.residuals.sample.rows)

    def spread(self) -> Choice | None:
        checkable = self._has_error and self.models.full.df_residual >= LEAST_DF
        if checkable and is_uneven(self.sample, self.residuals):
            hc2 = Remedy(self.source, self.driver)
            return Choice("hc2", "spread", lambda models: with_own_spreads(models, hc2(models)))
        return None

    def by(self, signs: Signs) -> Choice | None:
        """None if the rest of a column cannot be read."""
        columns, selection = signs.groups.columns, self.models.layout.selection
        try:
            grouping = ByColumns.of(columns, selection, self.source, self.driver)
        except UNREADABLE:
            return None
        return Choice(
            "cr2" if can_fold(self.models, grouping.count) else "cluster",
            "cells" if len(grouping.inside) > 1 else "column",
            Remedy(self.source, self.driver, grouping, Likeness(signs.correlation)),
            signs.units(grouping.count),
            grouping,
        )

    def _nested(self) -> Choice | None:
        """A term that holds units by their labels has no other test, however little they vary."""
        models = self.models
        for term, signs in nested_units(self.look):
            variance, outer = Nested(models, term).variance, holders(self.look, term)
            if variance or outer:
                factors = of_factors(self.look)[term]
                grouping = ByColumns.of(factors, models.layout.selection, self.source, self.driver)
                units = signs.units(
                    grouping.count, variance / (variance + mean_square(models.full))
                )
                errors_of, inner = partial(Nested, term=term), dict.fromkeys(outer, term)
                return Choice("nested", "nested", errors_of, units, grouping, inner)
        return None

    def _in_order(self, series: Series) -> Choice:
        used, correlation = self.models.survey.used, series.correlation
        count = series.stretches
        grouping = Stretches.of(count, used, self.models.layout.selection, self.source)
        likeness = Likeness(correlation, (1 + correlation) / (1 - correlation))
        units = Units((), count, used / count, correlation=correlation)
        remedy = Remedy(self.source, self.driver, grouping, likeness)
        return Choice("serial", "order", remedy, units, grouping)
