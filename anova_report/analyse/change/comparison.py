"""What changed since an earlier run, and whether by more than two independent samples would."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import hypot, inf, nan, sqrt
from pathlib import Path
from typing import Literal

import numpy as np

from anova_report.analyse.change.baseline import Baseline
from anova_report.analyse.change.earlier import allowing_for_ties, read_earlier, refusal
from anova_report.analyse.change.means import GROUPS, LEFT, PREDICTED, Applied, apply_model
from anova_report.analyse.change.questions import Answered, Question, answer
from anova_report.analyse.change.stored_model import StoredModel
from anova_report.analyse.distributions import student
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.inference import intervals
from anova_report.analyse.records import Estimate
from anova_report.design.expressions import Floats
from anova_report.fit.small_groups import SMALL_GROUP
from anova_report.options import Options
from anova_report.read.source import Source

Reason = Literal["formula", "weights", "kind", "rescaled", "too few rows"]


@dataclass(frozen=True)
class Difference:
    """Now less earlier. Its interval and p-value allow for all the comparisons (Bonferroni)."""

    earlier: float | None
    now: float | None
    value: Estimate
    df: float = 0
    flagged: bool = False


@dataclass(frozen=True)
class GroupPart:
    columns: tuple[str, ...]
    difference: Difference


@dataclass(frozen=True)
class Split:
    """`predictors` is the earlier model's mean prediction now, less then. `rest` makes up the move.

    That model has no prediction for `unseen` rows, so they are all in the rest. A private report
    does not count them (None) if they are few. `beyond` are numbers that have left their range.
    """

    predictors: Difference
    rest: Difference
    groups: tuple[GroupPart, ...]
    unseen: int | None
    beyond: tuple[str, ...]


@dataclass(frozen=True)
class ShareChange:
    variables: tuple[str, ...]
    difference: Difference


@dataclass(frozen=True)
class EffectChange:
    question: Question
    difference: Difference


@dataclass(frozen=True)
class LevelChange:
    column: str
    new: tuple[str, ...]
    lost: tuple[str, ...]


@dataclass(frozen=True)
class Changes:
    """With a `reason` the runs do not compare, and `columns` are those that changed kind.

    Nothing is tested unless both runs asked for the `same_errors`; those that the checks chose
    may differ. `earlier` is kept for a retry.
    """

    earlier: Baseline
    reason: Reason | None = None
    columns: tuple[str, ...] = ()
    same_errors: bool = True
    comparisons: int = 0
    flags: int = 0
    mean: Difference | None = None
    split: Split | None = None
    r_squared: Difference | None = None
    shares: tuple[ShareChange, ...] = ()
    effects: tuple[EffectChange, ...] = ()
    levels: tuple[LevelChange, ...] = ()


def what_changed(
    path: Path, now: Baseline, effects: Effects, source: Source, options: Options
) -> Changes | None:
    """None where there is no earlier run."""
    if not (earlier := read_earlier(path, now)):
        return None
    if options.private:
        earlier = earlier.withheld()
    comparer = _Comparer(earlier, now, effects, source, options)
    if reason := mismatch(earlier, now, effects, options):
        return Changes(earlier, reason, _changed_kinds(earlier, now) if reason == "kind" else ())
    try:
        widened = replace(comparer, earlier=allowing_for_ties(earlier, now, effects))
        return replace(_judged(widened.measure()), earlier=earlier)
    except (KeyError, IndexError, ValueError) as error:
        # The file is the only input here that has not been through the analysis already.
        raise refusal(path, "is damaged: its model does not match its formula") from error


def mismatch(earlier: Baseline, now: Baseline, effects: Effects, options: Options) -> Reason | None:
    """Why two runs do not compare."""
    outcome = effects.inference.models.layout.formula.response.expression
    reasons: dict[Reason, bool] = {
        "formula": earlier.design != now.design,
        "weights": (earlier.weights, earlier.weight_kind) != (now.weights, now.weight_kind),
        "kind": bool(_changed_kinds(earlier, now)),
        "rescaled": any(call.learns for call in outcome.walk()),
        "too few rows": options.private and earlier.has_small_group,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _changed_kinds(earlier: Baseline, now: Baseline) -> tuple[str, ...]:
    return tuple(name for name, kind in now.kinds.items() if earlier.kinds.get(name) != kind)


@dataclass(frozen=True)
class _Comparer:
    earlier: Baseline
    now: Baseline
    effects: Effects
    source: Source
    options: Options

    @property
    def same_errors(self) -> bool:
        earlier, now = self.earlier, self.now
        same_units = earlier.cluster is not None and earlier.cluster == now.cluster
        return same_units or earlier.request == now.request

    def measure(self) -> Changes:
        earlier, now = self.earlier, self.now
        error, df = hypot(earlier.mean_error, now.mean_error), min(earlier.mean_df, now.mean_df)
        move = self._estimate(now.mean - earlier.mean, error)
        shares = {frozenset(each.variables): each.share for each in earlier.shares}
        return Changes(
            earlier,
            same_errors=self.same_errors,
            mean=Difference(earlier.mean, now.mean, move, df),
            split=self._split(earlier.model) if earlier.model else None,
            r_squared=_untested(earlier.r_squared, now.r_squared),
            shares=tuple(
                ShareChange(s.variables, _untested(shares.get(frozenset(s.variables)), s.share))
                for s in now.shares
            ),
            effects=tuple(self._effects()),
            levels=tuple(self._levels()),
        )

    def _estimate(self, size: float, error: float) -> Estimate:
        """Rounding is neither a change nor, as in a perfect fit, a standard error."""
        now = self.now
        spread = sqrt(now.ss_total / self.effects.inference.models.survey.weight)
        rounding = 1e-11 * spread + 1e-14 * abs(now.mean)
        sound = self.same_errors and rounding < error < inf
        return Estimate(
            float(size) if abs(size) > rounding else 0.0, float(error) if sound else None
        )

    def _split(self, model: StoredModel) -> Split:
        earlier = self.earlier
        applied = apply_model(model, self.effects.inference, self.source, self.options)
        shifts = applied.shifts[:, None] * model.membership
        parts = model.stacked("coefficients") @ shifts
        whole, rest, by_group = self._split_variances(model, applied, shifts)
        df = min(earlier.df, self.now.mean_df)

        def part(size: float, variance: float) -> Difference:
            return Difference(None, None, self._estimate(size, sqrt(variance)), df)

        # How aliased columns divide their part between them is arbitrary.
        divisible = len(model.groups) > 1 and not model.aliased
        groups = map(GroupPart, model.groups, map(part, parts, by_group))
        few = self.options.private and 0 < applied.unseen < SMALL_GROUP
        return Split(
            part(parts.sum(), whole),
            part(self.now.mean - earlier.mean - parts.sum(), rest),
            tuple(groups) if divisible else (),
            None if few else applied.unseen,
            self._beyond(),
        )

    def _split_variances(
        self, model: StoredModel, applied: Applied, shifts: Floats
    ) -> tuple[float, float, list[float]]:
        """Each sample's predictors vary, and so do the earlier coefficients."""
        sampled = applied.variances + applied.seen**2 * np.array(self.earlier.variances)
        reached = model.stacked("means") + applied.shifts
        whole, level, *groups = model.variances(np.column_stack([applied.shifts, reached, shifts]))
        # Only with a constant is the earlier mean a combination of the earlier coefficients.
        rest = applied.variances[LEFT] + level if model.constant else nan
        return sampled[PREDICTED] + whole, rest, list(sampled[GROUPS] + groups)

    def _beyond(self) -> tuple[str, ...]:
        variables = self.effects.profiles.variables
        return tuple(
            name
            for name, (low, high) in self.earlier.ranges.items()
            if name in variables and any(not low <= v <= high for v in variables[name].typical)
        )

    def _effects(self) -> Iterator[EffectChange]:
        stored = self.earlier.effects
        answers = tuple(answer(self.effects, [each.question for each in stored]))
        for each, now in zip(stored, answers, strict=True):
            yield EffectChange(each.question, self._between(each, now))

    def _between(self, before: Answered, after: Answered) -> Difference:
        earlier, now = before.answer, after.answer
        if earlier.withheld:
            return Difference(None, None, Estimate(withheld=True))
        if earlier.estimate is None or now.estimate is None:
            return Difference(earlier.estimate, now.estimate, Estimate())
        error = hypot(earlier.std_error or nan, now.std_error or nan)
        df = min(self.earlier.df_of(before), self.now.df_of(after))
        size = self._estimate(now.estimate - earlier.estimate, error)
        return Difference(earlier.estimate, now.estimate, size, df)

    def _levels(self) -> Iterator[LevelChange]:
        for name, levels in self.now.levels.items():
            before = self.earlier.levels[name]
            common = set(levels).intersection(before)
            new, lost = (tuple(v for v in each if v not in common) for each in (levels, before))
            if new or lost:
                yield LevelChange(name, new, lost)


def _untested(earlier: float | None, now: float) -> Difference:
    return Difference(earlier, now, Estimate(None if earlier is None else now - earlier))


def _judged(changes: Changes) -> Changes:
    """Every difference that has a standard error gets an equal part of the 5%."""
    split = changes.split
    parts = [split.predictors, split.rest, *(g.difference for g in split.groups)] if split else []
    listed = [*filter(None, [changes.mean]), *parts, *(e.difference for e in changes.effects)]
    count = sum(map(_testable, listed))
    judge = partial(_tested, comparisons=count)
    if split:
        groups = tuple(replace(g, difference=judge(g.difference)) for g in split.groups)
        split = replace(
            split, predictors=judge(split.predictors), rest=judge(split.rest), groups=groups
        )
    return replace(
        changes,
        comparisons=count,
        flags=sum(judge(each).flagged for each in listed),
        mean=changes.mean and judge(changes.mean),
        split=split,
        effects=tuple(replace(e, difference=judge(e.difference)) for e in changes.effects),
    )


def _testable(difference: Difference) -> bool:
    return difference.value.std_error is not None and difference.df > 0


def _tested(difference: Difference, comparisons: int) -> Difference:
    if not _testable(difference):
        return difference
    figures = np.array([[difference.value.estimate], [difference.value.std_error], [difference.df]])
    sizes, errors, dfs = figures
    (value,) = intervals(sizes, errors, dfs, None, partial(student, comparisons=comparisons))
    return replace(difference, value=value, flagged=value.clear)
