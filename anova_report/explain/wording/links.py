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
    say, (first, second) = story.say.links, _as_fitted(story, terms)
    names = [name for term in terms for name in story.findings[term].variables]
    if association.imbalance and association.degree == "related":
        return _imbalance(story, association.imbalance)
    straight = association.measure == "r" and story.means.keys().isdisjoint(names)
    return say.related(
        first=first,
        second=second,
        degree=association.degree,
        straight=straight,
        centred=story.results.overall.centred,
        matters=matters,
        r=numbers.correlation(association.strength),
    )


def _imbalance(story: Story, imbalance: Imbalance) -> str:
    say, words, name = story.say.links, story.words, imbalance.of
    change = Change(imbalance.by, "levels", imbalance.low_level, imbalance.high_level)
    label, groups = story.naming.variable(name), phrases.span(story, change)
    if imbalance.level is not None:
        high, low = (numbers.percent(each, 0) for each in (imbalance.high, imbalance.low))
        return say.unequal_mix(
            group=words.group(name, imbalance.level), high=high, low=low, groups=groups
        )
    if words.is_date(name):
        return say.later(label=label, groups=groups)
    scale = Scale.of((imbalance.high, imbalance.low), 2, imbalance.high - imbalance.low)
    return say.unequal_means(
        label=label,
        typical=imbalance.typical,
        high=words.amount(name, scale(imbalance.high)),
        low=words.bare(name, scale(imbalance.low)),
        groups=groups,
    )


def bond(story: Story, together: PredictorSet) -> str:
    """Why a set's members cannot be told apart."""
    say, relation = story.say.links, together.relation
    if together.nested:
        inner, outer = map(story.naming.name, together.nested)
        return say.nested(inner=inner, outer=outer)
    if relation and (together.exact or not together.twins):
        return say.relation(
            label=story.naming.subject(relation.term),
            exact=together.exact,
            parts=[
                (numbers.exact(w), story.naming.subject(n)) for n, w in relation.weights.items()
            ],
            constant=numbers.exact(relation.constant),
        )
    if together.loose:
        closest = numbers.correlation(together.closest)
        return say.loose(labels=story.naming.names(together.terms), closest=closest)
    if (name := together.determined) and (together.exact or not together.pairwise):
        by = story.naming.names([term for term in together.terms if term != name])
        return say.determined(label=story.naming.name(name), by=by, exact=together.exact)
    if together.exact:
        return say.the_same(labels=story.naming.names(together.terms))
    if not together.pairwise:
        return say.largely_given(labels=story.naming.names(together.terms))
    if len(together.terms) == 2 and together.association.imbalance:
        return link(story, together.pair, together.association)
    first, *others = together.members
    names = dict(zip(together.terms, _as_fitted(story, together.terms), strict=True))
    return say.close(
        first=names[first.term],
        along=[names[each.term] for each in others if each.direction > 0],
        against=[names[each.term] for each in others if each.direction < 0],
        others=[names[each.term] for each in others if not each.direction],
        twins=together.twins,
        closest=numbers.correlation(together.closest),
        loosest=numbers.correlation(together.loosest),
    )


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
