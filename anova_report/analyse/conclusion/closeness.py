"""Which predictors move together so closely that the data cannot split their credit."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations, product

import numpy as np

from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Test
from anova_report.analyse.sums.association import own_directions
from anova_report.analyse.sums.overlap import Names
from anova_report.fit.models import Models, Terms

# Correlations. Twin numbers are always one set; a close pair is unless each is clear beside the
# other; a related pair is only if it is clear as a pair while neither member is.
TWINS, CLOSE, RELATED = 0.9, 0.8, 0.6
# Shares of a predictor's variation that several others give. Short of an all but exact relation,
# they are one set only if that brings in no predictor that is clear by itself.
DETERMINED, NEARLY_DETERMINED = 0.95, 0.85
EXACT = 1 - 1e-8

# A chain of close pairs is one set only while its ends are still related.
_CLOSE_ON_AVERAGE = 0.65
# A loose set: each is related to another, it keeps nearly all that the unclear ones add, and
# that is this many times what they add one by one.
_LOOSE, _NEARLY_ALL, _MOSTLY_SHARED = 0.3, 0.85, 1.5
_ALL_BUT_EXACT = 0.999
_CLEAR_AS_A_PAIR = 0.01
_MOST_IN_A_LOOSE_RELATION = 4
_SEARCHED_RELATIONS = 12
# Keeps the cross-products of aliased columns invertible.
_RIDGE = 1e-11


class Closeness:
    """The cross-products of each subject's orthonormal columns."""

    def __init__(
        self, models: Models, subjects: dict[str, Terms], grouped: Collection[str]
    ) -> None:
        self.grouped = set(grouped)
        bases = {name: own_directions(models, terms) for name, terms in subjects.items()}
        bases = {name: basis for name, basis in bases.items() if basis.shape[1]}
        self.names = list(bases)
        ends = np.cumsum([basis.shape[1] for basis in bases.values()])
        self._places = {
            name: np.arange(end - bases[name].shape[1], end)
            for name, end in zip(bases, ends, strict=True)
        }
        columns = np.hstack([np.empty((len(models.factor), 0)), *bases.values()])
        self._products = columns.T @ columns
        self._pairs: dict[frozenset[str], float] = {}

    def between(self, first: str, second: str) -> float:
        """|r| for numbers, the correlation ratio for a number and groups, Cramér's V for groups."""
        if (key := frozenset((first, second))) not in self._pairs:
            block = self._products[np.ix_(self._places[first], self._places[second])]
            self._pairs[key] = min(1.0, float(np.sqrt(np.sum(block**2) / min(block.shape))))
        return self._pairs[key]

    def given(self, name: str, others: Sequence[str]) -> float:
        """The share of a subject's variation that others give."""
        return self._regress(name, others)[0] if others else 0.0

    def fewest(self, name: str, others: Sequence[str], share: float) -> Names:
        """What is left of the others when all go that are not needed to give this share."""
        kept = list(others)
        while len(kept) > 1:
            whole, losses = self._regress(name, kept)
            if whole - min(losses) < share:
                break
            del kept[int(np.argmin(np.round(losses, 9)))]
        return tuple(kept)

    def _regress(self, name: str, others: Sequence[str]) -> tuple[float, list[float]]:
        """The share given, and what it would lose without each of the others."""
        own, places = self._places[name], np.concatenate([self._places[n] for n in others])
        inverse = np.linalg.inv(
            self._products[np.ix_(places, places)] + _RIDGE * np.eye(len(places))
        )
        across = self._products[np.ix_(places, own)]
        slopes, losses, start = inverse @ across, [], 0
        for other in others:
            at = slice(start, start := start + len(self._places[other]))
            loss = np.sum(slopes[at] * np.linalg.solve(inverse[at, at], slopes[at]))
            losses.append(float(loss) / len(own))
        return min(1.0, float(np.sum(slopes * across)) / len(own)), losses


def together(closeness: Closeness, test: Callable[[Names], Test]) -> list[Names]:
    """The sets of two or more. `test` is that of some subjects, entered last as one."""
    sets: list[Names] = [(name,) for name in closeness.names]

    def join(members: Sequence[str]) -> None:
        joined = [each for each in sets if not set(each).isdisjoint(members)]
        merged = tuple(name for name in closeness.names if any(name in each for each in joined))
        sets[:] = [*[merged] * bool(merged), *(each for each in sets if each not in joined)]

    while pair := next(_linked(closeness, sets, test), None):
        join(pair)
    for name in _most_determined(closeness):
        join(_related(closeness, name, sets, test))
    join(_clear_only_together(closeness, sets, test))
    return [each for each in sets if len(each) > 1]


def _clear_only_together(
    closeness: Closeness, sets: Sequence[Names], test: Callable[[Names], Test]
) -> Names:
    """Loosely related subjects of which none is clear, because each stands in for the others."""
    unclear = [name for each in sets if not test(each).clear for name in each][:_SEARCHED_RELATIONS]
    pairs = [pair for pair in combinations(unclear, 2) if closeness.between(*pair) >= _LOOSE]
    members = tuple(name for name in unclear if any(name in pair for pair in pairs))
    if not members or not test(members).clear:
        return ()
    needed = _NEARLY_ALL * test(members).sum_sq
    while len(members) > 2:
        fewer = largest_first(combinations(members, len(members) - 1), lambda m: test(m).sum_sq)[0]
        if test(fewer).sum_sq < needed or not test(fewer).clear:
            break
        members = fewer
    shared = test(members).sum_sq >= _MOSTLY_SHARED * sum(test((n,)).sum_sq for n in members)
    return members if shared else ()


def _linked(
    closeness: Closeness, sets: Sequence[Names], test: Callable[[Names], Test]
) -> Iterator[Names]:
    """Pairs of sets that belong together, the closest first."""
    links = {
        (a, b): [closeness.between(*pair) for pair in product(a, b)]
        for a, b in combinations(sets, 2)
    }
    related = [pair for pair in links if max(links[pair]) >= RELATED]
    for a, b in largest_first(related, lambda pair: float(np.mean(links[pair])), 1.0):
        closest, average = max(links[a, b]), float(np.mean(links[a, b]))
        clear = test(a).clear + test(b).clear
        # Numbers can be compared within groups, however much the groups differ in them.
        twins = closest >= TWINS and closeness.grouped.isdisjoint(a + b)
        close = average >= _CLOSE_ON_AVERAGE and (twins or (closest >= CLOSE and clear < 2))
        if close or (average >= RELATED and not clear and test(a + b).passes(_CLEAR_AS_A_PAIR)):
            yield a + b


def _most_determined(closeness: Closeness) -> list[str]:
    names = closeness.names
    shares = {name: closeness.given(name, [n for n in names if n != name]) for name in names}
    ranked = largest_first(shares, shares.__getitem__, 1.0)[:_SEARCHED_RELATIONS]
    return [name for name in ranked if shares[name] >= NEARLY_DETERMINED]


def _related(
    closeness: Closeness, name: str, sets: Sequence[Names], test: Callable[[Names], Test]
) -> Names:
    """A subject with the few others that nearly give it, though no one of them need be close."""
    others = [other for other in closeness.names if other != name]
    twins = [other for each in sets if name in each for other in each if other != name]
    if closeness.given(name, others) >= _ALL_BUT_EXACT:
        needed = EXACT if closeness.given(name, others) >= EXACT else DETERMINED
        return name, *closeness.fewest(name, others, needed)
    numbers = [other for other in others if closeness.grouped.isdisjoint((name, other))]
    share = closeness.given(name, numbers)
    if share < NEARLY_DETERMINED or closeness.given(name, twins) >= NEARLY_DETERMINED:
        return (name,)
    members = name, *closeness.fewest(name, numbers, NEARLY_DETERMINED)
    bridged = sum(len(each) > 1 and not set(each).isdisjoint(members) for each in sets) > 1
    loose = (each for each in members if (each,) in sets)
    separable = any(test((each,)).clear for each in loose)
    return (name,) if bridged or separable or len(members) > _MOST_IN_A_LOOSE_RELATION else members
