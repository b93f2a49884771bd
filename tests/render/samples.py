"""Documents made by hand: one like a real report, and one made to break things."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from anova_report.explain import charts
from anova_report.explain.document import (
    Block,
    Cell,
    Code,
    Document,
    Figure,
    Head,
    Heading,
    Paragraph,
    Reorder,
    Row,
    Section,
    Table,
)
from anova_report.explain.wording.notation import Range
from anova_report.explain.wording.numbers import Scale, p_value, percent
from anova_report.options import Options
from anova_report.render import formats

SUFFIXES = (".pdf", ".html", ".docx", ".xlsx", ".md", ".json")
CREATED = datetime(2026, 3, 4, 12, 30, tzinfo=UTC)
LONG_NAME = "household_disposable_income_before_tax_in_eur"
TRICKS = (
    "<b>R&D",
    "{{ 7*7 }}",
    "$5 to $9",
    "_base_",
    "=1+1",
    "a|b",
    'it\'s "so" \\ */',
    "</style></script>",
    "[x](y) `z` &amp;",
    "<r>rich</r>",
    "Доход",
)
PROSE = (
    "Alone, height lowers the error by 13.3 oz² and weight by 8.1. Together they lower it by "
    "15.2, not 21.4, because taller mothers tend to be heavier (r = 0.44): 6.2 oz² was counted "
    "twice, and whichever enters first gets it."
)


def render(document: Document, *suffixes: str, **options: str) -> dict[str, bytes]:
    """The bytes by suffix, and any further file by its name."""
    paths = [Path(f"out/my report{suffix}") for suffix in suffixes]
    files = formats.render(document, paths, Options(**options))
    return {path.suffix if path in paths else path.name: data for path, data in files.items()}


def number(value: float, decimals: int = 1, exponent: int = 0) -> Cell:
    return Cell(Scale(decimals, exponent)(value), value)


def interval(low: float, high: float, decimals: int) -> Cell:
    return Cell(Range(Scale(decimals)(low), Scale(decimals)(high)))


def document(*blocks: Block, title: str = "Birthweight") -> Document:
    section = Section("findings", "Findings", "What goes with the outcome?", blocks)
    return Document(title, "A study", None, CREATED, (), (section,), {"format": 1})


def shares(key: str, labels: tuple[str, ...] = ("Height", "Weight", "Smoking")) -> Figure:
    rows = tuple(
        charts.Bar(label, (charts.Segment(3.0 + index, index),), f"{3 + index}.0%")
        for index, label in enumerate(labels)
    )
    chart = charts.Bars(rows, "Share of the variation (%)")
    return Figure(key, "Smoking accounts for the most.", "A dot plot of shares", chart)


def scatter(key: str) -> Figure:
    x, y = np.random.default_rng(0).normal(size=(2, 300))
    panel = charts.Panel("Residuals", "Fitted (oz)", "Residual (oz)", None, x, y)
    return Figure(key, "The residuals show no pattern.", "A scatter", charts.Scatter((panel,) * 3))


def sums(key: str = "sums") -> Table:
    heads = [Head("Term", numeric=False), Head("df")]
    heads += [Head(text, group="Sequential") for text in ("Sum of squares", "F", "p")]
    heads += [Head("Adjusted for", numeric=False, group="Sequential")]
    heads += [Head(text, group="Partial") for text in ("Sum of squares", "F", "p")]
    rows = [
        Row(
            (
                Cell(name, colour=index),
                number(1, 0),
                *(number(value), number(value / 302.1, 2), p_value),
                Cell(adjusted),
                *(number(value * 0.6), number(value / 503.5, 2), p_value),
            )
        )
        for index, (name, value, p_value, adjusted) in enumerate(
            [
                ("Height", 16093.27, Cell(p_value(5e-13), 5e-13), "nothing"),
                ("Weight", 2361.44, number(0.0052, 3), "the mother's height"),
                ("Smoking", 23310.9, number(0.04, 2), "the mother's height and her weight"),
            ]
        )
    ]
    total = (Cell("Residual"), number(1183, 0), number(357432.1), *[Cell("")] * 6)
    rows.append(Row(total, "total"))
    notes = ("Sums of squares are in oz².", "Every F uses the full model's residual.")
    return Table(key, "What each term adds.", tuple(heads), tuple(rows), notes)


def effects(key: str = "effects", detail: bool = False) -> Table:
    heads = (Head("Effect", numeric=False), Head("Estimate"), Head("95% interval"), Head("Share"))
    rows = (
        Row((Cell("Slopes"),), "heading"),
        Row(
            (
                Cell("An inch"),
                number(1.17, 2),
                interval(0.74, 1.6, 2),
                Cell(percent(0.0213), 0.0213),
            )
        ),
        Row(
            (
                Cell("A pound"),
                number(0.074, 3),
                interval(0.021, 0.127, 3),
                Cell(percent(0.125), 0.125),
            )
        ),
        Row((Cell("Smoker"), number(-9.1), interval(-11.1, -7.1, 1), Cell("none"))),
    )
    return Table(key, "Effects in real units.", heads, rows, detail=detail)


def reorder(labels: tuple[str, ...] = ("Height", "Weight", "Height × weight")) -> Reorder:
    residuals = (1000.0, 900.0, 940.0, 880.0, np.nan, np.nan, np.nan, 850.0)
    return Reorder("Move a term.", labels, (0, 1, 2), (0, 0, 3), residuals, 1)


def realistic() -> Document:
    findings = (
        Paragraph("Smokers have lighter babies, by 9.1\u00a0oz.", role="answer"),
        Paragraph(PROSE, "Height and weight overlap.", "finding"),
        Paragraph("Ten rows lack a smoking status.", "Caution.", "alert"),
        Paragraph("Prepared for the board.", role="note"),
        shares("shares"),
    )
    middle = (Paragraph(PROSE), sums(), reorder(), Heading("In real units"), effects())
    trust = (Paragraph(PROSE), scatter("residuals"), effects("more", detail=True))
    appendix = (
        Paragraph("Conventions.", role="small"),
        Code("fit <- lm(y ~ x)\n  anova(fit)", "r"),
    )
    sections = (
        Section("findings", "Findings", "What goes with the outcome?", findings),
        Section("sums", "Sequential and partial", "What does a term add?", middle),
        Section("trust", "Can it be trusted?", "Do the assumptions hold?", trust),
        Section("appendix", "Appendix", "How do I get these numbers again?", appendix),
    )
    facts = (("Rows used", "1,187"), ("Explained", "10.5%"))
    results = {"format": 1, "overall": {"r_squared": 0.1046123456789, "f_value": None}}
    return Document("Birthweight", "1,187 births", "A. Analyst", CREATED, facts, sections, results)


def wide(columns: int = 24) -> Table:
    heads = [Head(f"{LONG_NAME}{index}", group=f"Set {index // 4}") for index in range(columns)]
    rows = tuple(
        Row((Cell(LONG_NAME), *(number(1e9 + 1000 * row + index) for index in range(columns))))
        for row in range(3)
    )
    return Table("wide", "A wide table.", (Head("Name", numeric=False), *heads), rows)


def long(count: int = 70) -> Table:
    rows = tuple(Row((Cell(f"Level {index}"), number(index * 1.5))) for index in range(count))
    return Table("long", "A long table.", (Head("Group", numeric=False), Head("Mean")), rows)


def hostile(*more: str) -> Document:
    everything = " ".join(TRICKS)
    heads = (Head("<i>Level", numeric=False), Head("=A1", group="<u>&"), Head("a|b", numeric=False))
    rows = tuple(
        Row((Cell(text, colour=0), number(1e-9, 2, -9), Cell(text, link="a b#1.html")))
        for text in [*TRICKS, "\x1b[31mred\x00", *more]
    )
    blocks = (
        *(Paragraph(text, text) for text in TRICKS),
        Paragraph("1. # not a list"),
        Heading(everything),
        Table("a/b:[c]", everything, heads, rows, (everything,)),
        shares("<figure>", (*TRICKS[:4], LONG_NAME)),
        reorder(TRICKS[5:8]),
        Code(f"```\n{everything}\n\x1b[2J", "shell"),
    )
    sections = (
        Section("findings", TRICKS[0], TRICKS[1], blocks),
        Section("models", "Big tables", "", (wide(), long())),
    )
    facts = ((TRICKS[0], TRICKS[4]), ("Formula", " + ".join([LONG_NAME] * 4)))
    return Document(everything, everything, TRICKS[6], CREATED, facts, sections, {"a": TRICKS})
