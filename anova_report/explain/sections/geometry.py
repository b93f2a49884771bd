"""Section 7: why SST = SSR + SSE, as a right triangle and as ranks that add to n."""

from collections.abc import Iterator
from math import sqrt

from anova_report.explain import cells, charts, numbers
from anova_report.explain.document import Block, Cell, Figure, Head, Paragraph, Row, Section, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.sections.sums import sum_scale
from anova_report.explain.story import Story
from anova_report.explain.words import joined, sentence


def section(story: Story) -> Section:
    blocks: list[Block] = [Paragraph(_identity(story)), _triangle(story), *_plane(story)]
    blocks += [Paragraph(_cochran(story)), _ranks(story)]
    question = "Why is SST = SSR + SSE here?"
    return Section("geometry", "Geometry and the identity", question, tuple(blocks))


def _sums(story: Story) -> tuple[str, str, str]:
    """The total, model and residual sums, as added up from the rows."""
    check, scale = story.results.identity, sum_scale(story)
    parts = [check.ss_model, check.ss_residual]
    model, residual = scale.closed(parts, check.ss_total) if check.holds else parts
    return scale(check.ss_total), scale(model), scale(residual)


def _identity(story: Story) -> str:
    total, model, residual = _sums(story)
    check, centred = story.results.identity, story.results.overall.centred
    verdict = f"{model} + {residual} = {total}, so the identity holds."
    if not check.holds:
        verdict = (
            f"{model} + {residual} misses {total} by {numbers.significant(check.gap, 2)}. The "
            "predictors are so nearly dependent that rounding shows, so distrust the last digits."
        )
    centring = ", less their average," if centred else ""
    return joined(
        f"Think of all {story.results.rows.used:,} values of {story.outcome}"
        f"{centring} as one arrow. Least squares splits it into the "
        "model’s part and the residual, which meet at a right angle. Sums of squares are their "
        "squared lengths, so SST = SSR + SSE is Pythagoras’ theorem.",
        f"Added up separately from each row’s prediction and miss, {verdict}",
        "Without a constant it holds about zero, but in general not about the average."
        if not centred
        else "",
    )


def _triangle(story: Story) -> Figure:
    check, (total, model, residual) = story.results.identity, _sums(story)
    angle = f"{Scale(1)(check.angle)}°"
    triangle = charts.Triangle(
        "",
        sqrt(check.ss_total),
        sqrt(check.ss_model),
        sqrt(check.ss_residual),
        f"Total: SST = {total}",
        f"Model: SSR = {model}",
        f"Residual: SSE = {residual}",
        "90°",
        check.holds,
    )
    caption = (
        f"The triangle, to scale. Total and model are {angle} apart, and the squared cosine "
        f"of that angle is R² = {numbers.percent(story.results.overall.r_squared)}."
    )
    alt = f"A right triangle whose squared sides are {model}, {residual} and {total}."
    return Figure("triangle", caption, alt, charts.Triangles((triangle,)))


def _plane(story: Story) -> Iterator[Figure]:
    if (plane := story.results.plane) is None or not any(plane.fitted):
        return
    pair, angle = story.results.overlap.pairs[0], f"{plane.angle:.0f}°"
    a, b = map(story.subject, plane.terms)
    if plane.angle < 1 or plane.angle > 179:
        angle = f"{Scale.of([plane.angle], 1, min(plane.angle, 180 - plane.angle))(plane.angle)}°"
    chart = charts.Plane(
        (story.opening(a), story.opening(b)),
        (story.colour(plane.terms[0]), story.colour(plane.terms[1])),
        plane.angle,
        angle,
        plane.fitted,
        f"Together: {story.error(_squared(*plane.fitted))}",
        (f"Alone: {story.error(pair.alone[0])}", f"Alone: {story.error(pair.alone[1])}"),
    )
    right = abs(plane.cosine) < 1e-6
    caption = joined(
        story.opening(
            f"{a} and {b} at their true angle, {angle}, whose cosine is "
            f"{numbers.correlation(plane.cosine)}."
        ),
        "Each label is a drop in error: the squared length of the outcome’s shadow on one "
        "predictor, or on their plane.",
        "At a right angle the two add up exactly."
        if right
        else "Only at a right angle are the two sure to add up.",
        "A predictor of several columns is drawn as the direction of its own fit."
        if plane.combined
        else "",
    )
    yield Figure(
        "plane",
        caption,
        f"Arrows for {a} and {b}, {angle} apart, with the outcome’s projections.",
        chart,
    )


def _squared(x: float, y: float) -> float:
    return x * x + y * y


def _cochran(story: Story) -> str:
    constant, model, residual = story.results.identity.ranks
    average = "1 for the average, " if constant else ""
    parts = f"{average}{model:,} for the model and {residual:,} for the residual"
    ranks = f"The {story.results.rows.used:,} dimensions divide in the same way: {parts}."
    if story.errors or story.is_exact or not model:
        return ranks
    errors = "independent, normal and equally variable"
    if story.options.weights:
        errors = "independent and normal, with variances in inverse proportion to the weights"
    return (
        f"{ranks} So by Cochran’s theorem, if the errors are {errors}, SSR/σ² and SSE/σ² are "
        "independent chi-squares. The first is noncentral unless no term matters, and in that "
        f"case the ratio of mean squares follows F on {model:,} and {residual:,} df."
    )


def _ranks(story: Story) -> Table:
    ranks, centred = story.results.identity.ranks, story.results.overall.centred
    mean = "J" if story.options.weights else "J/n"
    parts = [("Average", mean), ("Model", f"H − {mean}" if centred else "H"), ("Residual", "I − H")]
    rows = [
        Row((Cell(name), Cell(matrix), cells.whole(rank)))
        for (name, matrix), rank in zip(parts, ranks, strict=True)
    ]
    total = Row((Cell("All rows"), Cell("I"), cells.whole(sum(ranks))), "total")
    trace = Scale(3)(story.results.identity.leverage_sum)
    note = joined(
        sentence(
            "H turns the outcome into the predictions",
            f"and {mean} into its average" if centred else "",
        ),
        f"The rows’ leverages, H’s diagonal, add up to {trace}, which checks its rank.",
    )
    heads = (cells.label_head("Part"), cells.label_head("Projection"), Head("Rank"))
    return Table(
        "ranks",
        "The ranks add up to the number of rows.",
        heads,
        (*rows[not centred :], total),
        (note,),
    )
