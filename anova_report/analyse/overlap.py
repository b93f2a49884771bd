"""Why the sums do not add up: who overlaps with whom, and whether the order matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from anova_report.analyse.adjustment import (
    AddedVariable,
    Move,
    added_variable,
    has_one_column,
    move,
)
from anova_report.analyse.association import Association, association
from anova_report.analyse.commonality import Commonality
from anova_report.analyse.effects import Effects
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Test
from anova_report.analyse.shares import Orders, Share, widest_first
from anova_report.design.layout import Encoded
from anova_report.fit.models import NO_TERMS, Models, Terms

_PAIRS = 6
_PAIRED_TERMS = 8
_MOVES = 6
# Under robust errors each smaller model's own test costs a share of the last pass.
_ROBUST_ORDER_CHECKS = 12
_REORDERED_UP_TO = 10


@dataclass(frozen=True)
class Pair:
    """Two subjects, each alone and together. `common` is what only these two share."""

    terms: tuple[str, str]
    alone: tuple[float, float]
    together: float
    common: float | None
    association: Association


@dataclass(frozen=True)
class OrderCheck:
    """A subject in the models where it gains least and most, each by that model's own test."""

    term: str
    least: Test
    greatest: Test

    @property
    def differs(self) -> bool:
        tested = self.least.p_value is not None and self.greatest.p_value is not None
        return tested and self.least.clear != self.greatest.clear


@dataclass(frozen=True)
class Overlap:
    """By subject, in sums of squares. `commonality` is among those that contain no others.

    `orders_sampled` says how many orders the shares rest on, where they are estimates.
    `submodels` holds every subset's residual, bit i for subject i, when there are few.
    """

    shares: tuple[Share, ...]
    orders_sampled: int | None
    sum_first: float
    sum_last: float
    commonality: Commonality
    pairs: tuple[Pair, ...]
    order_checks: tuple[OrderCheck, ...]
    moves: tuple[Move, ...]
    added_variables: tuple[AddedVariable, ...]
    inside: tuple[int, ...] | None
    submodels: tuple[float, ...] | None


def smaller_models(models: Models, orders: Orders) -> Iterator[Terms]:
    """The models whose own errors this section quotes."""
    for share in widest_first(orders.shares, models.ss_total)[:_ROBUST_ORDER_CHECKS]:
        for after in (share.min_after, share.max_after):
            yield orders.terms_of([*after, share.term])
    yield from (orders.groups[name] for name in _moved(models, orders))


def _moved(models: Models, orders: Orders) -> list[str]:
    """The one-column subjects whose sum changes most from first to last, in the formula's order."""
    shares = [
        share
        for share in orders.shares
        if has_one_column(models, terms := orders.groups[share.term]) and models.apart_from(terms)
    ]
    ranked = largest_first(shares, lambda share: abs(share.first - share.last), models.ss_total)
    return [share.term for share in shares if share in ranked[:_MOVES]]


def overlap(effects: Effects, orders: Orders, common: Commonality, sample: Encoded) -> Overlap:
    models = effects.inference.models
    moved = _moved(models, orders)
    few = orders.sums is not None and len(orders.groups) <= _REORDERED_UP_TO
    return Overlap(
        shares=orders.shares,
        orders_sampled=orders.sampled,
        sum_first=sum(share.first for share in orders.shares),
        sum_last=sum(share.last for share in orders.shares),
        commonality=common,
        pairs=_pairs(effects, orders, common),
        order_checks=tuple(_order_check(effects, orders, share) for share in orders.shares),
        moves=tuple(
            move(effects, name, change)
            for name in moved
            if len(variables := effects.variables(name)) == 1 and variables[0].shape != "range"
            for change in variables[0].changes()
        ),
        added_variables=tuple(added_variable(effects, name, sample) for name in moved),
        inside=orders.inside if few else None,
        submodels=tuple(orders.sums.tolist()) if few and orders.sums is not None else None,
    )


def _order_check(effects: Effects, orders: Orders, share: Share) -> OrderCheck:
    inference, terms = effects.inference, orders.groups[share.term]
    ends = [
        inference.models.gain(terms, orders.terms_of(a)) for a in (share.min_after, share.max_after)
    ]
    return OrderCheck(share.term, *(inference.test(end, end.larger) for end in ends))


def _pairs(effects: Effects, orders: Orders, common: Commonality) -> tuple[Pair, ...]:
    """The pairs with most in common, in the whole model or by themselves."""
    models = effects.inference.models
    names = [part.terms[0] for part in common.parts if len(part.terms) == 1]
    parts = {part.terms: part.sum_sq for part in common.parts}
    ranked = widest_first(orders.shares, models.ss_total)
    widest = [share.term for share in ranked if share.term in names][:_PAIRED_TERMS]
    listed = sorted(terms for terms in parts if len(terms) == 2)
    candidates = set(largest_first(listed, lambda pair: abs(parts[pair]), models.ss_total)[:_PAIRS])
    candidates |= set(combinations([name for name in names if name in widest], 2))

    def explained(chosen: Sequence[str]) -> float:
        return models.compare(NO_TERMS, orders.terms_of(chosen)).sum_sq

    def size(pair: tuple[str, ...]) -> float:
        by_themselves = explained(pair[:1]) + explained(pair[1:]) - explained(pair)
        return max(abs(parts.get(pair, 0)), abs(by_themselves))

    return tuple(
        Pair(
            (a, b),
            (explained([a]), explained([b])),
            explained([a, b]),
            parts.get((a, b)),
            association(effects, a, b, orders.terms_of([n for n in names if n not in (a, b)])),
        )
        for a, b in largest_first(sorted(candidates), size, models.ss_total)[:_PAIRS]
    )
