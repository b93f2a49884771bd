"""Do the assumptions hold, and does it matter? For the analyst, so it names the options."""

from collections.abc import Iterator
from shlex import quote

from anova_report.analyse.checking.diagnostics import Diagnostics
from anova_report.explain.document import Block, Paragraph, Section
from anova_report.explain.sections import caveats, trust_exhibits
from anova_report.explain.sections.caveats import Told, told
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined


def section(story: Story) -> Section | None:
    if story.is_exact:
        return None
    say, checks = story.say.trust, story.results.diagnostics
    found = [*_errors(story), *_rows(story), *_formula(story), *_overlap(story)]
    found += _shape_of_misses(story, checks) if checks else ()
    summary = say.summary(
        checked=checks is not None,
        problems=bool(found) or bool(checks and checks.any_failed),
        df=story.results.overall.df_residual,
        few_rows=bool(checks and checks.few_rows),
        sample=checks.rows_checked
        if checks and checks.rows_checked < story.results.rows.used
        else 0,
        binary=story.response.is_binary,
        fitted_exactly=bool(story.results.errors.full_leverage_rows),
    )
    blocks: list[Block] = [Paragraph(summary), *(Paragraph(text, lead) for lead, text in found)]
    blocks += trust_exhibits.exhibits(story, checks) if checks else ()
    return Section("trust", say.title(), say.question(), tuple(blocks))


def _errors(story: Story) -> Iterator[Told]:
    """What ties the rows together, which errors were used, and how to choose others."""
    say, errors, checks = story.say.trust, story.results.errors, story.results.diagnostics
    choice = say.errors_used(kind=errors.kind, by_checks=errors.by_checks)
    if units := errors.units:
        lead, text = told(
            say,
            "tied_rows",
            why=errors.why,
            columns=list(map(story.words.label, units.columns)),
            count=units.count,
            rows_each=numbers.exact(round(units.rows_each, 1)),
            equal_sizes=units.equal_sizes,
            correlation=numbers.correlation(units.correlation),
        )
        yield lead, joined(text, choice)
        if checks and checks.dependence.failed and not trust_exhibits.allows_for_runs(errors):
            own = story.say.mixed if errors.kind == "mixed" else story.say.strata
            likeness = numbers.correlation(checks.dependence.size)
            yield told(own, "neighbours", correlation=likeness)
    elif checks and checks.dependence.failed and not errors.doubt:
        yield told(say, "neighbours", correlation=numbers.correlation(checks.dependence.size))
    uneven = checks.spread if checks and checks.spread.failed else None
    if errors.why == "spread" or (uneven and checks and "spread" not in checks.cured):
        ratio = Scale(1)(uneven.size) if uneven else None
        lead, text = told(say, "uneven_spread", ratio=ratio, kind=errors.kind, why=errors.why)
        yield lead, joined(text, choice if errors.why == "spread" else "")
    if unsure := errors.doubt:
        columns = unsure.units.columns
        readings = [
            (
                story.naming.subject(each.term),
                numbers.p_value(story.findings[each.term].test.p_value),
                numbers.p_value(each.p_value),
            )
            for each in unsure.changed
        ]
        labels, option = list(map(story.words.label, columns)), quote(":".join(columns))
        yield told(say, "doubt", columns=labels, readings=readings, option=option)
    if errors.weights:
        column = story.words.label(str(story.options.weights))
        yield told(say, "weights", kind=errors.weights, column=column)


def _rows(story: Story) -> Iterator[Told]:
    say, results, terms = story.say.trust, story.results, list(story.findings)
    if coded := dict.fromkeys(m.column for m in results.mistakes if m.kind == "missing code"):
        lead, text = told(say, "missing_codes", names=[story.words.label(str(c)) for c in coded])
        yield lead, joined(text, caveats.blanking_advice(results.mistakes, story.words))
    yield from caveats.one_row(story, terms)
    for retest in results.sensitivity:
        if retest.remedy == "without influential rows" and results.diagnostics:
            yield told(
                say,
                "unusual_rows",
                move=Scale(1)(results.diagnostics.largest_move),
                changes=caveats.finding_changes(story, retest, terms),
                **caveats.influential_rows(story),
            )
    if results.rows.set_aside:
        yield told(say, "set_aside", rows=story.words.rows(results.rows.set_aside))


def _formula(story: Story) -> Iterator[Told]:
    """What the formula misses, each with the change that mends it."""
    say, results = story.say.trust, story.results
    for label in (each for each in results.labels if each.sure):
        yield told(
            say,
            "label",
            name=story.naming.variable(label.variable),
            groups=label.groups,
            share=numbers.percent(label.share),
            slope_share=numbers.percent(label.slope_share),
            p=numbers.p_value(label.test.p_value),
            option=quote(label.variable),
        )
    if columns := [str(each.column) for each in results.mistakes if each.kind == "codes"]:
        names = list(map(story.words.label, columns))
        yield told(say, "possible_codes", names=names, options=list(map(quote, columns)))
    for name in (str(n.column) for n in results.reading if n.kind == "unlabelled groups"):
        column = _in_formula(story, name)
        yield told(say, "unlabelled_groups", name=story.words.label(name), column=column)
    for missed in results.missed_interactions:
        yield told(
            say,
            "interaction",
            name=story.naming.variable(missed.interaction.variable),
            other=story.naming.variable(missed.interaction.moderators[0]),
            share=numbers.percent(missed.share),
            f=numbers.statistic(missed.test.f_value),
            p=numbers.p_value(missed.test.p_value),
            term=missed.term,
        )
    yield from _curves(story)
    if added := results.added_constant:
        name, zeros = story.words.label(added.column), numbers.percent(added.zeros, 0)
        yield told(say, "added_constant", name=name, zeros=zeros)


def _curves(story: Story) -> Iterator[Told]:
    say, results = story.say.trust, story.results
    check = results.diagnostics.curvature if results.diagnostics else None
    names = [curve.variable for curve in results.missed_curves]
    if check and check.failed and check.about and not names:
        names = [check.about]
    if names:
        column = _in_formula(story, names[0])
        yield told(say, "curve", names=list(map(story.naming.variable, names)), column=column)
    elif check and check.failed:
        yield told(
            say, "bent_fit", can_log=not (story.response.is_logged or story.response.is_binary)
        )


def _in_formula(story: Story, name: str) -> str:
    return f"`{name}`" if name in story.words.columns and not name.isidentifier() else name


def _overlap(story: Story) -> Iterator[Told]:
    say, findings = story.say.trust, story.results.findings
    aliased = [
        f.term for f in findings if not f.test.df and story.constants.isdisjoint(f.variables)
    ]
    if aliased:
        yield told(say, "aliased", names=list(map(story.naming.subject, aliased)))
    if high := [(name, row) for name, row in trust_exhibits.inflated(story) if row.high]:
        widening = numbers.significant((high[0][1].vif or 1) ** 0.5, 2)
        names = [story.naming.subject(name) for name, _ in high]
        yield told(say, "collinearity", names=names, widening=widening)


def _shape_of_misses(story: Story, checks: Diagnostics) -> Iterator[Told]:
    if checks.normality.failed and "normality" not in checks.cured and not story.response.is_binary:
        yield told(
            story.say.trust,
            "not_normal",
            tail=checks.long_tail,
            many_rows=checks.many_rows,
            logged=story.response.is_logged,
        )
