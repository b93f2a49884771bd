"""Which way the predictors' separate sums fail to add up, if they do."""

from enum import Enum, auto

from anova_report.analyse.effects import Finding
from anova_report.explain.story import ABOUT_ADD_UP, ROUNDING, Story


class Case(Enum):
    ONE_ORDER = auto()
    NOTHING = auto()
    BALANCED = auto()
    ADDS_UP = auto()
    CANCELS = auto()
    OVERLAP = auto()
    SUPPRESSION = auto()


def case_of(story: Story) -> Case:
    overlap, model = story.results.overlap, story.results.overall.ss_model
    if story.fraction(model) <= ROUNDING:
        return Case.NOTHING
    if not any(
        finding.adjusted_for != _inside(story, finding) for finding in story.results.findings
    ):
        return Case.ONE_ORDER
    if all(story.fraction(share.max - share.min) <= ROUNDING for share in overlap.shares):
        return Case.BALANCED
    gap = (overlap.sum_first - model) / model
    if abs(gap) >= ABOUT_ADD_UP:
        return Case.OVERLAP if gap > 0 else Case.SUPPRESSION
    shared = [part.sum_sq / model for part in overlap.commonality.parts if len(part.terms) > 1]
    opposed = min(max(shared, default=0), -min(shared, default=0)) >= ABOUT_ADD_UP
    return Case.CANCELS if opposed else Case.ADDS_UP


def _inside(story: Story, finding: Finding) -> tuple[str, ...]:
    return tuple(name for name, other in story.findings.items() if finding.term in other.inside_of)
