"""Charts of every kind, easy and hard."""

import math
from dataclasses import replace

import numpy as np

from anova_report.explain.charts import (
    Bar,
    Bars,
    Chart,
    IntervalRow,
    Intervals,
    Line,
    Mark,
    Panel,
    PlaneChart,
    ProfileChart,
    Scatter,
    Segment,
    SideBySide,
    Tile,
    Tiles,
    Triangle,
    Triangles,
    Waterfall,
    WaterfallStep,
)

LONG = "Household income before tax and transfers, {:02}"
TERMS = ("Education, experience and age", "Occupation", "Gender", "Union", "Region")
AWKWARD = ("$5 to $9", "_base", "<b>R&D", "{{ 7*7 }}", r"$\frac{a$", "Рост матери", "母亲的身高")


def waterfall(labels, values):
    steps = [
        WaterfallStep(label, index if value > 0 else None, value, f"{value:+.3g}".replace("-", "−"))
        for index, (label, value) in enumerate(zip(labels, values, strict=True))
    ]
    total = WaterfallStep("Together", None, sum(values), f"{sum(values):.3g}", total=True)
    return Waterfall((*steps, total), "Drop in error (oz²)")


def intervals(labels, size=1.0, centre=0.0):
    estimates = centre + size * np.sort(np.random.default_rng(1).normal(size=len(labels)))
    rows = (
        IntervalRow(label, 0, value, value - size, value + size, f"{value:.3g} (1.20 to 3.45)")
        for label, value in zip(labels, estimates, strict=True)
    )
    return Intervals(tuple(rows), "Difference in birthweight (oz)", None if centre else 0.0)


def panel(index, count=1200, size=1.0, centre=0.0, title="Residuals against fitted", mark="row {}"):
    generator = np.random.default_rng(index)
    x = generator.normal(size=count)
    y = size * (0.4 * x + generator.normal(size=count))
    grid = np.linspace(-3, 3, 60)
    fit, width = 0.4 * size * grid, size * (0.1 + 0.03 * grid**2)
    across = tuple(centre + size * grid)
    lines = (
        Line(across, tuple(fit), low=tuple(fit - width), high=tuple(fit + width)),
        Line(across, (0.0,) * 60, dashed=True),
    )
    x = centre + size * x
    marks = tuple(Mark(x[row], y[row], mark.format(row)) for row in np.argsort(y)[-3:])
    sizes = generator.random(count) ** 8 if index == 2 else None
    return Panel(
        title, "Fitted birthweight (oz)", "Residual (oz)", index, x, y, lines, marks, sizes
    )


def crowded_panel():
    x = np.linspace(0, 1, 30)
    marks = tuple(Mark(0.95 + row / 500, 0.95, f"line {1000 + row}") for row in range(6))
    return Panel("Crowded marks", "x", "y", None, x, x**2, marks=marks)


def profiles(labels, categories=(), gap=1.0, colour=0):
    x = np.arange(len(categories), dtype=float) if categories else np.linspace(1990, 2020, 40)
    lines = []
    for index, label in enumerate(labels):
        y = 1200 + 30 * np.sin(x / 9) + 40 * gap * index + 25 * index * (x - x[-1]) / np.ptp(x)
        if index == 2:
            y[1] = np.nan
        lines.append(Line(tuple(x), tuple(y), label, low=tuple(y - 9), high=tuple(y + 9)))
    return ProfileChart(tuple(lines), "Year of birth", "Mean income ($)", tuple(categories), colour)


def triangle(title, total, model, residual):
    right = math.isclose(total**2, model**2 + residual**2)
    texts = (f"Total: SST = {total**2:,.0f}", f"Model: SSR = {model**2:,.0f}")
    texts += (f"Residual: SSE = {residual**2:,.0f}", "90°" if right else "104.5°")
    return Triangle(title, total, model, residual, *texts, right)


def right_triangle(r_squared, title=""):
    return triangle(title, 630, 630 * r_squared**0.5, 630 * (1 - r_squared) ** 0.5)


def plane(angle, fitted, labels=("Height", "Weight")):
    alone = (f"{labels[0]} alone: 13.3", f"{labels[1]} alone: 8.1")
    return PlaneChart(
        labels, (0, 1), angle, f"{angle}° (r = 0.44)", fitted, "Both together: 15.2", alone
    )


def bars(labels, legend=("its own", "shared")):
    rows = []
    for index, label in enumerate(labels):
        own, shared = 14 / (1 + index), 5 / (1 + index) * (index % 3 != 1)
        segments = (Segment(own, index, label="own"), Segment(shared, index, True, "shared"))
        rows.append(Bar(label, segments, f"{own + shared:.1f}%", strong=index == 0))
    return Bars(tuple(rows), "Share of the variation in wage (%)", legend)


def means(labels, count=120):
    generator = np.random.default_rng(2)
    rows = []
    for index, label in enumerate(labels):
        mean = 123 - 9 * index
        points = tuple(generator.normal(mean, 17, count))
        rows.append(IntervalRow(label, 0, mean, mean - 4, mean + 4, f"{mean:.1f}", points=points))
    return Intervals(tuple(rows), "Birthweight (oz)")


def adjusted(labels):
    rows = (
        IntervalRow(label, n, 2 - n, 1.4 - n, 2.6 - n, f"{2 - n:.1f} (1.4 to 2.6)", before=3.1 - n)
        for n, label in enumerate(labels)
    )
    return Intervals(tuple(rows), "Difference in wage ($)", 0.0, ("alone", "others held equal"))


def fit(count=900):
    shown = panel(1, count)
    return Scatter(
        (replace(shown, title="", marks=(), lines=(replace(shown.lines[0], label=""),)),)
    )


def named_points(names=("Adélie", "Chinstrap", "Gentoo")):
    x, y = np.random.default_rng(3).normal(size=(2, 330))
    marks = tuple(map(Mark, x, y, names))
    guide = Line((-3, 3), (2, -2), dashed=True)
    return Scatter((Panel("", "Bill length (mm)", "Bill depth (mm)", None, x, y, (guide,), marks),))


def dated(days):
    x = 19_000 + np.linspace(0, days, 80)
    line = Line(tuple(x), tuple(np.linspace(0, 1, 80)))
    return Panel(f"{days} days", "Date", "Sales", 2, x, np.sin(x * 80 / days), (line,), dates=True)


def pair(first, second):
    return SideBySide((first, second), ("What accounts for wage", "Wage rises with education"))


def long_labels(count):
    return [LONG.format(number) for number in range(count)]


EASY: dict[str, Chart] = {
    "waterfall": waterfall(["Height alone", "Weight alone", "Counted twice"], [13.3, 8.1, -6.2]),
    "intervals": intervals(["Alone", "At the same height", "At the same height and weight"]),
    "scatter three": Scatter((panel(0), panel(1), panel(2))),
    "scatter two": Scatter((panel(0, 100), panel(1, 5000))),
    "profiles": profiles(["Smokers", "Others"], ["Low", "Middle", "High"]),
    "profiles of a number": profiles(["North", "South", "West"], colour=1),
    "triangle": Triangles((right_triangle(0.1),)),
    "plane": plane(64, (3.6, 1.4)),
    "bars": bars(TERMS),
    "bars and a fit": pair(bars(TERMS), fit()),
    "bars and means": pair(bars(TERMS[1:3], ("", "")), means(["Non-smokers", "Smokers"])),
    "adjusted and named points": pair(adjusted(TERMS[:3]), named_points()),
    "profiles and a plane": pair(
        profiles(["Smokers", "Others"], ["Low", "Middle", "High"]), plane(64, (3.6, 1.4))
    ),
    "waterfall and adjusted": pair(
        waterfall(["Raw gap", "Comes with education", "Comes with occupation"], [2.1, 0.4, -0.7]),
        adjusted(TERMS[2:3]),
    ),
    "means": means(["North", "South", "West"], 300),
}

HARD: dict[str, Chart] = {
    "bars of awkward": bars(AWKWARD),
    "bars of nothing": Bars((Bar("x", (Segment(0, 0),), "0%"),), "Share"),
    "waterfall below zero": waterfall(long_labels(4), [2e12, -5e12, 1e3, 1e12]),
    "waterfall of 25": waterfall(long_labels(25), [(-1) ** n * n * 1e-9 for n in range(25)]),
    "intervals of 60": intervals(long_labels(60), 1e-9),
    "intervals of 1500": intervals(long_labels(1500), 1e12),
    "intervals far from zero": intervals(AWKWARD, 1, 1e12),
    "intervals with gaps": Intervals(
        (
            IntervalRow("Empty cell", 0, None, None, None, "cannot be estimated"),
            IntervalRow("No bounds", 1, 2.0, None, None, "2.0"),
            IntervalRow("Unbounded", None, 1.0, -1.0, math.inf, "1.0"),
        ),
        "Difference",
        0.0,
    ),
    "scatter six": Scatter(
        (
            panel(0, 200, 1e-9, title=LONG.format(1)),
            panel(1, 200, 1e12, title=AWKWARD[6]),
            panel(2, 200, 1, 1e12, mark=LONG),
            crowded_panel(),
            Panel("No points", LONG.format(1), LONG.format(2), 3, np.empty(0), np.empty(0)),
            Panel("Constant", "x", "y", 4, np.full(5, 3.0), np.zeros(5)),
        )
    ),
    "scatter one": Scatter((panel(0, 20),)),
    "profiles that meet": profiles(long_labels(8), long_labels(4), gap=0.01),
    "profiles of 60": profiles(AWKWARD[:3], long_labels(60), colour=None),
    "profiles of awkward": profiles(AWKWARD, gap=0.1, colour=2),
    "triangles flat": Triangles((right_triangle(0.001, "Low"), right_triangle(0.999, "High"))),
    "triangles of audit": Triangles(
        (
            right_triangle(0.9, "Least squares"),
            triangle("Ridge", 630, 450, 260),
            triangle(LONG.format(1), 630, 800, 300),
            triangle("Constant", 630, 0, 630),
            triangle("Perfect", 630, 630, 0),
            triangle("Backwards", 630, 300, 880),
        )
    ),
    "triangle of nothing": Triangles((triangle("Nothing", 0, 0, 0),)),
    "plane at 2": plane(2, (3, 0.05)),
    "plane at 2 across": plane(2, (0.2, -3)),
    "plane at 90": plane(90, (-2, 3), AWKWARD[5:]),
    "plane at 170": plane(170, (1, 3), tuple(long_labels(2))),
    "plane behind": plane(64, (-3e-9, -2e-9)),
    "bars of 25 and a fit": pair(bars([TERMS[n % 5] for n in range(25)]), fit(5000)),
    "bars of long and awkward": SideBySide(
        (bars(long_labels(25), tuple(long_labels(2))), adjusted(AWKWARD)), (LONG * 3, AWKWARD[4])
    ),
    "bars below zero": Bars(
        (
            Bar("Both ways", (Segment(3, 0), Segment(-1, 0, True), Segment(2, 1)), "4"),
            Bar("Negative", (Segment(-2, 1),), "−2"),
            Bar("Nothing", (), "0"),
        ),
        "Share",
    ),
    "dates": Scatter(tuple(dated(days) for days in (0.2, 3, 40, 400, 1500, 30_000))),
    "tiles of long labels": Tiles(
        tuple(long_labels(25)), tuple(long_labels(10)), ((Tile(-0.4, "▼ 12.9%"),) * 10,) * 25
    ),
    "tiles in a triangle": Tiles(
        tuple(AWKWARD[:2]),
        tuple(AWKWARD[2:4]),
        ((Tile(1, "1.00"), None), (Tile(0, "0.00"), Tile(0.5, "0.50", signed=False))),
    ),
    "plane without a fit": plane(64, (0, 0)),
}

GALLERY = EASY | HARD
