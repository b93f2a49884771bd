"""Do the assumptions hold, and does it matter? For the analyst, so it names the options."""

from collections.abc import Iterator
from shlex import quote

from anova_report.explain.document import Paragraph, Section
from anova_report.explain.sections import caveats, trust_exhibits
from anova_report.explain.sections.caveats import followed_by, mistakes
from anova_report.explain.story import Story


def section(story: Story) -> Section | None:
    if story.is_exact:
        return None
    say, checks = story.say.trust, story.results.diagnostics
    found = [*_errors(story), *_rows(story), *_formula(story), *_overlap(story)]
    abnormal = checks and checks.normality.failed and "normality" not in checks.cured
    if abnormal and not story.response.is_binary:
        found.append(say.as_paragraph("not_normal", checks=checks))
    problems = bool(found or (checks and checks.any_failed))
    summary = say.as_paragraph("summary", checks=checks, problems=problems)
    exhibits = trust_exhibits.exhibits(story, checks) if checks else ()
    return say.as_section((summary, *found, *exhibits))


def _errors(story: Story) -> Iterator[Paragraph]:
    """What ties the rows together, which errors were used, and how to choose others."""
    say, errors, checks = story.say.trust, story.results.errors, story.results.diagnostics
    runs = checks.dependence if checks and checks.dependence.failed else None
    if errors.units:
        yield followed_by(say.as_paragraph("tied_rows", units=errors.units), say.errors_used())
        if runs and not errors.allow_for_runs:
            own = story.say.mixed if errors.kind == "mixed" else story.say.strata
            yield own.as_paragraph("neighbours", check=runs)
    elif runs and not errors.doubt:
        yield say.as_paragraph("neighbours", check=runs)
    uneven = checks.spread if checks and checks.spread.failed else None
    if errors.why == "spread":
        yield followed_by(say.as_paragraph("uneven_spread", check=uneven), say.errors_used())
    elif uneven and checks and "spread" not in checks.cured:
        yield say.as_paragraph("uneven_spread", check=uneven)
    if doubt := errors.doubt:
        yield say.as_paragraph("doubt", doubt=doubt, option=quote(":".join(doubt.units.columns)))
    if errors.weights:
        yield say.as_paragraph("weights", kind=errors.weights)


def _rows(story: Story) -> Iterator[Paragraph]:
    say, results, terms = story.say.trust, story.results, list(story.findings)
    if coded := list(dict.fromkeys(each.column for each in mistakes(story, "missing code"))):
        advice = caveats.blanking_advice(story)
        yield followed_by(say.as_paragraph("missing_codes", columns=coded), advice)
    yield from caveats.one_row(story, terms)
    for retest in results.sensitivity:
        if retest.remedy == "without influential rows":
            changes = caveats.finding_changes(story, retest, terms)
            yield say.as_paragraph("unusual_rows", checks=results.diagnostics, changes=changes)
    if results.rows.set_aside:
        yield say.as_paragraph("set_aside")


def _formula(story: Story) -> Iterator[Paragraph]:
    """What the formula misses, each with the change that mends it."""
    say, results = story.say.trust, story.results
    for label in (each for each in results.labels if each.sure):
        yield say.as_paragraph("label", label=label, option=quote(label.variable))
    if columns := [str(each.column) for each in mistakes(story, "codes")]:
        yield say.as_paragraph("possible_codes", columns=columns, flags=list(map(quote, columns)))
    for name in (str(n.column) for n in results.reading if n.kind == "unlabelled groups"):
        yield say.as_paragraph("unlabelled_groups", column=name, code=_in_formula(story, name))
    for missed in results.missed_interactions:
        yield say.as_paragraph("interaction", missed=missed)
    bend = results.diagnostics and results.diagnostics.curvature
    names = [curve.variable for curve in results.missed_curves]
    if names := names or ([bend.about] if bend and bend.failed and bend.about else []):
        topics, code = results.conclusion.topics, _in_formula(story, names[0])
        revised = [t.terms[0] for t in topics if t.kind == "revised" or t.verdict == "undone"]
        yield say.as_paragraph("curve", names=names, code=code, revised=revised)
    elif bend and bend.failed:
        yield say.as_paragraph("bent_fit")
    if results.added_constant:
        yield say.as_paragraph("added_constant", added=results.added_constant)


def _in_formula(story: Story, name: str) -> str:
    return f"`{name}`" if name in story.words.columns and not name.isidentifier() else name


def _overlap(story: Story) -> Iterator[Paragraph]:
    say, idle = story.say.trust, (each for each in story.results.findings if not each.test.df)
    if aliased := [each.term for each in idle if story.constants.isdisjoint(each.variables)]:
        yield say.as_paragraph("aliased", terms=aliased)
    if high := {name: row.vif or 1 for name, row in trust_exhibits.inflated(story) if row.high}:
        yield say.as_paragraph("collinearity", terms=[*high], widening=max(high.values()) ** 0.5)
