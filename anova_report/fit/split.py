"""Each column within each group of the one in focus, which the survey gathers on its way."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from anova_report.design.formula import Formula
from anova_report.design.rows import Rows
from anova_report.errors import InputError
from anova_report.fit.summary import Summary, summarise

MOST_GROUPS = 5


@dataclass(frozen=True)
class GroupSurvey:
    """`levels` counts rows by column and level."""

    numbers: Mapping[str, Summary] = field(default_factory=dict)
    levels: Counter[tuple[str, str]] = field(default_factory=Counter)

    def __add__(self, other: "GroupSurvey") -> "GroupSurvey":
        numbers = {name: s + other.numbers.get(name, Summary()) for name, s in self.numbers.items()}
        return GroupSurvey({**other.numbers, **numbers}, self.levels + other.levels)


# By level. None where nothing is in focus, or it has too many values.
Split = Mapping[str, GroupSurvey] | None


def focus_column(formula: Formula, focus: str | None) -> str | None:
    try:
        terms = formula.find(focus, "--focus") if focus else ()
    except InputError:  # A formula that the checks try may have lost the term.
        return None
    return formula.terms[min(terms)].columns[0] if terms else None


def split_of(rows: Rows, by: str | None, factors: Sequence[str]) -> Split:
    # The first rows settle most numbers without sorting them all.
    if by is None or len(np.unique(rows[:100].factor(by).codes)) > MOST_GROUPS:
        return None
    groups = rows.factor(by)
    if len(seen := np.flatnonzero(np.bincount(groups.codes))) > MOST_GROUPS:
        return None
    return {groups.levels[c]: _group(rows[groups.codes == c], factors) for c in seen.tolist()}


def _group(rows: Rows, factors: Sequence[str]) -> GroupSurvey:
    numbers = {name: summarise(values) for name, values in rows.numbers.items()}
    return GroupSurvey(numbers, level_counts(rows, factors))


def level_counts(rows: Rows, factors: Sequence[str]) -> Counter[tuple[str, str]]:
    """Rows by column and level. Those with a gap count for no level."""
    counts: Counter[tuple[str, str]] = Counter()
    for name, factor in zip(factors, map(rows.factor, factors), strict=True):
        sizes = np.bincount(factor.codes + 1)[1:]
        counts.update({(name, factor.levels[c]): int(sizes[c]) for c in np.flatnonzero(sizes)})
    return counts


def merge_splits(a: Split, b: Split) -> Split:
    if a is None or b is None or len(a.keys() | b.keys()) > MOST_GROUPS:
        return None
    return {key: a.get(key, GroupSurvey()) + b.get(key, GroupSurvey()) for key in {**a, **b}}
