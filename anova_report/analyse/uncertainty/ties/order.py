"""Whether the order of the rows ties them, as in a series, or only shows how they were sorted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import sqrt

import numpy as np
from numpy.polynomial import Polynomial
from scipy import special

from anova_report.analyse.uncertainty.ties.look import Labelling, Look
from anova_report.analyse.uncertainty.ties.signs import (
    BEYOND_CHANCE,
    LEAST_UNITS,
    MATERIAL,
    Signs,
    means_by,
)
from anova_report.design.expressions import Floats
from anova_report.design.rows import Flags

_LEAST_ROWS = 3 * LEAST_UNITS
_LEAST_CORRELATION = 0.05
_MOST_STRETCHES, _MOST_PIECES = 200, 6
# The level at which a correlation that has been found must still show, after an explanation.
_STILL = 0.02
# A series steps against its run about half the time, and a file sorted by hand now and then.
_UNSORTED = 0.12
_FIRST_YEAR = 1500


@dataclass(frozen=True)
class Series:
    """The `correlation` of neighbouring residuals, and the most that it multiplies a variance by.

    It is cut into so many `stretches`, whose means are nearly independent.
    """

    correlation: float
    inflation: float
    doubtful: bool
    stretches: int


def find_series(look: Look, units: Signs | None) -> Series | None:
    """With `units`, only a series that matters more to the findings than they do."""
    errors, rows = look.errors, len(look.rows)
    correlation = min(_lagged(errors), 0.999)
    if rows < _LEAST_ROWS or not _is_beyond(correlation, rows, BEYOND_CHANCE):
        return None
    if _is_sorted_by_outcome(look) or not _outlasts_sorting(look):
        return None
    alike = [_lagged(values - values.mean()) for values in look.numbers.values()]
    alike += [_staying(factor) for factor in look.factors.values()]
    product = correlation * max(0.0, *alike, 0.0)
    series = Series(
        correlation,
        (1 + product) / (1 - product),
        _is_listed_by_group(look),
        _stretches(look, correlation),
    )
    return series if units is None or _outweighs(series, units) else None


def _stretches(look: Look, correlation: float) -> int:
    """Each must be long beside the reach of the correlation, or its ends leak into the next."""
    used, rows, reach = (
        look.models.survey.used,
        len(look.rows),
        2 * correlation / (1 - correlation**2),
    )
    count = round(min(0.4 * used ** (2 / 3), used / (10 * reach), _MOST_STRETCHES))
    # A slow drift under much noise reaches further than the likeness of neighbours suggests.
    while count > LEAST_UNITS:
        means = means_by(np.arange(rows) * count // rows, look.errors)
        if _lagged(means) < max(0.25, 1.5 / sqrt(count)):
            break
        count //= 2
    return max(LEAST_UNITS, count)


def _is_listed_by_group(look: Look) -> bool:
    """With no time in it, a file laid out by amounts or by the model's cells may be no series."""
    columns = [*look.others.values(), *look.predictors.values()]
    amounts = (each for each in columns if each.form in ("whole", "amount") and each.count >= 10)
    listed = any(_staying(each) >= 0.5 and not _rises_or_falls(each) for each in amounts)
    cells = reduce(Labelling.crossed, look.factors.values()) if len(look.factors) > 1 else None
    if cells and LEAST_UNITS <= cells.count > np.count_nonzero(np.diff(cells.codes)):
        listed = True
    return listed and not any(map(_tells_time, columns))


def _lagged(values: Floats) -> float:
    return float(values[1:] @ values[:-1]) / max(float(values @ values), 1e-300)


def _staying(groups: Labelling) -> float:
    """The correlation of neighbours, for groups."""
    chance = float(np.sum((groups.sizes / len(groups.codes)) ** 2))
    return (float(np.mean(np.diff(groups.codes) == 0)) - chance) / max(1 - chance, 1e-9)


def _is_beyond(correlation: float, count: float, level: float) -> bool:
    beyond = special.ndtr(-correlation * sqrt(max(0.0, count))) < level
    return bool(beyond and correlation >= _LEAST_CORRELATION)


def _rises_or_falls(column: Labelling) -> bool:
    steps = np.diff(column.values[column.codes])
    steps = steps[np.isfinite(steps)]
    return bool(len(steps) > len(column.codes) / 2 and ((steps >= 0).all() or (steps <= 0).all()))


def _is_clock(column: Labelling) -> bool:
    """A column in the order of the rows, in even steps: a counter, a year or a date."""
    if column.form == "date":
        return bool(np.count_nonzero(np.diff(column.codes)) < column.count)
    return _rises_or_falls(column) and _has_even_steps(column)


def _has_even_steps(column: Labelling) -> bool:
    if column.count < LEAST_UNITS:
        return False
    steps = np.diff(np.sort(column.values[np.isfinite(column.values)]))
    return bool(len(steps) and np.mean(np.isclose(steps, np.median(steps), rtol=0.15)) >= 0.7)


def _against(values: Floats) -> Flags:
    """The steps that go the less common way."""
    steps = np.diff(values)
    return min(steps < 0, steps > 0, key=np.count_nonzero)


def _is_sorted_by_outcome(look: Look) -> bool:
    """Throughout, in a few pieces, or within some column's groups.

    A series that grows has dates, or a predictor that grows as steadily, or another amount
    that does so by steps of its own, as one worked out from the outcome would not.
    """
    against, columns = _against(look.outcome), [*look.others.values(), *look.predictors.values()]
    if against.mean() > 1 / 3 or any(map(_tells_time, columns)):
        return False
    amounts = (each.values[each.codes] for each in look.others.values() if each.form == "amount")
    unlike = (each for each in amounts if (_against(each) != against).any())
    if any(map(_is_steady, [*look.numbers.values(), *unlike])):
        return False
    within = ~_changes(columns, 1 / 3)
    return bool(np.mean(against & within) < _UNSORTED)


def _tells_time(column: Labelling) -> bool:
    """Rows are often numbered after they are sorted, so no count does but that of years."""
    counted = column.form == "tag"
    if column.form == "whole":
        first = float(np.nanmin(column.values))
        counted = first <= 1 or (first < _FIRST_YEAR and column.count == len(column.codes))
    return not counted and _is_clock(column)


def _is_steady(values: Floats) -> bool:
    return bool(_against(values).mean() < 0.1 < np.mean(np.abs(np.diff(values)) > 0) / 5)


def _changes(columns: Sequence[Labelling], most: float) -> Flags:
    """Where any of the columns changes, of those that change at under this share of the steps."""
    changes = [np.diff(column.codes) != 0 for column in columns]
    return np.asarray(np.any([each for each in changes if each.mean() < most], axis=0))


def _outlasts_sorting(look: Look) -> bool:
    """Whether neighbours are still alike after each group or amount that sets the file's order."""
    errors, rows = look.errors, len(look.rows)
    columns = [*look.others.values(), *look.predictors.values()]
    runs = [np.diff(column.codes) != 0 for column in columns]
    runs.append(_changes(columns, 1 / 4))
    if not (timed := any(map(_tells_time, columns))):
        runs.append(_parting(look.outcome))
    if not all(_outlasts_runs(errors, each) for each in runs if 0 < each.mean() < 1 / 4):
        return False
    for column in columns:
        left, spent = errors, 0
        if 2 < column.count <= rows / 5 and _staying(column) < 0.3:
            left, spent = errors - means_by(column.codes, errors)[column.codes], 1
        elif column.count > 4 and (pieces := _sorted_pieces(look, column)):
            degree = 3 if rows < 200 else 5
            left, spent = np.hstack([_detrended(p, degree) for p in pieces]), degree * len(pieces)
        elif column.count > 4 and not timed and _is_roughly_sorted(look, column):
            left, spent = errors - Polynomial.fit(column.codes, errors, 4)(column.codes), 4
        if spent and not _is_beyond(_lagged(left) + spent / rows, rows, _STILL):
            return False
    return True


def _sorted_pieces(look: Look, column: Labelling) -> list[Floats]:
    """The residuals, cut where an amount that sets the file's order starts afresh."""
    values = column.values[column.codes]
    if np.isnan(values).mean() >= 0.5:
        return []
    pieces = np.split(look.errors, np.flatnonzero(_against(values)) + 1)
    if len(pieces) > _MOST_PIECES or min(map(len, pieces)) < _LEAST_ROWS:
        return []
    return pieces if column.columns[0] in look.numbers or not _has_even_steps(column) else []


def _detrended(values: Floats, degree: int) -> Floats:
    places = np.arange(len(values))
    return np.asarray(values - Polynomial.fit(places, values, degree)(places))


def _is_roughly_sorted(look: Look, column: Labelling) -> bool:
    """A predictor that follows the file's order, so that a bend in its link looks like a series."""
    places = np.arange(len(column.codes))
    return column.columns[0] in look.numbers and abs(np.corrcoef(column.codes, places)[0, 1]) >= 0.8


def _parting(outcome: Floats) -> Flags:
    """Where the outcome's level shifts most, as when high cases are listed after low ones."""
    before = np.arange(1, len(outcome))
    shifts = np.cumsum(outcome - outcome.mean())[:-1] ** 2 / (before * before[::-1])
    return np.asarray(before == before[shifts.argmax()])


def _outlasts_runs(errors: Floats, changes: Flags) -> bool:
    codes, count = np.append(0, np.cumsum(changes)), int(changes.sum())
    left = errors - means_by(codes, errors)[codes]
    products = (left[1:] * left[:-1])[~changes].sum() / max(left @ left, 1e-300)
    # Taking out a run's mean makes its rows seem unlike, by about one over their number.
    return _is_beyond(products + count / len(errors), len(errors) - 2 * count, _STILL)


def _outweighs(series: Series, units: Signs) -> bool:
    """Whether neighbours are alike apart from their units, or the units are themselves a series."""
    groups, look = units.groups, units.look
    means = means_by(groups.codes, look.errors)
    if units.paired or series.inflation < MATERIAL:
        return False
    if _staying(groups) < 0.3:
        left = _lagged(look.errors - means[groups.codes])
        return series.inflation > units.inflation and _is_beyond(
            left, len(look.rows), BEYOND_CHANCE
        )
    if not _is_clock(groups):
        return False
    order = groups.codes[np.append(True, np.diff(groups.codes) != 0)]
    drifting = (means_by(groups.codes, v - v.mean())[order] for v in look.numbers.values())
    correlation = _lagged(means[order])
    slow = correlation * max(map(_lagged, drifting), default=0.0) >= 0.25
    return slow and _is_beyond(correlation, len(order), BEYOND_CHANCE)
