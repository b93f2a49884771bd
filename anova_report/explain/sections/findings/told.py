"""One topic, told in full."""

from collections.abc import Collection

from anova_report.analyse.conclusion.dependence import Dependence
from anova_report.analyse.conclusion.topics import Topic
from anova_report.analyse.estimates.effects import Effect, Finding
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.sums.overlap import Names
from anova_report.explain.document import Paragraph
from anova_report.explain.sections.findings import told_sets
from anova_report.explain.sections.findings.interest import is_first_of_its_kind, needs_both_sides
from anova_report.explain.sections.findings.predicates import (
    clear_pair,
    is_crossed,
    is_sized,
    known_effects,
    means_of,
    outcome_of,
    rests_on_one_row,
    sole_reference,
    spoken,
)
from anova_report.explain.story import Story
from anova_report.explain.wording import links, numbers, phrases
from anova_report.explain.wording.words import joined

_LISTED_SETTINGS = 3
_LISTED_MEANS = 5


def paragraph(story: Story, topic: Topic, in_full: Collection[Names] = ()) -> Paragraph:
    """`in_full` are the topics that have paragraphs of their own."""
    say = story.say.findings
    lead = say.lead(labels=story.naming.topic_names(topic))
    if topic.dependence:
        average = topic.dependence.average
        opening = say.average(*phrases.sized(story, average)) if average else ""
        text = joined(opening, dependence(story, topic.dependence))
    elif topic.kind == "predictor":
        # One number a finding, unless the two within and across units would each mislead alone.
        told = topic.headline or needs_both_sides(story, topic)
        split = within_and_across(story, topic.terms[0]) if told else ""
        text = joined(_predictor(story, topic, in_full), split)
    elif topic.kind == "revised":
        text = joined(_sized(story, story.findings[topic.terms[0]]), say.revised())
    elif topic.kind == "within":
        text = say.nested(topic=topic)
    else:
        text = {"set": told_sets.text, "label": _label, "curve": _curve}[topic.kind](story, topic)
    return Paragraph(text, lead, "finding")


def _predictor(story: Story, topic: Topic, in_full: Collection[Names]) -> str:
    say, finding = story.say.findings, story.findings[topic.terms[0]]
    shift = story.notable_shifts.get(finding.term)
    if shift and shift.verdict == "reversed" and finding.clear:
        alike = [each.term for each in story.reversals if each.by == shift.by]
        untold = [term for term in alike[1:] if (term,) not in in_full]
        others = story.naming.names(untold) if alike[:1] == [finding.term] else []
        return say.reversed(others=others, **links.shift_facts(story, finding.term))
    if shift and shift.verdict == "faded":
        return say.faded(**links.shift_facts(story, finding.term))
    if topic.verdict != "clear":
        return both_ends(story, topic)
    first = topic is story.results.conclusion.topics[0] and not story.results.errors.fitted_units
    overlapping = story.results.overlap.verdict != "balanced"
    holding = phrases.holding(story, finding.adjusted_for) if first and overlapping else ""
    text = _sized(story, finding, topic.averaged, holding)
    changed = (each.term for retest in story.results.sensitivity for each in retest.changed)
    if finding.term in changed and not rests_on_one_row(story, finding.term):
        return joined(text, say.distorted())
    if shift and is_first_of_its_kind(story, shift) and shift.verdict in ("unmasked", "shrunk"):
        text = joined(text, getattr(say, shift.verdict)(**links.shift_facts(story, finding.term)))
    return text


def _sized(story: Story, finding: Finding, averaged: Names = (), holding: str = "") -> str:
    say, effects = story.say.findings, known_effects(story, finding)
    if not effects:
        return say.differs(term=finding.term)
    means = means_of(story, finding)
    groups = len(means.means) if means else 0
    return say.sized(
        outcome=outcome_of(story, finding),
        claims=[phrases.sized(story, each) for each in effects],
        averaged=averaged,
        groups=groups,
        finding=spoken(story, finding),
        reference=sole_reference(story, finding),
        holding=holding,
        means=_few_means(story, finding),
        numbered=bool(means and all(each.level.isdigit() for each in means.means)),
        pairs=_clear_pairs(story, finding),
        sizes=phrases.group_sizes(story, effects[0].change) if groups == 2 else "",
        plain_means=_plain_means(story, effects[0]),
    )


def _clear_pairs(story: Story, finding: Finding) -> str:
    means = means_of(story, finding)
    count = len(means.means) if means else 0
    clear = [each.value.clear for each in means.differences] if means else []
    if len(clear) < max(2, count * (count - 1) // 2) or finding.within:
        return ""
    return "all" if all(clear) else "one" if sum(clear) == 1 else ""


def _few_means(story: Story, finding: Finding) -> list[tuple[str, str]]:
    """With three to five groups, the gap between two does not tell of the others."""
    means = means_of(story, finding)
    few = means and means.highest and 2 < len(means.means) <= _LISTED_MEANS
    if not means or not few or story.results.added_constant:
        return []
    heights = {
        each.level: story.response.pictured(each.value.estimate or 0) for each in means.means
    }
    scale = numbers.Scale.of(heights.values(), 2, max(heights.values()) - min(heights.values()))
    unit = "%" if story.response.is_binary else story.words.unit(story.response.spoken_key)
    order = (
        heights
        if story.words.is_ordered(means.variable)
        else largest_first(heights, heights.__getitem__)
    )
    return [
        (
            story.words.bare_value(means.variable, level),
            story.say.words.amount(scale(heights[level]), unit),
        )
        for level in order
    ]


def _plain_means(story: Story, effect: Effect) -> list[object]:
    """Where an added constant spoils percentages, the two groups' own averages."""
    added, change = story.results.added_constant, effect.change
    raw = {
        mean.level: mean.raw.estimate
        for means in (added.means if added else ())
        for mean in means.means
        if means.variable == change.variable
    }
    ends = [raw[end] for end in (change.end, change.start) if end in raw]
    return list(map(numbers.Scale.of(ends), ends))


def both_ends(story: Story, topic: Topic) -> str:
    """How large a difference the data still leave room for."""
    say, finding = story.say.findings, story.findings[topic.terms[0]]
    effects = known_effects(story, finding) if is_sized(story, topic) else []
    lone = clear_pair(story, topic)
    if len(effects) != 1 or effects[0].value.low is None or (effects[0].value.clear and not lone):
        return say.none_clear(labels=story.naming.topic_names(topic))
    gap, step = phrases.sized(story, effects[0])
    means = means_of(story, finding)
    return say.both_ends(
        outcome=outcome_of(story, finding),
        finding=finding,
        gap=gap,
        step=step,
        groups=len(means.means) if means else 0,
        reference=sole_reference(story, finding),
        planned=is_planned(story, topic),
    )


def is_planned(story: Story, topic: Topic) -> bool:
    """Whether a planned comparison of its groups is clear."""
    clear = {(each.variable,) for each in story.results.contrasts if each.clear}
    return topic.kind == "predictor" and story.findings[topic.terms[0]].variables in clear


def within_and_across(story: Story, term: str) -> str:
    errors = story.results.errors
    for each in (each for each in errors.within_and_across if each.term == term and errors.units):
        scale = phrases.scale_for(story, each.within, each.across)
        return story.say.findings.within_and_across(
            within=phrases.gap(story, each.within, scale),
            across=None if each.p_value is None else phrases.gap(story, each.across, scale),
            opposite=each.opposite,
        )
    return ""


def dependence(story: Story, told: Dependence) -> str:
    """Every setting if there are few, and else two."""
    interaction = told.interaction
    alike = (each for each in interaction.effects if each.change == told.strongest.change)
    known = [each for each in alike if each.value.estimate is not None]
    effects = known if len(known) <= _LISTED_SETTINGS else [told.strongest, told.other]
    ranked = sorted(known, key=lambda each: each.value.estimate or 0)
    scale = phrases.scale_for(story, *(each.value for each in effects))
    return story.say.findings.dependence(
        told=told,
        step=phrases.span(story, told.strongest.change),
        gaps=[(phrases.where(story, e.at), phrases.gap(story, e.value, scale)) for e in effects],
        settings=len(known),
        ends=all(each in effects for each in ranked[:1] + ranked[-1:]),
        crossed=is_crossed(story, told),
    )


def _label(story: Story, topic: Topic) -> str:
    sized = _sized(story, story.findings[topic.terms[0]]) if is_sized(story, topic) else ""
    return joined(sized, story.say.findings.label(label=story.as_groups[topic.terms[0]]))


def _curve(story: Story, topic: Topic) -> str:
    curve = story.curves[topic.terms[0]]
    claims = [phrases.sized(story, each) for each in curve.effects]
    return story.say.findings.curve(curve=curve, claims=claims)
