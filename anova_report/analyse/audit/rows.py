"""The standard errors of an audit: those asked for, or else those that its rows call for."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from anova_report.analyse.audit.sums import StandardError, Vectors
from anova_report.analyse.inference import Sampled
from anova_report.analyse.uncertainty.choice import Search
from anova_report.design.layout import Layout
from anova_report.fit.grouping import ByColumns
from anova_report.fit.residuals import robust_pass
from anova_report.fit.sandwich import FULL_LEVERAGE, Sandwich, Whitened
from anova_report.options import Options


def choose_errors(search: Search, options: Options) -> tuple[str | None, Sampled | None]:
    """The kind of sandwich, if any, and its units."""
    if column := options.cluster:
        clusters = ByColumns((column,), search.models.survey.clusters)
        return options.sandwich, Sampled(column, clusters)
    if options.robust:
        return options.sandwich, None
    # Nested units are among the predictors, and so have no errors in common.
    if search.tie and search.tie.kind != "nested":
        return "hc1", search.sampled
    return options.sandwich or ("hc3" if search.spread() else None), None


def robust_errors(
    search: Search, predictions: Sequence[Vectors], kind: str, units: Sampled | None
) -> list[list[StandardError]]:
    """For each prediction, those of its mean error and its slope."""
    layout, grouping = search.models.layout, units.grouping if units else None
    regressions = [each for vectors in predictions for each in _regressions(layout, vectors)]
    sandwich = Sandwich(regressions, kind, search.models.survey.used, grouping)
    sums, leaders = robust_pass(sandwich, layout, search.source.partitions, search.driver, 1)
    # A row of leverage 1 has no residual to show how far it strays.
    variances = iter(
        0.0 if leader.scores[0] >= FULL_LEVERAGE else float(matrix[-1, -1])
        for matrix, leader in zip(sums.covariances, leaders, strict=True)
    )

    def robust(classical: StandardError, size: float) -> StandardError:
        (usual, df), variance = classical, next(variances)
        if not usual:
            return classical
        # As in the main report: an error of nothing means that clusters left nothing to measure.
        error = sqrt(max(0.0, variance) / size)
        return error if error > 1e-5 * usual else None, grouping.count - 1 if grouping else df

    return [list(map(robust, v.classical(), (v.weight, v.spread))) for v in predictions]


def _regressions(layout: Layout, vectors: Vectors) -> tuple[Whitened, Whitened]:
    """The errors on a constant, and on a constant and the predictions."""
    constant = np.eye(layout.width, 1)[:, 0]
    level = constant / sqrt(vectors.weight)
    shifted = vectors.prediction.combination + vectors.mean_error * constant
    alone = Whitened.spanning(layout, level[:, None], shifted)
    if vectors.constant:
        return alone, alone
    deviations = vectors.prediction.combination - vectors.mean * constant
    basis = np.column_stack([level, deviations / sqrt(vectors.spread)])
    return alone, Whitened.spanning(layout, basis, shifted + vectors.excess * deviations)
