"""The section on what changed: the mean's move, rows and fit, slopes, and levels."""

from collections.abc import Iterator

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.comparison import Difference, EffectChange, Split
from anova_report.analyse.change.questions import MOST_QUESTIONS
from anova_report.analyse.change.stored_model import MOST_COVARIED
from anova_report.explain.document import Block, Cell, Head, Paragraph, Row, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import Heads, row, table, under
from anova_report.explain.sections.change.wording import ChangeWords, question_label, reach
from anova_report.explain.story import Story
from anova_report.explain.wording.numbers import Scale

_MOST_EFFECTS = 30
_MOST_LEVELS = 12


def change_section(story: Story, analysis: Analysis) -> Section | None:
    """None where there is no comparison. Page 1 says why."""
    if (changes := analysis.change) is None or changes.reason:
        return None
    said, say = ChangeWords(analysis.baseline, changes, story), story.say.change
    tested = say.opening(tested=changes.comparisons, flagged=changes.flags)
    opening = Paragraph(tested if changes.comparisons else said.untested())
    blocks: list[Block] = [opening, _mean_table(said), _fit_table(said), *_effects_table(said)]
    return Section(
        "change", say.title(), say.question(earlier=said.earlier), (*blocks, *_levels(said))
    )


def _judged_heads(said: ChangeWords) -> list[Head]:
    (change, interval, verdict), words = said.say.each("judged_heads"), said.story.say.words
    ends = under(interval, (words.from_head(), words.to_head()))
    return [Head(change), *ends, cells.label_head(verdict)]


def _judged(said: ChangeWords, each: Difference, scale: Scale, shown: float | None) -> list[Cell]:
    """`shown` is the estimate, rounded so that its row or column adds up."""
    value = each.value
    known, tested = value.estimate is not None, value.low is not None
    verdict = said.say.verdict(known=known, tested=tested, flagged=each.flagged)
    change = Cell(scale(shown if known else None, sign=True), value.estimate)
    return [change, *cells.bounds(value, scale), Cell(verdict)]


def _mean_table(said: ChangeWords) -> Table:
    say, split, story = said.say, said.changes.split, said.story
    whole = row(say.whole_move(), *_judged(said, said.mean, said.scale, said.move), total=True)
    caption = say.mean_caption(
        outcome=story.response.label, unit=story.words.unit(story.response.key)
    )
    rows = (*_split_rows(said, split), whole) if split else (whole,)
    note = _split_note(said, split) if split else say.no_split_note()
    return table("change-mean", caption, (say.part_head(), *_judged_heads(said)), rows, [note])


def _split_rows(said: ChangeWords, split: Split) -> Iterator[Row]:
    say, (predictors, rest, groups) = said.say, said.parts(split)
    yield row(say.predictors_part(), *_judged(said, split.predictors, said.scale, predictors))
    for group, size in zip(split.groups, groups, strict=True):
        name = say.group_part(predictors=list(map(said.story.naming.variable, group.columns)))
        yield row(name, *_judged(said, group.difference, said.scale, size))
    yield row(say.rest_part(), *_judged(said, split.rest, said.scale, rest))


def _split_note(said: ChangeWords, split: Split) -> str:
    model = said.changes.earlier.model
    assert model is not None
    return said.say.split_note(
        noun=said.story.words.noun,
        unseen=said.unseen(split),
        beyond=list(map(said.story.naming.variable, split.beyond)),
        aliased=bool(model.aliased),
        untested_past=MOST_COVARIED if model.error_root is None else 0,
        constant=model.constant,
    )


def _run_heads(said: ChangeWords) -> list[str]:
    return list(said.periods or said.say.each("run_heads"))


def _fit_table(said: ChangeWords) -> Table:
    say, changes, earlier, noun = (
        said.say,
        said.changes,
        said.changes.earlier,
        said.story.words.noun,
    )
    assert changes.r_squared is not None
    rows = [
        _count_row(say.rows_used(noun=noun), earlier.rows, said.now.rows),
        _count_row(say.rows_dropped(noun=noun), earlier.dropped, said.now.dropped),
        _share_row(say.r_squared(), changes.r_squared),
    ]
    for share in changes.shares if len(changes.shares) > 1 else ():
        label = say.share_of(predictor=" × ".join(map(said.story.naming.variable, share.variables)))
        rows.append(_share_row(label, share.difference))
    heads: Heads = ["", *_run_heads(said), _judged_heads(said)[0]]
    return table("change-fit", say.fit_caption(), heads, rows, [say.fit_note()])


def _count_row(label: str, earlier: int, now: int) -> Row:
    change = Cell(Scale(0)(now - earlier, sign=True), now - earlier)
    return row(label, cells.whole(earlier), cells.whole(now), change)


def _share_row(label: str, difference: Difference) -> Row:
    scale, earlier, now = Scale(1), difference.earlier, difference.now
    change = Cell(scale(None))
    if earlier is not None and now is not None:
        shown = scale.round(100 * now) - scale.round(100 * earlier)
        change = Cell(scale(shown, sign=True), 100 * (now - earlier))
    return row(label, cells.share(earlier), cells.share(now), change)


def _effects_table(said: ChangeWords) -> Iterator[Table]:
    say, story, effects = said.say, said.story, said.changes.effects
    shown = [e for i, e in enumerate(effects) if i < _MOST_EFFECTS or e.difference.flagged]
    if not shown:
        return
    note = say.effects_note(
        unknown=any(each.difference.value.estimate is None for each in shown),
        left_out=len(effects) - len(shown),
        cut_short=list(map(story.naming.variable, said.changes.earlier.cut_short)),
        kept=MOST_QUESTIONS,
    )
    caption = say.effects_caption(
        outcome=story.response.label, unit=story.words.unit(story.response.key)
    )
    heads: Heads = [say.predictor_head(), *_run_heads(said), *_judged_heads(said)]
    yield table("change-effects", caption, heads, (_effect_row(said, e) for e in shown), [note])


def _effect_row(said: ChangeWords, effect: EffectChange) -> Row:
    label, difference = question_label(said.story, effect.question), effect.difference
    earlier, now = difference.earlier, difference.now
    scale = Scale.of([earlier, now], 2 if reach(difference) else 3, reach(difference))
    shown = scale.round(now or 0.0) - scale.round(earlier or 0.0)
    runs = cells.number(earlier, scale), cells.number(now, scale)
    return row(label, *runs, *_judged(said, difference, scale, shown))


def _levels(said: ChangeWords) -> Iterator[Paragraph]:
    say, words = said.say, said.story.words
    for change in said.changes.levels:
        new, lost = (
            words.listing(
                [words.say.words.quoted(words.level(change.column, v)) for v in each], _MOST_LEVELS
            )
            for each in (change.new, change.lost)
        )
        lead = say.levels_lead(label=words.label(change.column))
        yield Paragraph(say.levels(new=new, lost=lost, noun=words.noun), lead)
