"""Effects in real units: their records, and each subject's finding."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import product
from typing import Any, Literal, TypeVar, cast

import numpy as np

from anova_report.analyse.described.variables import Change, Value, Variable, variables_of
from anova_report.analyse.distributions import student, tukey
from anova_report.analyse.estimates.pairs import allowance_together, from_reference, listed_pairs
from anova_report.analyse.estimates.profiles import Profile, Profiles, Setting
from anova_report.analyse.inference import Inference, Statistics
from anova_report.analyse.ranking import ascending, largest_first
from anova_report.analyse.records import Estimate, Test
from anova_report.design.expressions import Floats
from anova_report.fit.models import Fit, Terms

_SEARCHED_CLASSES = 20
# Half of a curve is flatter at this share of the slope of the other half.
_FLATTER = 0.5

Asked = TypeVar("Asked", bound=Callable[..., Any])
Bend = Literal["peak", "trough", "flattens", "steepens", "uneven", "steady"]


@dataclass(frozen=True)
class Effect:
    """How the outcome differs across a change, where other variables are set `at` these values."""

    change: Change
    at: Mapping[str, Value]
    value: Estimate

    @property
    def sign(self) -> int:
        return 1 if (self.value.estimate or 0) > 0 else -1

    @property
    def reversed(self) -> "Effect":
        change = replace(self.change, start=self.change.end, end=self.change.start)
        return Effect(change, self.at, self.value.times(-1))

    @property
    def is_sure(self) -> bool:
        """Whether it is clear or, in an exact fit, which has no intervals, there at all."""
        return self.value.clear or (self.value.std_error == 0 and bool(self.value.estimate))


@dataclass(frozen=True)
class Finding:
    """A subject's Type II test. Its effects are from the same two models, so the two agree.

    But with more than two levels, the effect is one of the pairs of adjusted means, so that those
    agree: from the lowest to the highest, the widest from the reference if only those count or,
    where only levels `within` one group of other factors can be compared, the widest such gap.
    Where the `widest` gap is not clear and another is, it is the widest clear one.
    A curve has two effects, and a `bend`. `clear` allows for the number of predictors, and is
    page 1's verdict unless a missed curve or a label changes its topic.
    """

    term: str
    terms: tuple[str, ...]
    variables: tuple[str, ...]
    test: Test
    adjusted_for: tuple[str, ...]
    inside_of: tuple[str, ...]
    effects: tuple[Effect, ...]
    within: bool = False
    widest: bool = True
    bend: Bend | None = None
    clear: bool = False
    control: bool = False


@dataclass(frozen=True)
class Mean:
    level: str
    raw: Estimate
    value: Estimate


@dataclass(frozen=True)
class Means:
    """With very many levels or by Dunnett's method, `differences` are only from the reference.

    `trend` is 1 or −1 if the means rise or fall from each level to the next. `highest`
    and `lowest` are the levels at each end, with those that all but tie with them.
    """

    variable: str
    reference: str
    means: tuple[Mean, ...]
    differences: tuple[Effect, ...]
    trend: int
    highest: tuple[str, ...]
    lowest: tuple[str, ...]


@dataclass(frozen=True)
class Prediction:
    at: Mapping[str, Value]
    value: Estimate


@dataclass(frozen=True)
class Interaction:
    """One `variable`'s effects and predictions at each setting of the others in the term."""

    term: str
    variable: str
    moderators: tuple[str, ...]
    effects: tuple[Effect, ...]
    predictions: tuple[Prediction, ...]


def remembered(function: Asked) -> Asked:
    """For a function of some `Effects` that several stages call with the same arguments."""

    @wraps(function)
    def recalled(effects: "Effects", *arguments: Hashable) -> Any:
        if (key := (function.__name__, *arguments)) not in effects.known:
            effects.known[key] = function(effects, *arguments)
        return effects.known[key]

    return cast(Asked, recalled)


@dataclass(frozen=True)
class Effects:
    inference: Inference
    profiles: Profiles
    subjects: Mapping[str, Terms]
    pairs: str | None = None
    known: dict[object, Any] = field(default_factory=dict, init=False)

    def variables(self, subject: str) -> list[Variable]:
        term = self.inference.models.terms[min(self.subjects[subject])]
        return [self.profiles.variables[name] for name in variables_of(term)]

    def named(self, terms: Terms) -> tuple[str, ...]:
        return tuple(name for name, members in self.subjects.items() if members & terms)

    def terms_of(self, names: Iterable[str]) -> Terms:
        return frozenset(term for name in names for term in self.subjects[name])

    def effect(self, change: Change, fit: Fit, error: Fit, groups: int = 2) -> Effect:
        """From one model's fit, with the error of the same model or a larger one."""
        return Effect(change, {}, self.across([change], fit, error, groups)[0])

    def across(
        self, changes: Sequence[Change], fit: Fit, error: Fit, groups: int
    ) -> list[Estimate]:
        """With an allowance for the other pairs among more `groups`, by default Tukey's."""
        listed: dict[Change, Estimate] = {}
        if groups > 2 and self.pairs in ("dunnett", "holm"):
            for pair in self.compared(changes[0].variable, fit, error):
                listed |= {each.change: each.value for each in (pair, pair.reversed)}
        allowance = student if self.pairs == "none" else tukey(groups)
        statistics, rows = self.differences(changes, fit), self._sizes(changes)
        estimates = self.inference.estimates(statistics, error, rows, allowance)
        return [listed.get(*each) for each in zip(changes, estimates, strict=True)]

    @remembered
    def compared(self, name: str, fit: Fit, error: Fit) -> tuple[Effect, ...]:
        """The pairs of a factor's levels, as its table lists them."""
        variable = self.profiles.variables[name]
        changes = listed_pairs(variable, self.pairs)
        if self.pairs in ("dunnett", "holm"):
            statistics, rows = self.differences(changes, fit), self._sizes(changes)
            allowance = allowance_together(self.inference, statistics, error, self.pairs)
            gaps = self.inference.estimates(statistics, error, rows, allowance)
        else:
            gaps = self.across(changes, fit, error, len(variable.levels))
        return tuple(map(Effect, changes, [{}] * len(gaps), gaps))

    def differences(self, changes: Sequence[Change], fit: Fit) -> Statistics:
        return self.profiles.predict([self.profiles.across(each) for each in changes], fit)

    def _sizes(self, changes: Sequence[Change]) -> list[int | None]:
        return [self.profiles.variables[c.variable].rows(c.start, c.end) for c in changes]

    def predicted(self, profiles: Sequence[Profile], fit: Fit, error: Fit) -> Floats:
        """The same estimates without their intervals."""
        return self.inference.values(self.profiles.predict(profiles, fit), error)

    def error_for(self, subject: Terms, fit: Fit) -> Fit:
        """A subject among all the others has the full model's error, as Type II does."""
        models = self.inference.models
        return models.full if fit.terms == subject | models.apart_from(subject) else fit

    def finding(self, subject: str, without: Sequence[str] = ()) -> Finding:
        """Among all the other subjects, or all but those that it is `without`."""
        models, own = self.inference.models, self.subjects[subject]
        left_out = self.terms_of(without) | self.inference.units_inside(own)
        comparison = models.gain(own, models.apart_from(own | left_out))
        variables, within = self.variables(subject), False
        effects: tuple[Effect, ...] = ()
        firmer: tuple[Effect, ...] = ()
        if len(variables) == 1 and comparison.df:
            fit, groups = models.fit(comparison.larger), len(variables[0].levels)
            error = self.error_for(own, fit)
            if groups > 2 and not without and self._has_all_pairs(variables[0]):
                fit = error = models.full
            changes, within = self._leading_changes(variables[0], fit, error, comparison.df)
            effects = tuple(self.effect(c, fit, error, groups) for c in changes)
            if len(changes) == 1 and groups > 2 and not _excludes_zero(effects[0]):
                firmer = self._clear_gap(variables[0], fit, error)
        return Finding(
            subject,
            models.names(own),
            tuple(variable.name for variable in variables),
            self.inference.test(comparison, comparison.larger)
            if without
            else self.inference.test_of_effect(comparison),
            self.named(comparison.smaller),
            self.named(models.all - own - models.apart_from(own)),
            firmer or effects,
            within,
            not firmer,
            _bend(*effects) if len(effects) == 2 else None,
        )

    def _clear_gap(self, variable: Variable, fit: Fit, error: Fit) -> tuple[Effect, ...]:
        """The highest or lowest group may be too small to say anything of."""
        clear = filter(_excludes_zero, self.compared(variable.name, fit, error))
        widest = largest_first(clear, lambda each: abs(each.value.estimate or 0))[:1]
        as_listed = from_reference(len(variable.levels), self.pairs)
        return tuple(each if as_listed or each.sign > 0 else each.reversed for each in widest)

    def _has_all_pairs(self, variable: Variable) -> bool:
        gaps = self.differences(variable.changes(), self.inference.models.full)
        return bool(np.isfinite(gaps.values).all())

    def _leading_changes(
        self, variable: Variable, fit: Fit, error: Fit, df: int
    ) -> tuple[list[Change], bool]:
        """And whether the levels fall into classes, between which the model cannot compare."""
        if len(variable.levels) <= 2:
            return variable.changes(), False
        within = df < len(variable.levels) - 1
        if from_reference(len(variable.levels), self.pairs):
            given = (
                e for e in self.compared(variable.name, fit, error) if e.value.estimate is not None
            )
            ranked = largest_first(given, lambda each: abs(each.value.estimate or 0))
            return [each.change for each in ranked[:1]], within
        at, left = self.level_profiles(variable), list(range(len(variable.levels)))
        widest: dict[tuple[str, str], float] = {}
        while len(left) > 1 and len(widest) < _SEARCHED_CLASSES:
            gaps = self.predicted([at[j] - at[left[0]] for j in left], fit, error)
            known = max(1, int(np.isfinite(gaps).sum()))
            order = ascending(gaps) if known > 1 else np.arange(len(left))
            ends = variable.levels[left[order[0]]], variable.levels[left[order[known - 1]]]
            widest[ends] = float(np.nan_to_num(gaps[order[known - 1]] - gaps[order[0]]))
            left = [left[j] for j in sorted(order[known:])]
        start, end = largest_first(widest, widest.__getitem__)[0]
        changes = [Change(variable.name, "levels", start, end)] if start != end else []
        return changes, within

    def level_profiles(self, variable: Variable) -> list[Profile]:
        return [self.profiles.at({variable.name: level}) for level in variable.levels]

    def estimates(self, profiles: Sequence[Profile], rows: Sequence[int | None]) -> list[Estimate]:
        full = self.inference.models.full
        return self.inference.estimates(self.profiles.predict(profiles, full), full, rows)

    def rows_at(self, at: Setting, either: Mapping[str, tuple[Value, Value]]) -> int | None:
        """The size of the smallest cell that a setting, at either end of a change, singles out."""
        variables = self.profiles.variables
        choices: dict[str, Sequence[Value]] = {name: [v] for name, v in at.items()} | dict(either)
        sizes = [variables[name].rows(*values) for name, values in choices.items()]
        for key, tally in self.inference.models.survey.crossings.items():
            if set(key) <= set(choices):
                cells = product(*(map(str, choices[name]) for name in key))
                sizes += [tally.get(cell, (0,))[0] for cell in cells]
        return min((size for size in sizes if size is not None), default=None)


def _excludes_zero(effect: Effect) -> bool:
    """Under Holm's method a pair can be clear though its interval does not."""
    return (effect.value.low or 0) > 0 or (effect.value.high or 0) < 0


def _bend(lower: Effect, upper: Effect) -> Bend:
    if lower.is_sure and upper.is_sure:
        return "steady" if lower.sign == upper.sign else "peak" if lower.sign > 0 else "trough"
    if not (lower.is_sure or upper.is_sure):
        return "steady" if lower.sign == upper.sign else "uneven"
    # A half that is not clear may still be as steep as the other.
    sure, other = (lower, upper) if lower.is_sure else (upper, lower)
    if _slope(other) / _slope(sure) > _FLATTER:
        return "steady"
    return "flattens" if lower.is_sure else "steepens"


def _slope(effect: Effect) -> float:
    return (effect.value.estimate or 0) / (float(effect.change.end) - float(effect.change.start))
