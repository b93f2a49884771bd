"""What `audit()` returns: SST = SSR + SSE, checked for each set of predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from anova_report.analyse.audit_sums import Audited
from anova_report.analyse.data import RowCounts, row_counts
from anova_report.analyse.geometry import IDENTITY_TOLERANCE
from anova_report.analyse.records import plain
from anova_report.analyse.results import FORMAT
from anova_report.fit.models import Models
from anova_report.options import Options


@dataclass(frozen=True)
class AuditResults:
    rows: RowCounts
    audit: tuple[Audited, ...]


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    record: AuditResults
    options: Options

    @cached_property
    def results(self) -> dict[str, Any]:
        return {"format": FORMAT} | plain(self.record)


def examine(models: Models) -> AuditResults:
    factor, rows = models.factor, []
    for position, term in enumerate(models.terms, 1):
        offset = models.layout.centres[term.parts[0]][0] - models.centre
        predicted = factor[:, position] + offset * factor[:, 0]
        errors = factor[:, -1] - predicted
        total, residual = float(factor[1:, -1] @ factor[1:, -1]), float(errors @ errors)
        model = float(predicted[1:] @ predicted[1:] + errors[0] ** 2)
        shift, scale = float(2 * errors[0] ** 2), float(-2 * errors[1:] @ predicted[1:])
        gap = model + residual - total
        holds = abs(gap) <= IDENTITY_TOLERANCE * total
        name, r_squared = term.parts[0].text, 1 - residual / total
        rows.append(Audited(name, total, model, residual, gap, shift, scale, holds, r_squared))
    return AuditResults(row_counts(models.survey), tuple(rows))
