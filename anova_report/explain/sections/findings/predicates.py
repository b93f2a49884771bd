"""What the outcome does with a topic, as in "rises with height"."""

from collections.abc import Sequence

from anova_report.analyse.conclusion.dependence import Dependence
from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.conclusion.topics import Topic
from anova_report.analyse.estimates.effects import Effect, Finding, Means
from anova_report.analyse.estimates.pairs import from_reference
from anova_report.explain.story import Story
from anova_report.explain.wording import phrases

_LISTED_GROUPS = 3


def predicates(story: Story, topics: Sequence[Topic]) -> list[str]:
    """Plain slopes that go the same way share one clause."""
    signs, links = [_plain_sign(story, topic) for topic in topics], []
    for place, (topic, sign) in enumerate(zip(topics, signs, strict=True)):
        if not sign or signs.count(sign) == 1:
            links.append(predicate(story, topic))
        elif place == signs.index(sign):
            same = [t.terms[0] for t, other in zip(topics, signs, strict=True) if other == sign]
            links.append(
                story.say.answer.goes_with_all(labels=story.naming.names(same), rises=sign > 0)
            )
    return links


def predicate(story: Story, topic: Topic) -> str:
    say = story.say.answer
    if topic.dependence:
        return _dependence(story, topic.dependence)
    term = topic.terms[0]
    if topic.kind == "set":
        return _set(story, story.sets[term])
    if topic.kind == "curve":
        curve = story.curves[term]
        rises = sum(each.value.estimate or 0 for each in curve.effects) > 0
        alike = all((each.sign > 0) == rises for each in curve.effects)
        steady = alike and any(each.value.clear for each in curve.effects)
        return say.bends(label=story.naming.name(term), bend=curve.bend, rises=rises, steady=steady)
    if not is_sized(story, topic):
        return say.differs(label=story.naming.name(term))
    finding = spoken(story, story.findings[term])
    means = means_of(story, finding)
    return say.qualified(
        link=_direction(story, finding),
        unit=story.unit_columns,
        after_aside=bool(finding.bend or (means and means.means[2:])),
        **_qualms(story, topic),
    )


def spoken(story: Story, finding: Finding) -> Finding:
    """As a variant of the model has it, where the model's own would mislead."""
    if retold := story.retold.get(finding.term):
        return retold.finding
    added = story.results.added_constant
    return next((f for f in (added.findings if added else ()) if f.term == finding.term), finding)


def outcome_of(story: Story, finding: Finding) -> str:
    """Where a constant was added before a log, only some findings are of the plain outcome."""
    added, told = story.results.added_constant, spoken(story, finding)
    return story.response.spoken if added and told in added.findings else story.response.compared


def means_of(story: Story, finding: Finding) -> Means | None:
    retold = story.retold.get(finding.term)
    return retold.means if retold else story.means.get(finding.variables[0])


def is_sized(story: Story, topic: Topic) -> bool:
    """Whether it is one predictor, with a slope or with gaps between its groups."""
    return topic.kind in ("predictor", "revised") or (
        topic.kind == "label" and topic.terms[0] in story.retold
    )


def known_effects(story: Story, finding: Finding) -> list[Effect]:
    return [each for each in spoken(story, finding).effects if each.value.estimate is not None]


def clear_pair(story: Story, topic: Topic) -> list[Effect]:
    """Among many groups, one gap may be clear though their test as a whole is not."""
    if not is_sized(story, topic) or topic.verdict != "unclear":
        return []
    finding = story.findings[topic.terms[0]]
    means = means_of(story, finding)
    return [e for e in known_effects(story, finding) if e.value.clear and means and means.means[2:]]


def sole_reference(story: Story, finding: Finding) -> str:
    """The level that the others are compared with, if they are compared with no other."""
    means = means_of(story, finding)
    if not means or not from_reference(len(means.means), story.options.pairs):
        return ""
    return story.words.bare_value(means.variable, means.reference)


def _plain_sign(story: Story, topic: Topic) -> int:
    """That of a steady link of which there is no more to say, and else 0."""
    if topic.kind != "predictor" or any(_qualms(story, topic).values()):
        return 0
    finding = spoken(story, story.findings[topic.terms[0]])
    effects = known_effects(story, finding)
    if not effects or story.words.is_date(finding.variables[0]):
        return 0
    plain = finding.bend == "steady" or effects[0].change.shape in ("slope", "ratio")
    return _sure_sign(effects) * plain


def _sure_sign(effects: Sequence[Effect]) -> int:
    return next((each for each in effects if each.is_sure), effects[0]).sign


def _qualms(story: Story, topic: Topic) -> dict[str, object]:
    shift = story.notable_shifts.get(topic.terms[0]) if topic.kind == "predictor" else None
    # Groups that rank otherwise before adjusting would be misread, clear or not.
    reranked = shift and shift.verdict == "unmasked" and shift.change.shape == "levels"
    return {
        "by": story.naming.names(shift.by)
        if shift and (shift.verdict == "reversed" or reranked)
        else [],
        "swayed": topic.terms[0] in story.swayed and topic.terms[0] not in story.retold,
        "one_row": rests_on_one_row(story, topic.terms[0]),
        "scope": topic.scope,
    }


def rests_on_one_row(story: Story, term: str) -> bool:
    retests = (each for each in story.results.sensitivity if each.remedy == "without its one row")
    return any(each.term == term for retest in retests for each in retest.changed)


def _direction(story: Story, finding: Finding) -> str:
    say, label, effects = story.say.answer, story.naming.name(finding.term), finding.effects
    if not effects or any(each.value.estimate is None for each in effects):
        return say.differs(label=label)
    if finding.bend:
        rises = _sure_sign(effects) > 0
        return say.bends(label=label, bend=finding.bend, rises=rises)
    step, means = phrases.span(story, effects[0].change), means_of(story, finding)
    if not means or len(means.means) <= 2:
        return say.goes(step=step, rises=effects[0].sign > 0)
    # A member of a set is told from a smaller model than the means are.
    ranked = finding.term not in story.sets
    no_ends = sole_reference(story, finding) and not (ranked and means.highest)
    if not effects[0].is_sure:
        return say.differs(label=label)
    if finding.within or not finding.widest or no_ends:
        return say.differs_as(step=step, rises=effects[0].sign > 0)
    highest, lowest = (
        [story.words.bare_value(means.variable, level) for level in levels if ranked]
        for levels in (means.highest, means.lowest)
    )
    ordered = finding.term not in story.as_groups and story.words.is_ordered(means.variable)
    trend = means.trend if ranked and ordered else 0
    return say.goes(step=step, rises=True, many=True, trend=trend, highest=highest, lowest=lowest)


def _set(story: Story, together: PredictorSet) -> str:
    members = [each for each in together.members if each.term != together.left_out]
    return story.say.answer.goes_with_set(
        labels=story.naming.names(together.terms),
        rising=story.naming.names([each.term for each in members if each.way > 0]),
        falling=story.naming.names([each.term for each in members if each.way < 0]),
        first=_direction(story, members[0].apart) if members[0].apart.test.clear else "",
        left_out=together.left_out and story.naming.name(together.left_out),
        nested=bool(together.nested),
        carried=bool(together.carrier),
    )


def _dependence(story: Story, dependence: Dependence) -> str:
    strongest, other = dependence.strongest, dependence.other
    return story.say.answer.depends(
        step=phrases.span(story, strongest.change),
        rises=strongest.sign > 0,
        pattern=dependence.pattern,
        moderators=list(map(story.naming.variable, dependence.interaction.moderators)),
        strongest=_wherever(story, dependence, strongest),
        other=_wherever(story, dependence, other),
        on_average=bool(dependence.average),
        crossed=is_crossed(story, dependence),
    )


def is_crossed(story: Story, dependence: Dependence) -> bool:
    """Whether its test is of the difference between the effects, and not of the effects."""
    return dependence.missed or story.is_crossed(story.findings[dependence.interaction.term])


def _wherever(story: Story, dependence: Dependence, like: Effect) -> str:
    """Of a few groups, all those in which the effect has the same verdict as in this one."""
    (name, *others), effects = dependence.interaction.moderators, dependence.interaction.effects
    alike = [
        each.at[name]
        for each in effects
        if each.change == like.change
        and each.value.estimate is not None
        and each.value.clear == like.value.clear
        and (each.sign == like.sign or not like.value.clear)
    ]
    if others or dependence.pattern == "same" or not 1 < len(alike) <= _LISTED_GROUPS:
        return phrases.where(story, like.at)
    say, values = story.say.words, [story.words.bare_value(name, value) for value in alike]
    return say.where([(story.naming.variable(name), say.either(values))])
