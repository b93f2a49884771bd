"""The third pass: all that needs each row's residual, in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from pandas.util import hash_array

from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded, Layout
from anova_report.design.rows import Integers, Rows
from anova_report.fit.driver import Driver, added
from anova_report.fit.gathering import gather
from anova_report.fit.models import Models
from anova_report.fit.sandwich import FULL_LEVERAGE, Robust, Sandwich, Seen, Whitened
from anova_report.read.source import Partition

_SAMPLE_ROWS = 20_000
_SAMPLE_NUMBERS = 2_000_000
_EXTREME_ROWS = 25


@dataclass(frozen=True)
class Leaders:
    """The rows with the highest scores so far."""

    rows: Encoded
    scores: Floats
    limit: int

    @classmethod
    def of(cls, rows: Encoded, scores: Floats, limit: int) -> "Leaders":
        best: Integers = np.arange(len(scores))
        if len(scores) > limit:
            best = np.sort(np.argpartition(scores, -limit)[-limit:])
        return cls(rows[best], scores[best], limit)

    def __add__(self, other: "Leaders") -> "Leaders":
        scores = np.concatenate([self.scores, other.scores])
        return Leaders.of(self.rows + other.rows, scores, self.limit)


@dataclass(frozen=True)
class Residuals:
    """Sums over the rows, each computed on its own, and a few rows to look at.

    `sums` holds the total, model and residual sums of squares and the sum of the leverages.
    `full_leverage` counts the rows that the model fits exactly whatever their outcome.
    `lagged` sums the products of neighbouring residuals, of which `ends` are the outer two.
    Copies of a counted row are not neighbours.
    `extremes` lead in influence, size of residual and leverage.
    """

    sums: Floats
    full_leverage: int
    lagged: float
    ends: tuple[float, float]
    sample: Leaders
    extremes: tuple[Leaders, ...]

    def __add__(self, other: "Residuals") -> "Residuals":
        return Residuals(
            self.sums + other.sums,
            self.full_leverage + other.full_leverage,
            self.lagged + other.lagged + self.ends[1] * other.ends[0],
            (self.ends[0], other.ends[1]),
            self.sample + other.sample,
            added(self.extremes, other.extremes),
        )


def _residuals(seen: Seen, mean: float, used: int, seed: int) -> Residuals:
    rows, errors, leverage = seen.rows, seen.errors, seen.leverage
    roots = np.sqrt(rows.weights)
    total, model = roots * (rows.within[:, -1] - mean), roots * (seen.fitted - mean)
    influence = errors**2 * leverage / np.maximum(1 - leverage, 1e-12) ** 2
    scores = (np.where(leverage < FULL_LEVERAGE, influence, 0), np.abs(errors), leverage)
    return Residuals(
        np.array([total @ total, model @ model, errors @ errors, leverage.sum()]),
        int(np.count_nonzero(leverage >= FULL_LEVERAGE)),
        float(errors[1:] * (np.diff(rows.lines) > 0) @ errors[:-1]),
        (float(errors[0]), float(errors[-1])),
        _sample(rows, used, seed),
        tuple(Leaders.of(rows, score, _EXTREME_ROWS) for score in scores),
    )


def _sample(rows: Encoded, used: int, seed: int) -> Leaders:
    """Each line draws its own lot, so the sample is the same however rows are batched."""
    limit = min(_SAMPLE_ROWS, _SAMPLE_NUMBERS // rows.within.shape[1])
    lots = _lots(rows.lines, seed)
    # Rows far below the cut that the whole sample will have are not worth carrying.
    hopeful = np.flatnonzero(lots >= 1 - 1.5 * limit / used)
    return Leaders.of(rows[hopeful], lots[hopeful], limit)


def _lots(lines: Integers, seed: int) -> Floats:
    """Uniform numbers from a hash of each line number, and of which copy of a counted row it is."""
    if not np.diff(lines).all():
        lines = lines + ((np.arange(len(lines)) - np.searchsorted(lines, lines)) << 32)
    return np.asarray(hash_array(lines + ((seed + 1) << 40) % 2**62) / 2.0**64)


def inspect(
    models: Models,
    partitions: Sequence[Partition],
    driver: Driver,
    seed: int,
    sandwich: Sandwich | None = None,
) -> tuple[Residuals, Whitened, Robust]:
    """Also gives the full model's row geometry, and the covariances of any `sandwich`.

    The full model must be the first of that sandwich's.
    """
    full = sandwich.models[0] if sandwich else Whitened.of(models, models.full)
    layout, used = models.layout, models.survey.used
    ones, response = models.factor[:, 0], models.factor[:, -1]
    mean = float(ones @ response / (ones @ ones)) if models.has_constant else -models.centre

    def piece(rows: Rows, encoded: Encoded) -> tuple[Residuals, Any]:
        seen = full.see(encoded)
        residuals = _residuals(seen, mean, used, seed)
        if not sandwich:
            return residuals, 0
        others = (model.see(encoded) for model in sandwich.models[1:])
        return residuals, sandwich.scores(rows, encoded, chain([seen], others))

    residuals, scores = gather(piece, layout, partitions, driver, sandwich.size if sandwich else 0)
    return residuals, full, sandwich.finish(scores) if sandwich else Robust([], None)


def robust_pass(
    sandwich: Sandwich,
    layout: Layout,
    partitions: Sequence[Partition],
    driver: Driver,
    limit: int = 0,
) -> tuple[Robust, tuple[Leaders, ...]]:
    """For each model, its covariance and, up to any `limit`, its rows of most leverage."""

    def piece(rows: Rows, encoded: Encoded) -> tuple[Any, ...]:
        views = [model.see(encoded) for model in sandwich.models]
        leaders = tuple(Leaders.of(encoded, seen.leverage, limit) for seen in views if limit)
        return sandwich.scores(rows, encoded, views), leaders

    scores, leaders = gather(piece, layout, partitions, driver, sandwich.size)
    return sandwich.finish(scores), leaders
