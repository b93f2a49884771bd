"""What every section draws on: the results, and one way to name and measure things."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse.data import PartUse
from anova_report.analyse.effects import Effect, Finding
from anova_report.analyse.records import ALPHA, Estimate
from anova_report.analyse.results import Results
from anova_report.analyse.shares import Share
from anova_report.analyse.terms import TermUse
from anova_report.analyse.variables import Change
from anova_report.explain import numbers
from anova_report.explain.document import Cell
from anova_report.explain.numbers import Scale
from anova_report.explain.words import Words, capital, listing
from anova_report.options import Options

# Terms "about add up" when the gap is under this share of what they explain together.
ABOUT_ADD_UP = 0.05
# Below this share of the total, a difference between sums is rounding.
ROUNDING = 1e-9
OTHERS = "allowing for the other predictors"
_NAMED_ADJUSTMENTS = 3
_LARGEST_EXPONENT = 50


@dataclass(frozen=True)
class Story:
    results: Results
    options: Options

    @cached_property
    def words(self) -> Words:
        return Words(self.results.columns, self.options)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {finding.term: finding for finding in self.results.findings}

    @cached_property
    def shares(self) -> dict[str, Share]:
        return {share.term: share for share in self.results.overlap.shares}

    @cached_property
    def _term_labels(self) -> dict[str, str]:
        return {term.term: self._term_label(term) for term in self.results.terms}

    def _term_label(self, term: TermUse) -> str:
        outer = self.nesting(term.term)
        inner = " × ".join(self.words.part(part) for part in term.parts if part not in outer)
        return f"{inner} within {listing([self.words.part(p) for p in outer])}" if outer else inner

    def nesting(self, name: str) -> list[PartUse]:
        """The factors within which a term's other parts are nested, having no term of their own."""
        terms = {term.term: term for term in self.results.terms}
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
        return self._term_labels[name]

    def subject(self, name: str) -> str:
        """What to call a predictor, which for a variable and its powers is several terms."""
        finding = self.findings[name]
        if len(finding.terms) == 1:
            return self.term(finding.terms[0])
        return " × ".join(map(self.variable, finding.variables)) + " (curve)"

    def variable(self, name: str) -> str:
        parts = (part for term in self.results.terms for part in term.parts)
        derived = next((p for p in parts if p.text == name and len(p.columns) > 1), None)
        return self.words.part(derived) if derived else self.words.label(name)

    def subjects(self, names: Sequence[str], most: int = 4) -> str:
        return listing([self.subject(name) for name in names], most)

    @cached_property
    def _colours(self) -> dict[str, int]:
        findings = enumerate(self.results.findings)
        return {name: i for i, finding in findings for name in (finding.term, *finding.terms)}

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

    @property
    def has_interactions(self) -> bool:
        return any(term.inside for term in self.results.terms)

    @property
    def is_exact(self) -> bool:
        """Whether the fit leaves no error to test against."""
        return not self.results.overall.ss_residual

    @property
    def explains_nothing(self) -> bool:
        p_value = self.results.overall.p_value
        clear = any(finding.test.clear for finding in self.results.findings)
        return p_value is not None and p_value >= ALPHA and not clear

    def stands_out(self, finding: Finding) -> bool:
        return finding.test.clear or (self.is_exact and finding.test.sum_sq > 0)

    def is_overridden(self, finding: Finding) -> bool:
        """Whether a clear interaction makes one figure for this predictor misleading."""
        containing = (self.findings[name] for name in finding.inside_of)
        return any(
            self.stands_out(each) and not self._is_nested_factor(each) for each in containing
        )

    def _is_nested_factor(self, finding: Finding) -> bool:
        (term,) = (each for each in self.results.terms if each.term == finding.terms[0])
        return bool(self.nesting(term.term)) and all(part.is_factor for part in term.parts)

    def group_sizes(self, change: Change) -> str:
        (means,) = (each for each in self.results.means if each.variable == change.variable)
        rows = {mean.level: mean.raw.rows or 0 for mean in means.means}
        return self.words.sizes(rows[str(change.end)], rows[str(change.start)])

    @property
    def errors(self) -> str:
        """A note on the standard errors, where they are not the classical ones."""
        kind, clusters = self.results.errors.kind, self.results.rows.clusters
        if kind == "cluster":
            by = self.words.label(str(self.options.cluster))
            return (
                f"Tests and intervals use standard errors clustered by {by} "
                f"({numbers.count(clusters or 0)} clusters)."
            )
        return (
            ""
            if kind == "classical"
            else f"Tests and intervals use robust ({kind.upper()}) standard errors."
        )

    def notes(self, *notes: str) -> tuple[str, ...]:
        """Notes for a table that holds tests or intervals."""
        return tuple(filter(None, (*notes, self.errors)))

    # The outcome, and sums of squares as the error that they remove.

    @property
    def outcome(self) -> str:
        """The outcome as it is modelled, such as "log of income"."""
        return self.words.part(self.results.outcome)

    @property
    def outcome_key(self) -> str:
        """The name under which the modelled outcome's unit is kept."""
        part = self.results.outcome
        return part.columns[0] if part.function == "column" else part.text

    @property
    def is_logged(self) -> bool:
        return self.results.response.log_base is not None

    @property
    def compared(self) -> str:
        """The outcome whose differences are spoken of: a logged one in its own terms."""
        if not self.is_logged:
            return self.outcome
        part = self.results.outcome
        if part.operand:
            return self.words.label(part.operand)
        inner = part.text[part.text.index("(") :]
        return self.words.part(replace(part, text=inner, function="sum"))

    @property
    def variation(self) -> str:
        about = "" if self.results.overall.centred else " about zero"
        return f"variation in {self.outcome}{about}"

    @cached_property
    def error_scale(self) -> Scale:
        overall, weight = self.results.overall, self.results.rows.total_weight
        detail = max(overall.ss_model / 10, 1e-4 * overall.ss_total)
        return Scale.for_squares(overall.ss_total / weight, 4, detail / weight)

    def as_error(self, sum_sq: float) -> float:
        return sum_sq / self.results.rows.total_weight

    def error(self, sum_sq: float, unit: bool = False, scale: Scale | None = None) -> str:
        squared = self.words.squared_unit(self.outcome_key) if unit else ""
        return f"{(scale or self.error_scale)(self.as_error(sum_sq))} {squared}".strip()

    def gap_scale(self, one: float, other: float) -> Scale:
        """For the difference of two errors: a digit more where their rounding would belie it."""
        scale, (a, b) = self.error_scale, map(self.as_error, (one, other))
        adds_up = scale(scale.round(a) - scale.round(b)) == scale(a - b)
        return scale if adds_up else replace(scale, decimals=scale.decimals + 1)

    def gap(self, one: float, other: float, unit: bool = False) -> str:
        return self.error(abs(one - other), unit, self.gap_scale(one, other))

    def error_cell(self, sum_sq: float) -> Cell:
        return Cell(self.error(sum_sq), self.as_error(sum_sq))

    def in_error_units(self, text: str) -> str:
        squared = self.words.squared_unit(self.outcome_key)
        return f"{text} ({squared})" if squared else text

    def fraction(self, sum_sq: float) -> float:
        return sum_sq / self.results.overall.ss_total

    # Effects in words.

    def shown(self, value: Estimate) -> Estimate:
        """A difference as it is spoken of: for a logged outcome, as a percentage."""
        base = self.results.response.log_base
        if base is None:
            return value
        estimate, low, high = (
            None if end is None else 100 * (base ** min(end, _LARGEST_EXPONENT) - 1)
            for end in (value.estimate, value.low, value.high)
        )
        return replace(value, estimate=estimate, low=low, high=high, std_error=None)

    def scale(self, *values: Estimate) -> Scale:
        return Scale.for_estimates(map(self.shown, values))

    @property
    def difference_head(self) -> str:
        unit = "%" if self.is_logged else self.words.unit(self.outcome_key)
        return f"Difference ({unit})" if unit else "Difference"

    def size(self, text: str, repeat: bool = False) -> str:
        """A difference with its unit, which is left out when it would only `repeat`."""
        if self.is_logged:
            return f"{text}%"
        if repeat:
            return self.words.bare(self.outcome_key, text)
        return self.words.amount(self.outcome_key, text, difference=True)

    def shift(self, value: Estimate, scale: Scale | None = None) -> str:
        """ "1.17 oz higher"."""
        amount = self.shown(value).estimate or 0.0
        return f"{self.size((scale or self.scale(value))(abs(amount)))} {_direction(amount)}"

    def interval(self, value: Estimate, scale: Scale | None = None, named: bool = True) -> str:
        """ " (95% interval 0.73 to 1.61)", in the direction that `shift` gave."""
        shown, scale = self.shown(value), scale or self.scale(value)
        if shown.low is None or shown.high is None:
            return ""
        ends = [shown.low, shown.high]
        if shown.low < 0 < shown.high:
            texts = [f"{self.size(scale(abs(end)), True)} {_direction(end)}" for end in ends]
        else:
            texts = [self.size(scale(end), True) for end in sorted(map(abs, ends))]
        return f" ({'95% interval ' if named else ''}{texts[0]} to {texts[1]})"

    def move(self, change: Change) -> str:
        """ "each extra inch of height", or "smokers against non-smokers"."""
        name, words = change.variable, self.words
        label = self.variable(name)
        if change.shape == "levels":
            return f"{words.group(name, change.end)} against {words.group(name, change.start)}"
        if change.shape == "range":
            ends = words.value(name, change.start), words.value(name, change.end)
            return f"the rise in {label} from {ends[0]} to {ends[1]}"
        size = change.size or 1.0
        if change.shape == "ratio":
            return (
                f"each doubling of {label}" if size == 2 else f"each {size - 1:.0%} rise in {label}"
            )
        step = words.step(name, size)
        return (
            f"each {step} later in {label}"
            if words.is_date(name)
            else f"each extra {step} of {label}"
        )

    def claim(self, effect: Effect, scale: Scale | None = None, named: bool = True) -> str:
        """A clause that gives an effect and its interval."""
        change, value = effect.change, effect.value
        shift, interval = self.shift(value, scale), self.interval(value, scale, named)
        if change.shape != "levels":
            return f"{self.move(change)} goes with {shift} {self.compared}{interval}"
        start, end = (self.words.group(change.variable, v) for v in (change.start, change.end))
        return f"{self.compared} is {shift} for {end} than for {start}{interval}"

    def holding(self, names: Sequence[str]) -> str:
        """ "at the same weight and smoking", or nothing."""
        plain = [name for name in names if len(self.findings[name].variables) == 1]
        if len(names) > _NAMED_ADJUSTMENTS or len(plain) < len(names):
            return OTHERS
        variables = [self.variable(self.findings[name].variables[0]) for name in names]
        return f"at the same {listing(variables)}" if names else ""

    def where(self, at: dict[str, float | str]) -> str:
        clauses = [
            f"{self.variable(name)} is "
            + (
                f"“{self.words.level(name, v)}”"
                if isinstance(v, str)
                else self.words.value(name, v)
            )
            for name, v in at.items()
        ]
        return f"where {listing(clauses)}"


def _direction(amount: float) -> str:
    return "lower" if amount < 0 else "higher"


def sentence(*clauses: str) -> str:
    """Clauses joined by commas, with a capital and a full stop. Empty ones are left out."""
    return capital(", ".join(filter(None, clauses))) + "."


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
