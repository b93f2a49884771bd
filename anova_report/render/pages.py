"""Choose all the page breaks together, as a typesetter would.

A layout engine fills each page in turn, and leaves a hole wherever the next table does not fit.
Here the blank is shared among the pages, and then taken up by the gaps between blocks.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

from anova_report.render.galley import Key, Slug

# Kept free at the foot of each page, against rounding.
_SAFETY = 3.0
_PAGE_COST = 2.0
_FULL_SHRINK_COST = 2.0
_NEARLY_EMPTY, _NEARLY_EMPTY_COST = 0.7, 6.0
_OVERFLOW_COST = 10_000.0


@dataclass(frozen=True)
class Place:
    """`gap` is the space above it, and `shrink` the height that it gives up, in points."""

    starts_page: bool
    gap: float
    shrink: float


@dataclass(frozen=True)
class Plan:
    """A plan of no pages leaves the breaks to the layout engine. `worst` is one page's cost."""

    pages: int = 0
    cost: float = 0.0
    worst: float = 0.0
    places: Mapping[Key, Place] = field(default_factory=dict)

    def place(self, part: object, *within: int) -> Place | None:
        return self.places.get((id(part), *within))


def plan(slugs: Sequence[Slug], page_height: float) -> Plan:
    room = page_height - _SAFETY
    cost, starts = _cheapest(slugs, room)
    places: dict[Key, Place] = {}
    worst = 0.0
    for start, end in pairwise([*starts, len(slugs)]):
        places |= _justified(slugs[start:end], room, last=end == len(slugs))
        worst = max(worst, dict(_pages_from(slugs, start, room))[end])
    return Plan(len(starts), cost, worst, places)


def _cheapest(slugs: Sequence[Slug], room: float) -> tuple[float, list[int]]:
    """The least cost of all pages, and the slug that starts each."""
    best: list[tuple[float, list[int]]] = [(0.0, []), *[(inf, [])] * len(slugs)]
    for start in range(len(slugs)):
        so_far, starts = best[start]
        for end, cost in _pages_from(slugs, start, room):
            if so_far + cost < best[end][0]:
                best[end] = so_far + cost, [*starts, start]
    return best[-1]


def _pages_from(slugs: Sequence[Slug], start: int, room: float) -> Iterator[tuple[int, float]]:
    """Each end that a page from `start` could have, with its cost."""
    slack, stretch, shrink = room - slugs[start].repeated, 0.0, 0.0
    for index in range(start, len(slugs)):
        slug, end = slugs[index], index + 1
        if index > start:
            slack -= _gap(slugs[index - 1], slug)
            stretch += _stretch(slugs[index - 1], slug)
        slack, shrink = slack - slug.height, shrink + slug.shrink
        if slack < -shrink:
            if index == start:
                yield end, _OVERFLOW_COST
            return
        cost = _PAGE_COST + _FULL_SHRINK_COST * _share(-slack, shrink) ** 2
        if end < len(slugs):
            yield end, cost + _blank_cost(slack / room, stretch / room) + slugs[end].cost
        else:
            yield end, cost + _NEARLY_EMPTY_COST * (slack > _NEARLY_EMPTY * room)


def _blank_cost(slack: float, stretch: float) -> float:
    """Blank that the gaps can take up costs less than blank at the foot. Both are shares."""
    return 30 * max(slack, 0) ** 2 + 140 * max(slack - stretch, 0) ** 2


def _stretch(above: Slug, below: Slug) -> float:
    return max(above.stretch[1], below.stretch[0])


def _gap(above: Slug, below: Slug) -> float:
    return max(above.margins[1], below.margins[0])


def _justified(page: Sequence[Slug], room: float, last: bool) -> dict[Key, Place]:
    gaps = [0.0, *(_gap(above, below) for above, below in pairwise(page))]
    stretches = [0.0, *(_stretch(above, below) for above, below in pairwise(page))]
    slack = room - page[0].repeated - sum(gaps) - sum(slug.height for slug in page)
    opened = 0.0 if last else _share(slack, sum(stretches))
    shrunk = _share(-slack, sum(slug.shrink for slug in page))
    return {
        slug.key: Place(slug is page[0], gap + opened * stretch, shrunk * slug.shrink)
        for slug, gap, stretch in zip(page, gaps, stretches, strict=True)
    }


def _share(wanted: float, available: float) -> float:
    return min(max(wanted / available, 0.0), 1.0) if available else 0.0
