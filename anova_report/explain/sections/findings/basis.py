"""What the findings rest on: what a row is, and what has been allowed for."""

from collections.abc import Iterator

from anova_report.explain.document import Paragraph
from anova_report.explain.sections import mixed, strata
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.words import joined


def paragraphs(story: Story) -> Iterator[Paragraph]:
    say, results = story.say.findings, story.results
    sentences = [_errors(story), *strata.on_page_one(story)]
    if results.errors.weights:
        sentences.append(say.weights(kind=results.errors.weights))
    if results.rows.set_aside:
        sentences.append(say.set_aside())
    if added := results.added_constant:
        plain = len(added.findings) == len(results.findings) and not (results.focus or story.curves)
        sentences.append(say.added_constant(constant=numbers.in_full(added.constant), plain=plain))
    controls = [each.terms[0] for each in results.conclusion.topics if each.verdict == "control"]
    if controls and not results.focus:
        sentences.append(say.controls(terms=controls))
    if text := joined(*sentences):
        yield Paragraph(text)


def _errors(story: Story) -> str:
    say, units = story.say.findings, story.results.errors.units
    if not units:
        return ""
    if story.results.random and (units.correlation is None or story.results.random[2:]):
        return mixed.basis(story)
    if not units.columns:
        return say.neighbours()
    # A predictor that differs from unit to unit is compared across them too.
    unrelated = story.results.overlap.verdict in ("balanced", "one order")
    each = numbers.significant(units.rows_each, 1 if units.equal_sizes else 2)
    return say.units(
        units=units, each=each, paired=units.paired and not units.constant and unrelated
    )
