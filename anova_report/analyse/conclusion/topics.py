"""What page 1 speaks of: each set as one, each other subject, and which of them lead."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

from anova_report.analyse.checking.checks import Checked
from anova_report.analyse.conclusion.dependence import (
    Dependence,
    dependence,
    from_missed,
    holds_throughout,
)
from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.conclusion.verdicts import Tries
from anova_report.analyse.estimates.effects import Effect, Effects, Finding, Interaction
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Estimate, Test
from anova_report.analyse.sums.overlap import Names
from anova_report.analyse.sums.shares import Orders
from anova_report.analyse.uncertainty.record import WithinAndAcross
from anova_report.analyse.uncertainty.ties.fitted import BLOCK_WORD

# After the first, a topic is in the headline if it has this much of the first one's share,
# or this share of all the variation.
_BESIDE_THE_FIRST, _OF_THE_TOTAL = 0.15, 0.04
_A_SECOND = 0.01
# A slope is told as a curve if its bend takes this share of the variation, a quarter of R²,
# or a tenth of what is left.
_A_BEND = 0.03
_IN_THE_HEADLINE = 3
# With this many tries, a finding that is clear only because the model is gets a word of caution.
_MANY_TRIES = 8
# A factor with more groups is background while anything else is clear.
_MANY_GROUPS = 20
# So are numbered groups and the people who were measured, unless they are few and no blocks.
_FEW_CODES = 5
_PEOPLE = re.compile(r"(?i)(?<![a-z])(id|judge|panell?ist|participant|patient|rater|subject)s?$")

TopicKind = Literal["predictor", "set", "dependence", "label", "curve", "revised", "within"]
TopicVerdict = Literal["clear", "chance", "unclear", "untested", "control", "covered", "undone"]
Scope = Literal["across only", "mostly across", "turns within", "turns across", "within only"]


@dataclass(frozen=True)
class Topic:
    """`share` is a Shapley sum of squares with each set as one player, and `own` its last in.

    A "label" is a number that stands for groups, or may, a "curve" a line that should bend,
    "revised" a predictor that allowing for another's bend changes, and "within" a nested term.
    "chance" passes its own test but not that of so many tries. A "covered"
    topic is told by an interaction, and an "undone" one only stood in for a bend.
    `averaged` names what its effect is averaged over. `thin` evidence is
    what many tries could give. `scope` is set where the effect holds across units and little or
    not clearly within them, or clearly turns round within or across them.
    """

    terms: Names
    kind: TopicKind
    verdict: TopicVerdict
    test: Test
    share: float
    own: float
    weight: float
    dependence: Dependence | None = None
    averaged: Names = ()
    thin: bool = False
    scope: Scope | None = None
    headline: bool = False


@dataclass(frozen=True)
class Evidence:
    """All that the topics are drawn from. `players` are the orders with each set as one."""

    effects: Effects
    findings: Mapping[str, Finding]
    sets: Sequence[PredictorSet]
    interactions: Sequence[Interaction]
    checked: Checked
    players: Orders
    tried: Tries
    splits: Sequence[WithinAndAcross]


def topics(evidence: Evidence) -> tuple[Topic, ...]:
    """Those of the headline first, and then the weightiest."""
    found = [_topic(evidence, s.term, s.shapley, s.last) for s in evidence.players.shares]
    found += _missed(evidence)
    found = [_within_interactions(evidence, topic, found) for topic in found]
    total = evidence.effects.inference.models.ss_total
    ranked = largest_first(found, lambda topic: topic.weight, total)
    leading = _headline(evidence, [each for each in ranked if each.verdict == "clear"], total)
    return (*(replace(t, headline=True) for t in leading), *(t for t in ranked if t not in leading))


def _topic(evidence: Evidence, name: str, share: float, own: float) -> Topic:
    tried = evidence.tried
    if together := next((each for each in evidence.sets if name == each.terms[0]), None):
        exact = not evidence.effects.inference.models.full.ss_residual
        clear = together.test.sum_sq > 0 if exact else tried.is_clear(together.test)
        clear = clear or any(evidence.findings[member].clear for member in together.terms)
        verdict = _verdict(together.test, clear)
        return Topic(together.terms, "set", verdict, together.test, share, own, share)
    finding = evidence.findings[name]
    verdict = "control" if finding.control else _verdict(finding.test, finding.clear)
    thin = tried.predictors >= _MANY_TRIES and finding.clear and not tried.stands_out(finding.test)
    topic = Topic((name,), "predictor", verdict, finding.test, share, own, share, thin=thin)
    for split in (each for each in evidence.splits if each.term == name):
        only_within = split.within.clear and not finding.clear
        scope = "within only" if only_within else _scope(finding.effects[0], split)
        topic = replace(topic, scope=scope)
    if len(finding.variables) > 1:
        interaction = next((each for each in evidence.interactions if each.term == name), None)
        told = dependence(interaction, finding.test) if interaction else None
        return replace(topic, kind="dependence" if told else "within", dependence=told)
    return topic if finding.control else _misfitted(evidence, topic)


def _scope(pooled: Effect, split: WithinAndAcross) -> Scope | None:
    sign, slight = pooled.sign, split.is_slight_within(pooled.value.estimate or 0.0)
    within, across = (sign * (each.estimate or 0) > 0 for each in (split.within, split.across))
    if not across and split.across.estimate is not None:
        return "turns across" if within and split.across.clear else None
    if split.within.clear:
        return "turns within" if not within else "mostly across" if slight else None
    return "across only" if split.across.clear or split.opposite or slight else None


def _verdict(test: Test, clear: bool) -> TopicVerdict:
    if clear:
        return "clear"
    return "untested" if test.p_value is None else "chance" if test.clear else "unclear"


def _misfitted(evidence: Evidence, topic: Topic) -> Topic:
    """A slope says nothing of a label, and may miss all of a curve."""
    total = evidence.effects.inference.models.ss_total
    for label in (each for each in evidence.checked.labels if each.term in topic.terms):
        clear = label.test.clear if label.sure else evidence.tried.is_clear(label.test)
        verdict = _verdict(label.test, clear)
        return replace(topic, kind="label", verdict=verdict, weight=label.share * total)
    others = (each.finding for curve in evidence.checked.missed_curves for each in curve.others)
    for finding in (each for each in others if each.term in topic.terms):
        if not finding.clear:
            return replace(topic, verdict="undone") if topic.verdict == "clear" else topic
        verdict = _verdict(finding.test, evidence.tried.is_clear(finding.test))
        # One that the straight line found unclear had only borrowed its share.
        weight = topic.weight if topic.verdict == "clear" else finding.test.sum_sq
        return replace(topic, kind="revised", verdict=verdict, weight=weight, scope=None)
    if topic.scope in ("across only", "mostly across"):
        return topic  # A bend would only trace the levels of the units.
    for curve in (each for each in evidence.checked.missed_curves if each.term in topic.terms):
        explained = sum(each.shapley for each in evidence.players.shares) / total
        if curve.share < min(_A_BEND, explained / 4, (1 - explained) / 10):
            return topic
        weight = topic.share + curve.share * total
        return replace(topic, kind="curve", verdict="clear", weight=weight, thin=False)
    return topic


def _missed(evidence: Evidence) -> Iterator[Topic]:
    findings, found = evidence.findings.values(), evidence.checked.missed_interactions
    controls = {name for each in findings if each.control for name in each.variables}
    # An effect that varies from block to block is only the error of its average.
    blocks = set(filter(BLOCK_WORD.search, controls))
    told_of = (each for each in found if each.interaction.variable not in controls)
    for missed in [each for each in told_of if blocks.isdisjoint(each.interaction.moderators)][:1]:
        size, told = missed.test.sum_sq, from_missed(missed, evidence.findings.values())
        yield Topic((), "dependence", "clear", missed.test, 0.0, 0.0, size, told)


def _variables(evidence: Evidence, topic: Topic) -> Names:
    if topic.dependence:
        return topic.dependence.interaction.variable, *topic.dependence.interaction.moderators
    return evidence.findings[topic.terms[0]].variables


def _within_interactions(evidence: Evidence, topic: Topic, everything: Sequence[Topic]) -> Topic:
    """A clear interaction speaks for the predictor that it tells, and for any that turns round."""
    own = set(_variables(evidence, topic))
    if topic.dependence and topic.verdict == "clear":
        inside = [t for t in everything if t.terms and set(_variables(evidence, t)) < own]
        spoken = [t for t in inside if _is_covered(evidence, t, _containing(evidence, t, [topic]))]
        topic = replace(topic, weight=topic.weight + sum(each.weight for each in spoken))
    outer = _containing(evidence, topic, everything)
    if not outer or topic.verdict == "control" or topic.kind == "set":
        return topic
    if _is_covered(evidence, topic, outer):
        return replace(topic, verdict="covered")
    return replace(topic, averaged=_partners(evidence, topic, outer))


def _containing(evidence: Evidence, topic: Topic, others: Sequence[Topic]) -> list[Topic]:
    own = set(_variables(evidence, topic))
    clear = (each for each in others if each.dependence and each.verdict == "clear")
    return [each for each in clear if own < set(_variables(evidence, each))]


def _partners(evidence: Evidence, topic: Topic, outer: Sequence[Topic]) -> Names:
    names = dict.fromkeys(name for each in outer for name in _variables(evidence, each))
    return tuple(name for name in names if name not in _variables(evidence, topic))


def _is_covered(evidence: Evidence, topic: Topic, outer: Sequence[Topic]) -> bool:
    if topic.verdict != "clear" or topic.dependence:
        return True
    told = [each.dependence for each in outer if each.dependence]
    finding = evidence.findings[topic.terms[0]]
    if any(each.interaction.variable in finding.variables for each in told):
        return topic.kind != "curve"
    if any(each.missed and not _missed_holds(finding, each) for each in told):
        return True
    return not holds_throughout(evidence.effects, finding, _partners(evidence, topic, outer))


def _missed_holds(finding: Finding, missed: Dependence) -> bool:
    """The fitted model lacks the interaction, so its own predictions must clearly cross."""
    variable = missed.interaction.variable
    lines: dict[object, list[Estimate]] = {}
    for each in missed.interaction.predictions:
        lines.setdefault(each.at[variable], []).append(each.value)
    above = {
        (i, j)
        for line in lines.values()
        for (i, a), (j, b) in permutations(enumerate(line), 2)
        if a.low is not None and b.high is not None and a.low > b.high
    }
    return not any((j, i) in above for i, j in above) and bool(finding.effects)


def _headline(evidence: Evidence, clear: Sequence[Topic], total: float) -> list[Topic]:
    def is_background(topic: Topic) -> bool:
        variable = evidence.effects.profiles.variables[_variables(evidence, topic)[0]]
        if topic.kind == "label":
            few = len(variable.summary.values or range(_MANY_GROUPS)) <= _FEW_CODES
            return not few or bool(BLOCK_WORD.search(variable.name))
        many = len(variable.levels) > (
            _FEW_CODES if _PEOPLE.search(variable.name) else _MANY_GROUPS
        )
        return topic.kind == "within" or (topic.kind == "predictor" and many)

    if not clear:
        return []
    first, *rest = [each for each in clear if not is_background(each)] or clear
    # Many groups that outweigh the first are not to be passed over, unless they are people.
    ahead = (each for each in clear[: clear.index(first)] if each.kind == "predictor")
    rest = [*(each for each in ahead if not _PEOPLE.search(each.terms[0].rstrip(")"))), *rest]
    least = min(_BESIDE_THE_FIRST * first.weight, _OF_THE_TOTAL * total)
    firm = [each for each in rest if not each.thin]
    large = [each for each in firm if each.weight >= least]
    # A treatment is the story even beside a baseline that explains far more.
    large = large or [each for each in firm if each.weight >= _A_SECOND * total][:1]
    told = [first, *large][:_IN_THE_HEADLINE]
    return told[: _IN_THE_HEADLINE - any(each.dependence for each in told)]
