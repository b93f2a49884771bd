"""Why SST = SSR + SSE, as a right triangle and as ranks that add to n."""

from collections.abc import Iterator
from math import hypot, sqrt

from anova_report.analyse.sums.geometry import Plane
from anova_report.explain import charts
from anova_report.explain.document import Block, Figure, Paragraph, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import Heads, row, table
from anova_report.explain.sections.sums import sum_scale
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.amounts import Amounts
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined


def section(story: Story) -> Section:
    say = story.say.geometry
    blocks: list[Block] = [_identity(story), _triangle(story), *_plane(story)]
    blocks += [_dimensions(story), _ranks(story)]
    return Section("geometry", say.title(), say.question(), tuple(blocks))


def _sums(story: Story) -> dict[str, Number]:
    """As added up from the rows."""
    check, scale = story.results.identity, sum_scale(story)
    parts = [check.ss_model, check.ss_residual]
    model, residual = scale.closed(parts, check.ss_total) if check.holds else parts
    return {"total": scale(check.ss_total), "model": scale(model), "residual": scale(residual)}


def _identity(story: Story) -> Paragraph:
    results = story.results
    return Paragraph(
        story.say.geometry.identity(
            outcome=story.response.label,
            rows=results.rows.used,
            centred=results.overall.centred,
            holds=results.identity.holds,
            gap=numbers.significant(results.identity.gap, 2),
            **_sums(story),
        )
    )


def _triangle(story: Story) -> Figure:
    say, check, sums = story.say.geometry, story.results.identity, _sums(story)
    triangle = charts.Triangle(
        "",
        sqrt(check.ss_total),
        sqrt(check.ss_model),
        sqrt(check.ss_residual),
        say.total_side(sum=sums["total"]),
        say.model_side(sum=sums["model"]),
        say.residual_side(sum=sums["residual"]),
        say.degrees(angle=90),
        check.holds,
    )
    r_squared = numbers.percent(story.results.overall.r_squared)
    caption = say.triangle_caption(angle=Scale(1)(check.angle), r_squared=r_squared)
    return Figure("triangle", caption, say.triangle_alt(**sums), charts.Triangles((triangle,)))


def _plane(story: Story) -> Iterator[Figure]:
    say, results = story.say.geometry, story.results
    planes = [each for each in (results.plane, results.least_plane) if each and any(each.fitted)]
    if not planes:
        return
    pairs = [(*map(story.naming.subject, each.terms), _angle(each)) for each in planes]
    drawn = [_plane_chart(story, each) for each in planes]
    caption = say.plane_caption(
        pairs=pairs,
        cosine=numbers.correlation(planes[0].cosine),
        in_percent=Amounts(story).in_percent,
        combined=any(each.combined for each in planes),
    )
    most, least = say.each("plane_titles")
    chart = charts.SideBySide((drawn[0], drawn[1]), (most, least)) if drawn[1:] else drawn[0]
    yield Figure("plane", caption, say.plane_alt(pairs=pairs), chart)


def _angle(plane: Plane) -> Number:
    room = min(plane.angle, 180 - plane.angle)
    return (Scale.of([plane.angle], 1, room) if room < 1 else Scale(0))(plane.angle)


def _plane_chart(story: Story, plane: Plane) -> charts.PlaneChart:
    say, amounts, (first, second) = story.say.geometry, Amounts(story), plane.terms
    return charts.PlaneChart(
        (
            story.naming.listed(story.naming.subject(first)),
            story.naming.listed(story.naming.subject(second)),
        ),
        (story.naming.colour(first), story.naming.colour(second)),
        plane.angle,
        say.degrees(angle=_angle(plane)),
        plane.fitted,
        say.together(drop=amounts(hypot(*plane.fitted) ** 2)),
        (say.alone(drop=amounts(plane.alone[0])), say.alone(drop=amounts(plane.alone[1]))),
    )


def _dimensions(story: Story) -> Paragraph:
    say, (constant, model, residual) = story.say.geometry, story.results.identity.ranks
    rows = story.results.rows.used
    text = say.dimensions(rows=rows, centred=constant, model=model, residual=residual)
    if story.errors or story.is_exact or not model:
        return Paragraph(text)
    weighted = bool(story.options.weights)
    return Paragraph(joined(text, say.cochran(weighted=weighted, model=model, residual=residual)))


def _ranks(story: Story) -> Table:
    say, check, centred = story.say.geometry, story.results.identity, story.results.overall.centred
    mean = "J" if story.options.weights else "J/n"
    matrices = (mean, f"H − {mean}" if centred else "H", "I − H", "I")
    parts = zip(say.each("ranks_rows"), matrices, (*check.ranks, sum(check.ranks)), strict=True)
    rows = [row(name, each, cells.whole(rank), total=each == "I") for name, each, rank in parts]
    part, projection, rank = say.each("ranks_heads")
    heads: Heads = [part, cells.label_head(projection), rank]
    note = say.ranks_note(centred=centred, averaging=mean, trace=Scale(3)(check.leverage_sum))
    return table("ranks", say.ranks_caption(), heads, rows[not centred :], [note])
