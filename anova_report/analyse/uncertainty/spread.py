"""Whether the residuals' spread is so uneven that ordinary standard errors mislead."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from anova_report.analyse.checking.diagnostics import spread_check
from anova_report.analyse.checking.measured import Measured
from anova_report.analyse.sums.tables import last_in
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded
from anova_report.fit.linear import remainder
from anova_report.fit.residuals import Residuals
from anova_report.fit.reweighting import without
from anova_report.fit.sandwich import Whitened

_LEAST_RATIO = 1.5
_CHANCE, _STILL = 0.01, 0.05
# Cook's distance.
_SWAYING = 1.0
_MOST_TERMS = 30
_MOST_DF = 20


def is_uneven(measured: Measured, residuals: Residuals) -> bool:
    """It must be so without the wildest row too, which is a matter of influence and not spread."""
    sample, remote = residuals.sample.rows, residuals.extremes[-1].rows
    models, model = measured.models, measured.model
    # A small group may be missing from a sample of large data, but it leads in leverage.
    remote = remote[np.flatnonzero(~np.isin(remote.lines, sample.lines))]
    if not len(measured.rows) or not _shows(measured, remote):
        return False
    sizes = np.abs(measured.standardised)
    if measured.cooks.max() >= _SWAYING:
        sizes = measured.cooks
    elif 2 * special.ndtr(-sizes.max()) * len(sizes) >= _CHANCE:
        return True
    if len(remote):
        return True
    rest = without(models, model, measured.rows[np.array([sizes.argmax()])])
    if not rest.full.ss_residual:
        return False
    tame = measured.rows[np.flatnonzero(np.arange(len(sizes)) != sizes.argmax())]
    return _shows(Measured.of(rest, Whitened.of(rest, rest.full), tame), remote, _STILL)


def _shows(sample: Measured, remote: Encoded, level: float = _CHANCE) -> bool:
    """Overall, or in the rows that some term's test leans on."""
    if spread_check(sample).failed:
        return True
    measured = Measured.of(sample.models, sample.model, sample.rows + remote)
    share = len(sample.rows) / sample.models.survey.used
    stands_for = np.where(np.isin(measured.rows.lines, remote.lines), share, 1)
    squares = np.minimum(measured.standardised**2, 25)
    chances = [_too_narrow(w * stands_for, squares / squares.mean()) for w in _leaning(measured)]
    return min(chances, default=1.0) < level / max(1, len(chances))


def _leaning(measured: Measured) -> Iterator[Floats]:
    """For each term, how much its test leans on each row."""
    models, full = measured.models, measured.models.full
    for i in sorted(models.all)[:_MOST_TERMS]:
        comparison = last_in(models, frozenset({i}))
        if 0 < comparison.df <= _MOST_DF:
            columns = models.coded.matrix[:, models.coded.owners == i]
            added = remainder(models.coded.basis(comparison.smaller).vectors, columns)
            directions = np.linalg.svd(added, full_matrices=False)[0][:, : comparison.df]
            combinations = full.in_layout(full.inverse @ (full.basis.vectors.T @ directions))
            values = models.layout.values(measured.rows, combinations)
            yield np.sum(values**2, axis=1) * measured.rows.weights


def _too_narrow(weights: Floats, squares: Floats) -> float:
    """The chance of so large a variance where the test leans, were the spread even."""
    shares = weights / max(weights.sum(), 1e-300)
    ratio, unevenness = float(shares @ squares), float(shares @ shares) - 1 / len(shares)
    if ratio < _LEAST_RATIO or unevenness <= 0:
        return 1.0
    return float(special.chdtrc(1 / unevenness, ratio / unevenness))
