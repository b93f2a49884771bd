"""What every section draws on: the results by term, and the ways to speak of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse.checking.codes import Label
from anova_report.analyse.checking.missed_curves import MissedCurve
from anova_report.analyse.checking.sensitivity import Changed
from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.conclusion.shifts import Shift
from anova_report.analyse.described.data import ColumnUse, TermUse
from anova_report.analyse.estimates.effects import Finding, Interaction, Means
from anova_report.analyse.results import Results
from anova_report.analyse.sums.shares import Share
from anova_report.explain.templating.sentences import Sentences, load_sentences
from anova_report.explain.wording.notation import Number, Range
from anova_report.explain.wording.numbers import Scale, percent
from anova_report.explain.wording.outcome_words import OutcomeWords
from anova_report.explain.wording.term_names import TermNames
from anova_report.explain.wording.words import Words
from anova_report.options import Options

_WHOLE_PERCENTS_FROM = 0.2


@dataclass(frozen=True)
class Story:
    results: Results
    options: Options

    @cached_property
    def say(self) -> Sentences:
        return load_sentences(self.options.template)

    @cached_property
    def words(self) -> Words:
        return Words(self.results.columns, self.options, self.say)

    @cached_property
    def naming(self) -> TermNames:
        return TermNames(self.results, self.words)

    @cached_property
    def response(self) -> OutcomeWords:
        return OutcomeWords(self.results, self.words)

    @cached_property
    def terms(self) -> dict[str, TermUse]:
        return {term.term: term for term in self.results.terms}

    @cached_property
    def interactions(self) -> dict[str, Interaction]:
        return {each.term: each for each in self.results.interactions}

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {finding.term: finding for finding in self.results.findings}

    @cached_property
    def shares(self) -> dict[str, Share]:
        return {share.term: share for share in self.results.overlap.shares}

    @cached_property
    def means(self) -> dict[str, Means]:
        return {means.variable: means for means in self.results.means}

    @cached_property
    def sets(self) -> dict[str, PredictorSet]:
        """By each member."""
        return {term: each for each in self.results.sets for term in each.terms}

    @cached_property
    def shifts(self) -> dict[str, Shift]:
        return {each.term: each for each in self.results.conclusion.shifts}

    @cached_property
    def notable_shifts(self) -> dict[str, Shift]:
        return {term: each for term, each in self.shifts.items() if each.notable}

    @cached_property
    def swayed(self) -> dict[str, Changed]:
        """The findings whose verdict a few unusual rows or missing-value codes decide."""
        changes = (each for retest in self.results.sensitivity for each in retest.changed)
        return {each.term: each for each in changes if each.clear != self.findings[each.term].clear}

    @cached_property
    def as_groups(self) -> dict[str, Label]:
        """The numbers that stand for groups, or may, by the name of their finding."""
        return {each.term: each for each in self.results.labels}

    @cached_property
    def curves(self) -> dict[str, MissedCurve]:
        return {each.term: each for each in self.results.missed_curves}

    @cached_property
    def reversals(self) -> list[Shift]:
        """Those that page 1 tells, in the order of its topics."""
        topics = self.results.conclusion.topics
        told = (t for t in topics if t.verdict == "clear" and t.kind in ("predictor", "set"))
        shifts = (self.notable_shifts.get(term) for topic in told for term in topic.terms)
        return [each for each in shifts if each and each.verdict == "reversed"]

    @property
    def share_decimals(self) -> int:
        return int(self.results.overall.r_squared < _WHOLE_PERCENTS_FROM)

    @cached_property
    def topic_shares(self) -> dict[tuple[str, ...], Number]:
        """Rounded so that they add up to R² as it is printed."""
        topics = [each for each in self.results.conclusion.topics if each.terms]
        parts = [100 * self.fraction(each.share) for each in topics]
        rounded = Scale(self.share_decimals).closed(parts, 100 * self.results.overall.r_squared)
        return {
            topic.terms: replace(
                percent(shown / 100 or part / 1e6, self.share_decimals), value=part / 100
            )
            for topic, part, shown in zip(topics, parts, rounded, strict=True)
        }

    def summed_share(self, topics: Sequence[tuple[str, ...]]) -> Number:
        shares = (self.topic_shares[terms] for terms in topics)
        shown = sum(each.shown or 0 for each in shares if not each.bound)
        return percent(shown / 100 or 1e-6, self.share_decimals)

    @cached_property
    def constants(self) -> set[str]:
        """The columns that are the same in every row."""
        return {c.name for c in self.results.columns if c.spread == 0 or len(c.levels) == 1}

    @property
    def has_interactions(self) -> bool:
        return any(term.inside for term in self.results.terms)

    @property
    def is_exact(self) -> bool:
        """Whether the fit leaves no error to test against."""
        return not self.results.overall.ss_residual

    def is_crossed(self, finding: Finding) -> bool:
        """Whether this is an interaction whose variables all have terms of their own."""
        alone = {each.variables for each in self.results.findings}
        return len(finding.variables) > 1 and all((name,) in alone for name in finding.variables)

    def is_overridden(self, finding: Finding) -> bool:
        """Whether a clear interaction makes one figure for this predictor misleading."""
        containing = (self.findings[name] for name in finding.inside_of)
        return any(each.clear and not self._is_nested_factor(each) for each in containing)

    def _is_nested_factor(self, finding: Finding) -> bool:
        term = self.terms[finding.terms[0]]
        return bool(self.naming.nesting(term.term)) and all(part.is_factor for part in term.parts)

    @property
    def unit_columns(self) -> list[str]:
        """The labels of the columns whose rows the findings take as belonging together."""
        units = self.results.errors.units
        return list(map(self.words.label, units.columns)) if units else []

    @property
    def errors(self) -> str:
        """A note on the findings' standard errors, where they are not the classical ones."""
        return self.say.standard_errors.note(errors=self.results.errors, columns=self.unit_columns)

    def notes(self, *notes: str) -> tuple[str, ...]:
        """Notes for a table whose tests or intervals have the findings' errors."""
        return tuple(filter(None, (*notes, self.errors)))

    @property
    def absorbed(self) -> ColumnUse | None:
        return next((each for each in self.results.columns if each.absorbed_levels), None)

    def r_table_note(self, beside: bool = False) -> str:
        """For a table that stays as R prints it, perhaps with the findings' p `beside` its own."""
        if not (errors := self.results.errors).by_checks:
            return self.errors
        say = self.say.standard_errors
        return say.classical_note(errors=errors, columns=self.unit_columns, beside=beside)

    def write(self, number: str | Number | Range) -> str:
        """For a chart, whose labels are text."""
        return self.say.notation.write(number)

    def fraction(self, sum_sq: float) -> float:
        return sum_sq / self.results.overall.ss_total
