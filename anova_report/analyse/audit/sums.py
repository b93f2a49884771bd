"""The identity SST = SSR + SSE for one set of predictions, from vectors on the factor's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import acos, degrees, sqrt
from typing import Literal

import numpy as np

from anova_report.analyse.audit.predictions import Kind, PredictionSet, Ridge
from anova_report.analyse.distributions import student
from anova_report.analyse.records import Estimate, about_rows
from anova_report.analyse.sums.geometry import IDENTITY_TOLERANCE
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded, Layout
from anova_report.fit.linear import ALIASED, ROUNDING
from anova_report.fit.models import Models

Cause = Literal["biased", "shrunk", "over-spread", "reversed"]
# With its degrees of freedom.
StandardError = tuple[float | None, int]

# The two parts cancel when they leave less than this share of the shift part.
CANCELLED = 0.1


@dataclass(frozen=True)
class Correction:
    """`intercept + slope × prediction` restores the identity, and leaves `ss_residual`.

    The shift and the rescaling each save some error. `saved` is both, as a share of SSE.
    """

    intercept: float
    shift_saving: float
    scale_saving: float
    ss_residual: float
    saved: float


@dataclass(frozen=True)
class AuditPoints:
    predicted: Floats
    actual: Floats


@dataclass(frozen=True)
class Audited:
    """`r_squared` is 1 − SSE/SST, `model_share` is SSR/SST and `gap_share` is gap/SST.

    `mean_error` is actual less predicted. `slope` is that of actual on predicted, and is tested
    against 1; constant predictions have none. `angle` is between model and residual, in degrees.
    """

    predicted: str
    kind: Kind
    ss_total: float
    ss_model: float
    ss_residual: float
    gap: float
    shift_part: float
    scale_part: float
    holds: bool
    cancels: bool
    gap_share: float
    r_squared: float
    against_mean: Literal["better", "same", "worse"]
    model_share: float
    squared_correlation: float | None
    angle: float | None
    root_mean_square_error: float
    predicted_mean: float
    predicted_spread: float
    mean_error: Estimate
    slope: Estimate
    causes: tuple[Cause, ...]
    correction: Correction
    ridge: Ridge | None
    points: AuditPoints | None = about_rows(None, stored=False)  # noqa: RUF009  It makes a field.


class Vectors:
    """The actual values, predictions and errors, each as a mean and deviations from it.

    The factor is a triangle whose first column is the constant, so a vector's first row holds
    its weighted mean and the other rows its deviations.
    """

    def __init__(self, models: Models, prediction: PredictionSet) -> None:
        self.prediction, self.centre, self.rows = prediction, models.centre, models.survey.used
        root, actual = models.factor[0, 0], models.factor[:, -1]
        predicted = models.factor[:, :-1] @ prediction.combination
        errors = actual - predicted
        size = float(np.linalg.norm(actual[1:]))
        # A fit is exact where the main report's would be. A column's errors are the user's own.
        fitted = prediction.kind != "column"
        if np.linalg.norm(errors) <= (ALIASED if fitted else ROUNDING) * size:
            predicted, errors = actual, np.zeros_like(errors)
        self.weight = float(root**2)
        self.mean, self.mean_error = float(predicted[0] / root), float(errors[0] / root)
        self.actual, self.predicted, self.errors = actual[1:], predicted[1:], errors[1:]
        self.spread = float(self.predicted @ self.predicted)
        rounding = ROUNDING * (abs((self.centre + self.mean) * root) + fitted * size)
        self.constant = sqrt(self.spread) <= rounding
        # The slope less 1 is found on its own, so that neither loses digits to the other.
        self.slope, left_of_actual = self._regress(self.actual)
        self.excess, left_of_errors = self._regress(self.errors)
        shorter = self.constant or np.linalg.norm(self.errors) < size
        self.ss_corrected = left_of_errors if shorter else left_of_actual

    def _regress(self, values: Floats) -> tuple[float, float]:
        """The slope on the predictions, and the sum of squares that it leaves."""
        slope = 0.0 if self.constant else float(values @ self.predicted) / self.spread
        return slope, float(np.sum((values - slope * self.predicted) ** 2))

    def classical(self) -> list[StandardError]:
        """Of the mean error and of the slope."""

        def error(sum_sq: float, df: int, size: float) -> StandardError:
            return (sqrt(sum_sq / df / size) if df and size else None), df

        return [
            error(float(self.errors @ self.errors), self.rows - 1, self.weight),
            error(self.ss_corrected, self.rows - 2, self.spread),
        ]

    def points(self, layout: Layout, sample: Encoded) -> AuditPoints:
        predicted = layout.values(sample, self.prediction.combination)
        return AuditPoints(self.centre + predicted, self.centre + sample.within[:, -1])


def audited(vectors: Vectors, errors: Sequence[StandardError], points: AuditPoints) -> Audited:
    """Each sum is taken on its own, so the gap and its parts check one another."""
    offset = vectors.weight * vectors.mean_error**2
    total = float(vectors.actual @ vectors.actual)
    model = vectors.spread + offset
    residual = float(vectors.errors @ vectors.errors) + offset
    gap, negligible = model + residual - total, IDENTITY_TOLERANCE * total
    shift, scale = 2 * offset, -2 * float(vectors.errors @ vectors.predicted) + 0.0
    mean_error = _estimate(vectors.mean_error, vectors.mean_error, *errors[0])
    saved, slope = total - residual, Estimate()
    if not vectors.constant:
        slope = _estimate(vectors.slope, vectors.excess, *errors[1])
    return Audited(
        predicted=vectors.prediction.name,
        kind=vectors.prediction.kind,
        ss_total=total,
        ss_model=model,
        ss_residual=residual,
        gap=gap,
        shift_part=shift,
        scale_part=scale,
        holds=abs(gap) <= negligible,
        cancels=shift > 10 * negligible and abs(gap) <= CANCELLED * shift,
        gap_share=gap / total,
        r_squared=1 - residual / total,
        against_mean="same" if abs(saved) <= negligible else "better" if saved > 0 else "worse",
        model_share=model / total,
        squared_correlation=None if vectors.constant else _squared_correlation(vectors, total),
        angle=_angle(model, residual, shift + scale, total),
        root_mean_square_error=sqrt(residual / vectors.weight),
        predicted_mean=vectors.centre + vectors.mean,
        predicted_spread=sqrt(vectors.spread / vectors.weight),
        mean_error=mean_error,
        slope=slope,
        causes=_causes(mean_error.clear and shift > negligible, slope, abs(scale) > negligible),
        correction=_correction(vectors, offset, residual),
        ridge=vectors.prediction.ridge,
        points=points,
    )


def _estimate(value: float, distance: float, error: float | None, df: int) -> Estimate:
    """A value, tested by its distance from the ideal."""
    if error is None or df <= 0:
        return Estimate(value)
    if not error:
        return Estimate(value, 0.0, value, value, float(not distance))
    critical, p_value = map(float, student(np.array(distance / error), np.array(df)))
    return Estimate(value, error, value - critical * error, value + critical * error, p_value)


def _squared_correlation(vectors: Vectors, total: float) -> float:
    return min(1.0, float(vectors.actual @ vectors.predicted) ** 2 / vectors.spread / total)


def _angle(model: float, residual: float, gap: float, total: float) -> float | None:
    """By the law of cosines. A side with no length makes no angle."""
    if min(model, residual) <= ALIASED**2 * total:
        return None
    return degrees(acos(max(-1.0, min(1.0, gap / (2 * sqrt(model) * sqrt(residual))))))


def _causes(biased: bool, slope: Estimate, scaled: bool) -> tuple[Cause, ...]:
    """Only what an interval supports, since even the true model shows a gap on new rows."""
    causes: list[Cause] = ["biased"] if biased else []
    if scaled and slope.clear and slope.high is not None:
        below: Cause = "reversed" if slope.high < 0 else "over-spread"
        causes.append("shrunk" if slope.high > 1 else below)
    return tuple(causes)


def _correction(vectors: Vectors, offset: float, residual: float) -> Correction:
    rescaled = vectors.excess**2 * vectors.spread
    return Correction(
        vectors.mean_error - vectors.excess * (vectors.centre + vectors.mean),
        offset,
        rescaled,
        vectors.ss_corrected,
        min(1.0, (offset + rescaled) / residual) if residual else 0.0,
    )
