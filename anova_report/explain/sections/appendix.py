"""The appendix: how to get these numbers again, and why another program may give others."""

from anova_report.explain.document import Heading, Section, Table
from anova_report.explain.sections import provenance
from anova_report.explain.sections.r_code import r_blocks
from anova_report.explain.story import Story

_PROGRAMS = ("r", "car", "sas", "spss", "statsmodels")


def section(story: Story) -> Section:
    say, results = story.say.appendix, story.results
    blocks = (
        *provenance.data_tables(story),
        say.as_paragraph("conventions"),
        # Where the types agree, every program prints the same.
        _other_programs(story) if results.types.alike[1:] else None,
        Heading(say.again_heading()),
        *provenance.reproduction(story, "build", results.formula),
        # R's lm would build a column for every level.
        *(() if story.absorbed else r_blocks(results, story.say)),
    )
    return say.as_section(blocks)


def _other_programs(story: Story) -> Table:
    grouped = [all(part.is_factor for part in term.parts) for term in story.results.terms]
    say, reorders = story.say.appendix, grouped != sorted(grouped, reverse=True)
    rows = (say.each(f"{name}_row", reorders=reorders) for name in _PROGRAMS)
    return say.as_table("programs", rows, detail=True)
