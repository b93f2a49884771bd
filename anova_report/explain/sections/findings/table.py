"""The clear findings that have no paragraph, a line or two each."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.conclusion.topics import Topic
from anova_report.analyse.estimates.effects import Effect
from anova_report.explain.document import Cell, Table
from anova_report.explain.sections.findings.predicates import (
    is_sized,
    known_effects,
    outcome_of,
    predicates,
)
from anova_report.explain.story import Story
from anova_report.explain.wording import phrases


def also_clear(story: Story, topics: Sequence[Topic], most: int) -> Table:
    """Past the `most`, a note gives only their directions."""
    say, rows = story.say.findings, []
    for topic in topics[:most]:
        name = story.words.listing(story.naming.topic_names(topic))
        label = Cell(story.naming.listed(name), colour=story.naming.topic_colour(topic))
        for effect, interval in _lines(story, topic):
            rows.append((label, effect, interval))
            label = Cell("")
    return say.as_table("also_clear", rows, "findings", more=predicates(story, topics[most:]))


def _lines(story: Story, topic: Topic) -> Iterator[tuple[str, str]]:
    """What the outcome is, and the interval."""
    say, effects = story.say.findings, _effects(story, topic)
    turned = any(each.term in topic.terms for each in story.reversals)
    note = "set" if topic.kind == "set" else "reversed" if turned else ""
    if topic.kind == "revised":
        note = "revised"
    for effect in effects:
        gap, step = phrases.sized(story, effect)
        where = phrases.where(story, effect.at) if effect.at else ""
        interval = story.say.words.ends(gap) if gap.low else ""
        yield say.line(gap=gap, step=step, where=where, note=note), interval
    if not effects:
        yield say.line_differs(groups=topic.kind in ("label", "within")), ""


def _effects(story: Story, topic: Topic) -> Sequence[Effect]:
    if is_sized(story, topic):
        finding = story.findings[topic.terms[0]]
        plain = outcome_of(story, finding) == story.response.spoken
        return known_effects(story, finding) if plain else ()
    if story.response.spoken != story.response.compared:
        # The table is of plain differences, and the other kinds have only those of a log.
        return ()
    if topic.dependence:
        return topic.dependence.strongest, topic.dependence.other
    if topic.kind == "set":
        return [e for e in story.sets[topic.terms[0]].members[0].apart.effects if e.is_sure]
    return story.curves[topic.terms[0]].effects if topic.kind == "curve" else ()
