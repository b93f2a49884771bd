"""The appendix: how to get these numbers again, and why another program may give others."""

from collections.abc import Iterator

from anova_report.analyse.analysis import Analysis
from anova_report.explain import cells, provenance
from anova_report.explain.document import Block, Cell, Code, Heading, Paragraph, Row, Section, Table
from anova_report.explain.sections.r_code import snippet
from anova_report.explain.sections.sums import kinds
from anova_report.explain.story import Story
from anova_report.explain.words import joined


def section(story: Story, analysis: Analysis) -> Section:
    results = story.results
    blocks: list[Block] = [
        provenance.columns_table(results.columns, results.rows, story.words),
        Paragraph(_conventions(story), "Conventions."),
        *_other_programs(story),
        Heading("Running it again"),
        *provenance.reproduction("build", results.formula, results.data, story.options),
        Paragraph("These lines give the same sums of squares in R."),
        Code(snippet(analysis), "r"),
    ]
    return Section("appendix", "Appendix", "How do I get these numbers again?", tuple(blocks))


def _conventions(story: Story) -> str:
    results, options = story.results, story.options
    centre = "the weighted mean" if options.weights else "the mean"
    robust = {
        "classical": "",
        "cluster": "Clustered errors have HC1 scaling and one df fewer than there are clusters.",
    }.get(
        results.errors.kind, "Robust errors give Wald tests and leave sums of squares as they are."
    )
    return joined(
        (
            "Every model is fitted by least squares to the same rows. Degrees of freedom are "
            "differences of rank. Types I and II follow R and its car package, and Type III "
            "follows SAS."
        ),
        f"The total is about {centre if results.overall.centred else 'zero'}.",
        "The terms imply a constant, which enters first."
        if results.overall.centred and not results.intercept
        else "",
        "Weights are taken as precisions, not as counts of rows." if options.weights else "",
        "Shapley shares average over the orders in which each interaction follows its parts."
        if story.has_interactions
        else "",
        robust,
        "Points, line numbers and figures for groups of under five rows are withheld."
        if options.private
        else "",
    )


def _other_programs(story: Story) -> Iterator[Table]:
    """Only where the types disagree, since otherwise every program prints the same."""
    if len(kinds(story)) == 1:
        return
    terms = story.results.terms
    grouped = [all(part.is_factor for part in term.parts) for term in terms]
    statsmodels = "Credits terms in the order written."
    if any(part.is_factor for t in terms for part in t.parts) and grouped != sorted(
        grouped, reverse=True
    ):
        statsmodels = "Moves factors ahead of numbers, so its order and its sums differ from ours."
    if story.options.weights:
        statsmodels += " Its Type I ignores weights."
    car = "Each term after the others."
    if story.has_interactions:
        car = "Its Type III matches ours only with sum contrasts, which are not R’s default."
    rows = (
        ("R, anova()", "Type I", "Credits terms in the order written."),
        ("R, car::Anova()", "Type II", car),
        ("SAS, PROC GLM", "Types I and III", "Prints both tables."),
        ("SPSS, UNIANOVA", "Type III", "Each term after all others, whatever the order."),
        ("statsmodels, anova_lm()", "Type I", statsmodels),
    )
    yield Table(
        "programs",
        "Why does another program give another number? Each prints its own type by default.",
        tuple(map(cells.label_head, ("Program", "Prints", "Note"))),
        tuple(Row(tuple(map(Cell, row))) for row in rows),
        detail=True,
    )
