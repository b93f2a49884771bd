"""Why SST = SSR + SSE, as a right triangle and as ranks that add to n."""

from math import hypot, sqrt

from anova_report.analyse.sums.geometry import Plane
from anova_report.explain.charts import PlaneChart, SideBySide, Triangle, Triangles
from anova_report.explain.document import Figure, Section, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import row
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale, percent


def section(story: Story) -> Section:
    say, check, scale = story.say.geometry, story.results.identity, story.sum_scale
    parts = [check.ss_model, check.ss_residual]
    model, residual = scale.adding_up(parts, check.ss_total) if check.holds else map(scale, parts)
    sums = {"total": scale(check.ss_total), "model": model, "residual": residual}
    blocks = say.as_paragraph("identity", **sums), _triangle(story, sums), _plane(story)
    return say.as_section((*blocks, say.as_paragraph("dimensions"), _ranks(story)))


def _triangle(story: Story, sums: dict[str, Number]) -> Figure:
    say, check = story.say.geometry, story.results.identity
    lengths = sqrt(check.ss_total), sqrt(check.ss_model), sqrt(check.ss_residual)
    total, model, residual = say.each("sides", **sums)
    shape = Triangle("", *lengths, total, model, residual, say.degrees(angle=90), check.holds)
    facts = {"angle": Scale(1)(check.angle), "r_squared": percent(story.results.overall.r_squared)}
    return say.as_figure("triangle", Triangles((shape,)), "", **sums, **facts)


def _plane(story: Story) -> Figure | None:
    say, results = story.say.geometry, story.results
    planes = [each for each in (results.plane, results.least_plane) if each and any(each.fitted)]
    if not planes:
        return None
    drawn = [_plane_chart(story, each) for each in planes]
    most, least = say.each("plane_titles")
    chart = SideBySide((drawn[0], drawn[1]), (most, least)) if drawn[1:] else drawn[0]
    return say.as_figure("plane", chart, planes=planes, angles=list(map(_angle, planes)))


def _angle(plane: Plane) -> Number:
    room = min(plane.angle, 180 - plane.angle)
    return (Scale.of([plane.angle], 1, room) if room < 1 else Scale(0))(plane.angle)


def _plane_chart(story: Story, plane: Plane) -> PlaneChart:
    say, naming, (first, second) = story.say.geometry, story.naming, plane.terms
    return PlaneChart(
        (naming.listed(naming.subject(first)), naming.listed(naming.subject(second))),
        (naming.colour(first), naming.colour(second)),
        plane.angle,
        say.degrees(angle=_angle(plane)),
        plane.fitted,
        say.together(sum_sq=hypot(*plane.fitted) ** 2),
        (say.alone(sum_sq=plane.alone[0]), say.alone(sum_sq=plane.alone[1])),
    )


def _ranks(story: Story) -> Table:
    say, check, centred = story.say.geometry, story.results.identity, story.results.overall.centred
    mean = "J" if story.options.weights else "J/n"
    matrices = (mean, f"H − {mean}" if centred else "H", "I − H", "I")
    parts = zip(say.each("ranks_rows"), matrices, (*check.ranks, sum(check.ranks)), strict=True)
    rows = [row(name, matrix, rank, total=matrix == "I") for name, matrix, rank in parts]
    return say.as_table("ranks", rows[not centred :], averaging=mean)
