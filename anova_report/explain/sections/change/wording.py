"""The names and roundings that page 1 and the section on what changed have in common."""

from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse.change.baseline import Baseline
from anova_report.analyse.change.comparison import Changes, Difference, Split
from anova_report.analyse.change.questions import Question
from anova_report.explain.story import Story
from anova_report.explain.templating.sentences import MacroFile
from anova_report.explain.wording import numbers, phrases
from anova_report.explain.wording.numbers import Scale


@dataclass(frozen=True)
class ChangeWords:
    now: Baseline
    changes: Changes
    story: Story

    @property
    def say(self) -> MacroFile:
        return self.story.say.change

    @cached_property
    def periods(self) -> tuple[str, str] | None:
        """The earlier period and this one, where they tell the runs apart."""
        earlier, now = self.changes.earlier.period, self.now.period
        return (earlier, now) if earlier and now and earlier != now else None

    @property
    def earlier(self) -> str:
        return self.periods[0] if self.periods else self.say.earlier_run()

    @property
    def mean(self) -> Difference:
        assert self.changes.mean is not None
        return self.changes.mean

    @cached_property
    def scale(self) -> Scale:
        """For the means and every part of their move."""
        detail = reach(self.mean) or abs(self.mean.value.estimate or 0.0)
        return Scale.of([self.mean.earlier, self.mean.now], 3, detail)

    @property
    def move(self) -> float:
        """The difference of the means as they are shown, which a reader will check."""
        return self.scale.round(self.mean.now or 0.0) - self.scale.round(self.mean.earlier or 0.0)

    def parts(self, split: Split) -> tuple[float, float, list[float]]:
        """The predictors' part, the rest, and the groups' parts, rounded so that they add up."""
        sizes = [each.value.estimate or 0.0 for each in (split.predictors, split.rest)]
        predictors, rest = self.scale.closed(sizes, self.move)
        groups = [group.difference.value.estimate or 0.0 for group in split.groups]
        return predictors, rest, self.scale.closed(groups, predictors) if groups else []

    @property
    def _points(self) -> Scale:
        """The same digits for a rate, as percentage points."""
        return Scale(max(0, self.scale.decimals - 2))

    def level(self, mean: float | None) -> str:
        story, key = self.story, self.story.response.key
        if mean is not None and story.words.is_date(key):
            return story.words.value(key, mean)
        if story.response.is_binary:
            return story.write(numbers.percent(mean, self._points.decimals))
        return story.words.amount(key, self.scale(mean))

    def spoken(self, difference: Difference, rounded: float) -> phrases.Gap:
        """A move for a sentence. Its parts add up as `rounded`, unless they are ratios."""
        story, value = self.story, difference.value
        if story.response.is_logged:
            return replace(phrases.gap(story, value), clear=difference.flagged)
        scale = self._points if story.response.is_binary else self.scale
        gap = phrases.gap(story, replace(value, estimate=rounded), scale)
        return replace(gap, clear=difference.flagged)

    def unseen(self, split: Split) -> str:
        """On the rows that the earlier model could not predict, if there are any."""
        words = self.story.words
        rows = words.rows(split.unseen) if split.unseen else ""
        return "" if split.unseen == 0 else self.say.unseen(rows=rows, noun=words.noun)

    def untested(self) -> str:
        return self.say.untested(same_errors=self.changes.same_errors)


def question_label(story: Story, question: Question) -> str:
    words, change, name = story.words, question.change, question.change.variable
    return story.say.change.effect(
        label=story.naming.variable(name),
        shape=change.shape,
        size=numbers.exact(change.size or 1.0),
        step=words.step(name, change.size or 1.0),
        start=words.value(name, change.start),
        end=words.value(name, change.end),
        where=[words.group(*setting) for setting in question.at.items()],
    )


def reach(difference: Difference) -> float:
    """Half the width of its interval, or zero."""
    value = difference.value
    return 0.0 if value.low is None or value.high is None else (value.high - value.low) / 2
