"""What the section holds, and in what order."""

from anova_report.explain.document import Block, Paragraph, Section
from anova_report.explain.sections import resamples
from anova_report.explain.sections.overlap import shifts, stories, tables
from anova_report.explain.story import Story
from anova_report.explain.wording.amounts import Amounts


def section(story: Story) -> Section | None:
    say, verdict, amounts = story.say.overlap, story.results.overlap.verdict, Amounts(story)
    blocks: list[Block] = []
    if verdict not in ("one order", "nothing"):
        blocks += stories.blocks(story, amounts)
    if verdict not in ("one order", "nothing", "balanced"):
        if story.results.conclusion.model_is_clear:
            blocks += [*shifts.blocks(story), *tables.blocks(story, amounts)]
        else:
            blocks.append(Paragraph(say.only_chance()))
    blocks += [*shifts.focus_steps(story), *resamples.blocks(story)]
    title = say.title(verdict=verdict)
    return Section("overlap", title, say.question(), tuple(blocks)) if blocks else None
