"""Which other predictors the change in a slope comes with."""

from typing import NamedTuple

from anova_report.analyse.adjustment import Carried, Move
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.records import Estimate
from anova_report.explain import numbers, phrases
from anova_report.explain.numbers import Scale
from anova_report.explain.story import Story
from anova_report.explain.words import joined, listing

# An adjustment "moves a finding" when it changes the effect by the first share,
# and "hardly moves" it when no predictor carries the second.
MOVED = 0.25
SLIGHT = 0.03


class Carrier(NamedTuple):
    label: str
    colour: int | None
    amount: float


def difference(move: Move) -> float:
    return (move.raw.estimate or 0) - (move.adjusted.estimate or 0)


def yardsticks(move: Move) -> tuple[Estimate, ...]:
    """What sets a move's rounding. In an exact fit the adjusted figure may be mere noise."""
    return (move.raw, move.adjusted) if move.adjusted.low is None else (move.adjusted,)


def scale_of(story: Story, move: Move) -> Scale:
    """For parts of the move, which for a logged outcome add up only as logs."""
    values = yardsticks(move)
    return Scale.for_estimates(values) if story.is_logged else phrases.scale_for(story, *values)


def has_moved(story: Story, move: Move) -> bool:
    scale = scale_of(story, move)
    return any(scale.round(each.amount) for each in carriers(story, move))


def _ranked(move: Move) -> list[Carried]:
    return largest_first(move.carried, lambda each: abs(each.amount.estimate or 0))


def carriers(story: Story, move: Move, most: int = 5) -> list[Carrier]:
    """The predictors that carry most, and then all the others as one."""
    listed = [
        Carrier(
            story.subject(each.term),
            story.colour(each.term),
            phrases.additive(story, each.amount.estimate or 0),
        )
        for each in _ranked(move)
    ]
    if len(listed) > most + 1:
        listed[most:] = [Carrier("the others", None, sum(each.amount for each in listed[most:]))]
    return listed


def adds_up(story: Story, move: Move, parts: list[Carrier]) -> bool:
    """Whether the printed parts, the printed change, and the printed figures' gap all agree."""
    scale = scale_of(story, move)
    raw, adjusted = (phrases.additive(story, v.estimate or 0) for v in (move.raw, move.adjusted))
    summed = sum(scale.round(each.amount) for each in parts)
    return scale(summed) == scale(raw - adjusted) == scale(scale.round(raw) - scale.round(adjusted))


def account(story: Story, move: Move) -> str:
    scale, listed = scale_of(story, move), carriers(story, move, 2)
    change = phrases.additive(story, difference(move))
    slight = SLIGHT * abs(phrases.additive(story, move.raw.estimate or 0))
    parts = [each for each in listed if scale.round(each.amount)]
    if not parts or max(abs(listed[0].amount), abs(change)) <= slight:
        return "The other predictors hardly move it."
    along = [each for each in parts if each.amount * change > 0]
    against = [each for each in parts if each not in along]
    if not along or not scale.round(change) or (against and abs(change) <= slight):
        return "The other predictors pull it both ways, and about cancel out."
    if story.is_logged:
        # Percentages do not add up, so the parts are only ranked.
        labels = [each.label for each in carriers(story, move) if each.amount * change > 0]
        return f"The {'largest part of the ' if parts[1:] else ''}change comes with {labels[0]}."
    total = phrases.size(story, scale(abs(change)))
    if not adds_up(story, move, parts):
        total = f"about {total}"
    product = _product(story, move, _ranked(move)[0])
    if len(parts) == 1:
        text = f"The change of {total} comes with {along[0].label}"
        return f"{text}: {product}." if product else f"{text}."
    text = f"The change of {total} is made up of {_amounts(story, along, scale)}"
    less = f"less {_amounts(story, against, scale)}" if against else ""
    return joined(story.sentence(text, less), story.sentence(product) if product else "")


def _amounts(story: Story, parts: list[Carrier], scale: Scale) -> str:
    return listing(
        [
            f"{phrases.size(story, scale(abs(each.amount)), repeat=True)} "
            f"{'with' if i else 'that comes with'} {each.label}"
            for i, each in enumerate(parts)
        ]
    )


def _product(story: Story, move: Move, carrier: Carried) -> str:
    """ "weight is 3.6 lb higher for each extra inch, and birthweight 0.074 oz higher per lb"."""
    finding, words = story.findings[carrier.term], story.words
    brings, slope = carrier.brings.estimate, carrier.slope.estimate
    name = finding.variables[0]
    plain = finding.terms == (name,) and [e.change.shape for e in finding.effects] == ["slope"]
    if not brings or not slope or not plain or words.is_date(name):
        return ""
    amount = words.amount(name, numbers.significant(abs(brings), 2), difference=True)
    each = phrases.size(story, numbers.significant(abs(phrases.additive(story, slope)), 2))
    return (
        f"{story.variable(name)} is {amount} {phrases.direction(brings)} "
        f"{phrases.across(story, move.change)}, and {story.compared} is {each} "
        f"{phrases.direction(slope)} for each {words.step(name, 1)} of that"
    )


def hidden_path(story: Story, move: Move) -> str:
    """The caution that adjusting can hide part of an effect, where it moved a finding."""
    raw, adjusted = move.raw, move.adjusted
    needed = (MOVED if raw.clear == adjusted.clear else SLIGHT) * abs(raw.estimate or 0)
    if not (raw.clear or adjusted.clear) or abs(difference(move)) < needed:
        return ""
    own = move.change.variable
    along = largest_first(move.carried, lambda each: (each.amount.estimate or 0) * difference(move))
    others = [name for name in story.findings[along[0].term].variables if name != own]
    if not others:
        return ""
    through = listing([story.variable(name) for name in others], joint="or")
    return (
        f"If {story.variable(own)} itself affects {through}, adjusting hides that part of its "
        "effect; the data cannot show whether it does."
    )
