"""A broad set of documents, and every piece of text in one."""

from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from anova_report import Report, analyze, audit
from anova_report.explain.document import Code, Figure, Heading, Paragraph, Reorder, Table
from anova_report.explain.other_documents import groups
from anova_report.options import Options
from tests.explain.cases import CASES, frame, report

WORDS = {"label": {"plain": "yield", "x": "rain"}, "unit": {"plain": "kg", "x": "mm"}}
# The formula, what is done to the later rows, and the options of the later run.
COMPARISONS = {
    "both-parts": ("plain ~ x + crop", lambda d: d.assign(x=d.x + 2, plain=d.plain + 1), WORDS),
    "mix-only": ("plain ~ x + crop", lambda d: d.assign(x=d.x + 2, plain=d.plain + 4), {}),
    "unchanged": ("plain ~ x * soil", lambda d: d, {}),
    "new-slope": ("plain ~ x + free", lambda d: d.assign(plain=d.plain + 2 * d.free), {}),
    "new-level": ("field ~ crop", lambda d: d.replace({"crop": {"oats": "rye"}})[9:], {}),
    "ratio": ("log(income) ~ log(x)", lambda d: d.assign(income=1.25 * d.income), {}),
    "rate": ("won ~ x", lambda d: d.assign(won=1 * (d.plain > 16)), {}),
    "all-new": ("field ~ x + soil", lambda d: d.assign(soil=d.soil + "y"), {}),
    "other-weights": ("plain ~ x", lambda d: d, {"weights": "weight"}),
    "other-kind": ("plain ~ site", lambda d: d, {"factor": "site"}),
}


@cache
def analysis_of(case):
    if case in CASES:
        return report(case).subject
    formula, alter, options = COMPARISONS[case]
    rows = frame().assign(won=lambda d: 1 * (d.plain > 20))
    with TemporaryDirectory() as folder:
        earlier = Path(folder) / "earlier.json"
        Report(analyze(rows, formula, period="2026-05")).write(earlier)
        later = analyze(alter(rows), formula, compare=earlier, period="2026-06", **options)
        assert later.change
    return later


@cache
def audits():
    data = frame()
    fitted = pd.Series(np.polyval(np.polyfit(data.x, data.plain, 1), data.x))
    middle = data.plain.mean()
    guesses = {"high": fitted + 3, "timid": middle + (fitted - middle) / 2, "flat": 0 * fitted}
    return {
        "formula": audit(data, "plain ~ x + near", weights="weight", robust="hc3"),
        "given": audit(actual=data.plain, predicted={"fit": fitted, **guesses}, unit="plain=kg"),
        "clustered": audit(data.assign(p=fitted), actual="plain", predicted="p", cluster="crop"),
    }


def index(**options):
    entries = [
        groups.Entry(
            name, groups.standing(analyze(rows, "plain ~ x + free").results), files, (), None
        )
        for name, rows in frame().groupby("soil")
        for files in [(f"{name}.pdf", f"{name}.html")]
    ]
    entries.append(groups.Entry("peat", None, (), (), "¡"))
    return groups.index(entries, "soil", "plain ~ x + free", Options(period="2026-06", **options))


@cache
def documents(**options):
    """By name. The options are those of the report alone, such as a template."""
    subjects = {case: analysis_of(case) for case in (*CASES, *COMPARISONS)}
    subjects |= {f"audit-{name}": each for name, each in audits().items()}
    made = {name: Report(subject, **options).document for name, subject in subjects.items()}
    return made | {"index": index(**options)}


def chart_labels(value):
    if isinstance(value, str):
        return [value] if value else []
    if is_dataclass(value):
        value = tuple(getattr(value, each.name) for each in fields(value))
    return [t for each in value for t in chart_labels(each)] if isinstance(value, tuple) else []


def lines(block, write):
    """A block as lines of text, each behind a mark of what it is."""
    match block:
        case Paragraph():
            yield f"[{block.role}]", f"{block.lead} {block.text}".strip()
        case Heading():
            yield "##", block.text
        case Code():
            yield f"[{block.language}]", block.text
        case Reorder():
            yield "[reorder]", " | ".join((block.caption, *block.labels))
        case Figure():
            yield f"[figure {block.key}]", block.caption
            yield "  alt:", block.alt
            yield "  labels:", " | ".join(dict.fromkeys(chart_labels(block.chart)))
        case Table():
            yield f"[table {block.key}]", block.caption
            yield "  ", " | ".join(" / ".join(filter(None, (h.group, h.text))) for h in block.heads)
            yield from (("  ", " | ".join(write(c.text) for c in r.cells)) for r in block.rows)
            yield from (("  note:", note) for note in block.notes)


def section_lines(document, section):
    yield "#", f"{section.title} | {section.question}"
    for block in section.blocks:
        yield from lines(block, document.notation.write)


def masthead(document):
    yield "#", f"{document.title} | {document.subtitle}"
    yield from (("[fact]", f"{name}: {value}") for name, value in document.facts)
