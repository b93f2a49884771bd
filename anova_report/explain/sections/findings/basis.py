"""What the findings rest on: what a row is, and what has been allowed for."""

from collections.abc import Iterator

from anova_report.analyse.uncertainty.record import Units
from anova_report.explain.document import Paragraph
from anova_report.explain.sections import mixed, strata
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.words import joined


def paragraphs(story: Story) -> Iterator[Paragraph]:
    say, results = story.say.findings, story.results
    sentences = [_errors(story), *strata.on_page_one(story)]
    if weights := results.errors.weights:
        sentences.append(
            say.weights(column=story.naming.variable(str(story.options.weights)), kind=weights)
        )
    if results.rows.set_aside:
        sentences.append(say.set_aside(rows=story.words.rows(results.rows.set_aside)))
    if added := results.added_constant:
        label, constant = story.words.label(added.column), numbers.in_full(added.constant)
        plain = len(added.findings) == len(results.findings) and not (results.focus or story.curves)
        sentences.append(say.added_constant(outcome=label, constant=constant, plain=plain))
    controls = [each.terms[0] for each in results.conclusion.topics if each.verdict == "control"]
    if controls and not results.focus:
        sentences.append(say.controls(labels=story.naming.names(controls)))
    if text := joined(*sentences):
        yield Paragraph(text)


def _errors(story: Story) -> str:
    say, errors = story.say.findings, story.results.errors
    if not errors.units:
        return ""
    if story.results.random and (errors.units.correlation is None or story.results.random[2:]):
        return mixed.basis(story)
    if not errors.units.columns:
        return say.neighbours(noun=story.words.noun)
    # A predictor that differs from unit to unit is compared across them too.
    unrelated = story.results.overlap.verdict in ("balanced", "one order")
    return say.units(
        rows=story.words.rows(story.results.rows.used),
        units=units_named(story, errors.units),
        each=numbers.significant(errors.units.rows_each, 1 if errors.units.equal_sizes else 2),
        equal=errors.units.equal_sizes,
        paired=errors.units.paired and not errors.units.constant and unrelated,
        asked=errors.why in ("asked", "formula"),
        one=say.one_unit(labels=list(map(story.words.label, errors.units.columns))),
    )


def units_named(story: Story, units: Units) -> str:
    """ "27 subjects"."""
    labels = [story.words.label(name) for name in units.columns]
    return story.say.findings.unit_count(count=units.count, labels=labels)
