"""One effect, for one step, in every group of a job, and whether the groups differ in it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import special

from anova_report.analyse.change.questions import Answered, Question, answer, restated
from anova_report.analyse.described.variables import Change, Variable
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.records import ALPHA, Estimate
from anova_report.analyse.results import Results

_PAIRED_LEVELS = 12
# As on page 1, a factor with more groups is background.
_MANY_LEVELS = 20


@dataclass(frozen=True)
class GroupCandidates:
    """What one group could be compared on: each variable's claim to lead, and its effects."""

    claims: Mapping[str, float]
    answers: Mapping[str, Sequence[Answered]]
    levels: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class GroupEffects:
    """`p_value` is that of all being equal. There is none unless two have standard errors."""

    change: Change
    estimates: Mapping[str, Estimate]
    tested: int
    p_value: float | None
    differ: bool


def candidates(record: Results, effects: Effects) -> GroupCandidates:
    """The predictor in focus, or else all that page 1 could lead with."""
    focus = {move.term for move in record.focus}
    shares = {each.term: each.shapley / record.overall.ss_total for each in record.overlap.shares}
    claims, answers = {}, {}
    for finding in record.findings:
        if finding.term in focus if focus else finding.effects and not finding.control:
            (variable,) = effects.variables(finding.term)
            lead = shares.get(finding.term, 0) * (len(variable.levels) <= _MANY_LEVELS)
            claims[variable.name] = 1.0 + len(record.findings) if focus else lead
            answers[variable.name] = answer(effects, [Question(c, {}) for c in _steps(variable)])
    return GroupCandidates(claims, answers, dict(effects.profiles.layout.levels))


def _steps(variable: Variable) -> list[Change]:
    """Any two of a factor's largest levels, as another group may lack the reference."""
    if not variable.levels:
        steps = variable.changes()  # Those of a curve are its halves, and it has the whole too.
        return [*steps, *(replace(steps[0], end=upper.end) for upper in steps[1:])]
    largest = np.argsort(variable.counts, kind="stable")[-_PAIRED_LEVELS:].tolist()
    largest.sort(key=lambda i: (i != variable.reference, i))
    levels = [variable.levels[i] for i in largest]
    return [Change(variable.name, "levels", *pair) for pair in combinations(levels, 2)]


def across_groups(
    groups: Mapping[str, GroupCandidates], refit: Callable[[str], Effects]
) -> GroupEffects | None:
    """A group is fitted again only if its own steps cannot be restated, as with a curve."""
    claims = Counter[str]()
    for each in groups.values():
        claims.update(each.claims)
    if len(groups) < 2 or not claims:
        return None
    ((name, _),) = claims.most_common(1)
    if not (change := _common_step([each.answers.get(name, ()) for each in groups.values()])):
        return None
    question, answers = Question(change, {}), {}
    for group, own in groups.items():
        known = restated(own.answers.get(name, ()), question)
        lacking = name in own.levels and not {change.start, change.end} <= set(own.levels[name])
        if not (known or lacking):
            (known,) = answer(refit(group), [question])
        answers[group] = known or Answered(question, Estimate())
    tested = [each for each in answers.values() if each.answer.std_error and each.df]
    p_value = _welch(tested) if len(tested) > 1 else None
    estimates = {group: each.answer for group, each in answers.items()}
    differ = p_value is not None and p_value < ALPHA
    return GroupEffects(change, estimates, len(tested), p_value, differ)


def _common_step(groups: Sequence[Sequence[Answered]]) -> Change | None:
    """Of the steps that most groups can answer, the clearest in all of them pooled.

    Where the groups do not differ, the pooled effect is independent of their differences, so
    this choice does not bias the test.
    """
    alike: dict[Hashable, list[Answered]] = defaultdict(list)
    for answers in groups:
        for place, each in enumerate(answers):
            change = each.question.change
            ends = frozenset((change.start, change.end)) if change.shape == "levels" else place
            if each.answer.estimate is not None:
                alike[change.shape, ends].append(each)
    if not alike:
        return None
    best = max(alike.values(), key=lambda answers: (len(answers), _pooled_z(answers)))
    changes = sorted((each.question.change for each in best), key=lambda c: (c.size or 0, c.start))
    return changes[len(changes) // 2]


def _pooled_z(answers: Sequence[Answered]) -> float:
    question = answers[0].question
    values = [(restated([each], question) or each).answer for each in answers]
    pairs = [(each.estimate or 0, each.std_error**-2) for each in values if each.std_error]
    return float(abs(sum(v * w for v, w in pairs)) / (sum(w for _, w in pairs) or 1) ** 0.5)


def _welch(answers: Sequence[Answered]) -> float:
    """Welch (1951), Biometrika 38: each estimate has its own variance and degrees of freedom."""
    rows = [(each.answer.estimate, each.answer.std_error, each.df) for each in answers]
    (values, errors, dfs), count = np.array(rows, dtype=float).T, len(rows)
    weights = errors**-2
    between = weights @ (values - np.average(values, weights=weights)) ** 2 / (count - 1)
    doubt = np.sum((1 - weights / weights.sum()) ** 2 / dfs) / (count**2 - 1)
    return float(special.fdtrc(count - 1, 1 / (3 * doubt), between / (1 + 2 * (count - 2) * doubt)))
