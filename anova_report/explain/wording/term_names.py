"""One name and one colour for each term, through the whole report."""

from collections.abc import Sequence
from functools import cached_property

from anova_report.analyse.conclusion.topics import Topic
from anova_report.analyse.described.data import PartUse, TermUse
from anova_report.analyse.results import Results
from anova_report.explain.document import Cell
from anova_report.explain.templating.sentences import capital
from anova_report.explain.wording.words import Words


class TermNames:
    def __init__(self, results: Results, words: Words) -> None:
        self.results, self.words = results, words
        self._terms = {term.term: term for term in results.terms}
        self._findings = {finding.term: finding for finding in results.findings}
        self._colours = {n: i for i, f in enumerate(results.findings) for n in (f.term, *f.terms)}

    @cached_property
    def _term_labels(self) -> dict[str, str]:
        return {term.term: self._term_label(term) for term in self.results.terms}

    def _term_label(self, term: TermUse) -> str:
        outer = self.nesting(term.term)
        inner = " × ".join(self.words.part(part) for part in term.parts if part not in outer)
        labels = list(map(self.words.part, outer))
        return self.words.say.words.nested(inner, labels) if outer else inner

    def nesting(self, name: str) -> list[PartUse]:
        """The factors within which a term's other parts are nested, having no term of their own."""
        terms = self._terms
        inside = {part for inner in terms[name].inside for part in terms[inner].parts}
        outer = [part for part in terms[name].parts if part in inside]
        nested = len(outer) < len(terms[name].parts) and all(part.is_factor for part in outer)
        return outer if nested else []

    @cached_property
    def _takes_capitals(self) -> bool:
        return all(not capital(label)[0].islower() for label in self._term_labels.values())

    def listed(self, label: str) -> str:
        """A label as it starts a row: with a capital only if all the terms' labels take one."""
        return capital(label) if self._takes_capitals else label

    def term(self, name: str) -> str:
        """What to call a term of the formula."""
        return self._term_labels.get(name, name)

    def subject(self, name: str) -> str:
        """What to call a predictor, which for a variable and its powers is several terms."""
        finding = self._findings[name]
        if len(finding.terms) == 1:
            return self.term(finding.terms[0])
        return self.words.say.words.curve(" × ".join(map(self.variable, finding.variables)))

    def variable(self, name: str) -> str:
        parts = (part for term in self.results.terms for part in term.parts)
        derived = next((p for p in parts if p.text == name and len(p.columns) > 1), None)
        return self.words.part(derived) if derived else self.words.label(name)

    def name(self, term: str) -> str:
        """What to call a predictor in a sentence: by its column, not by a function of it."""
        variables = self._findings[term].variables
        return self.subject(term) if variables[1:] else self.variable(variables[0])

    def names(self, terms: Sequence[str]) -> list[str]:
        return list(map(self.name, terms))

    def topic_names(self, topic: Topic) -> list[str]:
        if not topic.dependence:
            return self.names(topic.terms)
        interaction = topic.dependence.interaction
        return list(map(self.variable, (interaction.variable, *interaction.moderators)))

    def topic_colour(self, topic: Topic) -> int | None:
        return self.colour(topic.terms[0]) if topic.terms else None

    def colour(self, name: str) -> int:
        return self._colours[name]

    def colour_of_variable(self, name: str) -> int | None:
        return next(
            (self.colour(f.term) for f in self.results.findings if f.variables == (name,)), None
        )

    def term_cell(self, name: str) -> Cell:
        return Cell(self.listed(self.term(name)), colour=self.colour(name))

    def subject_cell(self, name: str) -> Cell:
        return Cell(self.listed(self.subject(name)), colour=self.colour(name))
