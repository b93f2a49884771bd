"""Does the order of entry change a conclusion?"""

from collections.abc import Iterator, Sequence

from anova_report.analyse.adjustment import Move
from anova_report.analyse.overlap import OrderCheck
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.shares import widest_first
from anova_report.explain import cells, numbers
from anova_report.explain.document import (
    Block,
    Cell,
    Head,
    Heading,
    Paragraph,
    Row,
    Table,
)
from anova_report.explain.sections import slopes
from anova_report.explain.story import Story
from anova_report.explain.words import joined, plural

_TOLD_ORDERS = 2
# A sum that keeps more of its greatest value than this has not really moved.
_STEADY = 0.8


def unsteady(story: Story) -> list[str]:
    """Predictors that are clear in one order and not in another, because their sum moves."""
    checks = largest_first(story.results.overlap.order_checks, lambda c: c.greatest.sum_sq)
    return [
        check.term
        for check in checks
        if check.greatest.clear and (check.differs or not check.least.df) and not _is_steady(check)
    ]


def reversals(story: Story) -> list[Move]:
    """Effects that clearly point one way on their own and clearly the other way when adjusted."""
    return [
        move
        for move in story.results.overlap.moves
        if slopes.turns_round(story, move) and not story.is_overridden(story.findings[move.term])
    ]


def _is_steady(check: OrderCheck) -> bool:
    return check.least.sum_sq > _STEADY * check.greatest.sum_sq


def _place(story: Story, name: str, after: Sequence[str], short: bool = False) -> str:
    """Where in the order a predictor stands."""
    finding = story.findings[name]
    left = [other for other in finding.adjusted_for if other not in after]
    if not after:
        return "first"
    if not left and not set(after) & set(finding.inside_of):
        return "last"
    if len(after) > 3 and len(left) <= 2:
        return f"after all but {story.subjects(left)}"
    return f"after {story.subjects(after, 2 if short else 4)}"


def blocks(story: Story) -> Iterator[Block]:
    yield Heading("Does the order matter?")
    yield Paragraph(joined(*_order_sentences(story)))
    yield _orders_table(story)


def _order_sentences(story: Story) -> Iterator[str]:
    checks = {check.term: check for check in story.results.overlap.order_checks}
    moved, turned = unsteady(story), [move.term for move in reversals(story)]
    borderline = [name for name, check in checks.items() if check.differs and name not in moved]
    changes = [f"changes the verdict on {story.subjects(moved, 3)}"] if moved else []
    changes += [f"reverses the direction for {story.subjects(turned, 3)}"] if turned else []
    if changes:
        yield f"Yes: it {', and '.join(changes)}."
    elif story.is_exact or borderline:
        yield "It changes which predictor gets the credit."
    else:
        yield "It moves the credit, but changes no verdict."
    widest = widest_first(story.shares.values(), story.results.overall.ss_total)[0].term
    for name in moved[:_TOLD_ORDERS] or turned[:1] or [widest]:
        yield _extremes(story, checks[name])
    if borderline:
        yield story.sentence(
            f"{story.subjects(borderline, 3)} {plural(len(borderline), 'is', 'are')} clear in one "
            "place and not in another, mainly because each model leaves a different error to "
            "judge by"
        )


def _extremes(story: Story, check: OrderCheck) -> str:
    name, share = check.term, story.shares[check.term]
    most, least = (numbers.p_aside(test.p_value) for test in (check.greatest, check.least))
    return story.sentence(
        f"{story.subject(name)} lowers the error by {story.drop(share.max, True)} when it "
        f"enters {_place(story, name, share.max_after)}{most}",
        f"and by {story.drop(share.min)} when it enters "
        f"{_place(story, name, share.min_after)}{least}",
    )


def _orders_table(story: Story) -> Table:
    overlap, rows = story.results.overlap, []
    for share, check in zip(overlap.shares, overlap.order_checks, strict=True):
        ends = (
            (share.min, share.min_after, check.least),
            (share.max, share.max_after, check.greatest),
        )
        row = [story.subject_cell(share.term)]
        for sum_sq, after, test in ends:
            place = Cell(_place(story, share.term, after, short=True))
            row += [story.error_cell(sum_sq), cells.p(test.p_value), place]
        row += [story.error_cell(share.shapley), cells.share(story.fraction(share.shapley))]
        if share.std_error is not None:
            row.append(
                cells.number(story.fraction(share.std_error), lambda v: numbers.percent(v, 2))
            )
        rows.append(Row(tuple(row)))
    heads = [cells.label_head("Predictor")]
    for group in ("Least", "Greatest"):
        heads += [Head("Drop", group=group), Head("p", group=group), Head("Enters", False, group)]
    heads += [Head("Drop", group="Average"), Head("Share", group="Average")]
    method = "The average over all orders is the Shapley share; these add up to the model’s."
    if overlap.orders_sampled:
        heads.append(Head("± SE", group="Average"))
        method = (
            f"These are estimates from {overlap.orders_sampled:,} sampled orders: "
            "averages have the standard error shown, and the true range may be wider."
        )
    return Table(
        "orders",
        (
            f"How far each predictor lowers the {story.in_error_units('error')}, over all orders "
            "of entry."
        ),
        tuple(heads),
        tuple(rows),
        story.notes("Each p is from the model that ends with that predictor.", method),
    )
