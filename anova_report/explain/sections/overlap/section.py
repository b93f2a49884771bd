"""What the section holds: what overlaps, what adjusting does, and whether the order matters."""

from collections.abc import Iterator
from functools import partial

from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import SideBySide
from anova_report.explain.document import Block, Cell, Heading, Row, Section, Table
from anova_report.explain.exhibits import pictures
from anova_report.explain.sections.overlap import resamples, stories
from anova_report.explain.story import Story
from anova_report.explain.tables import Item, Items, heading, row
from anova_report.explain.wording import links, phrases
from anova_report.explain.wording.numbers import interval, p_value

_LISTED_SHARED = 6
_LISTED_UNIQUE = 6


def section(story: Story) -> Section | None:
    say, results, verdict = story.say.overlap, story.results, story.results.overlap.verdict
    blocks: list[Block] = []
    if verdict not in ("one order", "nothing"):
        blocks += stories.blocks(story)
    if verdict not in ("one order", "nothing", "balanced"):
        clear = results.conclusion.model_is_clear
        blocks += [*_shifts(story), *_orders(story)] if clear else [say.as_paragraph("only_chance")]
    if results.blocks and results.focus and results.focus[0].raw.estimate is not None:
        blocks.append(say.as_table("focus_steps", _focus_steps(story)))
    blocks += resamples.blocks(story)
    return say.as_section(blocks) if blocks else None


def _shifts(story: Story) -> Iterator[Block]:
    """Reversals with their pictures, and a table of all the effects."""
    say, shifts = story.say.overlap, story.shifts
    clear = {term for term, each in shifts.items() if each.raw.clear or each.adjusted.clear}
    if not clear:
        return
    yield Heading(say.shifts_heading())
    yield say.as_paragraph("adjusting", moved=any(s.verdict != "steady" for s in shifts.values()))
    for number, (before, after) in enumerate(story.results.conclusion.shift_pictures, 1):
        facts = links.shift_facts(story, before.term)
        first, second = say.each("shift_titles", **facts)
        charts = pictures.chart(story, before), pictures.chart(story, after)
        both = SideBySide(charts, (first, second))
        turned = shifts[before.term].verdict == "reversed"
        yield say.as_figure("shift", both, f"reversal_{number}", turned=turned, **facts)
    rows = []
    for shift in (shifts[t] for t in story.findings if t in (shifts if story.is_exact else clear)):
        scale = links.shift_scale(story, shift.raw, shift.adjusted)
        raw, adjusted = (phrases.shown(story, each) for each in (shift.raw, shift.adjusted))
        label = story.naming.listed(phrases.move(story, shift.change))
        figures = scale(raw.estimate), scale(adjusted.estimate), interval(adjusted, scale)
        colour = story.naming.colour(shift.term)
        rows.append((Cell(label, colour=colour), *figures, say.fate(shift=shift)))
    yield say.as_table("slopes", rows, sets=story.sets.keys() & shifts.keys())


def _focus_steps(story: Story) -> Iterator[Row]:
    """The predictor in focus after each of the user's blocks, with its intervals."""
    for move in story.results.focus:
        scale = links.shift_scale(story, move.raw, move.adjusted)
        if story.results.focus[1:]:
            yield heading(story.naming.listed(phrases.move(story, move.change)))
        for step in move.steps:
            figures = phrases.tested(story, phrases.shown(story, step.value), scale)
            yield row(story.say.overlap.step(added=step.added), *figures)


def _orders(story: Story) -> Iterator[Block]:
    say = story.say.overlap
    yield Heading(say.orders_heading())
    yield say.as_paragraph("orders")
    yield say.as_table("orders", _order_rows(story))
    if len(story.results.overlap.commonality.parts) > 1:
        yield _commonality(story)


def _order_rows(story: Story) -> Iterator[Items]:
    say, overlap, amounts = story.say.overlap, story.results.overlap, story.amounts
    averages = amounts.closed([s.shapley for s in overlap.shares], story.results.overall.ss_model)
    for share, check, average in zip(overlap.shares, overlap.order_checks, averages, strict=True):
        place = partial(say.place, finding=story.findings[share.term])
        least = amounts(share.min), p_value(check.least.p_value), place(after=share.min_after)
        greatest = amounts(share.max), p_value(check.greatest.p_value), place(after=share.max_after)
        error = None if share.std_error is None else amounts(share.std_error)
        yield story.naming.subject_cell(share.term), *least, *greatest, average, error


def _commonality(story: Story) -> Table:
    say, common, amounts = story.say.overlap, story.results.overlap.commonality, story.amounts
    unique = {part.terms[0]: part.sum_sq for part in common.parts if len(part.terms) == 1}
    shared = largest_first((p for p in common.parts if len(p.terms) > 1), lambda p: abs(p.sum_sq))
    parts: list[tuple[Item, float]] = [
        (Cell(say.only(term=term), colour=story.naming.colour(term)), sum_sq)
        for term, sum_sq in unique.items()
    ]
    if len(unique) > _LISTED_UNIQUE:
        parts = [(say.all_unique(count=len(unique)), sum(unique.values()))]
    parts += [(say.shared_by(terms=p.terms), p.sum_sq) for p in shared[:_LISTED_SHARED]]
    if (rest := shared[_LISTED_SHARED:]) or common.rest:
        parts.append((say.other_parts(), common.rest + sum(part.sum_sq for part in rest)))
    sizes = amounts.closed([sum_sq for _, sum_sq in parts], common.total)
    rows = [row(label, size) for (label, _), size in zip(parts, sizes, strict=True)]
    whole = say.all_parts(interactions=len(unique) < len(story.results.overlap.shares))
    rows.append(row(whole, amounts(common.total), total=True))
    negative = any(size.sign for size in sizes)
    return say.as_table("commonality", rows, detail=len(unique) > 2, negative=negative)
