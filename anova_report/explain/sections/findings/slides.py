"""Page 1 told a finding a slide, and for many predictors their full ranking."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from anova_report.analyse.conclusion.picture import Picture
from anova_report.analyse.conclusion.topics import Topic
from anova_report.analyse.described.sample import MANY_PREDICTORS, average_scores
from anova_report.analyse.estimates.effects import Prediction
from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import Chart, IntervalRow, Intervals, Line, Mark, Panel, Scatter
from anova_report.explain.document import (
    Block,
    Document,
    Figure,
    Paragraph,
    Slide,
    Table,
)
from anova_report.explain.exhibits import pictures
from anova_report.explain.sections.findings import figure, told
from anova_report.explain.sections.findings.predicates import (
    is_sized,
    known_effects,
    means_of,
    predicate,
)
from anova_report.explain.story import Story
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

_MOST_FINDINGS, _LONGEST_TITLE = 8, 160
_ASIDES = ("alert", "note", "small")


def slides(story: Story, blocks: Sequence[Block]) -> Iterator[Slide]:
    """All that page 1's `blocks` say is on some slide."""
    topics = story.results.conclusion.topics
    focus = {move.term for move in story.results.focus}
    clear = [t for t in topics if t.verdict == "clear" and not focus.issuperset(t.terms)]
    drivers = list(_drivers(story))
    own = [_finding(story, topic, ranked=bool(drivers)) for topic in clear[:_MOST_FINDINGS]]
    said = {each.text for slide in own for each in slide.blocks if isinstance(each, Paragraph)}
    texts = [b for b in blocks if isinstance(b, Paragraph) and b.text not in said]
    answer = texts.pop(0)
    asides = [each for each in texts if each.role in _ASIDES]
    texts = [each for each in texts if each not in asides]
    # The lesser findings stand between the first one and the closing sum of them all.
    first = next((i for i, b in enumerate(blocks) if getattr(b, "text", "") in said), len(blocks))
    lesser = texts[-1:] if focus else [each for each in texts[:-1] if each in blocks[first:]]
    is_all_shown = not focus and (drivers or len(clear) == len(own))
    tables = [b for b in blocks if isinstance(b, Table) and not is_all_shown]
    opening = [each for each in texts if each not in lesser]
    yield Slide(answer.text, (*opening, *(b for b in blocks if isinstance(b, Figure)), *tables))
    yield from own
    yield from drivers
    if lesser or asides:
        yield _closing(story, lesser, asides)


def of_several(
    story: Story, blocks: Sequence[Block], documents: Sequence[Document]
) -> Iterator[Slide]:
    """The `blocks` that open a report on several outcomes, around each one's slides."""
    answer, *texts = (each for each in blocks if isinstance(each, Paragraph))
    asides = [each for each in texts if each.role in _ASIDES]
    if len(answer.text) <= _LONGEST_TITLE:
        yield Slide(answer.text, tuple(b for b in blocks if b is not answer and b not in asides))
    else:
        yield Slide(story.say.outcomes.title(), tuple(b for b in blocks if b not in asides))
    for document in documents:
        for slide in (s for section in document.sections for s in section.slides if not s.detail):
            if kept := [b for b in slide.blocks if getattr(b, "role", "") not in _ASIDES]:
                yield Slide(slide.title, tuple(kept))
    yield _closing(story, [], asides)


def _closing(story: Story, lesser: Sequence[Paragraph], asides: Sequence[Paragraph]) -> Slide:
    caveats, outcome = any(each.role != "small" for each in asides), story.response.compared
    title = story.say.slides.closing(outcome=outcome, lesser=bool(lesser), caveats=caveats)
    return Slide(title, (*lesser, *asides))


def _finding(story: Story, topic: Topic, ranked: bool) -> Slide:
    title = story.say.answer.answer(outcome=story.response.spoken, links=[predicate(story, topic)])
    chart, caption = _chart(story, topic)
    shown = [Figure(f"finding {topic.kind} {topic.terms}", caption, title, chart)] if chart else []
    is_minor = ranked and topic.kind == "predictor" and not topic.headline
    return Slide(title, (replace(told.paragraph(story, topic), lead=""), *shown), is_minor)


def _chart(story: Story, topic: Topic) -> tuple[Chart | None, str]:
    say, term = story.say.slides, topic.terms[0]
    if topic.dependence:
        chart, _, caption = figure.profiles(story, topic.dependence.interaction)
        return chart, caption
    if topic.kind == "curve":
        curve = story.curves[term]
        picture = Picture(term, curve.variable, True, curve.predictions)
        return pictures.chart(story, picture), say.curve_caption()
    if is_sized(story, topic):
        finding = story.findings[term]
        means = means_of(story, finding)
        if means and all(each.value.estimate is not None for each in means.means):
            at = tuple(Prediction({means.variable: m.level}, m.value) for m in means.means)
            caption = say.means_caption(
                adjusted=len(story.findings) > 1,
                typical=story.response.is_logged,
                shown=pictures.MOST_GROUPS if len(at) > pictures.MOST_GROUPS else 0,
            )
            return pictures.chart(story, Picture(term, means.variable, True, at)), caption
        if rows := tuple(_differences(story, term)):
            effects = known_effects(story, finding)
            steps = [phrases.move(story, each.change) for each in effects]
            caption = say.differences_caption(outcome=story.response.compared, steps=steps)
            return Intervals(rows, story.response.difference_head, 0.0), caption
    shares = next(figure.beside_shares(story, None, "", ""), None)
    return (shares.chart, shares.caption) if shares else (None, "")


def _differences(story: Story, term: str) -> Iterator[IntervalRow]:
    """Each effect and, for a single one that adjusting changes, the same taken alone."""
    effects, shift = known_effects(story, story.findings[term]), story.shifts.get(term)
    named = [(story.naming.listed(phrases.move(story, e.change)), e.value) for e in effects]
    if len(effects) == 1 and shift and shift.change == effects[0].change and shift.by:
        alone, adjusted = story.say.slides.each("alone_and_adjusted")
        named = [(alone, shift.raw), (adjusted, effects[0].value)]
    scale = phrases.scale_for(story, *(effect.value for effect in effects))
    for label, value in named:
        spoken = phrases.shown(story, value)
        colour = None if shift and value is shift.raw else story.naming.colour(term)
        text = story.write(scale(spoken.estimate))
        yield IntervalRow(label, colour, spoken.estimate, spoken.low, spoken.high, text)


def _drivers(story: Story) -> Iterator[Slide]:
    results, say = story.results, story.say.slides
    topics = [each for each in results.conclusion.topics if each.terms]
    if len(topics) < MANY_PREDICTORS or not results.conclusion.model_is_clear:
        return
    ranked = largest_first(topics, lambda each: each.share, results.overall.ss_total)
    names = {name for each in results.findings if not each.control for name in each.variables}
    items = average_scores([each for each in results.columns if each.name in names])
    scores = {
        topic.terms: float(np.mean([items[term] for term in topic.terms]))
        for topic in ranked
        if items.keys() >= set(topic.terms)
    }
    yield Slide(say.ranking(), (_ranking(story, ranked, scores),))
    if scores:
        yield _against_scores(story, [each for each in ranked if each.terms in scores], scores)


def _label(story: Story, topic: Topic) -> str:
    return story.say.findings.bar(labels=story.naming.names(topic.terms), straight=False)


def _ranking(story: Story, ranked: Sequence[Topic], scores: dict[tuple[str, ...], float]) -> Table:
    say, rows = story.say.slides, []
    for topic in ranked:
        effects = known_effects(story, story.findings[topic.terms[0]])
        has_size = topic.kind == "predictor" and len(effects) == 1
        claims = [phrases.sized(story, effect) for effect in effects if has_size]
        label, share = story.naming.listed(_label(story, topic)), story.topic_shares[topic.terms]
        score = Scale(2)(scores[topic.terms]) if topic.terms in scores else None
        rows.append((label, share, score, say.verdict(verdict=topic.verdict, claims=claims)))
    return say.as_table("ranking", rows)


def _against_scores(
    story: Story, topics: Sequence[Topic], scores: dict[tuple[str, ...], float]
) -> Slide:
    say, outcome = story.say.slides, story.response.compared
    x = np.array([scores[each.terms] for each in topics])
    y = np.array([100 * story.fraction(each.share) for each in topics])
    marks = tuple(map(Mark, x, y, (_label(story, each) for each in topics)))
    guides = (
        Line((x.mean(), x.mean()), (0, y.max()), dashed=True),
        Line((x.min(), x.max()), (y.mean(), y.mean()), dashed=True),
    )
    axis = story.say.findings.shares_axis()
    panel = Panel("", say.score_axis(), axis, 0, x, y, guides, marks)
    by_side: dict[bool, list[str]] = {}
    falling = []
    for mark, topic in zip(marks, topics, strict=True):
        if mark.y >= y.mean() and topic.verdict == "clear":
            by_side.setdefault(bool(mark.x < x.mean()), []).append(mark.label)
            signs = {each.sign for each in known_effects(story, story.findings[topic.terms[0]])}
            falling += [mark.label] * (signs == {-1})
    # The side with the largest share gives the title.
    title, *other = [
        say.closely_linked(outcome=outcome, items=items, below=below)
        for below, items in by_side.items()
    ] or [say.against_scores(outcome=outcome)]
    texts = joined(*other, say.falling(outcome=outcome, items=falling)), say.reading_scores()
    shown = Figure("scores", say.scores_caption(), title, Scatter((panel,)))
    return Slide(title, (*map(Paragraph, filter(None, texts)), shown))
