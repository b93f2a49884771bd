"""Page 1's figure: every predictor's share, beside the data behind the first finding."""

from collections.abc import Iterator

from anova_report.analyse.conclusion.topics import Topic
from anova_report.analyse.estimates.effects import Interaction
from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import Bar, Bars, Chart, Segment, SideBySide
from anova_report.explain.document import Figure
from anova_report.explain.exhibits import pictures
from anova_report.explain.exhibits.profiles import profile_chart
from anova_report.explain.sections.findings.predicates import means_of
from anova_report.explain.story import Story
from anova_report.explain.wording.words import joined

MOST_BARS = 20
# A shared part under this share of the largest bar would be a sliver.
_VISIBLE = 0.02


def main_figure(story: Story, most_bars: int, with_data: bool) -> Iterator[Figure]:
    yield from beside_shares(story, *(_data(story) if with_data else (None, "", "")), most_bars)


def beside_shares(
    story: Story, chart: Chart | None, title: str, caption: str, most_bars: int = MOST_BARS
) -> Iterator[Figure]:
    """With one predictor there is no share to compare, and the chart stands alone."""
    say, bars = story.say.findings, _bars(story, most_bars)
    if story.results.overlap.verdict == "nothing" or (chart and len(bars.bars) == 1):
        if chart:
            yield Figure("data", joined(say.sentence(title), caption), title, chart)
        return
    alt = say.shares_alt(bars=bars.bars)
    shares = say.shares_caption(shared=any(bars.legend))
    lead = say.shares_title(conclusion=story.results.conclusion)
    if chart is None:
        yield Figure("shares", joined(say.sentence(lead), shares), alt, bars)
        return
    both = SideBySide((chart, bars), (title, lead))
    yield Figure("shares", say.both_captions(left=caption, right=shares), f"{title}. {alt}", both)


def _bars(story: Story, most: int) -> Bars:
    say = story.say.findings
    topics = [each for each in story.results.conclusion.topics if each.terms]
    ranked = largest_first(topics, lambda each: each.share, story.results.overall.ss_total)
    cut = len(ranked) if len(ranked) <= most else most - 1
    bars = [_bar(story, each, ranked[0].share) for each in ranked[:cut]]
    if rest := ranked[cut:]:
        share = sum(each.share for each in rest)
        text = story.write(story.summed_share([each.terms for each in rest]))
        segment = Segment(100 * story.fraction(share), None)
        bars.append(Bar(say.other_bars(count=len(rest)), (segment,), text))
    shared = any(segment.pale for bar in bars for segment in bar.segments)
    own, pale = say.each("shares_legend") if shared else ("", "")
    return Bars(tuple(bars), say.shares_axis(), (own, pale))


def _bar(story: Story, topic: Topic, largest: float) -> Bar:
    colour = story.naming.topic_colour(topic) if topic.verdict in ("clear", "covered") else None
    own = topic.own if topic.share - topic.own > _VISIBLE * largest else topic.share
    segments = [Segment(100 * story.fraction(own), colour)]
    if own < topic.share:
        segments.append(Segment(100 * story.fraction(topic.share - own), colour, pale=True))
    say = story.say.findings
    label = say.bar(
        labels=story.naming.names(topic.terms), straight=topic.kind in ("label", "curve")
    )
    text = story.write(story.topic_shares[topic.terms])
    doubted = topic.verdict in ("unclear", "chance")
    return Bar(
        story.naming.listed(label), tuple(segments), say.bar_text(share=text, doubted=doubted)
    )


def profiles(story: Story, interaction: Interaction) -> tuple[Chart | None, str, str]:
    """With its title and caption."""
    say = story.say.findings
    title = say.picture_title((interaction.variable, *interaction.moderators), False)
    return profile_chart(story, interaction), title, say.profiles_caption()


def _data(story: Story) -> tuple[Chart | None, str, str]:
    say, conclusion = story.say.findings, story.results.conclusion
    leading = [each for each in conclusion.topics if each.headline]
    for each, told in ((t, t.dependence.interaction) for t in leading if t.dependence):
        names = told.variable, *told.moderators
        if each is leading[0] or (conclusion.picture and conclusion.picture.variable in names):
            return profiles(story, told)
    if not (picture := conclusion.picture):
        return None, "", ""
    means, overlapping = means_of(story, story.findings[picture.term]), story.results.overlap
    title = say.picture_title([picture.variable], picture.adjusted)
    caption = say.picture_caption(
        picture=picture,
        groups=len(picture.predictions) if means else 0,
        shown=pictures.MOST_GROUPS,
        points=len(picture.points[0]) if picture.points else 0,
        others=len(story.findings) > 1 and not picture.alone and overlapping.verdict != "balanced",
    )
    return pictures.chart(story, picture), title, caption
