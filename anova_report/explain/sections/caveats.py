"""What a reader of page 1 must know before relying on the findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from shlex import quote

from anova_report.analyse.checking.sensitivity import Changed, Sensitivity
from anova_report.analyse.described.data import Mistake, RowCounts
from anova_report.explain.document import Paragraph
from anova_report.explain.story import Story
from anova_report.explain.templating.sentences import MacroFile
from anova_report.explain.wording import numbers, phrases
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import Words, joined

_FIGURES = 2

# A bold run-in, and the sentences that follow it.
Told = tuple[str, str]


def told(say: MacroFile, name: str, /, **facts: object) -> Told:
    return getattr(say, f"{name}_lead")(), getattr(say, name)(**facts)


def caveats(story: Story) -> list[Paragraph]:
    """The most important first."""
    results = story.results
    found = [
        *_untestable(story),
        *_missing_codes(story),
        *one_row(story, told_plainly(story)),
        *_swayed(story),
        *_rows_lost(results.mistakes, results.rows, story.words),
        *_doubt(story),
        *_reading(story),
        *_possible_codes(story),
        *_narrow_intervals(story),
        *_odd_model(story),
    ]
    return [Paragraph(text, lead, "alert") for lead, text in found]


def told_plainly(story: Story) -> list[str]:
    """The findings that page 1 gives as the model has them. With a focus, it gives only that."""
    results = story.results
    led = [story.findings[move.term] for move in results.focus[:1]]
    names = [led[0].term, *led[0].inside_of] if led else list(story.findings)
    sets = (t for t in results.conclusion.topics if t.kind == "set" and t.verdict == "clear")
    joint = (term for topic in sets for term in topic.terms)
    retold = {*joint, *story.curves, *story.retold} if not led else ()
    return [name for name in names if name not in retold and not story.findings[name].control]


def slips(mistakes: Sequence[Mistake], rows: RowCounts, words: Words) -> Iterator[Told]:
    """For an audit, which has no other place for the way out."""
    if codes := _of_kind(mistakes, "missing code"):
        lead, text = _codes_seen(codes, words)
        yield lead, joined(text, blanking_advice(mistakes, words))
    yield from _rows_lost(mistakes, rows, words)


def _of_kind(mistakes: Sequence[Mistake], kind: str) -> list[Mistake]:
    return [mistake for mistake in mistakes if mistake.kind == kind]


def _codes_seen(codes: Sequence[Mistake], words: Words) -> Told:
    seen = []
    for name in dict.fromkeys(str(code.column) for code in codes):
        own = [code for code in codes if code.column == name]
        values = [numbers.plain(code.value) for code in own if code.value is not None]
        seen.append((words.label(name), values, words.rows(sum(code.count for code in own))))
    return told(words.say.caveats, "missing_code", seen=seen)


def blanking_advice(mistakes: Sequence[Mistake], words: Words) -> str:
    known = (m for m in _of_kind(mistakes, "missing code") if m.value is not None)
    return words.say.trust.blank_codes(codes=[quote(f"{m.column}={m.value:.15g}") for m in known])


def _missing_codes(story: Story) -> Iterator[Told]:
    if not (codes := _of_kind(story.results.mistakes, "missing code")):
        return
    lead, text = _codes_seen(codes, story.words)
    for retest in story.results.sensitivity:
        changes = finding_changes(story, retest, told_plainly(story))
        if retest.remedy == "without missing codes" and (changes or not retest.changed):
            text = joined(text, story.say.caveats.without_codes(changes=changes))
    yield lead, text


@dataclass(frozen=True)
class FindingChange:
    """What becomes of some findings. One that ends up clear may have its new `gap` and `step`."""

    fate: str
    names: list[str]
    outcome: str
    gap: phrases.Gap | None = None
    step: phrases.Span | None = None


def finding_changes(story: Story, retest: Sensitivity, terms: Sequence[str]) -> list[FindingChange]:
    """The first new figures in full, and the other findings by what happens to them."""
    changed = [each for each in retest.changed if each.term in terms]
    changes: list[FindingChange] = []
    by_fate: dict[str, list[Changed]] = {}
    for each in changed:
        if len(changes) < _FIGURES and each.clear and (effect := each.effect):
            figure = phrases.gap(story, effect.value), phrases.span(story, effect.change)
            names = [story.naming.subject(each.term)]
            changes.append(FindingChange(each.fate, names, story.response.compared, *figure))
        else:
            by_fate.setdefault(each.fate, []).append(each)
    return changes + [
        FindingChange(
            fate, [story.naming.subject(each.term) for each in alike], story.response.compared
        )
        for fate, alike in by_fate.items()
    ]


def influential_rows(story: Story) -> dict[str, object]:
    checks = story.results.diagnostics
    lines = [str(line) for line in checks.influential_lines] if checks else []
    count = checks.influential if checks else 0
    return {"count": count, "lines": lines, "place": story.results.data.place}


def one_row(story: Story, terms: Sequence[str]) -> Iterator[Told]:
    for retest in story.results.sensitivity:
        names = [story.naming.subject(each.term) for each in retest.changed if each.term in terms]
        if names and retest.remedy == "without its one row":
            line, place = retest.line and str(retest.line), story.results.data.place
            yield told(story.say.caveats, "one_row", names=names, place=place, line=line)


def _swayed(story: Story) -> Iterator[Told]:
    for retest in story.results.sensitivity:
        changes = finding_changes(story, retest, told_plainly(story))
        if changes and retest.remedy == "without influential rows":
            yield told(story.say.caveats, "swayed", changes=changes, **influential_rows(story))


def _doubt(story: Story) -> Iterator[Told]:
    """A tie between rows that was not allowed for, with the other reading of the findings."""
    if not (doubt := story.results.errors.doubt):
        return
    named = [name for name in told_plainly(story) if name not in story.sets]
    if not (changed := [each for each in doubt.changed if each.term in named]):
        return
    first, effects = changed[0], story.findings[changed[0].term].effects
    other = first.effect if len(changed) == 1 and first.effect and first.effect.low else None
    yield told(
        story.say.caveats,
        "doubt",
        columns=list(map(story.words.label, doubt.units.columns)),
        lost=story.naming.names([each.term for each in changed if not each.clear]),
        gained=story.naming.names([each.term for each in changed if each.clear]),
        outcome=story.response.compared,
        gap=other and phrases.gap(story, other),
        step=other and phrases.span(story, effects[0].change),
    )


def _reading(story: Story) -> Iterator[Told]:
    for note in story.results.reading:
        if note.kind in ("hidden rows", "unlabelled groups", "below limit"):
            name, label = note.kind.replace(" ", "_"), story.words.label(note.column or "")
            yield told(story.say.caveats, name, count=note.count, label=label)


def _possible_codes(story: Story) -> Iterator[Told]:
    """Those that page 1 does not compare as groups."""
    results = story.results
    grouped = (t.terms[0] for t in results.conclusion.topics if t.kind == "label")
    settled = [] if results.focus else [story.as_groups[term].variable for term in grouped]
    columns = (str(each.column) for each in _of_kind(results.mistakes, "codes"))
    if names := [story.words.label(name) for name in columns if name not in settled]:
        yield told(story.say.caveats, "possible_codes", names=names)


def _rows_lost(mistakes: Sequence[Mistake], rows: RowCounts, words: Words) -> Iterator[Told]:
    differing, say = _of_kind(mistakes, "dropped differ"), words.say.caveats
    if not (differing or _of_kind(mistakes, "many dropped")):
        return
    losses = [loss for loss in rows.losses if "missing" in loss.reason]
    count = rows.dropped - sum(loss.rows for loss in rows.losses if loss not in losses)
    lead, text = told(
        say,
        "rows_lost",
        rows=words.rows(count),
        share=numbers.percent(count / (count + rows.used), 0),
        column=words.label(max(losses, key=lambda loss: loss.rows).column),
        others=len(losses) > 1,
    )
    yield lead, joined(text, _lost_differ(differing[0], words) if differing else say.lost_unknown())


def _lost_differ(mistake: Mistake, words: Words) -> str:
    name, values = str(mistake.column), (mistake.value or 0, mistake.kept or 0)
    say, label = words.say.caveats, words.label(name)
    if mistake.level is not None:
        shares = [numbers.percent(value, 0) for value in values]
        level = words.level(name, mistake.level)
        return say.lost_differ_in_group(label=label, level=level, lost=shares[0], kept=shares[1])
    scale = Scale.of(values, 3, abs(values[0] - values[1]))
    lost, kept = (words.amount(name, scale(value)) for value in values)
    return say.lost_differ_in_mean(label=label, lost=lost, kept=kept)


def _untestable(story: Story) -> Iterator[Told]:
    say, results = story.say.caveats, story.results
    if not results.overall.df_residual:
        yield told(say, "saturated", rows=story.words.rows(results.rows.used))
    elif story.is_exact:
        yield told(say, "perfect_fit", outcome=story.response.label)


def _narrow_intervals(story: Story) -> Iterator[Told]:
    """The errors that the checks choose allow for few units, so only those asked for can be."""
    say, errors = story.say.caveats, story.results.errors
    if story.is_exact:
        return
    untested = [f.term for f in story.results.findings if f.test.df and f.test.p_value is None]
    few = errors.kind == "cluster" and story.results.rows.few_clusters
    if errors.kind == "strata":
        if names := [
            story.naming.subject(name) for name in untested if name not in errors.fitted_units
        ]:
            yield say.few_units_lead(), story.say.strata.untested(names=names)
    elif errors.units and (few or untested):
        columns = list(map(story.words.label, errors.units.columns))
        names = list(map(story.naming.subject, untested))
        yield told(say, "few_units", count=errors.units.count, columns=columns, untested=names)
    elif errors.kind != "classical" and errors.full_leverage_rows and not errors.by_checks:
        yield told(say, "fitted_exactly")


def _odd_model(story: Story) -> Iterator[Told]:
    say, results = story.say.caveats, story.results
    if not results.identity.holds:
        yield told(say, "rounding")
    if not results.overall.centred:
        yield told(say, "no_constant", outcome=story.response.label)
    alone = (f.variables[0] for f in results.findings if len(f.variables) == 1 and not f.test.df)
    if names := [story.naming.variable(name) for name in alone if name in story.constants]:
        yield told(say, "no_variation", names=names)
    if gaps := [term for term in results.terms if term.empty_cell_count]:
        where, more = phrases.where(story, gaps[0].empty_cells[0]), gaps[0].empty_cell_count - 1
        yield told(say, "empty_cells", noun=story.words.noun, where=where, more=more)
