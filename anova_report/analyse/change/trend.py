"""A run among the earlier periods that `history` matches, and whether it stands out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite, nan, sqrt
from typing import Literal

import numpy as np
from scipy import special

from anova_report.analyse.change.baseline import Baseline, StoredShare
from anova_report.analyse.change.comparison import Changes, Difference, Reason, mismatch
from anova_report.analyse.change.earlier import read_run
from anova_report.analyse.change.questions import Question, restated
from anova_report.analyse.change.stored_model import StoredBlock, StoredModel, spelling
from anova_report.analyse.described.variables import Value, variable_of
from anova_report.analyse.estimates.effects import Effects
from anova_report.design.expressions import Floats, evaluate
from anova_report.design.formula import Formula, Part
from anova_report.design.layout import product
from anova_report.errors import InputError
from anova_report.options import Options
from anova_report.read.keeping import buckets

LEAST_EARLIER = 5
# The chance of a false flag that goes to the mean, and to all the effects together.
MEAN_LEVEL, EFFECTS_LEVEL = 0.05, 0.04

Values = tuple[float | None, ...]
MOST_PERIODS = 24
_DIGITS = re.compile(r"[0-9]+")

Unused = Reason | Literal["unreadable", "period"]


@dataclass(frozen=True)
class Course:
    """A figure in each period, and the range from `low` to `high` in which the last is usual.

    It is "chance" if it lies outside, but does not clearly differ from the period before.
    """

    values: Values
    low: float | None = None
    high: float | None = None
    verdict: Literal["untested", "usual", "chance", "unusual"] = "untested"
    question: Question | None = None

    @property
    def is_above(self) -> bool:
        return self.high is not None and (self.values[-1] or 0) > self.high

    @property
    def steadiness(self) -> tuple[int, float]:
        """Its periods, and then its size beside its ups and downs."""
        known = [value for value in self.values if value is not None]
        return len(known), float(abs(np.mean(known)) / (np.std(known) or 1))


@dataclass(frozen=True)
class ShareCourse:
    variables: tuple[str, ...]
    values: Values


@dataclass(frozen=True)
class Trend:
    """`periods` end with this one. `flags` counts the unusual figures, once they are `judged`."""

    periods: tuple[str, ...]
    passed_over: dict[Unused, int]
    judged: bool
    flags: int
    mean: Course
    effects: tuple[Course, ...]
    shares: tuple[ShareCourse, ...]


@dataclass(frozen=True)
class Past:
    """`runs` are oldest first. `passed_over` counts the files that could not be used, by reason."""

    runs: tuple[Baseline, ...]
    passed_over: dict[Unused, int]


def trend(past: Past, now: Baseline, changes: Changes | None, formula: Formula) -> Trend:
    runs = (*past.runs, now)
    if not (changes and past.runs and changes.earlier.period == past.runs[-1].period):
        changes = Changes(now)
    mean = course(tuple(run.mean for run in runs), now.mean_error, now.mean_df, MEAN_LEVEL)
    mean = _agreeing(mean, [changes.mean] if changes.mean else [])
    effects = _effects(past, now, changes, formula)
    return Trend(
        tuple(str(run.period) for run in runs),
        past.passed_over,
        mean.verdict != "untested",
        sum(each.verdict == "unusual" for each in (mean, *effects)),
        mean,
        effects,
        tuple(ShareCourse(s.variables, tuple(_share(run, s) for run in runs)) for s in now.shares),
    )


def course(values: Values, error: float | None, df: float, level: float) -> Course:
    """The usual range spans two prediction intervals: that for a fresh level each period, and
    that for a random walk. So whichever is true, a figure leaves it with a chance below `level`.

    A step is also allowed this period's own sampling `error`, as it may have fewer rows than usual.
    """
    earlier, last = np.array([v for v in values[:-1] if v is not None]), values[-1]
    if len(earlier) < LEAST_EARLIER or last is None or not error or df <= 0:
        return Course(values)
    t, own_t = -special.stdtrit([len(earlier) - 1, df], level / 2)
    fresh = t * earlier.std(ddof=1) * sqrt(1 + 1 / len(earlier))
    step = max(t * sqrt(np.mean(np.diff(earlier) ** 2)), own_t * sqrt(2) * error)
    low = float(min(earlier.mean() - fresh, earlier[-1] - step))
    high = float(max(earlier.mean() + fresh, earlier[-1] + step))
    return Course(values, low, high, "usual" if low <= last <= high else "unusual")


def _effects(past: Past, now: Baseline, changes: Changes, formula: Formula) -> tuple[Course, ...]:
    """Each predictor gets an equal part of the level, and divides it among its figures."""
    counts, courses = Counter(each.question.change.variable for each in now.effects), []
    for each in now.effects:
        question, name = each.question, each.question.change.variable
        values = (*(earlier_answer(r, question, formula) for r in past.runs), each.answer.estimate)
        level = EFFECTS_LEVEL / len(counts) / counts[name]
        judged = course(values, each.answer.std_error, now.df_of(each), level)
        since = [e.difference for e in changes.effects if e.question.change.variable == name]
        courses.append(replace(_agreeing(judged, since), question=question))
    return tuple(courses)


def _agreeing(judged: Course, since: Sequence[Difference]) -> Course:
    """What the comparison with the last period puts down to chance is not called unusual."""
    flags = [each.flagged for each in since if each.value.p_value is not None]
    doubted = judged.verdict == "unusual" and flags and not any(flags)
    return replace(judged, verdict="chance") if doubted else judged


def _share(run: Baseline, like: StoredShare) -> float | None:
    return next((s.share for s in run.shares if set(s.variables) == set(like.variables)), None)


def read_past(now: Baseline, group: str | None, effects: Effects, options: Options) -> Past:
    """Of two files for one period, that with the later path counts."""
    place, runs, groups, unused = _place(options.period), {}, set(), Counter[Unused]()
    pattern = buckets.place(str(options.history))
    for path in buckets.matching(pattern if buckets.bucket_of(pattern) else pattern.expanduser()):
        if not (found := read_run(path)):
            unused["unreadable"] += 1
            continue
        run, own_group = found
        # "north-*.json" matches the files of "north-east" too.
        if None not in (group, own_group) and group != own_group:
            continue
        if _DIGITS.split(run.period or "") != _DIGITS.split(options.period or ""):
            unused["period"] += 1
        elif _place(run.period) < place:
            groups.add(own_group)
            if reason := mismatch(run, now, effects, options):
                unused[reason] += 1
            else:
                runs[_place(run.period)] = run.withheld() if options.private else run
    if len(groups - {None}) > 1:
        raise InputError("--history matches the results of several groups. Name only one's.")
    return Past(tuple(runs[each] for each in sorted(runs)[-MOST_PERIODS:]), dict(unused))


def _place(period: str | None) -> tuple[int, ...]:
    return tuple(map(int, _DIGITS.findall(period or "")))


def earlier_answer(run: Baseline, question: Question, formula: Formula) -> float | None:
    """None where that run's rows could not have given one."""
    if stored := restated(run.effects, question):
        return stored.answer.estimate
    change, model = question.change, run.model
    if not model or model.aliased:
        return None
    # A curve says nothing outside the values that it was fitted on.
    low, high = run.ranges.get(change.variable, (-np.inf, np.inf))
    if change.shape == "range" and not low <= float(change.start) < float(change.end) <= high:
        return None
    start, end = (
        _predicted(model, formula, change.variable, {**question.at, change.variable: value})
        for value in (change.start, change.end)
    )
    return end - start if isfinite(end - start) else None


def _predicted(model: StoredModel, formula: Formula, moved: str, at: Mapping[str, Value]) -> float:
    """The part of a prediction that depends on the variable that is `moved`."""
    parts, learned = {spelling(p.expression): p for p in formula.parts}, model.bases(formula)

    def columns(part: Part) -> Floats:
        name = variable_of(part)
        value = np.array([float(at[name])])
        derived = len(part.expression.columns) > 1
        return value[:, None] if derived else evaluate(part.expression, {name: value}, learned)

    def term(block: StoredBlock) -> float:
        if moved not in (*block.factors, *(variable_of(parts[name]) for name in block.numbers)):
            return 0.0
        if (cell := tuple(str(at[name]) for name in block.factors)) not in block.cells:
            return nan
        centred = [columns(parts[name]) - np.array(model.centres[name]) for name in block.numbers]
        slopes = np.reshape(block.coefficients, (len(block.cells), -1))[block.cells.index(cell)]
        return float(product(centred, 1)[0] @ slopes)

    return sum(map(term, model.blocks))
