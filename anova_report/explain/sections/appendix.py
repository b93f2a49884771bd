"""The appendix: how to get these numbers again, and why another program may give others."""

from collections.abc import Iterator

from anova_report.explain.document import Block, Heading, Paragraph, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.sections import provenance
from anova_report.explain.sections.r_code import r_blocks
from anova_report.explain.sections.reading import reading_table
from anova_report.explain.story import Story


def section(story: Story) -> Section:
    say, results = story.say.appendix, story.results
    blocks: list[Block] = [
        provenance.columns_table(results.columns, results.rows, story.words),
        *reading_table(results.reading, results.data.place, story.words),
        Paragraph(_conventions(story), say.conventions_lead()),
        *_other_programs(story),
        Heading(say.again_heading()),
        *provenance.reproduction("build", results.formula, results.data, story.options, story.say),
        # R's lm would build a column for every level.
        *(() if story.absorbed else r_blocks(results, story.say)),
    ]
    return Section("appendix", say.title(), say.question(), tuple(blocks))


def _conventions(story: Story) -> str:
    results, options = story.results, story.options
    errors = story.say.standard_errors.conventions(
        errors=results.errors, columns=story.unit_columns
    )
    return story.say.appendix.conventions(
        centred=results.overall.centred,
        implied_constant=results.overall.centred and not results.intercept,
        weighted=bool(options.weights),
        interactions=story.has_interactions,
        errors=errors,
        private=options.private,
        mixed=bool(results.random),
    )


def _other_programs(story: Story) -> Iterator[Table]:
    """Only where the types disagree, since otherwise every program prints the same."""
    if len(story.results.types.alike) == 1:
        return
    say, weighted = story.say.appendix, bool(story.options.weights)
    grouped = [all(part.is_factor for part in term.parts) for term in story.results.terms]
    reorders = grouped != sorted(grouped, reverse=True)
    notes = (
        say.r_note(),
        say.car_note(interactions=story.has_interactions),
        say.sas_note(),
        say.spss_note(),
        say.statsmodels_note(reorders=reorders, weighted=weighted),
    )
    rows = map(row, say.each("programs"), say.each("programs_print"), notes)
    heads = map(cells.label_head, say.each("programs_heads"))
    yield table("programs", say.programs_caption(), heads, rows, detail=True)
