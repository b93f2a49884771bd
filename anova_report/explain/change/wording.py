"""The names and roundings that page 1 and the section on what changed have in common."""

from dataclasses import dataclass
from functools import cached_property

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.comparison import Changes, Difference, Split
from anova_report.analyse.change.questions import Question
from anova_report.explain import numbers
from anova_report.explain.numbers import Scale
from anova_report.explain.story import Story
from anova_report.explain.words import Words, listing


@dataclass(frozen=True)
class ChangeWords:
    analysis: Analysis
    changes: Changes
    story: Story

    @cached_property
    def periods(self) -> tuple[str, str] | None:
        """The earlier period and this one, where they tell the runs apart."""
        earlier, now = self.changes.earlier.period, self.analysis.baseline.period
        return (earlier, now) if earlier and now and earlier != now else None

    @property
    def earlier(self) -> str:
        return self.periods[0] if self.periods else "the earlier run"

    @property
    def words(self) -> Words:
        return self.story.words

    @property
    def in_unit(self) -> str:
        unit = self.words.unit(self.story.outcome_key)
        return f" ({'percentage points' if unit == '%' else unit})" if unit else ""

    @property
    def mean(self) -> Difference:
        assert self.changes.mean is not None
        return self.changes.mean

    @cached_property
    def scale(self) -> Scale:
        """For the means and every part of their move."""
        move = self.mean.value
        reach = move.high - move.low if move.low is not None and move.high is not None else 0.0
        detail = reach / 2 or abs(move.estimate or 0.0)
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

    def level(self, mean: float | None) -> str:
        if mean is not None and self.words.is_date(self.story.outcome_key):
            return self.words.value(self.story.outcome_key, mean)
        return self.words.amount(self.story.outcome_key, self.scale(mean))

    def signed(self, size: float) -> str:
        return self.words.amount(
            self.story.outcome_key, self.scale(size, sign=True), difference=True
        )

    def names(self, columns: tuple[str, ...], most: int = 3) -> str:
        return listing([self.story.variable(name) for name in columns], most)

    def question(self, question: Question) -> str:
        words, change = self.words, question.change
        name = change.variable
        if change.shape == "slope":
            move = f"per {words.step(name, change.size or 1.0)}"
        elif change.shape == "ratio":
            more = numbers.percent((change.size or 1.0) - 1, 0)
            move = "per doubling" if change.size == 2 else f"per {more} more"
        elif change.shape == "range":
            move = f"from {words.value(name, change.start)} to {words.value(name, change.end)}"
        else:
            move = f"{words.value(name, change.end)} less {words.value(name, change.start)}"
        where = listing([words.group(*setting) for setting in question.at.items()])
        return f"{self.story.variable(name)}, {move}" + (f", for {where}" if where else "")

    def unseen(self, split: Split) -> str:
        """A sentence on the rows that the earlier model could not predict, if there are any."""
        if split.unseen == 0:
            return ""
        rows = self.words.rows(split.unseen) if split.unseen else f"a few {self.words.noun}"
        return (
            f"The earlier model has no prediction for {rows} unlike any that it saw, "
            f"so {'that one counts' if split.unseen == 1 else 'they count'} in the rest."
        )

    def beyond(self, split: Split) -> str:
        if not split.beyond:
            return ""
        return (
            f"The split extends the earlier model to values of {self.names(split.beyond)} "
            "outside the range that it was fitted on."
        )

    def basis(self) -> str:
        """A sentence on what the flags rest on."""
        changes = self.changes
        if not changes.same_errors:
            return "Nothing is tested, because the runs used different kinds of standard error."
        if not changes.comparisons:
            return "Nothing is tested, because no difference has a usable standard error."
        count = changes.comparisons
        allows = f"allows for {count:,} comparisons and " if count > 1 else ""
        return f"This {allows}takes the two samples as independent."
