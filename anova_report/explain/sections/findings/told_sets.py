"""Predictors that move together, told as one finding."""

from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.conclusion.topics import Topic
from anova_report.explain.story import Story
from anova_report.explain.wording import links, numbers, phrases
from anova_report.explain.wording.words import joined


def text(story: Story, topic: Topic) -> str:
    say, together = story.say.findings, story.sets[topic.terms[0]]
    turned = next((each.term for each in story.reversals if each.term in together.terms), None)
    return joined(
        _jointly(story, topic, together),
        _without_twins(story, together, turned) if topic.verdict == "clear" else "",
        _bend(story, together),
        _reversal(story, together, turned) if turned else "",
        say.rest_of_set(together=together) if together.rest and not together.carrier else "",
    )


def _jointly(story: Story, topic: Topic, together: PredictorSet) -> str:
    shifts = (story.notable_shifts.get(term) for term in topic.terms)
    through = next((each.by for each in shifts if each and each.verdict == "faded"), ())
    clear = topic.verdict == "clear"
    return story.say.findings.set(
        together=together,
        bond=links.bond(story, together),
        # A set is also clear if one member is, and its joint test would then only confuse.
        p=numbers.p_value(together.test.p_value if together.test.clear == clear else None),
        clear=clear,
        through=through,
    )


def _without_twins(story: Story, together: PredictorSet, turned: str | None) -> str:
    standing = [each for each in together.members if each.term != together.left_out]
    claims = [
        phrases.sized(story, effect)
        for each in standing[: 2 if together.left_out else 1]
        if each.term != turned and (each.apart.test.clear or story.is_exact)
        for effect in each.apart.effects
        if effect.value.estimate is not None
    ]
    twins = [together.left_out] if together.left_out else together.terms[1:]
    return story.say.findings.without_twins(twins=twins, claims=claims) if claims else ""


def _bend(story: Story, together: PredictorSet) -> str:
    """With no figures, since a curve's own would hold the twins still."""
    checks = story.results.diagnostics
    members = {name for term in together.terms for name in story.findings[term].variables}
    bent = checks.plainly_bent if checks else None
    return story.say.findings.bent_set(name=bent) if bent in members else ""


def _reversal(story: Story, together: PredictorSet, term: str) -> str:
    apart = next(each.apart for each in together.members if each.term == term)
    left = [other for other in together.terms if other not in (term, *apart.adjusted_for)]
    return story.say.findings.reversed(
        twins=story.naming.names(left), **links.shift_facts(story, term)
    )
