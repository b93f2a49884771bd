"""Who overlaps with whom: the pairs and sets that matter, and the association behind each."""

from collections.abc import Iterator

from anova_report.analyse.association import Association, Imbalance
from anova_report.analyse.commonality import CommonPart
from anova_report.analyse.overlap import Pair
from anova_report.analyse.ranking import largest_first
from anova_report.explain import cells, numbers, phrases
from anova_report.explain.document import Block, Cell, Head, Heading, Paragraph, Row, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.sections.additivity import Case, case_of
from anova_report.explain.story import ABOUT_ADD_UP, Story
from anova_report.explain.words import joined

# An association under this is "almost none".
WEAK = 0.1
_TOLD_PAIRS = 3
_LISTED_SHARED = 7
_LISTED_UNIQUE = 5
_SYMBOLS = {"r": "r", "eta": "η", "v": "V", "canonical": "ρ"}
_MEASURES = {
    "r": "r is the correlation",
    "eta": "η is the correlation ratio, for a number and groups",
    "v": "V is Cramér’s measure of unequal cell counts",
    "canonical": "ρ is the largest canonical correlation",
}


def blocks(story: Story) -> Iterator[Block]:
    overlap = story.results.overlap
    if not overlap.pairs:
        return
    if len(overlap.shares) > 2:
        yield Heading("Who overlaps with whom")
        large = [pair for pair in overlap.pairs if _matters(story, pair)]
        few = len(overlap.pairs) <= _TOLD_PAIRS and case_of(story) is not Case.ADDS_UP
        told = overlap.pairs if few else large or overlap.pairs[:1]
        yield from (Paragraph(_pair(story, pair)) for pair in told[:_TOLD_PAIRS])
        yield from (Paragraph(text) for text in [_larger_set(story)] if text)
    yield _table(story)


def _gap(pair: Pair) -> float:
    return sum(pair.alone) - pair.together


def _adds_up(pair: Pair) -> bool:
    return abs(_gap(pair)) <= ABOUT_ADD_UP * pair.together


def _matters(story: Story, pair: Pair) -> bool:
    size = max(abs(_gap(pair)), abs(pair.common or 0))
    return size >= ABOUT_ADD_UP * story.results.overall.ss_model


def reason(story: Story, pair: Pair) -> str:
    """ ", because taller mothers are heavier", or ", although…" where they add up all the same."""
    weak = abs(pair.association.plain or 0) < WEAK
    link = "although" if _adds_up(pair) and not weak else "because"
    return f", {link} {_relation(story, pair, weak and _adds_up(pair))}"


def _measure(story: Story, association: Association, value: float | None) -> str:
    symbol = _SYMBOLS[association.measure] if story.results.overall.centred else "cosine"
    return f"{symbol} = {numbers.correlation(value)}"


def _relation(story: Story, pair: Pair, slight: bool) -> str:
    association = pair.association
    if association.plain is None:
        return "one of them does not vary"
    measure = _measure(story, association, association.plain)
    if not story.results.overall.centred:
        return (
            "measured from zero they point "
            f"{'quite different ways' if slight else 'partly the same way'} ({measure})"
        )
    imbalance = association.imbalance
    if imbalance and imbalance.low.estimate is not None and imbalance.high.estimate is not None:
        return f"{_groups(story, imbalance, slight)} ({measure})"
    if slight:
        return f"they are almost unrelated ({measure})"
    if abs(association.plain) < WEAK:
        return f"they are slightly related ({measure})"
    variables = (name for term in pair.terms for name in story.findings[term].variables)
    if association.measure != "r" or any(name in story.means for name in variables):
        return f"each partly predicts the other ({measure})"
    if association.plain > 0:
        return f"the two tend to rise together ({measure})"
    return f"one tends to fall as the other rises ({measure})"


def _groups(story: Story, imbalance: Imbalance, slight: bool) -> str:
    words, label = story.words, story.variable(imbalance.of)
    high, low = (words.group(imbalance.by, v) for v in (imbalance.high_level, imbalance.low_level))
    values = (imbalance.high.estimate or 0.0, imbalance.low.estimate or 0.0)
    if imbalance.level is not None:
        if slight:
            return (
                f"the groups of {label} are mixed about evenly across "
                f"{story.variable(imbalance.by)}"
            )
        return f"the cell counts are unequal: {_shares(story, imbalance, imbalance.level)}"
    if slight:
        two = len(story.means[imbalance.by].means) == 2
        among = (
            f"for {high} and {low}" if two else f"in every group of {story.variable(imbalance.by)}"
        )
        return f"{label} is about the same {among}"
    if words.is_date(imbalance.of):
        return f"{label} tends to be later for {high} than for {low}"
    scale = Scale.of(values, 3, values[0] - values[1])
    first, second = (
        words.amount(imbalance.of, scale(values[0])),
        words.bare(imbalance.of, scale(values[1])),
    )
    return f"{label} averages {first} for {high} but {second} for {low}"


def _shares(story: Story, imbalance: Imbalance, level: str) -> str:
    """ "men account for 93% of the rows among professors but 84% among lecturers"."""
    high, low = (numbers.percent(v.estimate, 0) for v in (imbalance.high, imbalance.low))
    first, second = (
        phrases.where(story, {imbalance.by: v}) for v in (imbalance.high_level, imbalance.low_level)
    )
    name = story.words.level(imbalance.of, level)
    if story.words.is_named(imbalance.of, level):
        return f"{name} account for {high} of the rows {first} but {low} {second}"
    label = story.variable(imbalance.of)
    return f"{label} is “{name}” in {high} of {story.words.noun} {first} but in {low} {second}"


def _pair(story: Story, pair: Pair) -> str:
    named = zip(pair.terms, pair.alone, strict=True)
    a, b = (f"{story.subject(name)} ({story.error(sum_sq)})" for name, sum_sq in named)
    gap, size = _gap(pair), story.gap(sum(pair.alone), pair.together)
    against = f"{size} {'less' if gap > 0 else 'more'} than their sum"
    steady = _adds_up(pair) and abs(gap) <= 0.1 * min(pair.alone)
    if _adds_up(pair):
        near = steady and abs(gap) <= 0.02 * pair.together
        against = "almost exactly their sum" if near else "close to their sum"
    text = story.sentence(
        f"{a} and {b} lower the error by {story.drop(pair.together)} together",
        against + reason(story, pair),
    )
    small = ABOUT_ADD_UP * story.results.overall.ss_model
    if pair.common is not None and abs(pair.common - gap) >= small:
        return joined(text, _given_others(story, pair))
    return joined(text, "Their order hardly matters." if steady else "")


def _given_others(story: Story, pair: Pair) -> str:
    association, common = pair.association, pair.common or 0
    shared = f"they share {story.drop(common)}"
    if story.error_scale.round(story.as_error(common)) < 0:
        shared = f"they explain {story.error(-common)} more together than apart"
    if association.given_others is not None:
        shared += f" ({_measure(story, association, association.given_others)})"
    return f"Once the others are allowed for, {shared}."


def _larger_set(story: Story) -> str:
    sets = [part for part in story.results.overlap.commonality.parts if len(part.terms) > 2]
    part = next(iter(largest_first(sets, lambda each: abs(each.sum_sq))), None)
    if part is None or abs(part.sum_sq) < ABOUT_ADD_UP * story.results.overall.ss_model:
        return ""
    meaning = (
        "any one of them could explain it"
        if part.sum_sq > 0
        else "it is negative, so they partly mask each other"
    )
    return (
        f"The largest part common to three or more is {story.error(part.sum_sq, True)}, "
        f"for {story.subjects(part.terms, 5)}: {meaning}."
    )


def _table(story: Story) -> Table:
    common = story.results.overlap.commonality
    associations = {pair.terms: pair.association for pair in story.results.overlap.pairs}
    unique = [part for part in common.parts if len(part.terms) == 1]
    shared = largest_first((p for p in common.parts if len(p.terms) > 1), lambda p: abs(p.sum_sq))
    several = len(unique) > 2

    def row(label: Cell, sum_sq: float, part: CommonPart | None = None, total: bool = False) -> Row:
        measures = [cells.BLANK] * 2
        if (
            part
            and len(part.terms) == 2
            and (found := associations.get((part.terms[0], part.terms[1])))
        ):
            values = (found.plain, found.given_others)
            measures = [
                Cell(_measure(story, found, v), v) if v is not None else Cell("–") for v in values
            ]
        figures = (
            story.error_cell(sum_sq),
            cells.share(story.fraction(sum_sq)),
            *measures[: 1 + several],
        )
        return Row((label, *figures), "total" if total else "body")

    rows = [
        row(Cell(f"Only {story.subject(p.terms[0])}", colour=story.colour(p.terms[0])), p.sum_sq)
        for p in unique
    ]
    if len(unique) > _LISTED_UNIQUE:
        rows = [
            row(Cell(f"Unique to each of the {len(unique)}, in all"), sum(p.sum_sq for p in unique))
        ]
    rows += [
        row(Cell(f"Shared by {story.subjects(p.terms, 4)}"), p.sum_sq, p)
        for p in shared[:_LISTED_SHARED]
    ]
    if shared[_LISTED_SHARED:] or common.rest:
        rest = common.rest + sum(part.sum_sq for part in shared[_LISTED_SHARED:])
        rows.append(row(Cell("All other shared parts"), rest))
    whole = (
        "All together" if len(unique) == len(story.shares) else "All together, without interactions"
    )
    rows.append(row(Cell(whole), common.total, total=True))
    heads = [cells.label_head("Part"), Head(story.in_error_units("Drop in error")), Head("Share")]
    group = "Association" if several else ""
    heads += [
        Head(text, group=group)
        for text in (("Plain", "Given the others") if several else ("Association",))
    ]
    return Table(
        "commonality",
        "What the predictors explain, split into unique and shared (commonality) parts.",
        tuple(heads),
        tuple(rows),
        _notes(story, shared[:_LISTED_SHARED]),
    )


def _notes(story: Story, shared: list[CommonPart]) -> tuple[str, ...]:
    listed = {part.terms for part in shared}
    pairs = [pair for pair in story.results.overlap.pairs if pair.terms in listed]
    measures = list(dict.fromkeys(_MEASURES[pair.association.measure] for pair in pairs))
    negative = any(story.error(part.sum_sq).startswith("−") for part in shared)
    notes = (
        "A negative part means that those predictors explain more together than apart."
        if negative
        else "",
        f"Here {'; '.join(measures)}." if measures and story.results.overall.centred else "",
        "Figures are rounded separately.",
    )
    return (joined(*notes),)
