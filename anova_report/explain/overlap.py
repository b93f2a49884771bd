"""Section 4: why the sums do not add up, and whether the order changes a conclusion."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from anova_report.analyse.effects import Finding
from anova_report.analyse.overlap import OrderCheck
from anova_report.explain import cells, numbers, pairs, resamples, slopes
from anova_report.explain.charts import Step, Waterfall
from anova_report.explain.document import (
    Block,
    Cell,
    Figure,
    Head,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from anova_report.explain.story import ABOUT_ADD_UP, ROUNDING, Story, joined, sentence
from anova_report.explain.words import listing, plural

_LISTED_ALONE = 4
_WATERFALL_STEPS = 7
_TOLD_ORDERS = 2
# A sum that keeps more of its greatest value than this has not really moved.
_STEADY = 0.8


class Case(Enum):
    ONE_ORDER = auto()
    NOTHING = auto()
    BALANCED = auto()
    ADDS_UP = auto()
    CANCELS = auto()
    OVERLAP = auto()
    SUPPRESSION = auto()


def case_of(story: Story) -> Case:
    overlap, model = story.results.overlap, story.results.overall.ss_model
    if story.fraction(model) <= ROUNDING:
        return Case.NOTHING
    if not any(
        finding.adjusted_for != _inside(story, finding) for finding in story.results.findings
    ):
        return Case.ONE_ORDER
    if all(story.fraction(share.max - share.min) <= ROUNDING for share in overlap.shares):
        return Case.BALANCED
    gap = (overlap.sum_first - model) / model
    if abs(gap) >= ABOUT_ADD_UP:
        return Case.OVERLAP if gap > 0 else Case.SUPPRESSION
    shared = [part.sum_sq / model for part in overlap.commonality.parts if len(part.terms) > 1]
    opposed = min(max(shared, default=0), -min(shared, default=0)) >= ABOUT_ADD_UP
    return Case.CANCELS if opposed else Case.ADDS_UP


def _inside(story: Story, finding: Finding) -> tuple[str, ...]:
    return tuple(name for name, other in story.findings.items() if finding.term in other.inside_of)


def section(story: Story) -> Section | None:
    case = case_of(story)
    blocks: list[Block] = []
    title = "Why the sums do not add up"
    if case is Case.BALANCED:
        title, blocks = "Why the sums add up", [Paragraph(_balanced(story))]
    elif case not in (Case.ONE_ORDER, Case.NOTHING):
        title = "How nearly the sums add up" if case is Case.ADDS_UP else title
        blocks = [Paragraph(_first_gap(story, case)), Paragraph(_second_gap(story))]
        if story.explains_nothing:
            blocks.append(Paragraph("None of these drops is more than chance could give."))
        else:
            blocks += [_waterfall(story), *pairs.blocks(story), *_orders(story)]
            blocks += slopes.blocks(story)
    blocks += resamples.blocks(story)
    question = "Which predictors overlap, by how much, and does the order change a conclusion?"
    return Section("overlap", title, question, tuple(blocks)) if blocks else None


def _each(story: Story, sums: dict[str, float]) -> str:
    """ "height lowers the error by 13.3 oz² and weight by 8.1"."""
    (name, first), *rest = sums.items()
    opening = f"{story.subject(name)} lowers the error by {story.error(first, True)}"
    return listing([opening, *(f"{story.subject(n)} by {story.error(s)}" for n, s in rest)])


def _alone(story: Story) -> str:
    shares, total = story.shares, story.results.overlap.sum_first
    how = "alone"
    if story.has_interactions:
        how = "alone (an interaction after its own parts)"
    if len(shares) > _LISTED_ALONE:
        return sentence(
            how,
            f"the {len(shares)} predictors lower the error by {story.error(total, True)} in all",
        )
    return sentence(how, _each(story, {name: share.first for name, share in shares.items()}))


def _balanced(story: Story) -> str:
    strengths = [abs(pair.association.plain or 0) for pair in story.results.overlap.pairs]
    unrelated = max(strengths, default=1) < 1e-6
    grouped = all(part.is_factor for term in story.results.terms for part in term.parts)
    reason = "None of them explains anything that another could."
    if unrelated and grouped:
        reason = (
            "The design is balanced: each factor’s groups are mixed in the same proportions "
            "within the groups of the others, so no factor can stand in for another."
        )
    elif unrelated:
        reason = (
            "The predictors are uncorrelated, as in a balanced design, so none can stand in for "
            "another."
        )
    total = story.error(story.results.overall.ss_model)
    return joined(_alone(story), f"Together they lower it by {total}, exactly their sum.", reason)


def _first_gap(story: Story, case: Case) -> str:
    """The predictors alone against the model."""
    overlap, model = story.results.overlap, story.results.overall.ss_model
    together, apart = story.error(model), story.error(overlap.sum_first)
    gap, two = story.gap(overlap.sum_first, model, True), len(overlap.shares) == 2
    because = ""
    if two and overlap.pairs:
        because = pairs.reason(story, overlap.pairs[0])
    opening = f"Together they lower it by {together}"
    if case is Case.OVERLAP:
        twice = "twice, and whichever enters first gets it" if two else "more than once"
        text = (
            f"{opening}, not {apart}{because or ', because they overlap'}. So {gap} was counted "
            f"{twice}."
        )
    elif case is Case.SUPPRESSION:
        text = (
            f"{opening}, which is {gap} more than their sum of {apart}{because}. This is called "
            "suppression: part of what one predictor says is masked until another is allowed for."
        )
    elif case is Case.CANCELS:
        text = (
            f"{opening}, close to their sum of {apart}. That is not for want of overlap: some "
            "parts are counted twice, others appear only in company, and the two nearly cancel."
        )
    else:
        text = (
            f"{opening}, close to their sum of {apart}{because}. The gap is under "
            f"{ABOUT_ADD_UP:.0%} of what they explain together, so they about add up."
        )
    return joined(_alone(story), text)


def _second_gap(story: Story) -> str:
    """The model against the unique parts."""
    overlap, model = story.results.overlap, story.results.overall.ss_model
    shared = model - overlap.sum_last
    total, gap = story.error(overlap.sum_last), story.gap(model, overlap.sum_last)
    if len(overlap.shares) == 2:
        each = _each(story, {name: share.last for name, share in story.shares.items()})
        fate = "credited to neither" if shared > 0 else "credited to both"
        return f"Entered last, {each}. That makes {total}: the same gap, now {fate}."
    opening = f"Entered last, after the others, they lower it by {total} in all."
    fate = f"The rest of the model’s {story.error(model)}, {gap}, is shared and credited to none."
    if shared < 0:
        fate = (
            f"That is {gap} more than the model’s {story.error(model)}, because what appears only "
            "in company is credited to each."
        )
    if story.error(abs(overlap.sum_first - model)) == story.error(abs(shared)):
        return joined(opening, fate)
    why = "The two gaps differ, as they can whenever more than two terms overlap."
    if not story.has_interactions:
        why = (
            "The two gaps differ because a part common to three predictors counts twice "
            "in the first and once in the second."
        )
    return joined(opening, fate, why)


def _waterfall(story: Story) -> Figure:
    overlap, model = story.results.overlap, story.results.overall.ss_model

    def step(label: str, sum_sq: float, colour: int | None = None, total: bool = False) -> Step:
        value = story.as_error(sum_sq)
        return Step(label, colour, value, story.error_scale(value, sign=not total), total)

    def gap(start: float, end: float, down: str, up: str) -> Step:
        value = story.as_error(end - start)
        return Step(
            down if value < 0 else up, None, value, story.gap_scale(end, start)(value, True)
        )

    shown = list(overlap.shares)
    if len(shown) > _WATERFALL_STEPS:
        shown = sorted(shown, key=lambda share: -share.first)[: _WATERFALL_STEPS - 1]
    steps = [
        step(story.listed(story.subject(s.term)), s.first, story.colour(s.term)) for s in shown
    ]
    if rest := [share.first for share in overlap.shares if share not in shown]:
        steps.append(step(f"{len(rest)} others", sum(rest)))
    steps += [
        step("Sum, each alone", overlap.sum_first, total=True),
        gap(overlap.sum_first, model, "Counted more than once", "Appears only together"),
        step("All together", model, total=True),
        gap(model, overlap.sum_last, "Shared", "Credited more than once"),
        step("Sum, each entered last", overlap.sum_last, total=True),
    ]
    caption = (
        f"Added up one at a time, the predictors come to {story.error(overlap.sum_first)}; "
        f"together, to {story.error(model)}; each entered last, to {story.error(overlap.sum_last)}."
    )
    alt = "Waterfall: " + "; ".join(f"{each.label} {each.text}" for each in steps) + "."
    chart = Waterfall(tuple(steps), story.in_error_units("Drop in error"))
    return Figure("waterfall", caption, alt, chart)


def unsteady(story: Story) -> list[str]:
    """Predictors that are clear in one order and not in another, because their sum moves."""
    checks = sorted(story.results.overlap.order_checks, key=lambda c: -c.greatest.sum_sq)
    return [
        check.term
        for check in checks
        if check.greatest.clear and (check.differs or not check.least.df) and not _is_steady(check)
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


def _orders(story: Story) -> Iterator[Block]:
    yield Heading("Does the order matter?")
    yield Paragraph(joined(*_order_sentences(story)))
    yield _orders_table(story)


def _order_sentences(story: Story) -> Iterator[str]:
    checks = {check.term: check for check in story.results.overlap.order_checks}
    moved = unsteady(story)
    widest = max(story.shares.values(), key=lambda share: share.max - share.min).term
    if moved:
        yield f"Yes: it changes the finding for {story.subjects(moved, 3)}."
    elif story.is_exact or any(check.differs for check in checks.values()):
        yield "It changes who gets the credit."
    else:
        yield (
            "It moves the credit, but no predictor’s finding differs between its best and worst "
            "place."
        )
    for name in moved[:_TOLD_ORDERS] or [widest]:
        share, check = story.shares[name], checks[name]
        most, least = (
            f" ({numbers.p_clause(t.p_value)})" if t.p_value is not None else ""
            for t in (check.greatest, check.least)
        )
        yield sentence(
            f"{story.subject(name)} lowers the error by {story.error(share.max, True)} when it "
            f"enters {_place(story, name, share.max_after)}{most}",
            (
                f"and by {story.error(share.min)} when it enters "
                f"{_place(story, name, share.min_after)}{least}"
            ),
        )
    if others := [name for name, check in checks.items() if check.differs and name not in moved]:
        yield (
            f"The {plural(len(others), 'test')} of {story.subjects(others, 3)} "
            f"{plural(len(others), 'passes', 'pass')} in one place and not in another mainly "
            "because each model leaves a different error to be judged against."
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
