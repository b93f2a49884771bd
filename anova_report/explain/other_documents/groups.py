"""The index page of a job with one report a group, and each report's mark of its group."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from anova_report.analyse.estimates.across_groups import GroupEffects
from anova_report.analyse.records import plain
from anova_report.analyse.results import Results
from anova_report.explain.document import Block, Cell, Document, Paragraph, Section, Table
from anova_report.explain.other_documents.group_findings import (
    Movement,
    change_blocks,
    effect_blocks,
    movement,
)
from anova_report.explain.sections.provenance import now
from anova_report.explain.story import Story
from anova_report.explain.tables import Items, when
from anova_report.explain.templating.sentences import MacroFile, capital, load_sentences
from anova_report.explain.wording.numbers import Scale, percent
from anova_report.options import Options

_MOST_SHARE_COLUMNS = 5


@dataclass(frozen=True)
class Standing:
    """What the index shows of one report.

    `shares` are fractions of the total sum of squares: each term's Shapley share or, in an audit
    (which has no `response`), each prediction's R².
    """

    rows: int
    shares: Mapping[str, float | None]
    response: str | None = None
    mean: float | None = None
    r_squared: float | None = None
    change: Movement | None = None


@dataclass(frozen=True)
class Entry:
    """A group has a standing and files, as paths from the index, or else an error."""

    group: str
    standing: Standing | None
    files: tuple[str, ...]
    failed_checks: tuple[str, ...]
    error: str | None


def standing(results: Mapping[str, Any]) -> Standing:
    rows = results["rows"]["used"]
    if "audit" in results:
        return Standing(rows, {row["predicted"]: row["r_squared"] for row in results["audit"]})
    if "outcomes" in results:
        fits = {one["response"]["name"]: one["overall"]["r_squared"] for one in results["outcomes"]}
        return Standing(rows, fits)
    overall, response = results["overall"], results["response"]
    total = overall["ss_total"]
    shares = {
        row["term"]: row["shapley"] / total if total else None for row in results["importance"]
    }
    fit = overall["r_squared"]
    return Standing(rows, shares, response["name"], response["mean"], fit, movement(results))


def naming_group(document: Document, by: str, group: str, options: Options) -> Document:
    """The report with its group among the facts, and in its title unless that has it."""
    label, name = options.label.get(by, by), group_name(by, group, options)
    title = document.title
    if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", options.title or ""):
        say = load_sentences(options.template).groups
        title = say.report_title(title=title, label=label, group=name)
    results = {**document.results, "group": {"by": by, "name": group}}
    facts = ((capital(label), name), *document.facts)
    return replace(document, title=title, facts=facts, results=results)


def index(
    entries: Sequence[Entry],
    by: str,
    formula: str | None,
    options: Options,
    sample: Results | None = None,
    effect: GroupEffects | None = None,
) -> Document:
    """`sample` is any group's results, which say what the columns are called."""
    sentences, label = load_sentences(options.template), options.label.get(by, by)
    say, fitted = sentences.groups, {each.group: each.standing for each in entries if each.standing}
    names = {entry.group: group_name(by, entry.group, options) for entry in entries}
    counts = {
        "missing": len(entries) - len(fitted),
        "failed": sum(bool(e.failed_checks) for e in entries),
    }
    news: list[Block] = [
        say.as_paragraph(name, "alert", count=n, groups=len(entries))
        for name, n in counts.items()
        if n
    ]
    tables: list[Block] = [_comparison(say, entries, names, label, options)]
    if story := sample and Story(sample, options):
        moves = {g: (each.change, each.mean or 0.0) for g, each in fitted.items() if each.change}
        found, changes = change_blocks(story, label, moves, names)
        news += [*found, *(effect_blocks(story, effect, names) if effect else ())]
        tables += changes
    if problems := [(names[e.group], p) for e in entries for p in (e.error, *e.failed_checks) if p]:
        tables.append(say.as_table("problems", problems, label=label))
    blocks = (*news, *_fits(say, fitted, names, options), *tables)
    records = [_record(entry) for entry in entries]
    used = sum(each.rows for each in fitted.values())
    values = say.each("fact_values", reports=len(fitted), rows=used, period=options.period)
    return Document(
        title=options.title or say.index_title(label=label),
        subtitle=formula or say.audit_subtitle(actual=options.actual),
        author=options.author,
        created=now(),
        facts=tuple(pair for pair in zip(say.each("fact_names"), values, strict=True) if pair[1]),
        sections=(Section("findings", say.title(), say.question(), blocks),),
        results={"format": 1, "by": by, "groups": records, "effect": plain(effect)},
        notation=sentences.notation,
    )


def _fits(
    say: MacroFile, fitted: Mapping[str, Standing], names: Mapping[str, str], options: Options
) -> Iterator[Paragraph]:
    fits = {group: each.r_squared for group, each in fitted.items() if each.r_squared}
    if len(fits) < 2:
        return
    low, high = min(fits, key=fits.__getitem__), max(fits, key=fits.__getitem__)
    yield say.as_paragraph("fits", "finding", ends=[(names[g], fits[g]) for g in (low, high)])
    if any(len(each.shares) > 1 for each in fitted.values()):
        ((term, wins),) = Counter(_largest(fitted[each]) for each in fits).most_common(1)
        label = _label(term, options)
        yield say.as_paragraph("largest", "finding", predictor=label, wins=wins, groups=len(fits))


def _comparison(
    say: MacroFile, entries: Sequence[Entry], names: Mapping[str, str], label: str, options: Options
) -> Table:
    made = [(entry, entry.standing) for entry in entries if entry.standing]
    first, means = made[0][1], Scale.of(own.mean for _, own in made)
    response, keys = first.response, first.shares
    many = response and len(keys) > _MOST_SHARE_COLUMNS
    rows: list[Items] = [
        (
            Cell(names[entry.group], link=entry.files[0]),
            own.rows,
            *when(response, means(own.mean), percent(own.r_squared)),
            _label(_largest(own), options) if many else None,
            *when(not many, *(percent(own.shares.get(key)) for key in keys)),
            *(Cell(PurePosixPath(file).suffix[1:].upper(), link=file) for file in entry.files[1:]),
        )
        for entry, own in made
    ]
    return say.as_table(
        "groups",
        rows,
        label=label,
        outcome=response and _label(response, options),
        unit=options.unit.get(response or ""),
        shares=[_label(key, options) for key in keys],
        formats=max(len(entry.files) for entry, _ in made) - 1,
    )


def _label(term: str, options: Options) -> str:
    return " × ".join(options.label.get(part, part) for part in term.split(":"))


def _record(entry: Entry) -> dict[str, Any]:
    record = asdict(entry)
    return (record.pop("standing") or {}) | record


def _largest(own: Standing) -> str:
    return max(own.shares, key=lambda term: own.shares[term] or 0)


def group_name(by: str, group: str, options: Options) -> str:
    return options.value_label.get(by, {}).get(group, group)
