"""Planned comparisons: a paragraph each on page 1, and their table among the effects."""

from collections.abc import Iterator

from anova_report.analyse.estimates.contrasts import PlannedContrast
from anova_report.explain.document import Paragraph, Row, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table, tested
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers, phrases


def paragraphs(story: Story) -> Iterator[Paragraph]:
    say = story.say.planned
    for each in story.results.contrasts:
        found = [f for f in story.results.findings if each.variable in f.variables]
        crossed = (f for f in found if f.clear and story.is_crossed(f))
        over = dict.fromkeys(name for f in crossed for name in f.variables if name != each.variable)
        text = say.finding(
            outcome=story.response.compared,
            contrast=_facts(story, each),
            gap=None if each.size.estimate is None else phrases.gap(story, each.size),
            averaged=list(map(story.naming.variable, over)),
            alone=each.clear and not any(f.clear for f in found),
        )
        yield Paragraph(text, say.lead(name=each.name), "finding")


def answer(story: Story) -> str:
    """For a page on which nothing else is clear."""
    clear = [_facts(story, each) for each in story.results.contrasts if each.clear]
    return (
        story.say.planned.answer(outcome=story.response.compared, contrasts=clear) if clear else ""
    )


def _facts(story: Story, contrast: PlannedContrast) -> dict[str, object]:
    """Each side is its levels, and whether they count equally. A trend's are its two ends."""
    name, weights = contrast.variable, contrast.weights
    sides = [[level for level in weights if sign * weights[level] > 0] for sign in (1, -1)]
    if contrast.kind != "groups":
        sides = [list(weights)[-1:], list(weights)[:1]]
    ahead, behind = (
        ([story.words.bare_value(name, v) for v in side], len({weights[v] for v in side}) == 1)
        for side in sides
    )
    return {
        "name": contrast.name,
        "kind": contrast.kind,
        "label": story.naming.variable(name),
        "vague": story.words.is_vague(name, sides[0][0]),
        "spaced": contrast.spaced,
        "rises": (contrast.size.estimate or 0) > 0,
        "ahead": ahead,
        "behind": behind,
    }


def blocks(story: Story) -> Iterator[Table]:
    say, contrasts = story.say.planned, story.results.contrasts
    if contrasts:
        name, weights, value = say.each("heads")
        yield table(
            "contrasts",
            say.caption(outcome=story.words.axis(story.response.key, story.response.label)),
            (name, cells.label_head(weights), value, *cells.tested_heads(story.say)),
            (_row(story, each) for each in contrasts),
            story.notes(say.note(trends=any(each.kind != "groups" for each in contrasts))),
        )


def _row(story: Story, contrast: PlannedContrast) -> Row:
    name, scale = contrast.variable, numbers.Scale.for_estimates([contrast.value])
    alike: dict[float, list[str]] = {}
    for level, weight in contrast.weights.items():
        alike.setdefault(float(f"{weight:.3g}"), []).append(story.words.level(name, level))
    weights = [(alike[each], numbers.exact(each)) for each in sorted(alike, reverse=True) if each]
    text = story.say.planned.weights(
        label=story.naming.variable(name),
        kind=contrast.kind,
        spaced=contrast.spaced,
        weights=weights,
    )
    return row(contrast.name, text, *tested(story.say, contrast.value, scale))
