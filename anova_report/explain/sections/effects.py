"""What the model says in real units."""

from collections.abc import Iterator

from anova_report.analyse.estimates.effects import Finding
from anova_report.explain.document import Block, Cell, Section
from anova_report.explain.sections import coefficients, interactions, means, planned
from anova_report.explain.story import Story
from anova_report.explain.tables import Items
from anova_report.explain.templating.sentences import capital
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale


def section(story: Story) -> Section:
    parts = (_differences, planned.blocks, coefficients.blocks, means.blocks, interactions.blocks)
    return story.say.effects.as_section(block for part in parts for block in part(story))


def _differences(story: Story) -> Iterator[Block]:
    """The figures behind page 1, for every predictor but blocks and subjects."""
    say, units = story.say.effects, story.results.errors.fitted_units
    sized = [each for each in story.results.findings if each.effects and each.term not in units]
    omitted = [each.term for each in sized if story.is_overridden(each)]
    if not (shown := [each for each in sized if each.term not in omitted]):
        yield from [say.as_paragraph("omitted", omitted=omitted)] if omitted else ()
        return
    many = {each.variable for each in story.results.means if len(each.means) > 2}
    several = [finding for finding in shown if finding.variables[0] in many]
    containing = (story.findings[name] for f in shown if f not in several for name in f.inside_of)
    yield say.as_table(
        "effects",
        (cells for finding in shown for cells in _rows(story, finding)),
        adjusted=any(each.adjusted_for for each in shown),
        omitted=omitted,
        several=several,
        pairs=means.method(story),
        crossed=any(map(story.is_crossed, containing)),
    )


def _rows(story: Story, finding: Finding) -> Iterator[Items]:
    noise, colour = story.is_exact and not finding.test.sum_sq, story.naming.colour(finding.term)
    for effect in finding.effects:
        scale = Scale(0) if noise else phrases.scale_for(story, effect.value)
        label = Cell(capital(phrases.move(story, effect.change)), colour=colour)
        yield label, *phrases.tested(story, phrases.shown(story, effect.value), scale)
