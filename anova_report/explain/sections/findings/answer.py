"""The opening sentence, which could be the subject of an email."""

from anova_report.analyse.conclusion.topics import Topic
from anova_report.explain.document import Paragraph
from anova_report.explain.sections import planned
from anova_report.explain.sections.caveats import told_plainly
from anova_report.explain.sections.findings.predicates import clear_pair, predicates
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers, phrases
from anova_report.explain.wording.words import joined


def answer(story: Story) -> Paragraph:
    say, conclusion = story.say.answer, story.results.conclusion
    tried = [each for each in conclusion.topics if each.verdict != "control"]
    leading = [each for each in tried if each.headline]
    if not leading or not story.results.overall.df_residual:
        text = say.nothing_clear(
            outcome=story.response.spoken,
            labels=list(dict.fromkeys(n for each in tried for n in story.naming.topic_names(each))),
            hidden=_hidden(story),
            as_a_whole=conclusion.tries.whole.clear,
            tested=any(each.test.p_value is not None for each in tried),
        )
        text = planned.answer(story) or _only_a_pair(story) or text
        return Paragraph(joined(text, _within_only(story)), role="answer")
    apart = int(conclusion.lead == "dominant")
    told = {term for each in leading if each.kind == "predictor" for term in each.terms}
    turned = [each for each in story.reversals if each.term not in told and each.most][:1]
    units = story.results.errors.units
    text = say.answer(
        outcome=story.response.spoken,
        links=[*predicates(story, leading[:apart]), *predicates(story, leading[apart:])],
        hidden=_hidden(story),
        above_all=conclusion.lead == "dominant" and _is_largest(story, leading[0]),
        share=numbers.percent(story.results.overall.r_squared),
        # Where each unit is compared with itself, most variation is beside the question.
        very_little=conclusion.very_little and not (units and units.paired),
        turned=[
            (phrases.span(story, s.change), (s.raw.estimate or 0) > 0, story.naming.names(s.by))
            for s in turned
        ],
    )
    return Paragraph(joined(text, _within_only(story)), role="answer")


def _only_a_pair(story: Story) -> str:
    """An analyst who chooses how to compare pairs has made them the question."""
    for topic in story.results.conclusion.topics if story.options.pairs else ():
        for pair in clear_pair(story, topic):
            step, outcome = phrases.span(story, pair.change), story.response.spoken
            return story.say.answer.only_a_pair(outcome=outcome, step=step, rises=pair.sign > 0)
    return ""


def _hidden(story: Story) -> list[str]:
    """What would be clear without a few unusual rows."""
    say, gained = story.say.answer, (each for each in story.swayed.values() if each.clear)
    return [
        say.goes(step=phrases.span(story, each.effect.change), rises=each.effect.sign > 0)
        if each.effect
        else say.differs(label=story.naming.name(each.term))
        for each in gained
        if each.term in told_plainly(story)
    ][:2]


def _within_only(story: Story) -> str:
    say, errors = story.say.answer, story.results.errors
    terms = [t.terms[0] for t in story.results.conclusion.topics if t.scope == "within only"]
    links = [
        say.goes(step=phrases.span(story, each.change), rises=(each.within.estimate or 0) > 0)
        for each in errors.within_and_across
        if each.term in terms[:2]
    ]
    unit = list(map(story.words.label, errors.units.columns)) if errors.units else []
    return say.within_only(unit=unit, links=links) if links else ""


def _is_largest(story: Story, topic: Topic) -> bool:
    topics = story.results.conclusion.topics
    several = sum(each.verdict == "clear" for each in topics) > 1
    return several and topic.share == max(each.share for each in topics)
