"""Section 6: do the assumptions hold, and does it matter?"""

from collections.abc import Iterator

import numpy as np

from anova_report.analyse import diagnostics as limits
from anova_report.analyse.diagnostics import Diagnostics, Points
from anova_report.explain import cells, numbers
from anova_report.explain.caveats import influential_rows, retested
from anova_report.explain.charts import Line, Mark, Panel, Scatter
from anova_report.explain.document import Block, Cell, Figure, Head, Paragraph, Row, Section, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.slopes import sampled
from anova_report.explain.story import Story, joined, sentence
from anova_report.explain.words import capital, listing, plural

HIGH_VIF = 5.0
# With this many residual df, averages are near normal even if single rows are not.
_MANY_ROWS = 100
_MARKED = 3


def section(story: Story) -> Section | None:
    checks = story.results.diagnostics
    if story.is_exact:
        return None
    blocks: list[Block] = [
        Paragraph(
            f"With only {story.results.overall.df_residual} residual df, there are too few rows "
            "to check the assumptions behind the tests and intervals."
        )
    ]
    if checks:
        problems = [Paragraph(text, lead) for lead, text in _problems(story, checks)]
        blocks = [Paragraph(_summary(story, checks, len(problems))), *problems]
        blocks += [
            _checks_table(story, checks),
            *_figure(story, checks),
            *_rows_table(story, checks),
        ]
    if len(story.findings) > 1:
        blocks.append(_collinearity_table(story))
    question = "Do the assumptions hold, and does it matter?"
    return Section("trust", "Can it be trusted?", question, tuple(blocks))


def _summary(story: Story, checks: Diagnostics, problems: int) -> str:
    verdict = "None of the checks found a problem large enough to matter."
    if problems:
        verdict = f"{problems} of the checks found a problem."
        verdict = "One check found a problem." if problems == 1 else verdict
    used = story.results.rows.used
    return joined(
        "The checks look at the residuals, which are the model’s misses.",
        verdict,
        "With so few rows, only a gross problem would show." * (used < 30),
        (
            "Spread, shape and bell curve were checked on a random sample of "
            f"{checks.rows_checked:,} rows."
        )
        * (checks.rows_checked < used),
        (
            "The model fits some rows exactly, as when one is alone in its group; those cannot "
            "be checked."
        )
        * bool(story.results.errors.full_leverage_rows),
    )


def _inflated(story: Story) -> list[tuple[str, float]]:
    """Predictors by their variance inflation, largest first."""
    by_term = {row.term: row.vif for row in story.results.collinearity}
    known = [(f.term, vif) for f in story.results.findings if (vif := by_term[f.terms[0]])]
    return sorted(known, key=lambda pair: -pair[1])


def _problems(story: Story, checks: Diagnostics) -> Iterator[tuple[str, str]]:
    retests = {each.remedy: retested(story, each) for each in story.results.sensitivity}
    kind = story.results.errors.kind
    if checks.spread.failed:
        advice = "The errors in this report already allow for that."
        if kind == "classical":
            advice = joined(retests["hc3"], "For safer intervals, rerun with --robust hc3.")
        times = Scale(1)(checks.spread.size)
        yield (
            "Uneven spread.",
            f"Misses are {times} times as large for some rows as for others. {advice}",
        )
    if (curve := checks.curvature) and curve.failed:
        where, advice = "", "Try a log of the outcome, a curve or an interaction."
        if curve.about:
            where = f" in {story.variable(curve.about)}"
            advice = f"Try a curve, such as bs({curve.about}, df = 4), or a log."
        share = numbers.percent(curve.size, 0)
        yield (
            "A missed curve.",
            f"A bend{where} would explain {share} of what the model leaves. {advice}",
        )
    if checks.normality.failed:
        yield "Not a bell curve.", _normality(story, checks)
    if checks.dependence.failed:
        advice = "The clustered errors allow for that within each cluster."
        if kind != "cluster":
            advice = joined(
                retests.get("stretches", ""),
                (
                    "If rows come in runs, such as days or sites, rerun with --cluster and that "
                    "column. A file sorted by the outcome gives the same sign, and then nothing "
                    "is wrong."
                ),
            )
        size = numbers.correlation(checks.dependence.size)
        yield (
            "Neighbouring rows are alike.",
            f"Each miss resembles the one before (r = {size}). {advice}",
        )
    if checks.influential:
        verb = plural(checks.influential, "stands", "stand")
        text = sentence(f"{influential_rows(story)} {verb} far from the pattern of the rest")
        yield (
            "Influential rows.",
            joined(text, retests["without influential rows"], "Check the values for slips."),
        )
    if high := [(name, vif) for name, vif in _inflated(story) if vif >= HIGH_VIF]:
        yield (
            "Collinearity.",
            (
                "The other predictors largely determine "
                f"{story.subjects([n for n, _ in high], 3)}, which makes intervals up to "
                f"{numbers.significant(high[0][1] ** 0.5, 2)} times as wide. They are still "
                "right, but to sharpen them, drop or combine predictors that overlap."
            ),
        )


def _normality(story: Story, checks: Diagnostics) -> str:
    skew = checks.normality.size
    shape = "include more extreme values than a bell curve would"
    if abs(skew) >= limits.SKEWNESS:
        shape = f"have a long tail of {'high' if skew > 0 else 'low'} values"
    advice = "With this few rows, p-values and intervals are only approximate."
    if story.results.overall.df_residual >= _MANY_ROWS:
        advice = "With this many rows that matters little for averages, except in small groups."
    log = "If the outcome is positive, its log may fit better." * (
        skew >= limits.SKEWNESS and not story.is_logged
    )
    return joined(f"The misses {shape}.", advice, log)


def _checks_table(story: Story, checks: Diagnostics) -> Table:
    def row(name: str, measure: str, size: Cell, limit: str, failed: bool) -> Row:
        return Row(
            (Cell(name), Cell(measure), size, Cell(limit), Cell("Problem" if failed else "Fine"))
        )

    two, spread, shape = Scale(2), checks.spread, checks.normality
    rows = [
        row(
            "Even spread",
            "ratio of wide to narrow misses",
            cells.number(spread.size, two),
            two(limits.SPREAD_RATIO),
            spread.failed,
        )
    ]
    if curve := checks.curvature:
        rows.append(
            row(
                "Right shape",
                "share of the misses that a bend explains",
                cells.share(curve.size),
                numbers.percent(limits.CURVE_SHARE),
                curve.failed,
            )
        )
    rows += [
        row(
            "Bell curve",
            "skewness",
            cells.number(shape.size, two),
            f"±{two(limits.SKEWNESS)}",
            shape.failed and abs(shape.size) >= limits.SKEWNESS,
        ),
        row(
            "",
            "excess kurtosis",
            cells.number(checks.kurtosis, two),
            two(limits.KURTOSIS),
            shape.failed and checks.kurtosis >= limits.KURTOSIS,
        ),
        row(
            "Independence",
            "correlation of neighbouring misses",
            cells.number(checks.dependence.size, two),
            two(limits.NEIGHBOUR_CORRELATION),
            checks.dependence.failed,
        ),
        row(
            "Influence",
            "largest Cook’s distance",
            cells.number(checks.largest_cooks_distance, two),
            two(1),
            bool(checks.influential),
        ),
    ]
    if len(story.findings) > 1 and (inflated := _inflated(story)):
        rows.append(
            row(
                "Collinearity",
                "largest variance inflation",
                cells.number(inflated[0][1], numbers.statistic),
                two(HIGH_VIF),
                inflated[0][1] >= HIGH_VIF,
            )
        )
    heads = (
        *map(cells.label_head, ("Check", "Measure")),
        Head("Found"),
        Head("Limit"),
        cells.label_head("Verdict"),
    )
    note = (
        "A check of the misses fails when its measure passes the limit and chance is an unlikely "
        "reason. An extreme outlier counts as influential even with a smaller Cook’s distance."
    )
    return Table("checks", "Checks of the assumptions.", heads, tuple(rows), (note,))


def _figure(story: Story, checks: Diagnostics) -> Iterator[Figure]:
    if (points := checks.points) is None:
        return
    residuals, y_axis = points.residuals, "Standardised miss"
    listed = [row.line for row in checks.most_influential[: max(_MARKED, checks.influential)]]
    marks = tuple(
        Mark(float(points.leverage[j]), float(residuals[j]), str(points.lines[j]))
        for j in np.flatnonzero(np.isin(points.lines, listed[: 2 * _MARKED]))
    )
    ends = (float(points.quantiles.min()), float(points.quantiles.max()))
    fitted_axis = story.words.axis(story.outcome_key, f"predicted {story.outcome}")
    panels = (
        Panel(
            "Spread and shape",
            fitted_axis,
            y_axis,
            None,
            points.fitted,
            residuals,
            _zero(points, "fitted"),
        ),
        Panel(
            "Bell curve (Q-Q)",
            "Expected under a bell curve",
            y_axis,
            None,
            points.quantiles,
            residuals,
            (Line(ends, ends, dashed=True),),
        ),
        Panel(
            "Influence",
            "Leverage",
            y_axis,
            None,
            points.leverage,
            residuals,
            _zero(points, "leverage"),
            marks,
            points.cooks_distance / max(points.cooks_distance.max(), 0.5),
        ),
    )
    caption = joined(
        (
            "If all is well, the misses form an even band (left) and follow the line (middle), "
            "and no point has both high leverage and a large miss (right). There, size shows "
            f"Cook’s distance and labels are {story.results.data.place} numbers."
        ),
        sampled(story, checks.rows_plotted, ", plus the most extreme"),
    )
    alt = "Three plots of the residuals: against predictions, normal quantiles and leverage."
    yield Figure("residuals", caption, alt, Scatter(panels))


def _zero(points: Points, axis: str) -> tuple[Line]:
    values = getattr(points, axis)
    return (Line((float(values.min()), float(values.max())), (0.0, 0.0), dashed=True),)


def _rows_table(story: Story, checks: Diagnostics) -> Iterator[Table]:
    if not checks.influential or not checks.most_influential:
        return
    misses = Scale.of(row.residual for row in checks.most_influential)
    rows = tuple(
        Row(
            (
                Cell(str(row.line), row.line),
                cells.number(row.residual, misses),
                cells.f(row.studentised),
                cells.number(row.leverage, Scale(3)),
                cells.number(row.cooks_distance, numbers.significant),
            )
        )
        for row in checks.most_influential
    )
    texts = (
        capital(story.results.data.place),
        "Miss",
        "Studentised",
        "Leverage",
        "Cook’s distance",
    )
    yield Table(
        "influence", "The most influential rows.", tuple(map(Head, texts)), rows, detail=True
    )


def _collinearity_table(story: Story) -> Table:
    measured = story.results.collinearity
    curves = any(len(finding.terms) > 1 for finding in story.results.findings)
    set_aside = listing(["interactions"] * story.has_interactions + ["powers"] * curves)
    simple = not set_aside and all(row.df == 1 for row in measured)
    rows = tuple(
        Row(
            (
                story.term_cell(row.term),
                *(() if simple else (cells.whole(row.df), cells.f(row.gvif))),
                cells.f(row.vif),
                cells.f(row.vif and row.vif**0.5),
            )
        )
        for row in measured
    )
    texts = ("Inflation (VIF)",) if simple else ("df", "GVIF", "Inflation per df")
    heads = (cells.label_head("Term"), *map(Head, texts), Head("Interval widened by"))
    notes = (
        f"GVIF includes a term’s overlap with its own {set_aside}, which is harmless; "
        "the last two columns leave that out.",
    )
    caption = "Variance inflation: how much overlap with the other terms blurs each one."
    return Table("collinearity", caption, heads, rows, notes * bool(set_aside), True)
