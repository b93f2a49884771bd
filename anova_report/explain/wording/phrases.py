"""The facts of an effect, as the macros of text/words.jinja take them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from anova_report.analyse.change.questions import Question
from anova_report.analyse.described.variables import Change, Shape, Value
from anova_report.analyse.estimates.effects import Effect
from anova_report.analyse.records import Estimate
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.outcome_words import LARGEST_EXPONENT, GapKind

# A rise of this many per cent is easier to picture as a multiple.
_A_MULTIPLE = 400


@dataclass(frozen=True)
class Gap:
    """A difference in the outcome. `near` and `far` are the sizes of its interval's ends."""

    estimate: Number
    kind: GapKind
    unit: str
    clear: bool
    p: Number
    low: Number | None = None
    high: Number | None = None
    near: Number | None = None
    far: Number | None = None
    spans_zero: bool = False
    times: Number | None = None


@dataclass(frozen=True)
class Span:
    """What a difference is across: from `start` to `end`, or any step of this `size`.

    The ends are `vague` if they mean nothing without the label.
    """

    shape: Shape
    label: str
    unit: str
    is_date: bool
    size: Number
    start: str
    end: str
    vague: bool


def as_spoken(story: Story, difference: float) -> float:
    """For a logged outcome a percentage, and for a rate percentage points."""
    if story.response.is_logged and (base := story.results.response.log_base):
        return float(100 * (base ** min(difference, LARGEST_EXPONENT) - 1))
    return 100 * difference if story.response.is_binary else difference


def shown(story: Story, value: Estimate) -> Estimate:
    ends = (value.estimate, value.low, value.high)
    estimate, low, high = (None if each is None else as_spoken(story, each) for each in ends)
    return replace(value, estimate=estimate, low=low, high=high, std_error=None)


def estimate(story: Story, value: Estimate, scale: Scale) -> Number | str:
    return story.say.words.not_estimable() if value.estimate is None else scale(value.estimate)


def tested(story: Story, value: Estimate, scale: Scale) -> tuple[Number | str, ...]:
    """For the columns "Estimate | 95% interval [from | to] | p"."""
    ends = scale(value.low), scale(value.high)
    return estimate(story, value, scale), *ends, numbers.p_value(value.p_value)


def scale_for(story: Story, *values: Estimate) -> Scale:
    return Scale.for_estimates(shown(story, value) for value in values)


def gap(story: Story, value: Estimate, scale: Scale | None = None) -> Gap:
    spoken, rounding = shown(story, value), scale or scale_for(story, value)

    def number(amount: float) -> Number:
        return rounding.showing(amount)(amount)

    response, p = story.response, numbers.p_value(value.p_value)
    bare = Gap(number(spoken.estimate or 0.0), response.kind, response.unit, value.clear, p)
    if bare.kind == "percent" and (rise := spoken.estimate or 0.0) >= _A_MULTIPLE:
        bare = replace(bare, times=numbers.significant(1 + rise / 100, 2))
    if spoken.low is None or spoken.high is None:
        return bare
    near, far = map(number, sorted((abs(spoken.low), abs(spoken.high))))
    low, high = number(spoken.low), number(spoken.high)
    return replace(
        bare, low=low, high=high, near=near, far=far, spans_zero=spoken.low < 0 < spoken.high
    )


def span(story: Story, change: Change) -> Span:
    name, words = change.variable, story.words
    label = story.naming.variable(name)
    start, end = (words.bare_value(name, value) for value in (change.start, change.end))
    size, vague = numbers.exact(change.size or 1.0), words.is_vague(name, change.end)
    return Span(change.shape, label, words.unit(name), words.is_date(name), size, start, end, vague)


def sized(story: Story, effect: Effect) -> tuple[Gap, Span]:
    return gap(story, effect.value), span(story, effect.change)


def move(story: Story, change: Change) -> str:
    """ "each extra inch of height", or "smokers against non-smokers"."""
    return story.say.words.step(span(story, change))


def question(story: Story, asked: Question) -> str:
    """ "Height, per inch", for an effect that is compared with earlier runs."""
    words, change = story.words, asked.change
    start, end = (words.value(change.variable, each) for each in (change.start, change.end))
    where = [words.group(*setting) for setting in asked.at.items()]
    return story.say.change.effect(step=span(story, change), start=start, end=end, where=where)


def group_sizes(story: Story, change: Change) -> str:
    if change.shape != "levels":
        return ""
    rows = {mean.level: mean.raw.rows or 0 for mean in story.means[change.variable].means}
    return story.say.words.group_sizes(
        rows[str(change.end)], rows[str(change.start)], story.words.noun
    )


def holding(story: Story, names: Sequence[str], most: int = 3) -> str:
    """ "at the same weight", "allowing for weight and smoking", or nothing."""
    held = [story.findings[name].variables for name in names]
    if len(held) > most or any(len(variables) > 1 for variables in held):
        return story.say.words.holding_others()
    varying = [name for (name,) in held if name not in story.constants]
    labels = list(map(story.naming.variable, varying))
    measured = story.means.keys().isdisjoint(varying)
    return story.say.words.holding(labels, measured) if labels else ""


def where(story: Story, at: Mapping[str, Value]) -> str:
    """ "among smokers", or "where soil is “clay” and depth is 5 cm"."""
    words, say, settings = story.words, story.say.words, []
    for name, value in at.items():
        text = words.value(name, value)
        if len(at) == 1 and words.is_named(name, value):
            return say.among(text)
        settings.append((story.naming.variable(name), words.bare_value(name, value)))
    return say.where(settings)
