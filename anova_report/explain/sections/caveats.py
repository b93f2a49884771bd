"""What a reader of page 1 must know before relying on the findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from shlex import quote
from typing import Any

from anova_report.analyse.checking.sensitivity import Changed, Sensitivity
from anova_report.analyse.described.data import Mistake
from anova_report.explain.document import Paragraph
from anova_report.explain.story import BaseStory, Story
from anova_report.explain.wording import numbers, phrases
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

_FIGURES = 2


def caveats(story: Story) -> list[Paragraph]:
    """The most important first."""
    found = [
        *_untestable(story),
        *_missing_codes(story, _without_codes(story)),
        *one_row(story, told_plainly(story)),
        *_swayed(story),
        *_rows_lost(story),
        *_doubt(story),
        *_reading(story),
        *_narrow_intervals(story),
        *_odd_model(story),
    ]
    return [replace(each, role="alert") for each in found]


def slips(story: BaseStory[Any]) -> list[Paragraph]:
    """For an audit, which has no other place for the way out."""
    found = [*_missing_codes(story, blanking_advice(story)), *_rows_lost(story)]
    return [replace(each, role="alert") for each in found]


def told_plainly(story: Story) -> list[str]:
    """The findings that page 1 gives as the model has them. With a focus, it gives only that."""
    results = story.results
    led = [story.findings[move.term] for move in results.focus[:1]]
    names = [led[0].term, *led[0].inside_of] if led else list(story.findings)
    joint = (term for terms in _clear_sets(story) for term in terms)
    retold = {*joint, *story.curves, *story.retold} if not led else ()
    return [name for name in names if name not in retold and not story.findings[name].control]


def _clear_sets(story: Story) -> list[tuple[str, ...]]:
    topics = () if story.results.focus else story.results.conclusion.topics
    return [each.terms for each in topics if each.kind == "set" and each.verdict == "clear"]


def mistakes(story: BaseStory[Any], kind: str) -> list[Mistake]:
    return [each for each in story.results.mistakes if each.kind == kind]


def followed_by(paragraph: Paragraph, sentence: str) -> Paragraph:
    return replace(paragraph, text=joined(paragraph.text, sentence))


def _missing_codes(story: BaseStory[Any], more: str) -> Iterator[Paragraph]:
    codes, seen = mistakes(story, "missing code"), []
    for name in dict.fromkeys(code.column for code in codes):
        own = [code for code in codes if code.column == name]
        values = [numbers.plain(code.value) for code in own if code.value is not None]
        seen.append((name, values, sum(code.count for code in own)))
    if seen:
        yield followed_by(story.say.caveats.as_paragraph("missing_code", seen=seen), more)


def blanking_advice(story: BaseStory[Any]) -> str:
    known = (each for each in mistakes(story, "missing code") if each.value is not None)
    return story.say.trust.blank_codes(codes=[quote(f"{m.column}={m.value:.15g}") for m in known])


def _without_codes(story: Story) -> str:
    for retest in story.results.sensitivity:
        changes = finding_changes(story, retest, told_plainly(story))
        if retest.remedy == "without missing codes" and (changes or not retest.changed):
            return story.say.caveats.without_codes(changes=changes)
    return ""


@dataclass(frozen=True)
class FindingChange:
    """What becomes of some findings. One that ends up clear may have its new `gap` and `step`."""

    fate: str
    terms: list[str]
    gap: phrases.Gap | None = None
    step: phrases.Span | None = None


def finding_changes(story: Story, retest: Sensitivity, terms: Sequence[str]) -> list[FindingChange]:
    """The first new figures in full, and the other findings by what happens to them."""
    sized: list[FindingChange] = []
    by_fate: dict[str, list[str]] = {}
    for each in _among(retest, terms):
        if len(sized) < _FIGURES and each.clear and each.effect:
            sized.append(FindingChange(each.fate, [each.term], *phrases.sized(story, each.effect)))
        else:
            by_fate.setdefault(each.fate, []).append(each.term)
    return sized + [FindingChange(*alike) for alike in by_fate.items()]


def _among(retest: Sensitivity, terms: Sequence[str]) -> list[Changed]:
    return [each for each in retest.changed if each.term in terms]


def one_row(story: Story, terms: Sequence[str]) -> Iterator[Paragraph]:
    for retest in story.results.sensitivity:
        if retest.remedy == "without its one row" and (changed := _among(retest, terms)):
            names = [each.term for each in changed]
            yield story.say.caveats.as_paragraph("one_row", terms=names, line=retest.line)


def _swayed(story: Story) -> Iterator[Paragraph]:
    for retest in story.results.sensitivity:
        changes = finding_changes(story, retest, told_plainly(story))
        # A member's own figure would hold its twins still, so a set gets none.
        changes += [FindingChange("size", [*t]) for t in _clear_sets(story) if _among(retest, t)]
        if changes and retest.remedy == "without influential rows":
            yield story.say.caveats.as_paragraph("swayed", changes=changes)


def _doubt(story: Story) -> Iterator[Paragraph]:
    """A tie between rows that was not allowed for, with the other reading of the findings."""
    doubt, named = story.results.errors.doubt, set(told_plainly(story)) - set(story.sets)
    if changed := [each for each in (doubt.changed if doubt else ()) if each.term in named]:
        first, effects = changed[0], story.findings[changed[0].term].effects
        other = first.effect if len(changed) == 1 and first.effect and first.effect.low else None
        yield story.say.caveats.as_paragraph(
            "doubt",
            lost=[each.term for each in changed if not each.clear],
            gained=[each.term for each in changed if each.clear],
            gap=other and phrases.gap(story, other),
            step=other and phrases.span(story, effects[0].change),
        )


def _reading(story: Story) -> Iterator[Paragraph]:
    say, results = story.say.caveats, story.results
    for note in results.reading:
        if note.kind in ("hidden rows", "unlabelled groups", "below limit"):
            yield say.as_paragraph(note.kind.replace(" ", "_"), note=note)
    grouped = (t.terms[0] for t in results.conclusion.topics if t.kind == "label")
    alone = (term for term in grouped if not (story.findings[term].inside_of or results.focus))
    settled = [story.as_groups[term].variable for term in alone]
    if columns := [each.column for each in mistakes(story, "codes") if each.column not in settled]:
        yield say.as_paragraph("possible_codes", columns=columns)


def _rows_lost(story: BaseStory[Any]) -> Iterator[Paragraph]:
    say, rows, differing = story.say.caveats, story.results.rows, mistakes(story, "dropped differ")
    if not (differing or mistakes(story, "many dropped")):
        return
    losses = [loss for loss in rows.losses if "missing" in loss.reason]
    count = rows.dropped - sum(loss.rows for loss in rows.losses if loss not in losses)
    lost = say.as_paragraph(
        "rows_lost",
        count=count,
        share=count / (count + rows.used),
        column=max(losses, key=lambda loss: loss.rows).column,
        others=len(losses) > 1,
    )
    yield followed_by(lost, _lost_differ(story, differing[0]) if differing else say.lost_unknown())


def _lost_differ(story: BaseStory[Any], mistake: Mistake) -> str:
    say, name, values = story.say.caveats, str(mistake.column), (mistake.value, mistake.kept)
    if mistake.level is not None:
        level = story.words.level(name, mistake.level)
        return say.lost_differ_in_group(mistake=mistake, level=level)
    scale = Scale.of(values, 3, abs((mistake.value or 0) - (mistake.kept or 0)))
    lost, kept = (story.words.amount(name, scale(value)) for value in values)
    known = all(loss.column != name for loss in story.results.rows.losses)
    return say.lost_differ_in_mean(column=name, lost=lost, kept=kept, known=known)


def _untestable(story: Story) -> Iterator[Paragraph]:
    if not story.results.overall.df_residual:
        yield story.say.caveats.as_paragraph("saturated")
    elif story.is_exact:
        yield story.say.caveats.as_paragraph("perfect_fit")


def _narrow_intervals(story: Story) -> Iterator[Paragraph]:
    """The errors that the checks choose allow for few units, so only those asked for can be."""
    say, errors = story.say.caveats, story.results.errors
    if story.is_exact:
        return
    untested = [f.term for f in story.results.findings if f.test.df and f.test.p_value is None]
    few = errors.kind == "cluster" and story.results.rows.few_clusters
    if errors.kind == "strata":
        if names := [story.naming.subject(n) for n in untested if n not in errors.fitted_units]:
            yield Paragraph(story.say.strata.untested(names=names), say.few_units_lead())
    elif errors.units and (few or untested):
        yield say.as_paragraph("few_units", units=errors.units, untested=untested)
    elif errors.kind != "classical" and errors.full_leverage_rows and not errors.by_checks:
        yield say.as_paragraph("fitted_exactly")


def _odd_model(story: Story) -> Iterator[Paragraph]:
    say, results = story.say.caveats, story.results
    if not results.identity.holds:
        yield say.as_paragraph("rounding")
    if not results.overall.centred:
        yield say.as_paragraph("no_constant")
    alone = (f.variables[0] for f in results.findings if len(f.variables) == 1 and not f.test.df)
    if names := [name for name in alone if name in story.constants]:
        yield say.as_paragraph("no_variation", names=names)
    for term in [term for term in results.terms if term.empty_cell_count][:1]:
        where = phrases.where(story, term.empty_cells[0])
        yield say.as_paragraph("empty_cells", where=where, more=term.empty_cell_count - 1)
