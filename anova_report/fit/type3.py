"""The model that Type III sets against the full one, also where cells are empty."""

import numpy as np

from anova_report.design.coding import centrable
from anova_report.design.expressions import Floats
from anova_report.design.formula import Part
from anova_report.fit.linear import ALIASED, independent, lengths, remainder
from anova_report.fit.models import Comparison, Models, Terms


def type3_comparison(models: Models, tested: int) -> Comparison:
    """SAS's Type III by LaMotte's formula: the full model's gain over [X0, X2 X2' N]."""
    others = models.all - {tested}
    if models.apart_from(frozenset({tested})) == others:
        return models.compare(others, models.all)
    block = models.layout.roles.block_of(models.terms[tested])
    blocks = {i: models.layout.roles.block_of(models.terms[i]) for i in others}
    containing = [
        i
        for i in sorted(others)
        if blocks[i].numbers == block.numbers and set(blocks[i].factors) > set(block.factors)
    ]
    rest = others - set(containing)
    reduced = _plain_basis(models, rest)
    if containing:
        within = _plain_basis(models, rest | {tested})
        x2 = _containing_columns(models, containing, rest | {tested})
        # Nothing else is left of the full model, so its basis less `within` is what X2 adds.
        spare = remainder(within, models.full.basis.vectors)
        extra = models.full.rank - within.shape[1]
        added = np.linalg.svd(spare, full_matrices=False)[0][:, :extra]
        equal_weighted = _containing_columns(models, containing, rest) @ (x2.T @ added)
        reduced = np.hstack([reduced, np.linalg.qr(remainder(reduced, equal_weighted))[0]])
    return models.compare(others, models.all, reduced)


def _containing_columns(models: Models, containing: list[int], others: Terms) -> Floats:
    """X2, up to what the other terms span."""
    terms = [models.terms[i] for i in containing]
    present = {models.terms[i].key for i in others}
    choices = [centrable(models.layout.roles, term, present) for term in terms]
    centred = choices[0] if len(set(choices)) == 1 else ()
    return np.hstack([models.plain_columns(term, centred) for term in terms])


def _plain_basis(models: Models, terms: Terms) -> Floats:
    """The span of terms that need not come with those inside them, so zero keeps its meaning."""
    constant = models.has_constant
    pieces, floors = [models.factor[:, : int(constant)]], [np.zeros(int(constant))]
    present = {frozenset[Part]()} if constant else set()
    for i in sorted(terms):
        term = models.terms[i]
        pieces.append(models.plain_columns(term, centrable(models.layout.roles, term, present)))
        own = models.coded.tolerances[models.coded.owners == i].min(initial=np.inf)
        floor = np.maximum(own if np.isfinite(own) else 0, ALIASED * lengths(pieces[-1]))
        floors.append(floor)
        present.add(term.key)
    return independent(np.hstack(pieces), np.concatenate(floors)).vectors
