"""An effect in words: its size, its interval, the move it refers to and what was held fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from anova_report.analyse.effects import Effect
from anova_report.analyse.records import Estimate
from anova_report.analyse.variables import Change, Value
from anova_report.explain.numbers import Scale
from anova_report.explain.story import Story
from anova_report.explain.words import listing

OTHERS = "allowing for the other predictors"
NOT_CLEAR = "not clear from these data"
_LARGEST_EXPONENT = 50


def additive(story: Story, value: float) -> float:
    """A figure on the scale where parts add up: for a 0/1 outcome, in percentage points."""
    return 100 * value if story.is_binary else value


def shown(story: Story, value: Estimate) -> Estimate:
    """A difference as it is spoken of: for a logged outcome, as a percentage."""
    base = story.results.response.log_base

    def spoken(end: float | None) -> float | None:
        if end is None:
            return None
        return 100 * (base ** min(end, _LARGEST_EXPONENT) - 1) if base else additive(story, end)

    estimate, low, high = map(spoken, (value.estimate, value.low, value.high))
    return replace(value, estimate=estimate, low=low, high=high, std_error=None)


def scale_for(story: Story, *values: Estimate) -> Scale:
    return Scale.for_estimates(shown(story, value) for value in values)


def difference_head(story: Story) -> str:
    unit = "%" if story.is_logged else story.words.unit(story.outcome_key)
    if story.is_binary or (unit == "%" and not story.is_logged):
        unit = "% points"
    return f"Difference ({unit})" if unit else "Difference"


def size(story: Story, text: str, repeat: bool = False) -> str:
    """A difference with its unit, which is left out when it would only `repeat`."""
    if story.is_logged:
        return f"{text}%"
    if repeat:
        return story.words.bare(story.outcome_key, text)
    if story.is_binary:
        return f"{text} percentage points"
    return story.words.amount(story.outcome_key, text, difference=True)


def direction(amount: float) -> str:
    return "lower" if amount < 0 else "higher"


def _signed(story: Story, amount: float, scale: Scale, repeat: bool = False) -> str:
    scale = scale.showing(amount)
    if not scale.round(amount):
        return f"no {direction(amount)}"
    return f"{size(story, scale(abs(amount)), repeat)} {direction(amount)}"


def shift(story: Story, value: Estimate, scale: Scale | None = None) -> str:
    """ "1.17 oz higher"."""
    return _signed(story, shown(story, value).estimate or 0.0, scale or scale_for(story, value))


def interval(
    story: Story, value: Estimate, scale: Scale | None = None, named: bool = True, aside: str = ""
) -> str:
    """ " (95% interval 0.73 to 1.61)", in the direction that `shift` gave, then any `aside`."""
    spoken, scale = shown(story, value), scale or scale_for(story, value)
    if spoken.low is None or spoken.high is None:
        return f" ({aside})" if aside else ""
    ends = [spoken.low, spoken.high]
    if spoken.low < 0 < spoken.high:
        low, high = (_signed(story, end, scale, repeat=True) for end in ends)
    else:
        low, high = (size(story, scale.showing(end)(end), True) for end in sorted(map(abs, ends)))
    span = f"95% interval {low} to {high}" if named else f"{low} to {high}"
    return f" ({span}; {aside})" if aside else f" ({span})"


def _ends(story: Story, change: Change) -> tuple[str, str]:
    """Where a change between two groups or two values ends, and where it starts."""
    name, words = change.variable, story.words
    if change.shape == "levels":
        return words.group(name, change.end), words.group(name, change.start)
    end, start = words.value(name, change.end), words.value(name, change.start, repeat=True)
    if rest := _after_unit(story, name):
        return f"{end} {rest}", start
    return f"{story.variable(name)} of {end}", start


def _after_unit(story: Story, name: str) -> str:
    """The rest of a label that starts with its own unit, as "years of service" does."""
    label, unit = story.variable(name), story.words.unit(name)
    return label.removeprefix(f"{unit} ") if unit and label.startswith(f"{unit} ") else ""


def move(story: Story, change: Change) -> str:
    """ "each extra inch of height", or "smokers against non-smokers"."""
    if change.shape in ("levels", "range"):
        return " against ".join(_ends(story, change))
    name, factor = change.variable, change.size or 1.0
    label = story.variable(name)
    if change.shape == "ratio":
        step = "doubling of" if factor == 2 else f"{factor - 1:.0%} rise in"
        return f"each {step} {label}"
    step = story.words.step(name, factor)
    if story.words.is_date(name):
        says_little = label.lower() in ("date", "day", "time")
        return f"each {step} later" if says_little else f"each {step} later in {label}"
    return f"each extra {step} {_after_unit(story, name) or f'of {label}'}"


def across(story: Story, change: Change) -> str:
    """ "for smokers than for non-smokers", to follow "higher" or "lower"."""
    if change.shape == "levels":
        return "for {} than for {}".format(*_ends(story, change))
    if change.shape == "range":
        return "at {} than at {}".format(*_ends(story, change))
    return f"for {move(story, change)}"


def claim(story: Story, effect: Effect, scale: Scale | None = None, aside: str = "") -> str:
    """A clause that gives an effect and its interval."""
    change, value = effect.change, effect.value
    amount, span = shift(story, value, scale), interval(story, value, scale, aside=aside)
    # Without a unit, "goes with 3 higher score" does not read as English.
    has_unit = story.is_logged or bool(story.words.unit(story.outcome_key))
    if change.shape in ("slope", "ratio") and has_unit and not story.is_binary:
        return f"{move(story, change)} goes with {amount} {story.compared}{span}"
    return f"{story.compared} is {amount} {across(story, change)}{span}"


def group_sizes(story: Story, change: Change) -> str:
    if change.shape != "levels":
        return ""
    rows = {mean.level: mean.raw.rows or 0 for mean in story.means[change.variable].means}
    return story.words.sizes(rows[str(change.end)], rows[str(change.start)])


def holding(story: Story, names: Sequence[str], most: int = 3) -> str:
    """ "at the same weight", "allowing for weight and smoking", or nothing."""
    held = [story.findings[name].variables for name in names]
    if len(held) > most or any(len(variables) > 1 for variables in held):
        return OTHERS
    varying = [name for (name,) in held if name not in story.constants]
    labels = listing([story.variable(name) for name in varying])
    if not labels:
        return ""
    # Nobody says "at the same smoking" or "at the same mother's height".
    measured = story.means.keys().isdisjoint(varying) and set("’'").isdisjoint(labels)
    return f"at the same {labels}" if measured else f"allowing for {labels}"


def where(story: Story, at: Mapping[str, Value]) -> str:
    """ "among smokers", or "where soil is “clay” and depth is 5 cm"."""
    words, clauses = story.words, []
    for name, value in at.items():
        text = words.value(name, value)
        if len(at) == 1 and words.is_named(name, value):
            return f"among {text}"
        clauses.append(
            f"{story.variable(name)} is {f'“{text}”' if isinstance(value, str) else text}"
        )
    return f"where {listing(clauses)}"
