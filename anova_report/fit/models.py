"""Every submodel, fitted on the factor's few rows instead of the data's many."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from anova_report.design.coding import Coding, cells_of, code_terms, combinations
from anova_report.design.expressions import Floats
from anova_report.design.formula import Part, Term
from anova_report.design.layout import Layout
from anova_report.design.rows import Integers
from anova_report.fit.linear import (
    ROUNDING,
    Basis,
    alias_tolerances,
    independent,
    invert,
    lengths,
    remainder,
)
from anova_report.fit.solving import solve
from anova_report.fit.survey import Survey

# Positions in the formula's terms. With each term, a set holds the terms inside it.
Terms = frozenset[int]
NO_TERMS: Terms = frozenset()

_REMEMBERED_NUMBERS = 25_000_000


@dataclass(frozen=True)
class Subspace:
    """As much of a model as a comparison needs. `log_volume` is that of its kept columns."""

    rank: int
    residual: Floats
    log_volume: float

    @property
    def ss_residual(self) -> float:
        return float(self.residual @ self.residual)


@dataclass(frozen=True)
class Comparison:
    """What `larger` gains over `smaller`. Type III's smaller model has `own_columns`."""

    smaller: Terms
    larger: Terms
    df: int
    sum_sq: float
    own_columns: Floats | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model. `coding` takes the layout's columns to the model's, aliased ones too.

    `owners` gives each column's term, or −1 for the constant. `params` are for the kept columns.
    `hidden` counts the directions of an absorbed factor that have no column.
    """

    terms: Terms
    coding: sparse.csc_array
    owners: Integers
    basis: Basis
    coordinates: Floats
    params: Floats
    ss_residual: float
    df_residual: int
    hidden: int

    @property
    def rank(self) -> int:
        return len(self.params)

    @cached_property
    def inverse(self) -> Floats:
        """From coordinates in the orthonormal basis to params."""
        return invert(self.coordinates[:, self.basis.kept])

    def in_layout(self, params: Floats) -> Floats:
        """The same combination of columns, written in the layout's columns."""
        return np.asarray(self.coding[:, self.basis.kept] @ params)


class Coded:
    """All terms' columns in one coding, with the constant first if the coding has one."""

    def __init__(self, models: "Models", constant: bool) -> None:
        layout = models.layout
        self.codings = code_terms(layout.roles, models.terms, constant)
        self.cells = [cells_of(layout, coding, models.references) for coding in self.codings]
        pieces = [sparse.eye_array(layout.width, int(constant), format="csc")] + [
            combinations(layout, coding.term, cells, coding.centred)
            for coding, cells in zip(self.codings, self.cells, strict=True)
        ]
        widths = [piece.shape[1] for piece in pieces]
        self.owners = np.repeat(np.arange(-1, len(self.codings)), widths)
        self.coding = sparse.hstack(pieces, format="csc")
        self.matrix = models.apply(self.coding)
        self.response = models.factor[:, -1]
        if not constant:
            self.response = self.response + models.centre * models.factor[:, 0]
        reach = [1.0, *(_reach(models.survey, coding.centred) for coding in self.codings)]
        reach_of_response = _reach(models.survey, [layout.formula.response] if constant else [])
        everything = np.column_stack([self.matrix, self.response])
        rounding = lengths(everything) * np.append(np.repeat(reach, widths), reach_of_response)
        rounding[:-1] = np.maximum(rounding[:-1], models.uncancelled(self.coding))
        tolerances = alias_tolerances(everything, ROUNDING * rounding)
        self.tolerances, self.response_tolerance = tolerances[:-1], float(tolerances[-1])
        self._bases: dict[Terms, Basis] = {}

    def of(self, terms: Iterable[int]) -> Integers:
        chosen = np.zeros(len(self.codings) + 1, dtype=bool)
        chosen[[-1, *terms]] = True
        return np.flatnonzero(chosen[self.owners])

    def basis(self, terms: Iterable[int]) -> Basis:
        key = frozenset(terms)
        if key not in self._bases:
            while sum(each.vectors.size for each in self._bases.values()) > _REMEMBERED_NUMBERS:
                del self._bases[next(iter(self._bases))]
            which = self.of(key)
            self._bases[key] = independent(self.matrix[:, which], self.tolerances[which])
        return self._bases[key]


def _reach(survey: Survey, centred: Iterable[Part]) -> float:
    """How many times longer centred numbers were before centring."""
    summaries = [summary for part in centred for summary in survey.numbers[part.expression]]
    return max((1 + abs(s.mean) / s.spread for s in summaries if s.spread), default=1.0)


class Models:
    """The models that the formula's terms can form, all on the same rows.

    `mean_root` is as `fold` gives it.
    """

    def __init__(
        self,
        layout: Layout,
        survey: Survey,
        factor: Floats,
        references: dict[str, int],
        mean_root: Floats | None = None,
    ) -> None:
        self.layout = layout
        self.survey = survey
        self.factor = factor
        self.references = references
        self.mean_root = mean_root
        self.terms = layout.formula.terms
        self.all: Terms = frozenset(range(len(self.terms)))
        self.centre = float(layout.centres[layout.formula.response][0])
        self._spans: dict[Terms, Subspace] = {}
        self._fits: dict[Terms, Fit] = {}
        self._plain: dict[tuple[Term, tuple[Part, ...]], Floats] = {}

    @cached_property
    def as_written(self) -> Coded:
        return Coded(self, self.layout.formula.intercept)

    @cached_property
    def has_constant(self) -> bool:
        """Whether the model has a constant, written or implied by its terms."""
        if self.layout.formula.intercept:
            return True
        ones = self.factor[:, :1]
        left = remainder(self.as_written.basis(self.all).vectors, ones)
        return bool(lengths(left)[0] <= 1e-11 * lengths(ones)[0])

    @cached_property
    def coded(self) -> Coded:
        if self.has_constant == self.layout.formula.intercept:
            return self.as_written
        return Coded(self, True)

    @property
    def offset(self) -> float:
        """What fitted values lack, since the response is centred where a constant allows it."""
        return self.centre if self.has_constant else 0.0

    def apply(self, coding: sparse.csc_array) -> Floats:
        """Combinations of the layout's columns, as columns on the factor's rows."""
        columns = np.asarray((coding.T @ self.factor[:, :-1].T).T)
        # Where a number is zero throughout a group, undoing its centring leaves only rounding.
        columns[:, lengths(columns) <= ROUNDING * self.uncancelled(coding)] = 0
        return columns

    def uncancelled(self, coding: sparse.csc_array) -> Floats:
        """The lengths that combinations would have if none of their pieces cancelled."""
        return np.asarray(abs(coding).T @ self._lengths)

    @cached_property
    def _lengths(self) -> Floats:
        return lengths(self.factor[:, :-1])

    def plain_columns(self, term: Term, centred: Iterable[Part] = ()) -> Floats:
        """A term's columns with an indicator for every cell, and numbers uncentred unless named."""
        key = term, tuple(centred)
        if key not in self._plain:
            cells = np.sort(cells_of(self.layout, Coding(term), {}))
            self._plain[key] = self.apply(combinations(self.layout, term, cells, key[1]))
        return self._plain[key]

    def inside(self, terms: Iterable[int]) -> Terms:
        """The other terms that are inside any of these."""
        given = set(terms)
        return frozenset(j for i in given for j in self._inside[i]) - given

    def apart_from(self, terms: Terms) -> Terms:
        """The other terms that contain none of these."""
        return frozenset(i for i in self.all - terms if not self._inside[i] & terms)

    @cached_property
    def _inside(self) -> list[Terms]:
        return [frozenset(j for j in self.all if self.terms[j].is_inside(t)) for t in self.terms]

    def names(self, terms: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.terms[i].name for i in sorted(terms))

    @cached_property
    def absorbed(self) -> Terms:
        """The term of an absorbed factor, if there is one."""
        return frozenset(i for i in self.all if self.layout.roles.block_of(self.terms[i]).absorbed)

    def hidden(self, terms: Terms) -> int:
        """The df that these terms have beyond their columns."""
        absorbed = self.layout.absorbed
        return absorbed.hidden if absorbed and terms & self.absorbed else 0

    def span(self, terms: Terms) -> Subspace:
        if terms not in self._spans:
            columns = self.coded.matrix[:, self.coded.of(terms)]
            self._spans[terms] = self._span_of(terms, self.coded.basis(terms), columns)
        return self._spans[terms]

    def _span_of(self, terms: Terms, basis: Basis, columns: Floats) -> Subspace:
        residual = remainder(basis.vectors, self.coded.response)
        if np.linalg.norm(residual) <= self.coded.response_tolerance:
            residual = np.zeros_like(residual)
        diagonal = np.einsum("ij,ij->j", basis.vectors, columns[:, basis.kept])
        rank = len(basis.kept) + self.hidden(terms)
        return Subspace(rank, residual, float(np.log(np.abs(diagonal)).sum()))

    def compare(self, smaller: Terms, larger: Terms, own: Floats | None = None) -> Comparison:
        """The one primitive behind every table. `own` is a basis for the smaller model."""
        if own is None:
            small, large = self.span(smaller), self.span(larger)
        else:
            basis = Basis(own, np.arange(own.shape[1]))
            small, large = self._span_of(smaller, basis, own), self.span(larger)
        df = max(0, large.rank - small.rank)
        # The residuals' difference keeps digits that a difference of their sums would lose.
        gain = float(np.linalg.norm(small.residual - large.residual)) if df else 0.0
        sum_sq = gain**2 if gain > 1e-14 * np.linalg.norm(self.coded.response) else 0.0
        return Comparison(smaller, larger, df, sum_sq, own)

    def gain(self, terms: Terms, after: Terms) -> Comparison:
        return self.compare(after, after | terms)

    @cached_property
    def ss_total(self) -> float:
        return self.span(NO_TERMS).ss_residual

    @property
    def full(self) -> Fit:
        return self.fit(self.all)

    def fit(self, terms: Terms) -> Fit:
        if terms not in self._fits:
            self._fits[terms] = self.fit_coded(self.coded, terms)
        return self._fits[terms]

    def fit_summary(self, terms: Terms) -> tuple[float, int]:
        """A model's residual sum of squares and df, without keeping the fit."""
        fit = self._fits.get(terms) or self.fit_coded(self.coded, terms)
        return fit.ss_residual, fit.df_residual

    def fit_coded(self, coded: Coded, terms: Terms) -> Fit:
        which, basis = coded.of(terms), coded.basis(terms)
        columns = coded.matrix[:, which]
        if coded is self.coded:
            self.span(terms)  # While its basis is still remembered.
        coordinates = basis.vectors.T @ columns
        df_residual = self.survey.used - len(basis.kept) - self.hidden(terms)
        params, ss_residual = solve(columns, basis, coordinates, coded.response, df_residual)
        if ss_residual <= coded.response_tolerance**2 or df_residual <= 0:
            ss_residual = 0.0
        return Fit(
            terms,
            coded.coding[:, which],
            coded.owners[which],
            basis,
            coordinates,
            params,
            ss_residual,
            df_residual,
            self.hidden(terms),
        )
