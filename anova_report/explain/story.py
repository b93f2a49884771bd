"""What every section draws on: the results by term, and the ways to speak of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Generic, TypeVar

from anova_report.analyse.audit.result import AuditResults
from anova_report.analyse.checking.retold import Retold
from anova_report.analyse.checking.sensitivity import Changed
from anova_report.analyse.conclusion.shifts import Shift
from anova_report.analyse.described.data import ColumnUse
from anova_report.analyse.estimates.effects import Finding
from anova_report.analyse.results import Results
from anova_report.explain.templating.sentences import load_sentences
from anova_report.explain.wording.notation import Number, Range
from anova_report.explain.wording.numbers import Scale, percent, percents_adding_up
from anova_report.explain.wording.outcome_words import Amounts, OutcomeWords
from anova_report.explain.wording.term_names import TermNames
from anova_report.explain.wording.words import Words
from anova_report.options import Options

_WHOLE_PERCENTS_FROM = 0.2

Record = TypeVar("Record", bound=Results | AuditResults, covariant=True)


class BaseStory(Generic[Record]):
    """What a report and an audit share. Every macro can read it as `story`."""

    def __init__(self, results: Record, options: Options) -> None:
        self.results, self.options = results, options
        self.say = load_sentences(options.template)
        self.words = Words(results.columns, options, self.say)
        self.say.names.update(story=self, record=results, options=options)

    def write(self, number: str | Number | Range) -> str:
        """For a chart, whose labels are text."""
        return self.say.notation.write(number)


class Story(BaseStory[Results]):
    def __init__(self, results: Results, options: Options) -> None:
        super().__init__(results, options)
        self.naming = TermNames(results, self.words)
        self.response = OutcomeWords(results, self.words)
        self.amounts = Amounts(results)
        self.say.names.update(response=self.response, amounts=self.amounts)

        self.terms = {each.term: each for each in results.terms}
        self.findings = {each.term: each for each in results.findings}
        self.means = {each.variable: each for each in results.means}
        self.curves = {each.term: each for each in results.missed_curves}
        self.as_groups = {each.term: each for each in results.labels}  # Numbers that may be groups.
        self.sets = {member: each for each in results.sets for member in each.terms}
        self.shifts = {each.term: each for each in results.conclusion.shifts}
        self.notable_shifts = {term: each for term, each in self.shifts.items() if each.notable}

    @cached_property
    def swayed(self) -> dict[str, Changed]:
        """The findings whose verdict a few unusual rows or missing-value codes decide."""
        changes = (each for retest in self.results.sensitivity for each in retest.changed)
        return {each.term: each for each in changes if each.clear != self.findings[each.term].clear}

    @cached_property
    def sum_scale(self) -> Scale:
        """For every sum of squares."""
        overall = self.results.overall
        detail = max(overall.ss_model / 100, 1e-5 * overall.ss_total)
        scale = Scale.for_squares(overall.ss_total, 5, detail)
        return scale.closing([overall.ss_model, overall.ss_residual], overall.ss_total)

    @cached_property
    def retold(self) -> dict[str, Retold]:
        """The findings that page 1 gives as groups, or with another's bend allowed for."""
        beside = (each for curve in self.results.missed_curves for each in curve.others)
        found = [*(label.retold for label in self.results.labels), *beside]
        topics = self.results.conclusion.topics
        told = {each.terms[0] for each in topics if each.kind in ("label", "revised")}
        return {each.finding.term: each for each in found if each and each.finding.term in told}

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
        parts = [self.fraction(each.share) for each in topics]
        shares = percents_adding_up(parts, self.results.overall.r_squared, self.share_decimals)
        return {topic.terms: share for topic, share in zip(topics, shares, strict=True)}

    def summed_share(self, topics: Sequence[tuple[str, ...]]) -> Number:
        shares = (self.topic_shares[terms] for terms in topics)
        shown = sum(each.shown or 0 for each in shares if each.bound != "<")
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
    def absorbed(self) -> ColumnUse | None:
        return next((each for each in self.results.columns if each.absorbed_levels), None)

    def fraction(self, sum_sq: float) -> float:
        return sum_sq / self.results.overall.ss_total
