"""Slopes and group differences as fixed questions, which a later run answers from its own fit.

A question names its step or its two levels, and the value of every variable that interacts
with the one that moves. So it means the same whatever the later run's references, knots or mix.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import log, prod
from operator import add

import numpy as np
import pandas as pd
from scipy import sparse

from anova_report.analyse.described.variables import Change, Value, Variable, variables_of
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.inference import intervals
from anova_report.analyse.records import Estimate
from anova_report.design.layout import Block
from anova_report.design.rows import Integers, Selection
from anova_report.fit.driver import Driver
from anova_report.fit.grouping import Grouping
from anova_report.fit.small_groups import SMALL_GROUP
from anova_report.options import Options
from anova_report.read.source import Partition, Source

MOST_QUESTIONS = 100


@dataclass(frozen=True)
class Question:
    change: Change
    at: dict[str, Value]

    @property
    def values(self) -> dict[str, tuple[Value, ...]]:
        """Every value that it sets, by variable."""
        settings = {name: (value,) for name, value in self.at.items()}
        return {**settings, self.change.variable: (self.change.start, self.change.end)}


@dataclass(frozen=True)
class Answered:
    """`df` is that of the answer's standard error. Older results files do not have it."""

    question: Question
    answer: Estimate
    df: float | None = None


def ask(effects: Effects) -> tuple[tuple[Answered, ...], tuple[str, ...]]:
    """What this run's fit can answer, and the variables that have too many questions for all."""
    questions, cut_short = [], []
    for variable in effects.profiles.variables.values():
        own = list(islice(_questions(effects, variable), MOST_QUESTIONS + 1))
        questions += own[:MOST_QUESTIONS]
        cut_short += [variable.name] * (len(own) > MOST_QUESTIONS)
    answers = (each for each in answer(effects, questions) if each.answer.estimate is not None)
    return tuple(answers), tuple(cut_short)


def answer(effects: Effects, questions: Sequence[Question]) -> list[Answered]:
    """From the full model. An estimate is empty where this run's data cannot give it."""
    profiles, full = effects.profiles, effects.inference.models.full
    open_to_us = {i: q for i, q in enumerate(questions) if _can_answer(effects, q)}
    if not open_to_us:
        return [Answered(question, Estimate()) for question in questions]
    statistics = profiles.predict(
        [profiles.across(q.change, q.at) for q in open_to_us.values()], full
    )
    rows = [_smallest_group(effects, q) for q in open_to_us.values()]
    errors, dfs = effects.inference.spreads(statistics.directions, full)
    estimates = intervals(effects.inference.values(statistics, full), errors, dfs, rows)
    found = dict(zip(open_to_us, zip(estimates, dfs.tolist(), strict=True), strict=True))
    return [Answered(q, *found.get(i, (Estimate(), None))) for i, q in enumerate(questions)]


def restated(answers: Iterable[Answered], question: Question) -> Answered | None:
    """From an answer that differs only in the size or the direction of its step."""
    for each in answers:
        if each.question.at != question.at or each.answer.estimate is None:
            continue
        if times := _multiple(each.question.change, question.change):
            return Answered(question, each.answer.times(times), each.df)
    return None


def _multiple(given: Change, wanted: Change) -> float:
    """Zero where the one says nothing of the other."""
    if (given.variable, given.shape) != (wanted.variable, wanted.shape):
        return 0
    if given.size and wanted.size:
        logged = given.shape == "ratio"
        return log(wanted.size) / log(given.size) if logged else wanted.size / given.size
    ways = {(given.start, given.end): 1, (given.end, given.start): -1}
    return ways.get((wanted.start, wanted.end), 0)


def clusters_by_level(
    effects: Effects, source: Source, options: Options
) -> dict[str, dict[str, int]]:
    """How many clusters have rows in each level, leaving out the levels of very few rows."""
    grouped = [variable for variable in effects.profiles.variables.values() if variable.levels]
    if not effects.inference.sampled or not grouped:
        return {}
    layout, totals = effects.profiles.layout, effects.inference.unit_totals
    if totals is not None and all(each.name in layout.levels for each in grouped):
        indicators = [totals[:, layout.places[Block((), (each.name,))]] for each in grouped]
        counts = np.count_nonzero(np.hstack(indicators), axis=0)
    else:
        grouping = effects.inference.sampled.grouping
        counts = _count_clusters(grouped, grouping, layout.selection, source, options)
    in_order = iter(counts.tolist())
    return {
        each.name: {
            level: count
            for level, rows, count in zip(each.levels, each.counts, in_order, strict=False)
            if rows >= SMALL_GROUP
        }
        for each in grouped
    }


def _count_clusters(
    grouped: Sequence[Variable],
    grouping: Grouping,
    selection: Selection,
    source: Source,
    options: Options,
) -> Integers:
    names = [each.name for each in grouped]
    listed = [(each.name, level) for each in grouped for level in each.levels]
    places = {pair: place for place, pair in enumerate(listed)}
    shape = len(places), grouping.count

    def pieces(partition: Partition) -> Iterator[sparse.csr_array]:
        for rows in selection.read(partition):
            units, met = grouping.places(rows), []
            for name, factor in zip(names, map(rows.factor, names), strict=True):
                levels = np.array([places.get((name, level), -1) for level in factor.levels])
                met.append(pd.unique(levels.take(factor.codes) * grouping.count + units))
            pairs = np.divmod(np.concatenate(met), grouping.count)
            yield sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), shape)

    with Driver(options.scheduler) as driver:
        met = driver.reduce(pieces, add, source.partitions, prod(shape))
    return np.asarray(np.diff(met.indptr))


def _questions(effects: Effects, variable: Variable) -> Iterator[Question]:
    variables = effects.profiles.variables
    terms = [variables_of(term) for term in effects.inference.models.terms]
    joined = dict.fromkeys(name for term in terms if variable.name in term for name in term)
    if any(_floats(effects, variables[name]) for name in joined):
        return
    others = [variables[name] for name in joined if name != variable.name]
    if variable.levels and variable.counts[variable.reference] < SMALL_GROUP:
        # So small a reference may be gone next time, and take every difference with it.
        variable = replace(variable, reference=variable.counts.index(max(variable.counts)))
    values: list[Sequence[Value]] = [o.levels or o.typical[:1] + o.typical[1:][-1:] for o in others]
    for change in variable.changes():
        for setting in product(*values):
            yield Question(change, {o.name: v for o, v in zip(others, setting, strict=True)})


def _floats(effects: Effects, variable: Variable) -> bool:
    """Whether its meaning moves with the rows, as x's does beside I(center(x) * z)."""
    own = {column for part in variable.parts for column in part.expression.columns}
    return any(
        len(expression.columns) > 1
        and own.intersection(expression.columns)
        and any(call.learns for call in expression.walk())
        for expression in (
            part.expression for part in effects.inference.models.layout.formula.parts
        )
    )


def _can_answer(effects: Effects, question: Question) -> bool:
    layout, variables = effects.profiles.layout, effects.profiles.variables
    for name, values in question.values.items():
        if name not in variables:
            return False
        if name in layout.levels and not set(values) <= set(layout.levels[name]):
            return False
    if question.change.shape != "range":
        return True
    # A curve says nothing outside the values that it was fitted on.
    summary = variables[question.change.variable].summary
    return summary.low <= float(question.change.start) < float(question.change.end) <= summary.high


def _smallest_group(effects: Effects, question: Question) -> int | None:
    """A number may have two values in one run and more in the other, so it goes by this run's."""
    factors, change = effects.profiles.layout.levels, question.change
    at = {name: value for name, value in question.at.items() if name in factors}
    ends = {change.variable: (change.start, change.end)} if change.variable in factors else {}
    numbers = [effects.profiles.variables[n] for n in question.values if n not in factors]
    sizes = [effects.rows_at(at, ends), *(count for each in numbers for count in each.counts)]
    if len(question.values) > 1 and any(each.levels for each in numbers):
        grouped = [name for name in question.values if effects.profiles.variables[name].levels]
        sizes.append(effects.inference.models.survey.smallest_cell(grouped))
    return min((size for size in sizes if size is not None), default=None)
