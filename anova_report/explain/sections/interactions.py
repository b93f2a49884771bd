"""Interactions: an effect at each setting of what it depends on, as a table and a plot."""

from collections.abc import Iterator

from anova_report.analyse.estimates.effects import Interaction
from anova_report.explain.document import Block, Heading, Table
from anova_report.explain.exhibits.profiles import MOST_LINES, profile_chart
from anova_report.explain.story import Story
from anova_report.explain.tables import heading, row
from anova_report.explain.templating.sentences import capital
from anova_report.explain.wording import phrases

_SHOWN = 3
_ROWS = 16


def blocks(story: Story) -> Iterator[Block]:
    say = story.say.interactions
    known = [
        each
        for each in story.results.interactions
        if sum(effect.value.estimate is not None for effect in each.effects) > 1
    ]
    ranked = sorted(known, key=lambda each: story.findings[each.term].test.p_value or 0)
    clear = [each for each in ranked if story.findings[each.term].clear]
    shown = (clear or ranked[:1])[:_SHOWN]
    for number, each in enumerate(shown, 1):
        finding, key = story.findings[each.term], f"interaction_{number}"
        tested = story.is_crossed(finding) and finding.test.p_value is not None
        yield Heading(story.naming.listed(story.naming.subject(each.term)))
        yield say.as_paragraph("verdict", interaction=each, finding=finding, tested=tested)
        # Figures picked from an interaction that may be chance would invite a false reading.
        if clear or not tested:
            yield _table(story, each, key)
        if chart := profile_chart(story, each):
            variables = (each.variable, *each.moderators)
            yield say.as_figure("lines", chart, key, variables=variables, most=MOST_LINES)
    if others := [each.term for each in known if each not in shown]:
        yield say.as_paragraph("others", "small", terms=others)


def _table(story: Story, interaction: Interaction, key: str) -> Table:
    effects, names, rows = interaction.effects, interaction.moderators, []
    scale = phrases.scale_for(story, *(effect.value for effect in effects))
    steps = {effect.change: phrases.move(story, effect.change) for effect in effects}
    for change, step in steps.items():
        rows += [heading(capital(step))] * (len(steps) > 1)
        for effect in [each for each in effects if each.change == change][:_ROWS]:
            setting = ", ".join(story.words.value(name, effect.at[name]) for name in names)
            figures = phrases.tested(story, phrases.shown(story, effect.value), scale)
            rows.append(row(setting, *figures))
    levels = {each.at[interaction.variable] for each in interaction.predictions}
    return story.say.interactions.as_table(
        "interaction",
        rows,
        key,
        interaction=interaction,
        steps=list(steps.values()),
        chosen_pair=effects[0].change.shape == "levels" and len(levels) > 2,
        cut_at=_ROWS if len(effects) > _ROWS * len(steps) else 0,
        numeric=any(name not in story.means for name in names),
    )
