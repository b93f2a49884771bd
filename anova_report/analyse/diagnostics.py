"""Do the assumptions hold? A check fails on the size of a problem that chance does not explain.

The checks run on a seeded sample, which is every row of all but large data.
"""

from dataclasses import dataclass, field, replace
from math import sqrt

import numpy as np
from scipy import special

from anova_report.analyse.measured import Measured, basis_of
from anova_report.analyse.records import about_rows
from anova_report.analyse.variables import Variables
from anova_report.design.expressions import Floats
from anova_report.design.formula import Term
from anova_report.design.layout import Encoded
from anova_report.design.rows import Integers
from anova_report.fit.models import Models
from anova_report.fit.residuals import Leaders, Residuals
from anova_report.fit.reweighting import without
from anova_report.fit.sandwich import Whitened

BEYOND_CHANCE = 0.005
SPREAD_RATIO = 1.5
CURVE_SHARE = 0.02
SKEWNESS = 1.0
KURTOSIS = 2.0
NEIGHBOUR_CORRELATION = 0.2
LEAST_DF = 5
PLOTTED_ROWS = 1_500

_MOST_INFLUENTIAL = 10
_LISTED_ROWS = 5


@dataclass(frozen=True)
class Check:
    """`about` names the variable concerned, where there is one."""

    size: float
    p_value: float
    failed: bool
    about: str | None = None


@dataclass(frozen=True)
class Influence:
    line: int
    residual: float
    studentised: float
    leverage: float
    cooks_distance: float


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
    largest_cooks_distance: float
    cured: tuple[str, ...] = field(default=(), metadata={"stored": False})
    most_influential: tuple[Influence, ...] = about_rows(())
    influential_lines: tuple[int, ...] = about_rows(())
    points: Points | None = about_rows(None, stored=False)  # noqa: RUF009  It makes a field.


@dataclass(frozen=True)
class Diagnosis:
    """`trimmed` is the models without the influential rows, if there are any."""

    checks: Diagnostics
    trimmed: Models | None


def plotted(sample: Leaders) -> Encoded:
    return Leaders.of(sample.rows, sample.scores, PLOTTED_ROWS).rows


def _distinct(rows: Encoded) -> Encoded:
    return rows[np.unique(rows.lines, return_index=True)[1]]


def extremes(residuals: Residuals) -> Encoded:
    first, *others = (leaders.rows for leaders in residuals.extremes)
    return _distinct(sum(others, first))


def checked_sample(models: Models, model: Whitened, residuals: Residuals) -> Measured | None:
    """None where too little error is left to check anything."""
    if models.full.df_residual < LEAST_DF or not models.full.ss_residual:
        return None
    return Measured.of(models, model, residuals.sample.rows)


def diagnose(sample: Measured, residuals: Residuals, variables: Variables) -> Diagnosis:
    models, model = sample.models, sample.model
    outer = Measured.of(models, model, extremes(residuals))
    normality, kurtosis = _normality(sample)
    listed, influential = _influence(models, outer)
    points = _points(models, model, residuals, sample)
    diagnostics = Diagnostics(
        rows_checked=len(residuals.sample.rows),
        rows_plotted=min(PLOTTED_ROWS, len(residuals.sample.rows)),
        spread=_spread(sample),
        curvature=_curvature(sample, variables),
        normality=normality,
        kurtosis=kurtosis,
        dependence=_dependence(models, residuals),
        influential=len(influential),
        largest_cooks_distance=float(outer.cooks.max()),
        most_influential=listed,
        influential_lines=tuple(influential.lines.tolist()),
        points=points,
    )
    if not len(influential):
        return Diagnosis(diagnostics, None)
    trimmed = without(models, model, influential)
    others = sample.rows[np.flatnonzero(~np.isin(sample.rows.lines, influential.lines))]
    cured = _cured(diagnostics, trimmed, others, variables)
    return Diagnosis(replace(diagnostics, cured=cured), trimmed)


def _cured(
    checks: Diagnostics, trimmed: Models, rows: Encoded, variables: Variables
) -> tuple[str, ...]:
    failed = any(c and c.failed for c in (checks.spread, checks.curvature, checks.normality))
    if not failed or trimmed.full.df_residual < LEAST_DF or not trimmed.full.ss_residual:
        return ()
    rest = Measured.of(trimmed, Whitened.of(trimmed, trimmed.full), rows)
    cured = []
    if checks.spread.failed and not _spread(rest).failed:
        cured.append("spread")
    if checks.curvature and checks.curvature.failed:
        curvature = _curvature(rest, variables)
        if not (curvature and curvature.failed):
            cured.append("curvature")
    if checks.normality.failed and not _normality(rest)[0].failed:
        cured.append("normality")
    return tuple(cured)


def _spread(sample: Measured) -> Check:
    """Glejser's test. The size compares the thirds of rows that the same columns rank apart."""
    from statsmodels.stats.diagnostic import het_breuschpagan

    squares, fitted = sample.standardised**2, sample.seen.fitted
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


def _curvature(sample: Measured, variables: Variables) -> Check | None:
    """Tukey's test on the fitted values, and the same for each number, allowing for how many."""
    layout = sample.models.layout
    curves: dict[str | None, Floats] = {}
    for variable in (v for v in variables.values() if not v.levels):
        start = layout.places[layout.roles.block_of(Term(variable.parts[:1]))].start
        curves[variable.name] = sample.rows.within[:, start - layout.by_cell]
    # Fitted values that vary only by rounding have no curve to test.
    if np.ptp(sample.seen.fitted) > 1e-9 * np.ptp(sample.rows.within[:, -1]):
        curves[None] = sample.seen.fitted
    gains = {
        name: gain
        for name, values in curves.items()
        if (gain := sample.gain((values - values.mean())[:, None] ** 2))
    }
    if not gains:
        return None
    # A named variable is better advice than the fitted values, if it does nearly as well.
    about = max(gains, key=lambda name: gains[name][0] * (1 if name else 0.8))
    share, p_value = gains[about][0], min(1.0, len(gains) * gains[about][1])
    return Check(share, p_value, share >= CURVE_SHARE and p_value < BEYOND_CHANCE, about)


def _normality(sample: Measured) -> tuple[Check, float]:
    from statsmodels.stats.stattools import jarque_bera

    if np.ptp(sample.standardised) < 1e-6:
        return Check(0.0, 1.0, False), 0.0
    _, p_value, skewness, kurtosis = map(float, jarque_bera(sample.standardised))
    large = abs(skewness) >= SKEWNESS or kurtosis - 3 >= KURTOSIS
    # The test's chi-square tail is far too thin for samples, so it is held to a stricter level.
    return Check(skewness, p_value, large and p_value < BEYOND_CHANCE**2), kurtosis - 3


def _dependence(models: Models, residuals: Residuals) -> Check:
    correlation = residuals.lagged / float(residuals.sums[2])
    p_value = float(special.ndtr(-correlation * sqrt(models.survey.used)))
    failed = correlation >= NEIGHBOUR_CORRELATION and p_value < BEYOND_CHANCE
    return Check(correlation, p_value, failed)


def _influence(models: Models, outer: Measured) -> tuple[tuple[Influence, ...], Encoded]:
    """A row counts if it is an outlier that carries weight, or stands apart and moves the fit."""
    df, squares = models.full.df_residual, outer.standardised**2
    studentised = outer.standardised * np.sqrt((df - 1) / np.maximum(df - squares, 1e-12))
    chance = 2 * special.stdtr(df - 1, -np.abs(studentised))
    outlier = chance * models.survey.used < BEYOND_CHANCE
    weighty = (outer.cooks >= 0.25) | (squares / df >= 0.05)
    remote = outer.seen.leverage >= max(0.5, 3 * models.full.rank / models.survey.used)
    counts = (outlier & weighty) | ((outer.cooks >= 1) & (remote | (chance < 2 * BEYOND_CHANCE)))
    order = np.lexsort((-outer.cooks, ~counts))
    chosen = order[: min(int(counts.sum()), _MOST_INFLUENTIAL, df - 2)]
    residuals = outer.seen.errors / np.sqrt(outer.rows.weights)
    columns = (residuals, studentised, outer.seen.leverage, outer.cooks)
    listed = tuple(
        Influence(int(outer.rows.lines[j]), *(float(column[j]) for column in columns))
        for j in order[: max(_LISTED_ROWS, len(chosen))]
    )
    return listed, outer.rows[np.sort(chosen)]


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
