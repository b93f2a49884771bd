"""Several outcomes in one document: what goes with which, and then each one's own sections."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.outcomes import OutcomeLink, Outcomes
from anova_report.analyse.records import without_rows
from anova_report.explain.charts import Tile, Tiles
from anova_report.explain.document import Block, Document, Figure, Paragraph, Section, Table
from anova_report.explain.sections import provenance, sample
from anova_report.explain.sections.findings.slides import of_several
from anova_report.explain.story import Story
from anova_report.explain.templating.own_text import empty_section
from anova_report.explain.templating.section_order import section_keys
from anova_report.explain.templating.template_folder import own_folder, settings
from anova_report.explain.wording import numbers
from anova_report.options import SECTIONS, Options

_MOST_ROWS = 24
_IN_THE_ANSWER = 3


def document(
    outcomes: Outcomes,
    options: Options,
    alerts: Sequence[str],
    of_one: Callable[[Analysis, Options], Document],
) -> Document:
    keys = section_keys(options)
    repeated = (
        options.section or settings("outline.toml", own_folder(options.template))["each_outcome"]
    )
    asked = {name.lower() for name in (*repeated, *options.text)}
    wanted = [k for k in keys if k in asked and k in SECTIONS and k not in ("sample", "appendix")]
    own = replace(options, section=("findings", *wanted), note=(), text={})
    stories = [Story(each.record, options) for each in outcomes.analyses.values()]
    documents = [of_one(each, own) for each in outcomes.analyses.values()]
    whole, sections = _as_one(stories), []
    for key in keys:
        if key == "findings":
            sections.append(_opening(stories, documents, outcomes.grid, alerts))
        if key == "sample":
            sections.append(sample.section(whole))
        elif key == "appendix":
            tables = provenance.data_tables(whole)
            command = provenance.reproduction(whole, "build", outcomes.formula)
            sections.append(whole.say.appendix.as_section((*tables, *command)))
        elif key in SECTIONS:
            sections += _of_each(key, stories, documents)
        else:
            sections.append(empty_section(key))
    title = whole.say.outcomes.document_title(outcomes=[s.response.spoken for s in stories])
    return provenance.document(whole, title, outcomes.formula, sections, outcomes.results)


def _as_one(stories: Sequence[Story]) -> Story:
    """The first outcome's story, in which the others are outcomes too, and come first."""
    results, options = stories[0].results, stories[0].options
    names = {name for story in stories for name in story.results.outcome.columns}
    columns = [replace(c, role="outcome") if c.name in names else c for c in results.columns]
    described = sorted(results.sample.columns, key=lambda each: each.column not in names)
    results = replace(
        results,
        columns=tuple(sorted(columns, key=lambda each: each.name not in names)),
        sample=replace(results.sample, columns=tuple(described)),
    )
    return Story(without_rows(results) if options.private else results, options)


def _of_each(
    key: str, stories: Sequence[Story], documents: Sequence[Document]
) -> Iterator[Section]:
    """Keys gain the outcome's number. The opening has the caveats."""
    for number, (story, whole) in enumerate(zip(stories, documents, strict=True), 1):
        for section in (each for each in whole.sections if each.key == key):
            blocks = (
                replace(b, key=f"{b.key}_{number}") if isinstance(b, Table | Figure) else b
                for b in section.blocks
                if not (key == "findings" and isinstance(b, Paragraph) and b.role == "alert")
            )
            title = story.say.outcomes.section_title(title=section.title)
            # The user's own text finds a section by its plain key.
            own_key = key if number == 1 and key != "findings" else f"{key}_{number}"
            yield Section(own_key, title, section.question, tuple(blocks))


def _opening(
    stories: Sequence[Story],
    documents: Sequence[Document],
    grid: Sequence[OutcomeLink],
    alerts: Sequence[str],
) -> Section:
    story, say = stories[0], stories[0].say.outcomes
    labels = {each.results.response.name: each.response.spoken for each in stories}
    answers, caveats = [], dict[Paragraph, list[str]]()
    for label, whole in zip(labels.values(), documents, strict=True):
        for block in (each for each in whole.findings if isinstance(each, Paragraph)):
            if block.role == "answer":
                answers.append(Paragraph(block.text, say.lead(outcome=label), "finding"))
            elif block.role == "alert":
                caveats.setdefault(block, []).append(label)
    blocks: tuple[Block, ...] = (
        Paragraph(_answer(story, labels, grid), role="answer"),
        *answers,
        _figure(stories, grid),
        *(Paragraph(text, role="alert") for text in alerts),
        *(
            replace(each, lead=say.caveat_lead(lead=each.lead, of=of, every=len(of) == len(labels)))
            for each, of in caveats.items()
        ),
        *(Paragraph(text, role="note") for text in story.options.note),
        say.as_paragraph("how_to_read", "small"),
    )
    slides = tuple(of_several(story, blocks, documents))
    return Section("findings", say.title(), say.question(), blocks, slides)


def _answer(story: Story, labels: dict[str, str], grid: Sequence[OutcomeLink]) -> str:
    """Predictors that go with the same outcomes are told together, the strongest first."""
    clear = sorted((each for each in grid if each.verdict != "unclear"), key=lambda e: -e.share)
    by_reach: dict[tuple[str, ...], list[str]] = {}
    for term in dict.fromkeys(each.term for each in clear if each.headline):
        reached = {each.outcome for each in clear if each.term == term}
        outcomes = tuple(label for name, label in labels.items() if name in reached)
        by_reach.setdefault(outcomes, []).append(story.naming.name(term))
    groups = list(by_reach.items())[:_IN_THE_ANSWER]
    return story.say.outcomes.answer(
        groups=groups,
        more=sum(len(names) for _, names in groups) < len({each.term for each in clear}),
        outcomes=list(labels.values()),
        untouched=[v for k, v in labels.items() if all(each.outcome != k for each in clear)],
    )


def _figure(stories: Sequence[Story], grid: Sequence[OutcomeLink]) -> Figure:
    story, say = stories[0], stories[0].say.outcomes
    links = {(each.term, each.outcome): each for each in grid}
    terms = list(dict.fromkeys(e.term for e in sorted(grid, key=lambda each: -each.share)))
    names, top = [s.results.response.name for s in stories], max(e.share for e in grid) or 1

    def tile(link: OutcomeLink | None) -> Tile | None:
        if link is None:
            return None
        depth = 0.0 if link.verdict == "unclear" else 0.15 + 0.85 * link.share / top
        return Tile(depth * (link.direction or 1), say.tile(link=link), bool(link.direction))

    shown = terms[:_MOST_ROWS]
    rows = [tuple(tile(links.get((term, name))) for name in names) for term in shown]
    fits = (story.write(numbers.percent(each.results.overall.r_squared)) for each in stories)
    chart = Tiles(
        (*(sample.with_direction(story, term) for term in shown), say.whole_model()),
        tuple(story.naming.listed(each.response.spoken) for each in stories),
        (*rows, tuple(Tile(0, text, False) for text in fits)),
    )
    undirected = any(each.verdict == "clear" and not each.direction for each in grid)
    joint = any(each.verdict == "joint" for each in grid)
    return say.as_figure(
        "grid", chart, undirected=undirected, joint=joint, shown=len(shown), terms=len(terms)
    )
