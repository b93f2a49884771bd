"""Section 4: why the sums do not add up, and whether the order changes a conclusion."""

from math import isclose

from anova_report.analyse.ranking import largest_first
from anova_report.explain import numbers
from anova_report.explain.charts import Step, Waterfall
from anova_report.explain.document import (
    Block,
    Figure,
    Paragraph,
    Section,
)
from anova_report.explain.sections import orders, pairs, resamples, slopes
from anova_report.explain.sections.additivity import Case, case_of
from anova_report.explain.story import ABOUT_ADD_UP, Story
from anova_report.explain.words import joined, listing, sentence

_LISTED_ALONE = 4
_WATERFALL_STEPS = 7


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
            blocks.append(Paragraph("The model as a whole explains no more than chance could."))
        else:
            blocks += [_waterfall(story), *pairs.blocks(story), *orders.blocks(story)]
            blocks += slopes.blocks(story)
    blocks += resamples.blocks(story)
    question = "Which predictors overlap, by how much, and does the order change a conclusion?"
    return Section("overlap", title, question, tuple(blocks)) if blocks else None


def _each(story: Story, sums: dict[str, float]) -> str:
    """ "height lowers the error by 13.3 oz² and weight by 8.1"."""
    (name, first), *rest = sums.items()
    opening = f"{story.subject(name)} lowers the error by {story.drop(first, True)}"
    return listing([opening, *(f"{story.subject(n)} by {story.drop(s)}" for n, s in rest)])


def _alone(story: Story) -> str:
    shares, total = story.shares, story.error(story.results.overlap.sum_first, True)
    how = "alone (an interaction after its own parts)" if story.has_interactions else "alone"
    if len(shares) <= _LISTED_ALONE:
        return sentence(how, _each(story, {name: share.first for name, share in shares.items()}))
    who = f"{numbers.spelt(len(shares))} {'terms' if story.has_interactions else 'predictors'}"
    return sentence(f"each taken {how}", f"the {who} lower the error by {total} in all")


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
        against = f"{opening}, not {apart}"
        if len(overlap.shares) > _LISTED_ALONE:
            against = f"Together they lower it by only {together}"
        text = f"{against}{because or ', because they overlap'}. So {gap} was counted {twice}."
    elif case is Case.SUPPRESSION:
        text = (
            f"{opening}, which is {gap} more than their sum of {apart}{because}. This is called "
            "suppression: part of what one predictor tells is masked until another is allowed for."
        )
    elif case is Case.CANCELS:
        text = (
            f"{opening}, close to their sum of {apart}. That is not for want of overlap: some "
            "parts are counted twice, others appear only together, and the two nearly cancel."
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
    shared, total = model - overlap.sum_last, story.error(overlap.sum_last)
    gap, whole = story.gap(model, overlap.sum_last), story.error(model)
    if len(overlap.shares) == 2:
        each = _each(story, {name: share.last for name, share in story.shares.items()})
        fate = "credited to neither" if shared > 0 else "credited to both"
        return f"Entered last, {each}. That makes {total}: the same gap, now {fate}."
    if not story.error_scale.round(story.as_error(overlap.sum_last)):
        return f"Entered last, each adds next to nothing: the model’s {whole} is all shared."
    opening = f"Each entered last, they lower it by {total} in all."
    if total == whole:
        return opening
    fate = f"The other {gap} of the model’s {whole} is shared, and so is credited to none of them."
    if shared < 0:
        fate = (
            f"That is {gap} more than the model’s {whole}, because what appears only when "
            "predictors are together is credited to each of them."
        )
    if isclose(overlap.sum_first - model, shared, rel_tol=ABOUT_ADD_UP):
        return joined(opening, fate)
    why = "This gap need not match the first, except with just two predictors"
    if not story.has_interactions:
        why += ": a part that three share adds to the first gap twice, and to this one once"
    return joined(opening, fate, f"{why}.")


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
        shown = largest_first(shown, lambda share: share.first)[: _WATERFALL_STEPS - 1]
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
