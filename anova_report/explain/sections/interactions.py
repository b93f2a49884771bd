"""Interactions: an effect at each setting of what it depends on, as a table and a plot."""

from collections.abc import Iterator, Mapping

from anova_report.analyse.described.variables import Value
from anova_report.analyse.estimates.effects import Interaction
from anova_report.explain.document import Block, Figure, Heading, Paragraph, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.profiles import MOST_LINES, profile_chart
from anova_report.explain.exhibits.tables import Heads, heading, row, table, tested
from anova_report.explain.story import Story
from anova_report.explain.templating.sentences import capital
from anova_report.explain.wording import numbers, phrases

_SHOWN = 3
_ROWS = 16


def blocks(story: Story) -> Iterator[Block]:
    known = [
        each
        for each in story.results.interactions
        if sum(effect.value.estimate is not None for effect in each.effects) > 1
    ]
    ranked = sorted(known, key=lambda each: story.findings[each.term].test.p_value or 0)
    clear = [each for each in ranked if story.findings[each.term].clear]
    shown = (clear or ranked[:1])[:_SHOWN]
    for number, each in enumerate(shown, 1):
        yield Heading(story.naming.listed(story.naming.subject(each.term)))
        yield Paragraph(_verdict(story, each))
        # Figures picked from an interaction that may be chance would invite a false reading.
        if clear or not _is_tested(story, each):
            yield _table(story, each, f"interaction_{number}")
        yield from _figure(story, each, f"interaction_{number}")
    if others := [each.term for each in known if each not in shown]:
        yield Paragraph(
            story.say.interactions.others(terms=story.naming.subjects(others)), role="small"
        )


def _is_tested(story: Story, interaction: Interaction) -> bool:
    finding = story.findings[interaction.term]
    return story.is_crossed(finding) and finding.test.p_value is not None


def _verdict(story: Story, interaction: Interaction) -> str:
    finding = story.findings[interaction.term]
    return story.say.interactions.verdict(
        label=story.naming.variable(interaction.variable),
        moderators=list(map(story.naming.variable, interaction.moderators)),
        tested=_is_tested(story, interaction),
        clear=finding.clear,
        one_of_many=finding.test.clear and not finding.clear,
        p=numbers.p_value(finding.test.p_value),
    )


def _setting(story: Story, at: Mapping[str, Value], names: tuple[str, ...]) -> str:
    return ", ".join(story.words.value(name, at[name]) for name in names)


def _table(story: Story, interaction: Interaction, key: str) -> Table:
    say, effects, rows = story.say.interactions, interaction.effects, []
    scale = phrases.scale_for(story, *(effect.value for effect in effects))
    steps = {effect.change: phrases.move(story, effect.change) for effect in effects}
    for change, step in steps.items():
        rows += [heading(capital(step))] * (len(steps) > 1)
        for effect in [each for each in effects if each.change == change][:_ROWS]:
            figures = tested(story.say, phrases.shown(story, effect.value), scale)
            rows.append(row(_setting(story, effect.at, interaction.moderators), *figures))
    moderators = ", ".join(map(story.naming.variable, interaction.moderators))
    what = (
        steps[effects[0].change] if len(steps) == 1 else story.naming.variable(interaction.variable)
    )
    levels = {each.at[interaction.variable] for each in interaction.predictions}
    note = say.note(
        chosen_pair=effects[0].change.shape == "levels" and len(levels) > 2,
        cut_at=_ROWS if len(effects) > _ROWS * len(steps) else 0,
        numeric=any(name not in story.means for name in interaction.moderators),
        intervals=not story.is_exact,
    )
    caption = say.caption(outcome=story.response.compared, step=what, moderators=moderators)
    heads: Heads = [
        story.naming.listed(moderators),
        phrases.difference_head(story),
        *cells.tested_heads(story.say),
    ]
    return table(key, caption, heads, rows, story.notes(note))


def _figure(story: Story, interaction: Interaction, key: str) -> Iterator[Figure]:
    if chart := profile_chart(story, interaction):
        names = list(map(story.naming.variable, (interaction.variable, *interaction.moderators)))
        say, cut_at = story.say.interactions, MOST_LINES * (len(chart.lines) == MOST_LINES)
        caption = say.figure_caption(
            outcome=story.response.compared,
            predictors=names,
            logged=story.response.is_logged,
            cut_at=cut_at,
        )
        yield Figure(
            key, caption, say.figure_alt(outcome=story.response.compared, predictors=names), chart
        )
