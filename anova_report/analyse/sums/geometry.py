"""The identity SST = SSR + SSE, checked on the rows, and the angles behind the overlap."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import acos, degrees, sqrt

import numpy as np

from anova_report.analyse.sums.association import own_directions
from anova_report.analyse.sums.overlap import Pair
from anova_report.analyse.sums.shares import Orders
from anova_report.errors import AnovaReportError
from anova_report.fit.linear import remainder
from anova_report.fit.models import Models
from anova_report.fit.residuals import Residuals

IDENTITY_TOLERANCE = 1e-9
# Rounding in a nearly singular model stays below this share of the total, and is a caveat.
_BEYOND_ROUNDING = 1e-4


@dataclass(frozen=True)
class Identity:
    """Each sum is added up on its own from the rows' fitted values and residuals.

    `ranks` are those of J/n, H − J/n and I − H. `leverage_sum` is H's trace, from the rows too.
    `angle` is between the total and the model, in degrees.
    """

    ss_total: float
    ss_model: float
    ss_residual: float
    gap: float
    holds: bool
    ranks: tuple[int, int, int]
    leverage_sum: float
    angle: float


@dataclass(frozen=True)
class Plane:
    """Two subjects as directions, and the response's projection on their plane.

    Lengths are roots of sums of squares. A subject of several columns is `combined` into
    the direction of its own fitted values.
    """

    terms: tuple[str, str]
    combined: bool
    cosine: float
    angle: float
    fitted: tuple[float, float]
    alone: tuple[float, float]


def identity(models: Models, residuals: Residuals) -> Identity:
    total, model, residual, leverage = residuals.sums.tolist()
    gap, constant = model + residual - total, int(models.has_constant)
    return Identity(
        total,
        model,
        residual,
        gap,
        abs(gap) <= IDENTITY_TOLERANCE * total,
        (constant, models.span(models.all).rank - constant, models.full.df_residual),
        leverage,
        degrees(acos(min(1.0, sqrt(model / total)))),
    )


def planes(models: Models, orders: Orders, pairs: Sequence[Pair]) -> tuple[Plane | None, ...]:
    """The pair furthest from adding up and, if it is a contrast, the pair nearest to it."""
    contrast = len(pairs) > 1 and pairs[0].verdict != "adds up" == pairs[-1].verdict
    most = _plane(models, orders, pairs[0]) if pairs else None
    return most, _plane(models, orders, pairs[-1]) if most and contrast else None


def _plane(models: Models, orders: Orders, pair: Pair) -> Plane | None:
    response = models.coded.response
    bases = [own_directions(models, orders.groups[name]) for name in pair.terms]
    directions = [b[:, 0] if b.shape[1] == 1 else b @ (b.T @ response) for b in bases]
    if not all(
        np.linalg.norm(d) > 1e-9 * np.linalg.norm(b) for d, b in zip(directions, bases, strict=True)
    ):
        return None
    first, second = (direction / np.linalg.norm(direction) for direction in directions)
    across = remainder(first[:, None], second)
    if (sine := float(np.linalg.norm(across))) < 1e-7:
        return None
    cosine = float(np.clip(first @ second, -1, 1))
    return Plane(
        pair.terms,
        any(basis.shape[1] > 1 for basis in bases),
        cosine,
        degrees(acos(cosine)),
        (float(first @ response), float(across @ response) / sine),
        pair.alone,
    )


def require_identity(identity: Identity) -> None:
    """The last guard: sums of squares from the rows must add up, or there is no report."""
    if not abs(identity.gap) <= _BEYOND_ROUNDING * identity.ss_total:
        raise AnovaReportError(
            "The check SST = SSR + SSE failed on the rows, so the results would be wrong. "
            "If the data changed during the run, run it again. Otherwise the predictors are too "
            "nearly dependent to be fitted together, so take one out."
        )
