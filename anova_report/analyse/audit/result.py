"""What `audit()` returns: SST = SSR + SSE, checked for each set of predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from anova_report.analyse.audit.predictions import from_columns, from_formula
from anova_report.analyse.audit.rows import choose_errors, robust_errors
from anova_report.analyse.audit.sums import Audited, Vectors, audited
from anova_report.analyse.checking.diagnostics import plotted
from anova_report.analyse.described import data as described
from anova_report.analyse.described.reading import reading_notes
from anova_report.analyse.records import plain, without_rows
from anova_report.analyse.results import FORMAT, Origin
from anova_report.analyse.uncertainty.choice import Search
from anova_report.fit.driver import Driver
from anova_report.fit.models import Models
from anova_report.fit.residuals import inspect
from anova_report.options import Options
from anova_report.read.notes import ReadingNote
from anova_report.read.source import Source


@dataclass(frozen=True)
class AuditResults:
    """`formula` is None for given predictions. `errors` is the kind of standard error, and
    `units` the column of any clusters.
    """

    data: Origin
    formula: str | None
    response: described.Response
    outcome: described.PartUse
    columns: tuple[described.ColumnUse, ...]
    rows: described.RowCounts
    reading: tuple[ReadingNote, ...]
    errors: str
    units: str | None
    audit: tuple[Audited, ...]
    mistakes: tuple[described.Mistake, ...]


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    """`results` is the results file as a dict, and `record` the same as frozen records."""

    record: AuditResults
    options: Options
    _report_html: Callable[["Audit"], str]
    again: Callable[[bool], "Audit"] | None = None  # The same audit, private or not.

    @cached_property
    def results(self) -> dict[str, Any]:
        return {"format": FORMAT, **plain(self.shown(self.options))}

    def shown(self, options: Options) -> AuditResults:
        """The record as a report with these options may show it."""
        return without_rows(self.record) if options.private else self.record

    @property
    def audit(self) -> pd.DataFrame:
        """A row a prediction. Nested keys become columns such as `slope.low`."""
        return pd.json_normalize(self.results["audit"])

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame([self.results["rows"]])

    def __repr__(self) -> str:
        record = self.record
        return f"<Audit of predictions of {record.response.name} on {record.rows.used:,} rows>"

    def _repr_html_(self) -> str:
        return self._report_html(self)


def examine(models: Models, source: Source, options: Options, driver: Driver) -> AuditResults:
    formula = models.layout.formula
    predictions = from_columns(models) if options.predicted else from_formula(models)
    vectors = [Vectors(models, prediction) for prediction in predictions]
    residuals, model, _ = inspect(models, source.partitions, driver, options.seed)
    search = Search(models, model, residuals, source, driver, options.weight_kind == "counts")
    kind, units = choose_errors(search, options)
    errors = (
        robust_errors(search, vectors, kind, units) if kind else map(Vectors.classical, vectors)
    )
    points = [each.points(models.layout, plotted(residuals.sample)) for each in vectors]
    return AuditResults(
        data=Origin(source.name, source.format, source.place, source.digest()),
        formula=None if options.predicted else formula.text,
        response=described.response(models),
        outcome=described.part_use(models, formula.response),
        columns=described.column_uses(models, source, options),
        rows=described.row_counts(models.survey),
        reading=reading_notes(models, source),
        errors="cluster" if units else kind or "classical",
        units=units.column if units else None,
        audit=tuple(map(audited, vectors, errors, points)),
        mistakes=described.mistakes(models, source),
    )
