"""Which topics get a paragraph of their own when the page cannot hold them all."""

from anova_report.analyse.conclusion.shifts import Shift
from anova_report.analyse.conclusion.topics import Topic
from anova_report.explain.story import Story

_INTEREST = {"reversed": 3.0, "unmasked": 1.5, "faded": 1.5, "shrunk": 0.0, "steady": 0.0}


def interest(story: Story, topic: Topic) -> float:
    """How much a reader would lose if it were only a line of a table. Ties go to the weightier."""
    if topic.verdict == "covered":
        return 0.0
    if topic.kind == "revised":
        return 2.0 * (topic.verdict == "clear")
    shifts = (story.notable_shifts[term] for term in topic.terms if term in story.notable_shifts)
    told = max(
        (_INTEREST[s.verdict] for s in shifts if is_first_of_its_kind(story, s)), default=0.0
    )
    if topic.kind == "set":
        return 4.0 if topic.verdict == "clear" else max(told, 0.5)
    if topic.verdict == "clear" and topic.kind in ("dependence", "curve", "label"):
        return 4.0 if topic.headline else 2.0
    return 3.5 if (topic.scope and topic.headline) or needs_both_sides(story, topic) else told


def needs_both_sides(story: Story, topic: Topic) -> bool:
    """Whether its effect within units has another sign or verdict than the one across them."""
    splits = story.results.errors.within_and_across
    opposite = any(each.opposite for each in splits if each.term in topic.terms)
    return opposite or topic.scope == "within only"


def is_first_of_its_kind(story: Story, shift: Shift) -> bool:
    """A page that tells the same kind of story three times is not read."""
    topics = (each for each in story.results.conclusion.topics if each.kind == "predictor")
    shifts = (
        story.notable_shifts.get(each.terms[0]) for each in topics if each.verdict != "control"
    )
    alike = (each for each in shifts if each and each.verdict == shift.verdict)
    if shift.verdict == "reversed":
        alike = (each for each in alike if each.by == shift.by)
    return next(alike, shift) is shift
