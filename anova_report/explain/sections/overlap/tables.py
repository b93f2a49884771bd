"""The full lists: unique and shared parts, and each predictor over all orders of entry."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.ranking import largest_first
from anova_report.explain.document import Block, Cell, Head, Heading, Paragraph, Row, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.story import Story
from anova_report.explain.wording.amounts import Amounts
from anova_report.explain.wording.notation import Number

_LISTED_SHARED = 6
_LISTED_UNIQUE = 6


def blocks(story: Story, amounts: Amounts) -> Iterator[Block]:
    say, checks = story.say.overlap, story.results.overlap.order_checks
    yield Heading(say.orders_heading())
    unsteady = story.naming.names([each.term for each in checks if each.unsteady])
    yield Paragraph(say.orders(unsteady=unsteady, exact=story.is_exact))
    yield _orders(story, amounts)
    if len(story.results.overlap.commonality.parts) > 1:
        yield _parts(story, amounts)


def _place(story: Story, name: str, after: Sequence[str]) -> str:
    finding = story.findings[name]
    left = [other for other in finding.adjusted_for if other not in after]
    return story.say.overlap.place(
        after=story.naming.names(after),
        before=story.naming.names(left),
        last=not left and not set(after) & set(finding.inside_of),
    )


def _orders(story: Story, amounts: Amounts) -> Table:
    say, overlap, rows = story.say.overlap, story.results.overlap, []
    averages = amounts.closed([s.shapley for s in overlap.shares], story.results.overall.ss_model)
    for share, check, average in zip(overlap.shares, overlap.order_checks, averages, strict=True):
        row = [story.naming.subject_cell(share.term)]
        ends = (
            (share.min, share.min_after, check.least),
            (share.max, share.max_after, check.greatest),
        )
        for sum_sq, after, test in ends:
            place = Cell(_place(story, share.term, after))
            row += [_cell(amounts(sum_sq)), cells.p(test.p_value), place]
        errors = [] if share.std_error is None else [_cell(amounts(share.std_error))]
        rows.append(Row((*row, _cell(average), *errors)))
    first, least, greatest, enters, average_head, error = say.each("orders_heads")
    heads, size = [cells.label_head(first)], say.size_head(in_percent=amounts.in_percent)
    for group in (least, greatest):
        heads += [
            Head(size, group=group),
            Head(story.say.words.p_head(), group=group),
            Head(enters, False, group),
        ]
    heads += [Head(average_head), *[Head(error)] * bool(overlap.orders_sampled)]
    caption = say.orders_caption(in_percent=amounts.in_percent, unit=amounts.unit)
    note = say.orders_note(sampled=overlap.orders_sampled, sets=bool(story.results.sets))
    return Table("orders", caption, tuple(heads), tuple(rows), story.notes(note))


def _cell(number: Number) -> Cell:
    return Cell(number, number.value)


def _parts(story: Story, amounts: Amounts) -> Table:
    say, common = story.say.overlap, story.results.overlap.commonality
    unique = [part for part in common.parts if len(part.terms) == 1]
    shared = largest_first((p for p in common.parts if len(p.terms) > 1), lambda p: abs(p.sum_sq))
    parts = [
        (
            Cell(
                say.only(label=story.naming.subject(p.terms[0])),
                colour=story.naming.colour(p.terms[0]),
            ),
            p.sum_sq,
        )
        for p in unique
    ]
    if len(unique) > _LISTED_UNIQUE:
        parts = [(Cell(say.all_unique(count=len(unique))), sum(p.sum_sq for p in unique))]
    parts += [
        (Cell(say.shared_by(labels=story.naming.names(p.terms))), p.sum_sq)
        for p in shared[:_LISTED_SHARED]
    ]
    if shared[_LISTED_SHARED:] or common.rest:
        rest = common.rest + sum(part.sum_sq for part in shared[_LISTED_SHARED:])
        parts.append((Cell(say.other_parts()), rest))
    sizes = amounts.closed([sum_sq for _, sum_sq in parts], common.total)
    rows = [Row((label, _cell(size))) for (label, _), size in zip(parts, sizes, strict=True)]
    whole = say.all_parts(interactions=len(unique) < len(story.shares))
    rows.append(Row((Cell(whole), _cell(amounts(common.total))), "total"))
    heads = cells.label_head(say.part_head()), Head(say.size_head(in_percent=amounts.in_percent))
    caption = say.parts_caption(in_percent=amounts.in_percent, unit=amounts.unit)
    notes = (say.negative_note(),) if any(size.sign for size in sizes) else ()
    return Table("commonality", caption, heads, tuple(rows), notes, detail=len(unique) > 2)
