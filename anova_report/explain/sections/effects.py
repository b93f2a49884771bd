"""What the model says in real units."""

from collections.abc import Iterator

from anova_report.analyse.estimates.effects import Effect, Finding
from anova_report.explain.document import Block, Cell, Paragraph, Row, Section
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table, tested
from anova_report.explain.sections import coefficients, interactions, means, planned
from anova_report.explain.story import Story
from anova_report.explain.templating.sentences import capital
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale


def section(story: Story) -> Section:
    parts = (_differences, planned.blocks, coefficients.blocks, means.blocks, interactions.blocks)
    blocks = tuple(block for part in parts for block in part(story))
    return Section("effects", story.say.effects.title(), story.say.effects.question(), blocks)


def _differences(story: Story) -> Iterator[Block]:
    """The figures behind page 1, for every predictor but blocks and subjects."""
    say, units = story.say.effects, story.results.errors.fitted_units
    sized = [each for each in story.results.findings if each.effects and each.term not in units]
    shown = [finding for finding in sized if not story.is_overridden(finding)]
    misleading = [finding.term for finding in sized if finding not in shown]
    omitted = say.omitted(predictors=story.naming.subjects(misleading)) if misleading else ""
    if not shown:
        yield from [Paragraph(omitted)] if omitted else ()
        return
    many = {each.variable for each in story.results.means if len(each.means) > 2}
    several = [finding for finding in shown if finding.variables[0] in many]
    nested = story.naming.names([finding.term for finding in several if finding.within])
    containing = (story.findings[name] for f in shown if f not in several for name in f.inside_of)
    notes = story.notes(
        omitted,
        say.widest_gap_note(within=nested, pairs=means.method(story)) if several else "",
        say.interactions_note(several=bool(several))
        if any(map(story.is_crossed, containing))
        else "",
    )
    yield table(
        "effects",
        say.caption(
            outcome=story.response.compared, adjusted=any(each.adjusted_for for each in shown)
        ),
        (say.step_head(), phrases.difference_head(story), *cells.tested_heads(story.say)),
        (_row(story, finding, effect) for finding in shown for effect in finding.effects),
        notes,
    )


def _row(story: Story, finding: Finding, effect: Effect) -> Row:
    noise = story.is_exact and not finding.test.sum_sq
    scale = Scale(0) if noise else phrases.scale_for(story, effect.value)
    label = Cell(
        capital(phrases.move(story, effect.change)), colour=story.naming.colour(finding.term)
    )
    return row(label, *tested(story.say, phrases.shown(story, effect.value), scale))
