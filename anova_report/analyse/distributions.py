"""The allowances for making many comparisons, and bounds on F's noncentrality."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline
from scipy.linalg import eigh
from scipy.optimize import brentq

from anova_report.analyse.records import ALPHA
from anova_report.design.expressions import Floats

# From t values and their df: the multiples of a standard error that intervals reach, and p-values.
Allowance = Callable[[Floats, Floats], tuple[Floats, Floats]]
# All the pairs among so many groups (Tukey), or differences with these correlations (Dunnett).
Family = int | tuple[tuple[float, ...], ...]

_WIDEST_RANGE = 50.0
_MOST_SHARED = 0.999
_EXACT_DFS = 25
_MOST_POINTS, _MOST_PRODUCTS = 2**16, 2**25
# Past this the exact noncentral F is slow, and Patnaik's approximation agrees with it.
_LARGE_NONCENTRALITY = 1e6


def student(t_values: Floats, dfs: Floats, comparisons: int = 1) -> tuple[Floats, Floats]:
    """With Bonferroni's allowance, if there are several `comparisons`."""
    p_values = 2 * comparisons * special.stdtr(dfs, -np.abs(t_values))
    return -special.stdtrit(dfs, ALPHA / 2 / comparisons), np.minimum(p_values, 1)


def holm(t_values: Floats, dfs: Floats) -> tuple[Floats, Floats]:
    """The steps give no intervals of their own, so these are Bonferroni's, as in emmeans."""
    p_values, count = student(t_values, dfs)[1], len(t_values)
    order = np.argsort(p_values, kind="stable")
    p_values[order] = np.maximum.accumulate(p_values[order] * np.arange(count, 0, -1))
    return student(t_values, dfs, count)[0], np.minimum(p_values, 1)


def tukey(groups: int) -> Allowance:
    return partial(_in_family, groups) if groups > 2 else student


def dunnett(covariance: Floats) -> Allowance:
    if len(covariance) < 2:
        return student
    spreads = np.sqrt(np.diag(covariance))
    return partial(_in_family, tuple(map(tuple, covariance / np.outer(spreads, spreads))))


@lru_cache(maxsize=16)
def _log_tail_of_range(groups: int) -> Callable[[Floats], Floats]:
    """The log of the chance that the range of so many normal values exceeds a width."""
    widths = np.append(np.linspace(0, 12, 241), np.linspace(12.5, _WIDEST_RANGE, 76))
    top = widths[:, None] / 2 + np.linspace(-9, 9, 241)
    log_below = special.log_ndtr(top)
    with np.errstate(divide="ignore"):
        log_near = np.log1p(-np.exp(special.log_ndtr(top - widths[:, None]) - log_below))
    density = groups * np.exp(-(top**2) / 2 + (groups - 1) * log_below) / np.sqrt(2 * np.pi)
    tails = np.trapezoid(density * -np.expm1((groups - 1) * log_near), top)
    spline: Callable[[Floats], Floats] = CubicSpline(widths, np.log(tails))
    return spline


@lru_cache(maxsize=16)
def _log_tail_of_largest(family: tuple[tuple[float, ...], ...]) -> Callable[[Floats], Floats]:
    """Likewise for the largest of correlated normal differences, each of variance 2.

    Where they share only a control's mean, one factor gives their correlations and the integral
    is exact. Otherwise, as with covariates, sampling corrects for what that factor leaves out.
    """
    widths = np.append(np.linspace(0, 10, 101), np.linspace(11, _WIDEST_RANGE, 14))
    limits, correlations = widths / np.sqrt(2), np.array(family)
    loadings = _loadings(correlations)
    tails = np.array([_one_factor_tail(loadings[:, None], limit) for limit in limits])
    nearest = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    if np.abs(correlations - nearest).max() > 1e-5:
        tails *= _sampled_tails(correlations, limits) / _sampled_tails(nearest, limits)
    spline: Callable[[Floats], Floats] = CubicSpline(widths, np.log(tails))
    return spline


def _loadings(correlations: Floats) -> Floats:
    """On the one factor that best gives these correlations (Hsu, 1992)."""
    others = correlations - np.eye(len(correlations))
    shared = np.abs(others).max(axis=1)
    for _ in range(200):
        sizes, axes = eigh(others + np.diag(shared), subset_by_index=[len(others) - 1] * 2)
        before, shared = shared, np.clip(sizes[0] * axes[:, 0] ** 2, 0, _MOST_SHARED)
        if np.abs(shared - before).max() < 1e-7:
            break
    return np.asarray(np.copysign(np.sqrt(shared), axes[:, 0]))


def _one_factor_tail(loadings: Floats, limit: float) -> float:
    own = np.sqrt(1 - loadings**2)
    common = np.arange(0, limit + 8, 0.25 * own.min())
    beyond = sum(special.ndtr((sign * loadings * common - limit) / own) for sign in (1, -1))
    with np.errstate(divide="ignore"):
        some = -np.expm1(np.log1p(-np.minimum(beyond, 1)).sum(axis=0))
    return float(np.trapezoid(some * np.exp(-(common**2) / 2), common) * np.sqrt(2 / np.pi))


def _sampled_tails(correlations: Floats, limits: Floats) -> Floats:
    """The sum, over the statistics, of the chance that this one is largest and passes the limit.

    Given the parts of the others that are independent of it, it is the largest from some `lead`
    on. Only those parts are sampled, on fixed Sobol points, so the far tail keeps its digits.
    """
    from scipy.stats import qmc

    count = len(correlations)
    size = min(_MOST_POINTS, 2 ** int(np.log2(max(64, _MOST_PRODUCTS / count**2))))
    # A trace of noise lets one of two identical statistics be the larger.
    correlations = correlations + 1e-8 * (np.eye(count) - correlations)
    sizes, axes = np.linalg.eigh(correlations)
    root = axes * np.sqrt(np.maximum(sizes, 0)) @ axes.T
    draws = root @ qmc.MultivariateNormalQMC(np.zeros(count), rng=0).random(size).T
    leads = []
    for j, links in enumerate(correlations[:, :, None]):
        apart = draws - links * draws[j]
        leads.append(np.delete(apart / (np.sign(apart) - links), j, axis=0).max(axis=0))
    chances = special.ndtr(-np.ravel(leads))
    return np.array([np.minimum(chances, c).sum() * 2 / size for c in special.ndtr(-limits)])


def family_p(t_values: Floats, family: Family, df: float | Floats) -> Floats:
    """SciPy's `studentized_range` takes ten milliseconds a value, too long for all pairs."""
    ranges, df = np.sqrt(2) * np.abs(t_values)[:, None], np.reshape(df, (-1, 1))
    # The error estimate's log, on a grid about where the integrand peaks.
    peak = -0.5 * np.log1p(ranges**2 / (2 * df))
    reach = 9 / np.sqrt(2 * df)
    logs = peak + np.linspace(-reach - 25 / df, reach, 300 + int(600 / df.min()), axis=1)[..., 0]
    log_density = np.log(2) + df / 2 * np.log(df / 2) - special.gammaln(df / 2)
    log_density = log_density + df * (logs - np.exp(2 * logs) / 2)
    widths = ranges * np.exp(logs)
    tail = _log_tail_of_range(family) if isinstance(family, int) else _log_tail_of_largest(family)
    log_tails = tail(np.minimum(widths, _WIDEST_RANGE))
    integrand = np.where(widths < _WIDEST_RANGE, np.exp(log_density + log_tails), 0)
    return np.asarray(np.minimum(np.trapezoid(integrand, logs), 1))


@lru_cache(maxsize=64)
def family_critical(family: Family, df: float) -> float:
    """The multiple of a difference's standard error that its interval reaches."""
    groups = family if isinstance(family, int) else len(family) + 1
    least, most = -special.stdtrit(df, np.array([ALPHA, ALPHA / groups**2]))
    return float(brentq(lambda t: family_p(np.array([t]), family, df)[0] - ALPHA, least, most))


def _in_family(family: Family, t_values: Floats, dfs: Floats) -> tuple[Floats, Floats]:
    """Each difference may have df of its own."""
    dfs = np.maximum(dfs, 1)
    distinct, which = np.unique(dfs, return_inverse=True)
    if len(distinct) <= _EXACT_DFS:
        critical = np.array([family_critical(family, df) for df in distinct.tolist()])[which]
    else:
        grid = np.linspace(1 / distinct[-1], 1 / distinct[0] + 1e-9, _EXACT_DFS)
        logs = np.log([family_critical(family, 1 / step) for step in grid.tolist()])
        critical = np.exp(CubicSpline(grid, logs)(1 / dfs))
    return critical, family_p(t_values, family, dfs if len(distinct) > 1 else dfs[:1])


def noncentrality(f_value: float, df: int, df_error: int, below: float) -> float:
    """The noncentrality at which the chance of an F this small is `below`; 0 if there is none."""

    def excess(size: float) -> float:
        if f_value * df > _LARGE_NONCENTRALITY:
            matched = (df + size) ** 2 / (df + 2 * size)
            return float(special.fdtr(matched, df_error, f_value * df / (df + size))) - below
        # Far in the lower tail SciPy gives NaN for a chance that is all but zero.
        return float(np.nan_to_num(special.ncfdtr(df, df_error, size, f_value))) - below

    if special.fdtr(df, df_error, f_value) <= below:
        return 0.0
    high = max(f_value * df, 1.0)
    while excess(high) > 0:
        high *= 1.5
    return float(brentq(excess, 0, high, rtol=1e-10))
