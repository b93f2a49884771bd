"""What changed since an earlier run: a paragraph for page 1, and a section of tables."""

from collections.abc import Iterator
from dataclasses import replace

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.baseline import Baseline
from anova_report.analyse.change.comparison import Changes, Difference, Split
from anova_report.analyse.change.questions import MOST_QUESTIONS
from anova_report.analyse.change.stored_model import MOST_COVARIED
from anova_report.explain.document import Block, Paragraph, Row, Section, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import Items, row
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale, percent
from anova_report.explain.wording.words import joined

_MOST_EFFECTS = 30


def findings(story: Story, analysis: Analysis) -> list[Paragraph]:
    """The paragraphs that lead page 1. There are none unless the job compares."""
    say, changes = story.say.change, analysis.change
    if changes is None:
        return [say.as_paragraph("no_earlier", "small")] if analysis.options.compare else []
    now = analysis.baseline
    if changes.reason:
        facts = {"changes": changes, "now": now, "periods": _periods(changes, now)}
        return [say.as_paragraph("no_comparison", "alert", **facts)]
    compared = _Compared(story, changes, now)
    lead = say.since_lead(periods=compared.periods)
    return [Paragraph(joined(*compared.sentences()), lead, "finding")]


def section(story: Story, analysis: Analysis) -> Section | None:
    """None where there is no comparison. Page 1 says why."""
    if (changes := analysis.change) is None or changes.reason:
        return None
    compared = _Compared(story, changes, analysis.baseline)
    return story.say.change.as_section(compared.blocks(), periods=compared.periods)


def _periods(changes: Changes, now: Baseline) -> tuple[str, str] | None:
    """The earlier period and this one, where they tell the runs apart."""
    earlier = changes.earlier.period
    return (earlier, now.period) if earlier and now.period and earlier != now.period else None


class _Compared:
    """The mean's move and its parts, rounded alike for the sentences and for the tables."""

    def __init__(self, story: Story, changes: Changes, now: Baseline) -> None:
        assert changes.mean is not None
        self.story, self.say, self.changes, self.now = story, story.say.change, changes, now
        self.mean, self.periods = changes.mean, _periods(changes, now)
        detail = _reach(self.mean) or abs(self.mean.value.estimate or 0.0)
        self.scale = Scale.of([self.mean.earlier, self.mean.now], 3, detail)
        # The same digits for a rate, as percentage points.
        self.points = Scale(max(0, self.scale.decimals - 2))
        self.move = self.scale.between(self.mean.earlier or 0.0, self.mean.now or 0.0)

    def sentences(self) -> Iterator[str]:
        say, changes, mean = self.say, self.changes, self.mean
        earlier, now = self._level(mean.earlier), self._level(mean.now)
        yield say.mean_moved(earlier=earlier, now=now, move=self._spoken(mean, self.move))
        if changes.split:
            yield from self._split(changes.split)
        if moved := [e.question.change.variable for e in changes.effects if e.difference.flagged]:
            yield say.effects_changed(predictors=list(dict.fromkeys(moved)))
        if not changes.comparisons:
            yield say.untested(changes=changes)

    def _split(self, split: Split) -> Iterator[str]:
        say, now = self.say, self.now
        if split.unseen == now.rows:
            renewed = (c for c in self.changes.levels if len(c.new) == len(now.levels[c.column]))
            yield say.all_new(predictors=[each.column for each in renewed])
            return
        expected, rest, sizes = self._parts(split)
        every = [each.name for each in self.story.results.columns if each.role == "predictor"]
        if split.predictors.flagged:
            # The group that moves the mean furthest in the direction of them all.
            ranked = sorted(zip(sizes, split.groups, strict=True), key=lambda e: -e[0] * expected)
            chief = [n for _, top in ranked[:1] if top.difference.flagged for n in top.columns]
            move = self._spoken(split.predictors, expected)
            yield say.expected(move=move, predictors=every, chief=chief)
        if split.predictors.flagged or split.rest.flagged:
            yield say.like_for_like(move=self._spoken(split.rest, rest), predictors=every)
        yield say.unseen(split=split)

    def _parts(self, split: Split) -> tuple[float, float, list[float]]:
        """The predictors' part, the rest, and the groups' parts, rounded so that they add up."""
        sizes = [each.value.estimate or 0.0 for each in (split.predictors, split.rest)]
        expected, rest = self.scale.closed(sizes, self.move)
        groups = [group.difference.value.estimate or 0.0 for group in split.groups]
        return expected, rest, self.scale.closed(groups, expected) if groups else []

    def _level(self, mean: float | None) -> str:
        story, key = self.story, self.story.response.key
        if mean is not None and story.words.is_date(key):
            return story.words.value(key, mean)
        if story.response.is_binary:
            return story.write(percent(mean, self.points.decimals))
        return story.words.amount(key, self.scale(mean))

    def _spoken(self, difference: Difference, rounded: float) -> phrases.Gap:
        """A move for a sentence. Its parts add up as `rounded`, unless they are ratios."""
        story, value, scale = self.story, difference.value, None
        if not story.response.is_logged:
            value = replace(value, estimate=rounded)
            scale = self.points if story.response.is_binary else self.scale
        return replace(phrases.gap(story, value, scale), clear=difference.flagged)

    def blocks(self) -> Iterator[Block]:
        say, changes, words = self.say, self.changes, self.story.words
        yield say.as_paragraph("opening", changes=changes)
        yield say.as_table("change-mean", self._mean_rows(), changes=changes, most=MOST_COVARIED)
        yield say.as_table("change-fit", self._fit_rows(), periods=self.periods)
        if changes.effects:
            yield self._effects_table()
        for each in changes.levels:
            new, lost = (
                [words.say.words.quoted(words.level(each.column, level)) for level in levels]
                for levels in (each.new, each.lost)
            )
            yield say.as_paragraph("levels", column=each.column, new=new, lost=lost)

    def _judged(self, each: Difference, scale: Scale, rounded: float) -> Items:
        value = each.value
        change = scale.shown_as(value.estimate, None if value.estimate is None else rounded, True)
        return change, scale(value.low), scale(value.high), self.say.verdict(difference=each)

    def _mean_rows(self) -> Iterator[Row]:
        first, last, whole = self.say.each("mean_rows")
        if split := self.changes.split:
            expected, rest, sizes = self._parts(split)
            yield row(first, *self._judged(split.predictors, self.scale, expected))
            for group, size in zip(split.groups, sizes, strict=True):
                label = self.say.group_part(predictors=group.columns)
                yield row(label, *self._judged(group.difference, self.scale, size))
            yield row(last, *self._judged(split.rest, self.scale, rest))
        yield row(whole, *self._judged(self.mean, self.scale, self.move), total=True)

    def _fit_rows(self) -> Iterator[Items]:
        changes, earlier, now = self.changes, self.changes.earlier, self.now
        used, dropped, r_squared = self.say.each("fit_rows")
        for label, old, new in (
            (used, earlier.rows, now.rows),
            (dropped, earlier.dropped, now.dropped),
        ):
            yield label, old, new, Scale(0)(new - old, sign=True)
        assert changes.r_squared is not None
        yield r_squared, *_shares(changes.r_squared)
        for share in changes.shares if len(changes.shares) > 1 else ():
            yield self.say.share_of(variables=share.variables), *_shares(share.difference)

    def _effects_table(self) -> Table:
        effects, rows = self.changes.effects, []
        shown = [e for i, e in enumerate(effects) if i < _MOST_EFFECTS or e.difference.flagged]
        for effect in shown:
            label, each = phrases.question(self.story, effect.question), effect.difference
            scale = Scale.of([each.earlier, each.now], 2 if _reach(each) else 3, _reach(each))
            judged = self._judged(each, scale, scale.between(each.earlier or 0.0, each.now or 0.0))
            rows.append((label, scale(each.earlier), scale(each.now), *judged))
        return self.say.as_table(
            "change-effects",
            rows,
            changes=self.changes,
            periods=self.periods,
            unknown=any(each.difference.value.estimate is None for each in shown),
            left_out=len(effects) - len(shown),
            kept=MOST_QUESTIONS,
        )


def _shares(difference: Difference) -> Items:
    scale, earlier, now = Scale(1), difference.earlier, difference.now
    change = (
        scale(None) if earlier is None or now is None else scale.change(100 * earlier, 100 * now)
    )
    return percent(earlier), percent(now), change


def _reach(difference: Difference) -> float:
    """Half the width of its interval, or zero."""
    value = difference.value
    return 0.0 if value.low is None or value.high is None else (value.high - value.low) / 2
