"""Page 1 for one predictor in focus: before and after adjusting, and what made the difference."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from anova_report.analyse.conclusion.dependence import Dependence
from anova_report.analyse.estimates.adjustment import Move
from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import Chart, IntervalRow, Intervals, Waterfall, WaterfallStep
from anova_report.explain.document import Block, Cell, Figure, Paragraph, Table
from anova_report.explain.sections.findings import basis, told
from anova_report.explain.sections.findings.figure import beside_shares, profiles
from anova_report.explain.sections.findings.predicates import predicate
from anova_report.explain.story import Story
from anova_report.explain.tables import Item
from anova_report.explain.wording import links, numbers, phrases
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

_MOST_PARTS = 4


class Moved(NamedTuple):
    """What allowing for some predictors adds to the figure, as it is printed."""

    labels: list[str]
    colour: int | None
    amount: float


def text(story: Story, changes: Sequence[Paragraph]) -> Iterator[Block]:
    say, move = story.say.focus, _leading(story)
    label, outcome = story.naming.name(move.term), story.response.compared
    if move.raw.estimate is None:
        yield Paragraph(say.no_figure(label=label), role="answer")
        return
    yield Paragraph(_answer(story, move), role="answer")
    yield from (*basis.paragraphs(story), *changes)
    if varies := _dependence(story, move):
        yield Paragraph(told.dependence(story, varies), say.by_group_lead(), "finding")
    scale, step = _scale(story, move), phrases.span(story, move.change)
    raw, adjusted = (phrases.gap(story, each, scale) for each in (move.raw, move.adjusted))
    sizes, adjusts = phrases.group_sizes(story, move.change), len(move.steps) > 1
    facts = {"outcome": outcome, "step": step, "largest": len(story.results.focus) > 1}
    before = say.before(gap=raw, sizes=sizes, averaged=bool(varies), **facts)
    yield Paragraph(before, say.before_lead(adjusts=adjusts), "finding")
    if adjusts:
        after = say.after(
            gap=adjusted if move.adjusted.estimate is not None else None,
            others=story.naming.names(story.findings[move.term].adjusted_for),
            averaged=bool(varies),
        )
        after = joined(after, told.within_and_across(story, move.term), _twins(story, move))
        yield Paragraph(after, say.after_lead(), "finding")
    if move.carried and not varies:
        yield Paragraph(_account(story, move), say.why_lead(), "finding")
    yield from _table(story)
    yield Paragraph(_others(story, move), say.others_lead(), "finding")


def _leading(story: Story) -> Move:
    """The largest of the comparisons that are clear after adjusting, or else before, or of all."""
    moves = story.results.focus
    clear = [m for m in moves if m.adjusted.clear] or [m for m in moves if m.raw.clear]
    ranked = largest_first(
        clear or moves, lambda m: abs(m.adjusted.estimate or m.raw.estimate or 0)
    )
    return ranked[0]


def _scale(story: Story, move: Move) -> Scale:
    return links.shift_scale(story, move.raw, move.adjusted)


def _dependence(story: Story, move: Move) -> Dependence | None:
    clear = (t.dependence for t in story.results.conclusion.topics if t.verdict == "clear")
    own = (each for each in clear if each and each.interaction.variable == move.change.variable)
    return next(own, None)


def _answer(story: Story, move: Move) -> str:
    say, scale = story.say.focus, _scale(story, move)
    for topic in story.results.conclusion.topics:
        own = topic.dependence and topic.dependence is _dependence(story, move)
        if own or (topic.kind in ("label", "curve") and move.term in topic.terms):
            return story.say.answer.answer(
                outcome=story.response.compared, links=[predicate(story, topic)]
            )
    several = len(story.results.focus) > 1
    if several and story.findings[move.term].clear and not (move.adjusted.clear or story.is_exact):
        differs = story.say.answer.differs(label=story.naming.name(move.term))
        return story.say.answer.answer(outcome=story.response.compared, links=[differs])
    known = move.adjusted.estimate is not None
    return say.answer(
        outcome=story.response.compared,
        step=phrases.span(story, move.change),
        raw=phrases.gap(story, move.raw, scale),
        adjusted=phrases.gap(story, move.adjusted, scale) if known and move.steps[1:] else None,
        exact=story.is_exact and story.results.overall.df_residual > 0,
        inseparable=not known,
    )


def _twins(story: Story, move: Move) -> str:
    together = story.sets.get(move.term)
    return story.say.focus.twins(bond=links.bond(story, together)) if together else ""


def _parts(story: Story, move: Move) -> list[Moved]:
    """By block in the order given, if there are blocks, and else by what each predictor carries.

    For a logged outcome, parts of the log are scaled to add up to the change in the percentage.
    """
    sizes: dict[tuple[str, ...], float] = {}
    if story.results.blocks:
        for earlier, step in pairwise(move.steps):
            ends = [phrases.shown(story, each.value).estimate or 0 for each in (earlier, step)]
            sizes[step.added] = ends[1] - ends[0]
        return _rounded(story, move, sizes)
    raw, adjusted = (phrases.shown(story, each).estimate or 0 for each in (move.raw, move.adjusted))
    whole = sum(each.amount for each in move.carried)
    for each in move.carried:
        twins = story.sets[each.term].terms if each.term in story.sets else (each.term,)
        key = tuple(term for term in twins if term != move.term)
        sizes[key] = sizes.get(key, 0) + (each.amount * (adjusted - raw) / whole if whole else 0)
    ranked = largest_first(sizes, lambda key: abs(sizes[key]))
    if len(ranked) > _MOST_PARTS + 1:
        sizes[()] = sum(sizes[key] for key in ranked[_MOST_PARTS:])
        ranked[_MOST_PARTS:] = [()]
    return _rounded(story, move, {key: sizes[key] for key in ranked})


def _rounded(story: Story, move: Move, sizes: dict[tuple[str, ...], float]) -> list[Moved]:
    scale = _scale(story, move)
    raw, adjusted = (phrases.shown(story, each).estimate or 0 for each in (move.raw, move.adjusted))
    amounts = scale.closed(list(sizes.values()), scale.round(adjusted) - scale.round(raw))
    return [
        Moved(story.naming.names(terms), story.naming.colour(terms[0]) if terms else None, amount)
        for terms, amount in zip(sizes, amounts, strict=True)
    ]


def _account(story: Story, move: Move) -> str:
    say, scale, shift = story.say.focus, _scale(story, move), story.shifts.get(move.term)
    parts = [each for each in _parts(story, move) if scale.round(each.amount)]
    if not parts or not move.moved:
        return say.hardly_moved()
    kind = "points" if story.response.is_logged else story.response.kind
    unit, toward = story.words.unit(story.response.key), 1 if (move.raw.estimate or 0) < 0 else -1
    account = say.account(
        parts=[(each.labels, scale(toward * each.amount)) for each in parts],
        kind=kind,
        unit=unit,
        in_turn=bool(story.results.blocks),
    )
    if shift and shift.verdict == "steady" and not story.results.blocks:
        return account
    if not shift or shift.change != move.change or story.results.blocks or move.term in story.sets:
        main = largest_first(parts, lambda each: abs(each.amount))[0].labels
        return joined(account, say.hidden(label=story.naming.name(move.term), through=main))
    reason = links.link(story, (move.term, shift.through), shift.link)
    hidden = say.hidden(label=story.naming.name(move.term), through=story.naming.names(shift.by))
    return joined(account, say.reason(reason=reason), hidden)


def _table(story: Story) -> Iterator[Table]:
    """Each group against the reference, where there are several."""
    if len(moves := story.results.focus) < 2:
        return
    rows = []
    for move in moves:
        scale = _scale(story, move)
        row: list[Item] = [story.naming.listed(phrases.move(story, move.change))]
        for value in (phrases.shown(story, move.raw), phrases.shown(story, move.adjusted)):
            row += [scale(value.estimate), Cell(numbers.interval(value, scale))]
        rows.append(row)
    yield story.say.focus.as_table("focus", rows, difference=story.response.difference_head)


def _others(story: Story, move: Move) -> str:
    results = story.results
    leading = [t for t in results.conclusion.topics if t.headline and move.term not in t.terms]
    return story.say.focus.others(
        links=[
            predicate(story, each)
            for each in leading
            if not each.dependence or each.dependence is not _dependence(story, move)
        ],
    )


def figure(story: Story) -> Iterator[Figure]:
    say, move = story.say.focus, _leading(story)
    chart: Chart | None = None
    title = say.picture_title(step=phrases.span(story, move.change))
    caption = say.waterfall_caption(in_turn=bool(story.results.blocks))
    if varies := _dependence(story, move):
        chart, title, caption = profiles(story, varies.interaction)
    elif move.carried and move.moved and len(story.results.focus) == 1:
        chart = _waterfall(story, move)
    elif move.raw.estimate is not None:
        title = say.intervals_title(outcome=story.response.compared)
        chart, caption = _intervals(story), say.intervals_caption()
    yield from beside_shares(story, chart, title, caption)


def _waterfall(story: Story, move: Move) -> Waterfall:
    say, scale, colour = story.say.focus, _scale(story, move), story.naming.colour(move.term)
    before, after = say.each("stages")
    raw, adjusted = (phrases.shown(story, each).estimate or 0 for each in (move.raw, move.adjusted))
    parts = (
        WaterfallStep(say.part(labels=labels), tint, amount, story.write(scale(amount, sign=True)))
        for labels, tint, amount in _parts(story, move)
    )
    first = WaterfallStep(before, colour, raw, story.write(scale(raw)), total=True)
    last = WaterfallStep(after, colour, adjusted, story.write(scale(adjusted)), total=True)
    return Waterfall((first, *parts, last), story.response.difference_head)


def _intervals(story: Story) -> Intervals:
    rows = []
    for move in story.results.focus:
        raw, value = (phrases.shown(story, each) for each in (move.raw, move.adjusted))
        label, text = phrases.move(story, move.change), _scale(story, move)(value.estimate)
        ends = value.estimate, value.low, value.high
        before = raw.estimate if move.steps[1:] else None
        colour = story.naming.colour(move.term)
        rows.append(
            IntervalRow(story.naming.listed(label), colour, *ends, story.write(text), before)
        )
    before_label, after_label = story.say.focus.each("stages")
    legend = (before_label, after_label) if rows[0].before is not None else ("", "")
    return Intervals(tuple(rows), story.response.difference_head, 0.0, legend)
