"""Coefficients as R would print them, and the size of each term's effect."""

from dataclasses import dataclass
from math import copysign, prod, sqrt

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular

from anova_report.analyse.described.variables import Variables, variable_of
from anova_report.analyse.distributions import noncentrality
from anova_report.analyse.inference import Inference, Statistics
from anova_report.analyse.records import Estimate
from anova_report.analyse.sums.tables import TermTest
from anova_report.analyse.uncertainty.strata import Stratified
from anova_report.design.coding import ColumnName, column_names, combinations
from anova_report.design.expressions import Floats
from anova_report.design.formula import Part, Term
from anova_report.fit.linear import lengths, remainder
from anova_report.fit.models import Fit, Models, Terms

# A 90% interval for a share of variation leaves out zero just when the F test passes at 5%.
EFFECT_SIZE_TAIL = 0.05
# Half the last digit of a printed share.
_UNSEEN = 5e-4


@dataclass(frozen=True)
class Coefficient:
    """`levels` says which level of each factor the column is for. An aliased one has no value.

    `standardised` is the coefficient with every number, the outcome too, in standard deviations
    from its mean. `findings_p_value` is under the errors that the checks chose, if any.
    """

    name: str
    term: str | None
    levels: dict[str, str]
    basis_columns: dict[str, int]
    value: Estimate
    standardised: Estimate
    findings_p_value: float | None = None


@dataclass(frozen=True)
class EffectSize:
    """From Type II. The correlations are for terms of one column.

    With strata, partial η² is against the term's own residual, and generalised η² against all.
    It has no interval if it is `inflated` by chance.
    """

    term: str
    eta_squared: float
    partial_eta_squared: float | None
    partial_low: float | None
    partial_high: float | None
    omega_squared: float | None
    part_correlation: float | None
    partial_correlation: float | None
    generalised_eta_squared: float | None
    inflated: bool


@dataclass(frozen=True)
class Uncentred:
    """The model as written: its fit on centred columns, and the way back to plain ones."""

    fit: Fit
    columns: Floats
    params: Floats
    inverse: Floats

    @property
    def statistics(self) -> Statistics:
        return Statistics(self.params.copy(), self.fit.basis.vectors @ self.inverse.T)


def uncentre(models: Models, terms: Terms | None = None) -> Uncentred:
    coded, layout = models.as_written, models.layout
    terms = models.all if terms is None else terms
    fit = models.fit(terms) if coded is models.coded else models.fit_coded(coded, terms)
    pieces = [coded.coding[:, : int(layout.formula.intercept)]] + [
        combinations(layout, coding.term, cells, ())
        for coding, cells in zip(coded.codings, coded.cells, strict=True)
    ]
    kept, owners = coded.of(terms)[fit.basis.kept], fit.owners[fit.basis.kept]
    shift = models.apply((sparse.hstack(pieces, format="csc") - coded.coding)[:, kept])
    # A plain column is its centred self plus columns of earlier terms.
    earlier = owners[:, None] < owners
    mixing = np.eye(fit.rank) + fit.inverse @ (fit.basis.vectors.T @ shift * earlier)
    solved = solve_triangular(mixing, np.column_stack([fit.params, fit.inverse]))
    params = solved[:, 0]
    if layout.formula.intercept:
        params[0] += models.centre
    return Uncentred(fit, coded.matrix[:, kept] + shift, params, solved[:, 1:])


def coefficients(
    inference: Inference, plain: Uncentred, variables: Variables, chosen: Inference | None = None
) -> tuple[Coefficient, ...]:
    models, fit = inference.models, plain.fit
    names, scales = named_columns(models, models.all)
    rows = [_smallest_group(models, variables, names[j]) for j in fit.basis.kept]
    real, vectors, scales = plain.statistics, fit.basis.vectors, scales[fit.basis.kept]
    # What an absorbed factor takes in has a value only beside some arbitrary choice of its levels.
    stand_ins = models.coded.matrix[:, np.isin(models.coded.owners, list(models.absorbed))]
    taken = lengths(stand_ins.T @ real.directions) > 1e-7 * lengths(real.directions)
    real.values[taken] = np.nan
    standard = Statistics(
        np.where(taken, np.nan, fit.params * scales), vectors @ fit.inverse.T * scales
    )
    pairs = zip(*(inference.estimates(s, models.full, rows) for s in (real, standard)), strict=True)
    found = dict(zip(fit.basis.kept.tolist(), pairs, strict=True))
    others = chosen.estimates(real, models.full) if chosen else []
    other_p = {j: each.p_value for j, each in zip(found, others, strict=False)}
    result = []
    for j, (name, owner) in enumerate(zip(names, fit.owners.tolist(), strict=True)):
        if owner in models.absorbed:
            continue
        value, standardised = found.get(j, (Estimate(), Estimate()))
        if owner < 0 or not models.layout.formula.intercept:
            standardised = Estimate()
        result.append(
            Coefficient(*heading(models, name, owner), value, standardised, other_p.get(j))
        )
    return tuple(result)


def named_columns(models: Models, terms: Terms) -> tuple[list[ColumnName], Floats]:
    """A model's columns as written, and what turns each one's slope into standard deviations."""
    layout, spreads = models.layout, _standard_deviations(models)
    names = [ColumnName("Intercept", {}, {})] * layout.formula.intercept
    for i in sorted(terms):
        names += column_names(layout, models.terms[i], models.as_written.cells[i].tolist())
    scales = np.array([prod(spreads[part][j] for part, j in n.positions.items()) for n in names])
    return names, scales / spreads[layout.formula.response][0]


def heading(
    models: Models, name: ColumnName, owner: int
) -> tuple[str, str | None, dict[str, str], dict[str, int]]:
    """A coefficient's name, term, levels and basis columns."""
    bases = {p.text: j + 1 for p, j in name.positions.items() if p.expression.width > 1}
    return name.name, None if owner < 0 else models.terms[owner].name, name.levels, bases


def _standard_deviations(models: Models) -> dict[Part, Floats]:
    """Weighted, of each column of each number, and of the outcome."""
    ones = models.factor[:, :1] / abs(models.factor[0, 0])
    columns = {p: models.plain_columns(Term((p,)), [p]) for p in models.layout.roles.numbers}
    columns[models.layout.formula.response] = models.factor[:, -1:]
    used = models.survey.used
    divisor = sqrt(models.survey.weight * (used - 1) / used)
    return {part: lengths(remainder(ones, each)) / divisor for part, each in columns.items()}


def _smallest_group(models: Models, variables: Variables, name: ColumnName) -> int | None:
    """A coefficient leans on its reference levels too, and on each cell of its interactions."""
    own = {*name.levels, *map(variable_of, name.positions)}
    grouped = [v for v in variables.values() if v.levels and (v.name in own or not own)]
    sizes = [v.counts[v.reference] for v in grouped]
    sizes += [min(v.counts) for v in grouped if own and v.name not in name.levels]
    sizes += [variables[factor].rows(level) or 0 for factor, level in name.levels.items()]
    if grouped and (cell := models.survey.smallest_cell([v.name for v in grouped if own])):
        sizes.append(cell)
    return min(sizes, default=None)


def effect_sizes(inference: Inference, type2: tuple[TermTest, ...]) -> tuple[EffectSize, ...]:
    return tuple(_effect_size(inference, i, row) for i, row in enumerate(type2))


def _effect_size(inference: Inference, term: int, row: TermTest) -> EffectSize:
    models, test = inference.models, row.test
    full, total = models.full, models.ss_total
    partial = low = high = omega = part = partial_r = None
    if test.df and full.ss_residual:
        error = full.ss_residual / full.df_residual
        partial = test.sum_sq / (test.sum_sq + full.ss_residual)
        omega = (test.sum_sq - test.df * error) / (total + error)
    generalised = None
    if isinstance(inference.errors, Stratified):
        own = test.df * (test.f_value or 0)
        generalised, omega = partial, None
        partial = own / (own + test.df_residual) if test.df_residual else None
    inflated = False
    if test.f_value is not None and not inference.robust:
        low, high = _partial_interval(test.f_value, test.df, full.df_residual)
        inflated = low is None
    column = models.coded.matrix[:, models.coded.owners == term]
    if column.shape[1] == 1 and test.df:
        before = models.span(models.apart_from(frozenset({term})))
        sign = float(before.residual @ column[:, 0])
        part = copysign(sqrt(test.sum_sq / total), sign)
        if before.ss_residual and not isinstance(inference.errors, Stratified):
            partial_r = copysign(sqrt(min(1.0, test.sum_sq / before.ss_residual)), sign)
    eta = test.sum_sq / total
    return EffectSize(
        row.term, eta, partial, low, high, omega, part, partial_r, generalised, inflated
    )


def _partial_interval(f_value: float, df: int, df_error: int) -> tuple[float | None, float | None]:
    """As in R's effectsize. It is for a sum of squares free of chance, but the estimate gains an
    error mean square for each df. So there is none where it would leave out the estimate, or the
    estimate corrected for chance (partial ω²), as it does for a term with very many df.
    """
    tails = (1 - EFFECT_SIZE_TAIL, EFFECT_SIZE_TAIL)
    sizes = [*(noncentrality(f_value, df, df_error, tail) for tail in tails), f_value * df]
    low, high, estimate = (size / (size + df_error) for size in sizes)
    corrected = max(0, (f_value - 1) * df / (f_value * df + df_error + 1))
    return (
        (low, high) if low - _UNSEEN <= corrected and estimate <= high + _UNSEEN else (None, None)
    )
