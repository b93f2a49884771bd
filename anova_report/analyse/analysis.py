"""What `analyze()` returns: the results as tables, and any submodel as a statsmodels fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from anova_report.analyse.change.baseline import Baseline, baseline
from anova_report.analyse.change.comparison import Changes, what_changed
from anova_report.analyse.change.trend import Trend, read_past, trend
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.records import plain, without_rows
from anova_report.analyse.refit import refit
from anova_report.analyse.results import FORMAT, Results
from anova_report.fit.models import Models
from anova_report.options import Options
from anova_report.read.keeping import buckets
from anova_report.read.source import Source


class _Table:
    """A list in the results file, as a DataFrame under the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, analysis: "Analysis", owner: type) -> pd.DataFrame:
        return pd.DataFrame(analysis.results[self.name])


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """`results` is the results file as a dict, and `record` the same as frozen records."""

    record: Results
    options: Options
    models: Models
    source: Source
    effects: Effects
    _report_html: Callable[["Analysis"], str]
    again: Callable[[bool], "Analysis"] | None = None  # The same analysis, private or not.
    group: str | None = None  # Of a job with one report a group.

    nested_models = _Table()
    blocks = _Table()
    type1 = _Table()
    type2 = _Table()
    type3 = _Table()
    importance = _Table()
    commonality = _Table()
    dominance = _Table()
    findings = _Table()
    contrasts = _Table()
    coefficients = _Table()
    effect_sizes = _Table()
    collinearity = _Table()

    @cached_property
    def results(self) -> dict[str, Any]:
        shown = without_rows(self.record) if self.options.private else self.record
        comparing = {
            "change": self.change,
            "trend": self.trend,
            "baseline": None if self.models.absorbed else self.baseline,
        }
        return {"format": FORMAT, **plain(shown), **plain(comparing)}

    @cached_property
    def baseline(self) -> Baseline:
        """What a later run needs in order to compare with this one."""
        whole = baseline(self.record, self.effects, self.source, self.options)
        return whole.withheld() if self.options.private else whole

    @cached_property
    def change(self) -> Changes | None:
        """The comparison with the results that `compare` names, if there are any yet."""
        if not self.options.compare:
            return None
        if buckets.bucket_of(path := buckets.place(self.options.compare)):
            buckets.require_reachable(path)
        else:
            path = path.expanduser()
        return what_changed(path, self.baseline, self.effects, self.source, self.options)

    @cached_property
    def trend(self) -> Trend | None:
        """This period among the earlier ones whose results `history` matches."""
        if not self.options.history:
            return None
        past = read_past(self.baseline, self.group, self.effects, self.options)
        return trend(past, self.baseline, self.change, self.models.layout.formula)

    @property
    def overall(self) -> pd.DataFrame:
        return pd.DataFrame([self.results["overall"]])

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame([self.results["rows"]])

    def fit(self, terms: str | None = None) -> Any:
        """An ordinary statsmodels result for some of the terms, or all, on the same rows.

        This holds every row's columns in memory. "1" gives the constant alone.
        """
        formula = self.models.layout.formula
        chosen = self.models.all if terms is None else formula.find(terms, "fit()")
        return refit(self.models, self.source, self.options, chosen)

    def __repr__(self) -> str:
        record = self.record
        return f"<Analysis of {record.formula} on {record.rows.used:,} rows>"

    def _repr_html_(self) -> str:
        return self._report_html(self)
