"""Sums of squares in the units that the story of overlap is told in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale

# Squared units outside these sizes mean nothing to a reader.
_READABLE = (10, 10_000)


@dataclass(frozen=True)
class Amounts:
    """Drops in error where a reader can picture them, and else percentages of the variation."""

    story: Story

    @cached_property
    def in_percent(self) -> bool:
        results = self.story.results
        error = self.story.response.as_error(results.overall.ss_total)
        return results.outcome.function != "column" or not _READABLE[0] <= error < _READABLE[1]

    @property
    def unit(self) -> str:
        return "" if self.in_percent else self.story.words.squared_unit(self.story.response.key)

    def size(self, sum_sq: float) -> float:
        return (
            100 * self.story.fraction(sum_sq)
            if self.in_percent
            else self.story.response.as_error(sum_sq)
        )

    @cached_property
    def _scale(self) -> Scale:
        """Three digits of what the model explains."""
        whole = self.size(self.story.results.overall.ss_model)
        return Scale(min(3, Scale.of([whole], 3).decimals) if whole > 1e-3 else 3)

    def __call__(self, sum_sq: float) -> Number:
        if self.in_percent:
            return numbers.percent(self.story.fraction(sum_sq), self._scale.decimals)
        return self._scale(self.size(sum_sq))

    def closed(self, parts: Sequence[float], total: float) -> list[Number]:
        """Parts that add up to the total as they are printed."""
        rounded = self._scale.closed(list(map(self.size, parts)), self.size(total))
        return [
            replace(self(part), shown=round(shown, self._scale.decimals) + 0.0, bound="")
            for part, shown in zip(parts, rounded, strict=True)
        ]

    def summed(self, parts: Sequence[float]) -> Number:
        """The sum of the parts as each is printed."""
        shown = sum(self._scale.round(self.size(part)) for part in parts)
        return replace(self(sum(parts)), shown=round(shown, self._scale.decimals), bound="")

    @property
    def axis(self) -> str:
        say = self.story.say.overlap
        return say.axis(
            in_percent=self.in_percent, variation=self.story.response.variation, unit=self.unit
        )
