"""What the index says of one effect in every group, and of each group's change."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from anova_report.analyse.estimates.across_groups import GroupEffects
from anova_report.explain.charts import IntervalRow, Intervals
from anova_report.explain.document import Block
from anova_report.explain.story import Story
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale

_MOST_DRAWN = 2_000


@dataclass(frozen=True)
class Movement:
    """A group's mean in an earlier run, and what was found of the mean and of the rest.

    The `basis` of that is the trend, or sampling chance, or none.
    """

    since: str | None
    earlier_mean: float
    basis: Literal["trend", "chance", "none"]
    mean_flagged: bool
    others_flagged: bool


def movement(results: Mapping[str, Any]) -> Movement | None:
    """By the trend once that is judged, and until then by the comparison."""
    trend, change = results.get("trend"), results.get("change")
    if change and change["mean"] and not (trend and trend["judged"]):
        mean, since = change["mean"], change["earlier"]["period"]
        basis: Literal["chance", "none"] = "chance" if change["comparisons"] else "none"
        others = change["flags"] > mean["flagged"]
        return Movement(since, mean["earlier"], basis, mean["flagged"], others)
    if not trend or len(trend["periods"]) < 2:
        return None
    since, earlier = trend["periods"][-2], trend["mean"]["values"][-2]
    flagged = trend["mean"]["verdict"] == "unusual"
    others = trend["flags"] > flagged
    return Movement(since, earlier, "trend" if trend["judged"] else "none", flagged, others)


def effect_blocks(story: Story, effect: GroupEffects, names: Mapping[str, str]) -> Iterator[Block]:
    say, change = story.say.groups, effect.change
    known = {group: each for group, each in effect.estimates.items() if each.estimate is not None}
    if len(known) < 2:
        return
    step, scale = phrases.span(story, change), phrases.scale_for(story, *known.values())
    ranked = sorted(known, key=lambda group: known[group].estimate or 0)
    ends = [(names[g], phrases.gap(story, known[g], scale)) for g in (ranked[0], ranked[-1])]
    yield say.as_paragraph("effect", "finding", effect=effect, step=step, ends=ends)
    if len(effect.estimates) > _MOST_DRAWN:
        return
    rows, colour = [], story.naming.colour_of_variable(change.variable)
    for group, value in effect.estimates.items():
        shown, text = phrases.shown(story, value), story.say.words.not_estimable()
        if group in known:
            text = story.write(scale(shown.estimate, sign=True))
        rows.append(IntervalRow(names[group], colour, shown.estimate, shown.low, shown.high, text))
    own = sum(change.variable in each.variables for each in story.results.findings)
    chart = Intervals(tuple(rows), story.response.difference_head, 0.0)
    adjusted = len(story.results.findings) > own
    yield say.as_figure("group-effects", chart, step=step, adjusted=adjusted, averaged=own > 1)


def change_blocks(
    story: Story, label: str, moves: Mapping[str, tuple[Movement, float]], names: Mapping[str, str]
) -> tuple[list[Block], list[Block]]:
    """A finding and a table, from each group's movement and its mean now."""
    if not moves:
        return [], []
    say, pictured = story.say.groups, story.response.pictured
    means = {g: (pictured(move.earlier_mean), pictured(now)) for g, (move, now) in moves.items()}
    largest = max(abs(now - earlier) for earlier, now in means.values())
    scale, rows = Scale.of((mean for pair in means.values() for mean in pair), 4, largest), []
    for group, (move, _) in moves.items():
        earlier, now = means[group]
        figures = scale(earlier), scale(now), scale.change(earlier, now)
        since = move.since or story.say.change.earlier_run()
        rows.append((names[group], since, *figures, say.change_verdict(move=move)))
    bases, findings = {move.basis for move, _ in moves.values()}, list[Block]()
    for basis in sorted(bases - {"none"}, reverse=True):
        own = {group: move for group, (move, _) in moves.items() if move.basis == basis}
        flagged = [names[g] for g, move in own.items() if move.mean_flagged or move.others_flagged]
        facts = {
            "basis": basis,
            "flagged": flagged,
            "groups": len(own),
            "all": len(own) == len(names),
        }
        findings.append(say.as_paragraph("changes", "finding", **facts))
    return findings, [say.as_table("group-changes", rows, label=label, bases=bases)]
