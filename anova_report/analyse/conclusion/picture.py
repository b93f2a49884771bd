"""The data behind a finding: sampled rows, and what a model predicts across one predictor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anova_report.analyse.described.variables import Value, Variable
from anova_report.analyse.estimates.effects import Effects, Prediction
from anova_report.analyse.records import about_rows
from anova_report.design.expressions import Floats, evaluate
from anova_report.design.formula import Term
from anova_report.design.layout import Encoded

_GRID = 25
_BANDS = 10
_MOST_LEVELS_WITH_POINTS, _POINTS_A_GROUP = 7, 150


@dataclass(frozen=True)
class Picture:
    """`points` are x, which counts levels from 0, and the outcome.

    If `adjusted`, each outcome is less what the other predictors account for. If the outcome
    has just two values, the points are `banded`: each is the average over a band of x.
    The predictions are `alone` if they allow for nothing else. x is fitted by its `ratios` if
    the model takes its log.
    """

    term: str
    variable: str
    adjusted: bool
    predictions: tuple[Prediction, ...]
    points: tuple[Floats, Floats] | None = about_rows(None)
    banded: bool = False
    alone: bool = False
    ratios: bool = False


def picture(
    effects: Effects, sample: Encoded, term: str, among: Sequence[str], adjusted: bool = False
) -> Picture | None:
    """From the model of `term` and the subjects `among` which it is told."""
    models, variable = effects.inference.models, effects.variables(term)[0]
    if not (variable.levels or len(variable.typical) > 1):
        return None
    fit, x = models.fit(effects.terms_of([term, *among])), _positions(effects, sample, variable)
    values: Sequence[Value] = variable.levels or _grid(variable, x, models.survey.private)
    settings = [{variable.name: value} for value in values]
    at = effects.profiles.predict([effects.profiles.at(each) for each in settings], fit)
    if np.isfinite(at.values).sum() < 2:
        return None
    estimates = effects.inference.estimates(at, fit, [variable.rows(value) for value in values])
    predictions = tuple(map(Prediction, settings, estimates))
    if x is None or np.isnan(at.values).any():
        return Picture(term, variable.name, adjusted, predictions, alone=not among)
    y = sample.within[:, -1] + models.centre
    banded = len(np.unique(((y - y.min()) / (np.ptp(y) or 1)).round(9))) <= 2
    if adjusted:
        fitted = models.layout.values(sample, fit.in_layout(effects.inference.params(fit)))
        places = np.arange(len(values)) if variable.levels else np.array(values)
        y = y - fitted - models.offset + np.interp(x, places, effects.inference.values(at, fit))
    points = (None if variable.levels else _banded(x, y)) if banded else (x, y)
    if points and variable.levels and len(x) > (most := _POINTS_A_GROUP * len(values)):
        # The rows are in the file's order, so the first of them would be no sample.
        kept = np.random.default_rng(0).choice(len(x), most, replace=False)
        points = x[kept], y[kept]
    ratios = variable.shape == "ratio"
    return Picture(term, variable.name, adjusted, predictions, points, banded, not among, ratios)


def _banded(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points at 0 and 1 show nothing, so each band of x is one point."""
    edges = np.quantile(x, np.linspace(0, 1, _BANDS + 1)[1:-1])
    bands = np.unique(np.searchsorted(edges, x), return_inverse=True)[1]
    counts = np.bincount(bands)
    return np.bincount(bands, x) / counts, np.bincount(bands, y) / counts


def _grid(variable: Variable, x: Floats | None, private: bool) -> list[float]:
    """The least and greatest values are single rows', so a private line stops short of them."""
    low, high = (variable.typical[0], variable.typical[-1])
    if x is not None and not private:
        low, high = float(x.min()), float(x.max())
    spacing = np.geomspace if variable.shape == "ratio" and low > 0 else np.linspace
    return [float(value) for value in spacing(low, high, _GRID)]


def _positions(effects: Effects, sample: Encoded, variable: Variable) -> Floats | None:
    layout, part = effects.inference.models.layout, variable.parts[0]
    if len(variable.levels) > _MOST_LEVELS_WITH_POINTS:
        return None
    if variable.name in layout.levels:
        part = next(each for each in variable.parts if layout.roles.factor_of(each))
        place = layout.places[layout.roles.block_of(Term((part,)))]
        codes = np.zeros(layout.width)
        codes[place] = layout.cells[variable.name,].codes[:, 0]
        return layout.values(sample, codes)
    if len(part.expression.columns) > 1:
        return np.asarray(evaluate(part.expression, sample.numbers, layout.learned)[:, 0])
    values = sample.numbers[variable.name]
    return (values > variable.summary.mean).astype(np.float64) if variable.levels else values
