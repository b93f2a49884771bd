"""Do the assumptions hold? A check fails on the size of a problem that chance does not explain.

The checks run on a seeded sample, which is every row of all but large data.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Literal, cast

import numpy as np
from scipy import special

from anova_report.analyse.checking.influence import Extremes, Influence, listed_rows
from anova_report.analyse.checking.measured import Measured, basis_of
from anova_report.analyse.records import about_rows
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded
from anova_report.design.rows import Integers
from anova_report.fit.models import Models, Terms
from anova_report.fit.residuals import Leaders, Residuals
from anova_report.fit.reweighting import without
from anova_report.fit.sandwich import Whitened

BEYOND_CHANCE = 0.005
SPREAD_RATIO = 1.5
CURVE_SHARE, _PLAIN_CURVE = 0.02, 0.2
SKEWNESS = 1.0
KURTOSIS = 2.0
NEIGHBOUR_CORRELATION = 0.2
LEAST_DF = 5
PLOTTED_ROWS = 1_500
# Under the first, only a gross problem shows. From the second, averages are near normal anyway.
_FEW_ROWS, _MANY_ROWS = 30, 100


@dataclass(frozen=True)
class Check:
    """`about` names the variable concerned, where there is one."""

    size: float
    p_value: float
    failed: bool
    about: str | None = None


@dataclass(frozen=True)
class Measure:
    """Past its limit, a measure is a "problem", or "chance", or "cured" without a few rows."""

    name: str
    size: float
    limit: float
    verdict: str


@dataclass(frozen=True)
class Points:
    """Standardised residuals of the plotted rows, and the normal quantile that each should have."""

    lines: Integers
    fitted: Floats
    residuals: Floats
    quantiles: Floats
    leverage: Floats
    cooks_distance: Floats


@dataclass(frozen=True)
class Diagnostics:
    """`spread` is a ratio of standard deviations, `curvature` a share of the residual variation,
    `normality` the skewness, and `dependence` the correlation of neighbouring residuals.
    `largest_move` is how far the influential rows move a finding, in standard errors.
    `cured` names the failed checks that pass without the influential rows.
    """

    rows_checked: int
    rows_plotted: int
    spread: Check
    curvature: Check | None
    normality: Check
    kurtosis: float
    dependence: Check
    influential: int
    cured: tuple[str, ...] = field(default=(), metadata={"stored": False})
    largest_cooks_distance: float | None = about_rows(None)
    largest_move: float | None = about_rows(None)
    most_influential: tuple[Influence, ...] = about_rows(())
    influential_lines: tuple[int, ...] = about_rows(())
    points: Points | None = about_rows(None, stored=False)  # noqa: RUF009  It makes a field.

    @property
    def measures(self) -> Iterator[Measure]:
        def measure(name: str, check: str, size: float, limit: float) -> Measure:
            verdict = "problem" if getattr(self, check).failed else "chance"
            verdict = "fine" if size < limit else "cured" if check in self.cured else verdict
            return Measure(name, size, limit, verdict)

        yield measure("spread", "spread", self.spread.size, SPREAD_RATIO)
        if self.curvature:
            yield measure("curvature", "curvature", self.curvature.size, CURVE_SHARE)
        yield measure("skewness", "normality", abs(self.normality.size), SKEWNESS)
        yield measure("kurtosis", "normality", self.kurtosis, KURTOSIS)
        yield measure("dependence", "dependence", self.dependence.size, NEIGHBOUR_CORRELATION)
        yield Measure("influence", self.influential, 0, "problem" if self.influential else "fine")

    @property
    def any_failed(self) -> bool:
        return any(each.verdict == "problem" for each in self.measures)

    @property
    def plainly_bent(self) -> str | None:
        bend = self.curvature
        return bend.about if bend and bend.failed and bend.size >= _PLAIN_CURVE else None

    @property
    def long_tail(self) -> Literal["high", "low"] | None:
        skewness = self.normality.size
        return None if abs(skewness) < SKEWNESS else "high" if skewness > 0 else "low"

    @property
    def few_rows(self) -> bool:
        return self.rows_checked < _FEW_ROWS

    @property
    def many_rows(self) -> bool:
        return self.rows_checked >= _MANY_ROWS


@dataclass(frozen=True)
class Diagnosis:
    """`rest` is the sample without the influential rows, and `trimmed` the models without them."""

    checks: Diagnostics
    rest: Measured
    trimmed: Models | None


def plotted(sample: Leaders) -> Encoded:
    return Leaders.of(sample.rows, sample.scores, PLOTTED_ROWS).rows


def _distinct(rows: Encoded) -> Encoded:
    return rows[np.unique(rows.lines, return_index=True)[1]]


def extremes(residuals: Residuals) -> Encoded:
    first, *others = (leaders.rows for leaders in residuals.extremes)
    return _distinct(sum(others, first))


def diagnose(
    sample: Measured,
    residuals: Residuals,
    subjects: Mapping[str, Terms],
    repeated: Sequence[str] = (),
) -> Diagnosis:
    """Curvature is left to `missed_curves`, which knows what else the model has missed."""
    models, model = sample.models, sample.model
    outer = Measured.of(models, model, extremes(residuals))
    normality, kurtosis = _normality(sample, repeated)
    chosen, moved = Extremes(outer, sample, subjects).swaying()
    influential = outer.rows[chosen]
    checks = Diagnostics(
        rows_checked=len(residuals.sample.rows),
        rows_plotted=min(PLOTTED_ROWS, len(residuals.sample.rows)),
        spread=spread_check(sample, repeated),
        curvature=None,
        normality=normality,
        kurtosis=kurtosis,
        dependence=_dependence(models, residuals),
        influential=len(influential),
        largest_cooks_distance=float(outer.cooks.max()),
        largest_move=moved,
        most_influential=listed_rows(outer, chosen),
        influential_lines=tuple(influential.lines.tolist()),
        points=_points(models, model, residuals, sample),
    )
    if not len(influential):
        return Diagnosis(checks, sample, None)
    trimmed = without(models, model, influential)
    if trimmed.full.df_residual < LEAST_DF or not trimmed.full.ss_residual:
        return Diagnosis(checks, sample, trimmed)
    others = sample.rows[np.flatnonzero(~np.isin(sample.rows.lines, influential.lines))]
    rest = Measured.of(trimmed, Whitened.of(trimmed, trimmed.full), others)
    return Diagnosis(replace(checks, cured=tuple(_cured(checks, rest, repeated))), rest, trimmed)


def _cured(checks: Diagnostics, rest: Measured, repeated: Sequence[str]) -> Iterator[str]:
    if checks.spread.failed and not spread_check(rest, repeated).failed:
        yield "spread"
    if checks.normality.failed and not _normality(rest, repeated)[0].failed:
        yield "normality"


def _levelled(sample: Measured, repeated: Sequence[str]) -> Floats:
    """Residuals of one size at each level of a `repeated` factor, as the errors allow for any."""
    values, layout = sample.standardised, sample.models.layout
    for part in (part for part in layout.formula.parts if layout.roles.factor_of(part) in repeated):
        levels = sample.columns_of(part)
        squares = levels @ (values**2 @ levels / np.maximum(levels.sum(axis=0), 1))
        values = values / np.sqrt(np.maximum(squares, 1e-12))
    return values


def spread_check(sample: Measured, repeated: Sequence[str] = ()) -> Check:
    """The choice of errors and the diagnosis both ask, so the sample remembers the answer."""
    if (key := tuple(repeated)) not in sample.spreads:
        sample.spreads[key] = _glejser(sample, repeated)
    return cast(Check, sample.spreads[key])


def _glejser(sample: Measured, repeated: Sequence[str]) -> Check:
    """Glejser's test. The size compares the thirds of rows that the same columns rank apart."""
    from statsmodels.stats.diagnostic import het_breuschpagan

    squares, fitted = _levelled(sample, repeated) ** 2, sample.seen.fitted
    columns = np.column_stack(
        [sample.design, (fitted - fitted.mean()) ** 2, 1 / sample.rows.weights]
    )
    constant = np.full((len(squares), 1), 1 / sqrt(len(squares)))
    basis = basis_of(columns, beyond=constant)
    if not 0 < basis.shape[1] < len(squares) - 2 or np.ptp(squares) < 1e-9:
        return Check(1.0, 1.0, False)
    # statsmodels squares what it is given. Absolute residuals show a change sooner than squares.
    p_value = het_breuschpagan(squares**0.25, np.hstack([constant, basis]))[3]
    expected = np.round(basis @ (basis.T @ squares), 9)
    low, high = np.quantile(expected, [1 / 3, 2 / 3])
    if low == high:
        low, high = expected.min(), expected.max()
    quiet, loud = squares[expected <= low].mean(), squares[expected >= high].mean()
    ratio = sqrt(loud / max(quiet, 1e-6 * loud))
    return Check(ratio, float(p_value), bool(ratio >= SPREAD_RATIO and p_value < BEYOND_CHANCE))


def _normality(sample: Measured, repeated: Sequence[str]) -> tuple[Check, float]:
    from statsmodels.stats.stattools import jarque_bera

    if np.ptp(sample.standardised) < 1e-6:
        return Check(0.0, 1.0, False), 0.0
    _, p_value, skewness, kurtosis = map(float, jarque_bera(_levelled(sample, repeated)))
    large = abs(skewness) >= SKEWNESS or kurtosis - 3 >= KURTOSIS
    # The test's chi-square tail is far too thin for samples, so it is held to a stricter level.
    return Check(skewness, p_value, large and p_value < BEYOND_CHANCE**2), kurtosis - 3


def _dependence(models: Models, residuals: Residuals) -> Check:
    correlation = residuals.lagged / float(residuals.sums[2])
    p_value = float(special.ndtr(-correlation * sqrt(models.survey.used)))
    failed = correlation >= NEIGHBOUR_CORRELATION and p_value < BEYOND_CHANCE
    return Check(correlation, p_value, failed)


def _points(models: Models, model: Whitened, residuals: Residuals, sample: Measured) -> Points:
    shown = Measured.of(models, model, _distinct(plotted(residuals.sample) + extremes(residuals)))
    values, count = shown.standardised, len(sample.rows)
    ordered = np.sort(sample.standardised)
    ranks = np.argsort(np.argsort(values, kind="stable"))
    shares = np.searchsorted(ordered, values) + 0.5
    if len(values) == count:
        shares = ranks + 0.5
    shares = np.clip(shares, 0.5, count - 0.5) / count
    # Every residual at least as large as the extremes is shown, so their ranks are known exactly.
    used, cut = models.survey.used, residuals.extremes[1].scores.min()
    if len(residuals.sample.rows) < used:
        exact = np.where(values > 0, used - len(values) + ranks + 0.5, ranks + 0.5) / used
        shares = np.where(np.abs(shown.seen.errors) >= cut, exact, shares)
    fitted = shown.seen.fitted + models.centre
    quantiles = special.ndtri(shares)
    return Points(shown.rows.lines, fitted, values, quantiles, shown.seen.leverage, shown.cooks)
