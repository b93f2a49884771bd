"""How two predictors go together, as a clause of text/links.jinja."""

from collections.abc import Sequence

from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.described.variables import Change
from anova_report.analyse.records import Estimate
from anova_report.analyse.sums.association import Association, Imbalance
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers, phrases
from anova_report.explain.wording.numbers import Scale

_RISING = ("center", "scale", "log", "log2", "log10", "log1p", "sqrt", "exp")


def _as_fitted(story: Story, terms: Sequence[str]) -> list[str]:
    """A correlation of 1/x has the other sign than that of x, so it cannot go by x's name."""

    def name(term: str) -> str:
        finding = story.findings[term]
        part = story.terms[finding.terms[0]].parts[0]
        rises = part.function == "column" or (part.operand and part.function in _RISING)
        one_number = finding.test.df <= 1 and finding.variables[0] not in story.means
        return story.naming.subject(term) if one_number and not rises else story.naming.name(term)

    return list(map(name, terms))


def link(
    story: Story, terms: tuple[str, str], association: Association, matters: bool = True
) -> str:
    """ "height and weight tend to rise together (r = 0.44)"."""
    if association.imbalance and association.degree == "related":
        return _imbalance(story, association.imbalance)
    names = [name for term in terms for name in story.findings[term].variables]
    straight = association.measure == "r" and story.means.keys().isdisjoint(names)
    return story.say.links.related(
        names=_as_fitted(story, terms), association=association, straight=straight, matters=matters
    )


def _imbalance(story: Story, found: Imbalance) -> str:
    say, words = story.say.links, story.words
    groups = phrases.span(story, Change(found.by, "levels", found.low_level, found.high_level))
    if found.level is not None:
        return say.unequal_mix(
            imbalance=found, group=words.group(found.of, found.level), groups=groups
        )
    if words.is_date(found.of):
        return say.later(imbalance=found, groups=groups)
    scale = Scale.of((found.high, found.low), 2, found.high - found.low)
    return say.unequal_means(
        imbalance=found, high=scale(found.high), low=scale(found.low), groups=groups
    )


def bond(story: Story, together: PredictorSet) -> str:
    """Why a set's members cannot be told apart."""
    say = story.say.links
    if together.nested:
        return say.nested(set=together)
    if (relation := together.relation) and (together.exact or not together.twins):
        parts = [(numbers.exact(w), story.naming.subject(n)) for n, w in relation.weights.items()]
        return say.relation(set=together, parts=parts)
    if together.loose or together.exact or not together.pairwise:
        return say.overlapping(set=together)
    if len(together.terms) == 2 and together.association.imbalance:
        return link(story, together.pair, together.association)
    first, *others = together.members
    along, against, neither = (
        _as_fitted(story, [each.term for each in others if each.direction == way])
        for way in (1, -1, 0)
    )
    (name,) = _as_fitted(story, [first.term])
    return say.close(set=together, first=name, along=along, against=against, others=neither)


def shift_scale(story: Story, raw: Estimate, adjusted: Estimate) -> Scale:
    """In an exact fit the adjusted figure may be mere rounding."""
    return phrases.scale_for(story, adjusted, *[raw] * (adjusted.low is None))


def shift_facts(story: Story, term: str) -> dict[str, object]:
    """What adjusting does to a predictor, and why."""
    shift = story.shifts[term]
    scale = shift_scale(story, shift.raw, shift.adjusted)
    return {
        "outcome": story.response.compared,
        "label": story.naming.name(term),
        "step": phrases.span(story, shift.change),
        "raw": phrases.gap(story, shift.raw, scale),
        "adjusted": phrases.gap(story, shift.adjusted, scale),
        "by": story.naming.names(shift.by),
        "alone": shift.alone,
        "most": shift.most,
        "reason": link(story, (term, shift.through), shift.link),
    }
