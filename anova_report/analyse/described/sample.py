"""Who is in the data: each column of the model, in all rows and by the groups in focus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import median

import numpy as np

from anova_report.analyse.described.data import ColumnUse
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import about_rows
from anova_report.analyse.sums.association import Association, association
from anova_report.design import coding
from anova_report.design.expressions import Floats
from anova_report.design.formula import Term
from anova_report.design.layout import Encoded
from anova_report.design.rows import Flags, number_text
from anova_report.fit.models import NO_TERMS, Models
from anova_report.fit.small_groups import SMALL_GROUP
from anova_report.fit.split import GroupSurvey
from anova_report.fit.summary import Summary

_MOST_PAIRED = 10
_MOST_LEVELS = 50
MANY_PREDICTORS = 6
# An item's spread is within this factor of the usual one, and its mean within so many of those.
_SPREAD_FACTOR, _MEAN_SPREADS = 2.0, 2.5
_MOSTLY = 2 / 3


@dataclass(frozen=True)
class Average:
    mean: float
    spread: float
    median: float | None = about_rows(None)


@dataclass(frozen=True)
class Described:
    """A number has `averages`, and groups or two values have `counts` by level, of the largest
    levels if there are many. Each is for all rows, and then for each group.

    In a private analysis, None stands for a count that is small or would give a small one away.
    """

    column: str
    missing: int | None
    averages: tuple[Average, ...]
    counts: dict[str, tuple[int | None, ...]]


@dataclass(frozen=True)
class PredictorPair:
    terms: tuple[str, str]
    association: Association


@dataclass(frozen=True)
class Sample:
    """Unweighted, but for the `pairs`, of which the closest is first.

    `groups` are the sizes of the levels of `by`. Medians are of all rows, or `medians_of` so many.
    """

    by: str | None
    groups: dict[str, int]
    columns: tuple[Described, ...]
    medians_of: int | None
    pairs: tuple[PredictorPair, ...]


def describe_sample(united: Effects, effects: Effects, rows: Encoded, focus: str | None) -> Sample:
    """`united` has every column to describe. `rows` are a sample in the layout of `effects`."""
    models = united.inference.models
    survey, layout = models.survey, models.layout
    variable = effects.variables(focus)[0] if focus else None
    by = variable.name if variable and variable.levels and survey.split else None
    sizes = dict(zip(variable.levels, variable.counts, strict=True)) if variable and by else {}
    whole = GroupSurvey(
        {name: survey.of(name) for name in rows.numbers},
        Counter({(f, k): n for f in layout.levels for (k,), (n, _) in survey.tallies[f,].items()}),
    )
    groups = [whole, *((survey.split or {})[level] for level in sizes)]
    members = [np.ones(len(rows), dtype=bool), *_members(effects, rows, by, list(sizes))]
    columns = (
        _described(models, name, groups, members, rows)
        for name in layout.formula.columns
        if name in layout.levels or name in rows.numbers
    )
    sampled = len(rows) if len(rows) < survey.used else None
    return Sample(by, sizes, tuple(columns), sampled, _pairs(united))


def _members(effects: Effects, rows: Encoded, by: str | None, levels: list[str]) -> Iterator[Flags]:
    layout = effects.inference.models.layout
    if by and by in rows.numbers:
        texts = np.array([number_text(value) for value in rows.numbers[by].tolist()])
        yield from (texts == level for level in levels)
    elif by:
        term = Term(effects.profiles.variables[by].parts[:1])
        indicators = coding.combinations(layout, term, np.arange(len(levels)), ())
        yield from layout.values(rows, indicators.toarray()).T > 0.5


def _described(
    models: Models, name: str, groups: list[GroupSurvey], members: list[Flags], rows: Encoded
) -> Described:
    survey = models.survey
    missing = survey.losses[name, "missing"] + survey.losses[name, "missing code"]
    shown = None if survey.private and 0 < missing < SMALL_GROUP else missing
    if levels := models.layout.levels.get(name):
        largest = set(sorted(levels, key=lambda k: -groups[0].levels[name, k])[:_MOST_LEVELS])
        counts = {k: [g.levels[name, k] for g in groups] for k in levels if k in largest}
    elif len(values := survey.of(name).values or ()) == 2:
        tallies = [group.numbers[name].values or Counter() for group in groups]
        counts = {number_text(v): [tally[v] for tally in tallies] for v in sorted(values)}
    else:
        pairs = zip(groups, members, strict=True)
        averages = (_average(g.numbers[name], rows.numbers[name][own]) for g, own in pairs)
        return Described(name, shown, tuple(averages), {})
    # One hidden cell could be worked out from the others, so they all go.
    hidden = [
        survey.private and any(n < SMALL_GROUP for each in counts.values() for n in each[part])
        for part in (slice(1), *[slice(None)] * (len(groups) - 1))
    ]
    kept = {
        level: tuple(None if hide else n for n, hide in zip(each, hidden, strict=True))
        for level, each in counts.items()
    }
    return Described(name, shown, (), kept)


def _average(summary: Summary, sample: Floats) -> Average:
    return Average(summary.mean, summary.spread, float(np.median(sample)) if len(sample) else None)


def _pairs(effects: Effects) -> tuple[PredictorPair, ...]:
    """Among the predictors that explain most alone, if there are many."""
    models = effects.inference.models
    plain = [name for name in effects.subjects if len(effects.variables(name)) == 1]
    alone = {name: models.gain(effects.subjects[name], NO_TERMS) for name in plain}
    varying = [name for name in plain if alone[name].df and models.has_constant]
    chosen = largest_first(varying, lambda name: alone[name].sum_sq, models.ss_total)[:_MOST_PAIRED]
    pairs = _associated(effects, [name for name in plain if name in chosen])
    return tuple(largest_first(pairs, lambda pair: abs(pair.association.strength or 0), 1.0))


def _associated(effects: Effects, names: Sequence[str]) -> Iterator[PredictorPair]:
    private = effects.inference.models.survey.private
    for terms in combinations(names, 2):
        link = association(effects, *terms)
        # One group's share of another may be a handful of people.
        yield PredictorPair(terms, replace(link, imbalance=None) if private else link)


def average_scores(predictors: Sequence[ColumnUse]) -> dict[str, float]:
    """By item, if the predictors are items on one scale whose averages can be compared.

    No extreme is looked at, as a private report has none.
    """
    numbers = {
        each.name: (each.mean, each.spread)
        for each in predictors
        if each.kind == "number" and not each.unit and each.mean and each.spread
    }
    if len(numbers) < MANY_PREDICTORS:
        return {}
    middle, usual = map(median, zip(*numbers.values(), strict=True))
    items = {
        name: mean
        for name, (mean, spread) in numbers.items()
        if usual / _SPREAD_FACTOR < spread < usual * _SPREAD_FACTOR
        and abs(mean - middle) < _MEAN_SPREADS * usual
    }
    # Numbers about zero have been centred, and their averages say nothing.
    return items if len(items) >= _MOSTLY * len(predictors) and middle > usual else {}
