"""Why the sums do not add up: who overlaps with whom, and whether the order matters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import Literal

import numpy as np

from anova_report.analyse.estimates.effects import Effects, remembered
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Test
from anova_report.analyse.sums.association import Association, association
from anova_report.analyse.sums.commonality import Commonality
from anova_report.analyse.sums.shares import Orders, Share, widest_first
from anova_report.analyse.sums.tables import ROUNDING
from anova_report.fit.models import NO_TERMS, Models

# Sums "about add up" when the gap is under this share of what they explain together.
ABOUT_ADD_UP = 0.05
# A sum that keeps more of its greatest value than this has not really moved.
_STEADY = 0.8
_NOTABLE = 0.25
_BOTH_COUNT = 0.05
_PAIRS = 6
_PAIRED = 8
_REORDERED_UP_TO = 10

Names = tuple[str, ...]
Additivity = Literal[
    "one order", "nothing", "balanced", "adds up", "cancels", "overlap", "suppression"
]


@dataclass(frozen=True)
class Pair:
    """Two subjects or sets, each alone and together.

    `terms` are the two members, one from each side, that go together most closely. A pair
    `matters` if its gap is large beside the whole model. `ways` are the signs of two straight
    lines fitted together, or 0.
    """

    sides: tuple[Names, Names]
    terms: tuple[str, str]
    alone: tuple[float, float]
    together: float
    verdict: Literal["adds up", "overlap", "suppression"]
    matters: bool
    association: Association
    ways: tuple[int, ...]

    @property
    def notable(self) -> bool:
        """Whether page 1 should name it."""
        related = abs(self.association.strength or 0) >= _NOTABLE
        return self.matters and self.verdict != "adds up" and related


@dataclass(frozen=True)
class OrderCheck:
    """A subject in the models where it gains least and most, each by that model's own test.

    It is `unsteady` if it is clear in one and not the other because its sum moves.
    """

    term: str
    least: Test
    greatest: Test
    unsteady: bool


@dataclass(frozen=True)
class Overlap:
    """By subject, in sums of squares. `commonality` is among those that contain no others.

    `orders_sampled` says how many orders the shares rest on, where they are estimates.
    `submodels` holds every subset's residual, bit i for subject i, when there are few.
    """

    verdict: Additivity
    shares: tuple[Share, ...]
    orders_sampled: int | None
    sum_first: float
    sum_last: float
    commonality: Commonality
    pairs: tuple[Pair, ...]
    order_checks: tuple[OrderCheck, ...]
    inside: tuple[int, ...] | None
    submodels: tuple[float, ...] | None


def overlap(effects: Effects, orders: Orders, common: Commonality) -> Overlap:
    models = effects.inference.models
    few = orders.sums is not None and len(orders.groups) <= _REORDERED_UP_TO
    plain = [part.terms[0] for part in common.parts if len(part.terms) == 1]
    widest = [s.term for s in widest_first(orders.shares, models.ss_total) if s.term in plain]
    return Overlap(
        verdict=_additivity(models, orders, common),
        shares=orders.shares,
        orders_sampled=orders.sampled,
        sum_first=sum(share.first for share in orders.shares),
        sum_last=sum(share.last for share in orders.shares),
        commonality=common,
        pairs=strongest_pairs(effects, [(name,) for name in widest]),
        order_checks=tuple(_order_check(effects, orders, share) for share in orders.shares),
        inside=orders.inside if few else None,
        submodels=tuple(orders.sums.tolist()) if few and orders.sums is not None else None,
    )


def _additivity(models: Models, orders: Orders, common: Commonality) -> Additivity:
    model, rounding = models.compare(NO_TERMS, models.all).sum_sq, ROUNDING * models.ss_total
    if model <= rounding:
        return "nothing"
    if all(models.apart_from(terms) == models.inside(terms) for terms in orders.groups.values()):
        return "one order"
    if all(share.max - share.min <= rounding for share in orders.shares):
        return "balanced"
    gap = (sum(share.first for share in orders.shares) - model) / model
    if abs(gap) >= ABOUT_ADD_UP:
        return "overlap" if gap > 0 else "suppression"
    shared = [part.sum_sq / model for part in common.parts if len(part.terms) > 1]
    opposed = min(max(shared, default=0), -min(shared, default=0)) >= ABOUT_ADD_UP
    return "cancels" if opposed else "adds up"


def _order_check(effects: Effects, orders: Orders, share: Share) -> OrderCheck:
    inference, terms = effects.inference, orders.groups[share.term]
    ends = [
        inference.models.gain(terms, orders.terms_of(a)) for a in (share.min_after, share.max_after)
    ]
    least, greatest = (inference.test(end, end.larger) for end in ends)
    lost = not least.df or (least.p_value is not None and not least.clear)
    moved = least.sum_sq <= _STEADY * greatest.sum_sq
    return OrderCheck(share.term, least, greatest, greatest.clear and lost and moved)


def _ways(effects: Effects, names: Names) -> tuple[int, ...]:
    """A slope's sign is that of its column beside what the other leaves of the outcome."""
    models, variables = effects.inference.models, [v for n in names for v in effects.variables(n)]
    if len(variables) > 2 or any(each.shape not in ("slope", "ratio") for each in variables):
        return 0, 0
    if models.gain(effects.terms_of(names), NO_TERMS).df < 2:
        return 0, 0
    coded, ways = models.coded, []
    for variable, name, other in zip(variables, names, names[::-1], strict=True):
        own = coded.owners == min(effects.subjects[name])
        step = (effects.profiles.across(variable.changes()[0]).values @ coded.coding)[own]
        left = models.span(effects.subjects[other]).residual
        ways.append(int(np.sign(left @ coded.matrix[:, own] @ step)))
    return tuple(ways)


def strongest_pairs(effects: Effects, sides: Sequence[Names]) -> tuple[Pair, ...]:
    """Of the first few sides, the pairs furthest from adding up, and last the nearest to it."""
    order, explained = list(effects.subjects), partial(_explained, effects)

    def gap(pair: tuple[Names, Names]) -> float:
        return abs(explained(pair[0]) + explained(pair[1]) - explained(pair[0] + pair[1]))

    chosen = sorted(sides[:_PAIRED], key=lambda names: order.index(names[0]))
    ranked = largest_first(combinations(chosen, 2), gap, effects.inference.models.ss_total)
    # A pair of which one explains nothing adds up for no reason worth showing.
    least = [p for p in ranked if min(map(explained, p)) >= _BOTH_COUNT * max(map(explained, p))]
    listed = [pair for pair in ranked[:_PAIRS] if pair not in least[-1:] or pair == ranked[0]]
    return tuple(_pair(effects, *pair) for pair in dict.fromkeys(listed[: _PAIRS - 1] + least[-1:]))


@remembered
def _explained(effects: Effects, names: Names) -> float:
    return effects.inference.models.compare(NO_TERMS, effects.terms_of(names)).sum_sq


@remembered
def _pair(effects: Effects, first: Names, second: Names) -> Pair:
    explained = partial(_explained, effects)
    links = {(a, b): association(effects, a, b) for a, b in product(first, second)}
    terms = largest_first(links, lambda pair: abs(links[pair].strength or 0), 1.0)[0]
    alone, together = (explained(first), explained(second)), explained(first + second)
    size = sum(alone) - together
    verdict: Literal["adds up", "overlap", "suppression"] = "adds up"
    if abs(size) > ABOUT_ADD_UP * together:
        verdict = "overlap" if size > 0 else "suppression"
    matters = abs(size) >= ABOUT_ADD_UP * explained(tuple(effects.subjects)) > 0
    ways = _ways(effects, first + second)
    return Pair((first, second), terms, alone, together, verdict, matters, links[terms], ways)
