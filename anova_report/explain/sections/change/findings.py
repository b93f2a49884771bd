"""What page 1 says of the comparison with an earlier run."""

from collections.abc import Iterator

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.comparison import Split
from anova_report.explain.document import Paragraph
from anova_report.explain.sections.change.wording import ChangeWords
from anova_report.explain.story import Story
from anova_report.explain.wording.words import joined


def change_findings(story: Story, analysis: Analysis) -> list[Paragraph]:
    """The paragraphs that lead page 1. There are none unless the job compares."""
    say = story.say.change
    if not analysis.options.compare:
        return []
    if analysis.change is None:
        return [Paragraph(say.no_earlier(), role="small")]
    said = ChangeWords(analysis.baseline, analysis.change, story)
    if analysis.change.reason:
        return [Paragraph(_reason(said), say.no_comparison_lead(earlier=said.earlier), "alert")]
    return [Paragraph(joined(*_sentences(said)), say.since_lead(earlier=said.earlier), "finding")]


def _reason(said: ChangeWords) -> str:
    say, earlier, now, label = said.say, said.changes.earlier, said.now, said.story.words.label
    match said.changes.reason:
        case "formula":
            return say.other_formula(earlier=earlier.formula, now=now.formula)
        case "weights":
            return say.other_weights(
                earlier=label(earlier.weights or ""), now=label(now.weights or "")
            )
        case "kind":
            kinds = [(label(c), earlier.kinds.get(c), now.kinds[c]) for c in said.changes.columns]
            return say.other_kinds(columns=kinds)
        case "rescaled":
            return say.rescaled(outcome=said.story.results.outcome.text)
    return say.small_groups()


def _sentences(said: ChangeWords) -> Iterator[str]:
    changes, story, mean = said.changes, said.story, said.mean
    yield said.say.mean_moved(
        outcome=story.response.compared,
        average="geometric"
        if story.response.is_logged
        else "rate"
        if story.response.is_binary
        else "mean",
        weighted=bool(said.now.weights),
        earlier=said.level(mean.earlier),
        now=said.level(mean.now),
        move=said.spoken(mean, said.move),
    )
    if changes.split:
        yield from _split(said, changes.split)
    moved = [e.question.change.variable for e in changes.effects if e.difference.flagged]
    if moved:
        names = [story.naming.variable(name) for name in dict.fromkeys(moved)]
        yield said.say.effects_changed(outcome=story.response.compared, predictors=names)
    if not changes.comparisons:
        yield said.untested()


def _split(said: ChangeWords, split: Split) -> Iterator[str]:
    say, story = said.say, said.story
    if split.unseen == said.now.rows:
        renewed = [
            c.column for c in said.changes.levels if len(c.new) == len(said.now.levels[c.column])
        ]
        yield say.all_new(predictors=list(map(story.naming.variable, renewed)))
        return
    predictors, rest, sizes = said.parts(split)
    every = [story.naming.variable(c.name) for c in story.results.columns if c.role == "predictor"]
    if split.predictors.flagged:
        # The group that moves the mean furthest in the direction of them all.
        ranked = sorted(zip(sizes, split.groups, strict=True), key=lambda e: -e[0] * predictors)
        chief = [n for _, top in ranked[:1] if top.difference.flagged for n in top.columns]
        move = said.spoken(split.predictors, predictors)
        yield say.expected(
            move=move, predictors=every, chief=list(map(story.naming.variable, chief))
        )
    if split.predictors.flagged or split.rest.flagged:
        yield say.like_for_like(move=said.spoken(split.rest, rest), predictors=every)
    yield said.unseen(split)
