"""The Python entry points: from data and a formula to an analysis or an audit."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit.result import Audit, examine, refuse_unused
from anova_report.analyse.change.trend import require_order
from anova_report.analyse.outcomes import Outcomes
from anova_report.analyse.pipeline import Pipeline
from anova_report.analyse.privacy import discreet, made_private
from anova_report.analyse.sums.blocks import find_blocks
from anova_report.analyse.sums.geometry import require_identity
from anova_report.design.expressions import column
from anova_report.design.fitted import is_fitted, unpack
from anova_report.design.formula import Formula, Part, Term, resolve
from anova_report.design.outcomes import parse_outcomes
from anova_report.design.predictions import as_columns, is_model
from anova_report.design.rivals import parse_rivals, united, without_columns
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.preparing import prepare, prepare_as, roles_of
from anova_report.fit.same_fit import require_same_fit
from anova_report.options import NOT_FOR_OUTCOMES, Options, flag
from anova_report.read.counts import expanded
from anova_report.read.dataset import Dataset
from anova_report.read.keeping.buckets import Download, bucket_of
from anova_report.read.keeping.digests import watching
from anova_report.read.opening import open_data
from anova_report.read.source import Request, Source


@dataclass(frozen=True)
class Plan:
    """Data that has been read, and what to do with it or with any group of its rows."""

    source: Source
    formula: Formula
    options: Options
    auditing: bool = False
    download: Download | None = None  # Held here so that it lasts as long as the rows are needed.
    group: str | None = None
    rivals: Mapping[str, Formula] = field(default_factory=dict)
    outcomes: tuple[Formula, ...] = ()  # With cbind(), whose whole text is that of `formula`.

    def run(self, source: Source) -> Analysis | Audit | Outcomes:
        if self.outcomes:
            return self.several(source, self.options.private)
        return self.audit(source) if self.auditing else self.analyze(source)

    def several(self, source: Source, private: bool) -> Outcomes:
        plans = [replace(self._as(private), formula=each, outcomes=()) for each in self.outcomes]
        analyses = {each.formula.response.text: each.analyze(source) for each in plans}
        options, again = next(iter(analyses.values())).options, partial(self.several, source)
        return Outcomes(self.formula.text, analyses, options, _report_html, again)

    def _as(self, private: bool) -> "Plan":
        return replace(self, options=replace(self.options, private=private))

    def analyze_as(self, source: Source, private: bool) -> Analysis:
        return self._as(private).analyze(source)

    def audit_as(self, source: Source, private: bool) -> Audit:
        return self._as(private).audit(source)

    def analyze(self, source: Source) -> Analysis:
        again = partial(self.analyze_as, source)
        with discreet(self.options), Driver(self.options.scheduler) as driver:
            whole = united(self.formula, self.rivals.values())
            shown, options = self._shown(source, whole, driver)
            models = every = prepare(shown, whole, options, driver)
            own = options
            if whole.terms != self.formula.terms:
                also = tuple(name for name in whole.columns if name not in self.formula.columns)
                own = without_columns(options, also, whole.names)
                models = prepare(shown, replace(self.formula, also=also), own, driver)
            pipeline = Pipeline(models, shown, own, driver, self.rivals, every)
            analysis = Analysis(
                pipeline.run(),
                options,
                models,
                shown,
                pipeline.effects,
                _report_html,
                again,
                self.group,
            )
        source.digest()  # It refuses a file that has changed since it was opened.
        require_identity(analysis.record.identity)
        # Read the earlier results now: they may be refused, or replaced before they are shown.
        _ = analysis.change, analysis.trend
        return analysis

    def _shown(self, source: Source, formula: Formula, driver: Driver) -> tuple[Source, Options]:
        """The rows to fit, and the options that later stages may see."""
        source, options = made_private(source, formula, self.options, driver)
        counted = options.weight_kind == "counts"
        return expanded(source, str(options.weights)) if counted else source, options

    def audit(self, source: Source) -> Audit:
        # An audit fits the formula both with a constant and without, whichever it writes.
        formula = replace(self.formula, intercept=True)
        with discreet(self.options), Driver(self.options.scheduler) as driver:
            shown, options = self._shown(source, formula, driver)
            models = prepare_as(shown, roles_of(shown, formula), options, driver)
            record = examine(models, shown, options, driver)
        return Audit(record, options, _report_html, partial(self.audit_as, source))


def _report_html(subject: Analysis | Audit | Outcomes) -> str:
    from anova_report.report import Report  # Slow to import, and only a notebook asks.

    return Report(subject)._repr_html_()


def analyze(
    data: object, formula: str | None = None, options: Options | None = None, **settings: object
) -> Analysis | Outcomes:
    """Analyse a file, database URL or table by a formula, or a fitted statsmodels formula model.

    `settings` are the fields of `Options`. An unknown one is refused. A formula with cbind()
    gives `Outcomes`.
    """
    options = options or Options()
    if is_fitted(data):
        if formula is not None:
            raise InputError("A fitted model has its own formula, so do not give another.")
        return _analyze_fitted(data, options.updated(settings))
    planned = plan(data, formula, options.updated(settings), auditing=False)
    if planned.outcomes:
        return planned.several(planned.source, planned.options.private)
    return planned.analyze(planned.source)


def _analyze_fitted(result: object, options: Options) -> Analysis:
    frame, formula, implied = unpack(result)
    references = {"reference": implied["reference"] | dict(options.reference)}
    settings = implied | options.settings() | references
    planned = plan(frame, formula, Options().updated(settings), auditing=False)
    # The model was fitted on every row, so that is the fit to match.
    analysis = planned.analyze_as(planned.source, False)
    require_same_fit(result, analysis.models, options)
    return planned.analyze(planned.source) if options.private else analysis


def audit(
    data: object = None,
    formula: str | None = None,
    options: Options | None = None,
    **settings: object,
) -> Audit:
    """Check SST = SSR + SSE for given predictions, or for three fits of a formula.

    `settings` are the fields of `Options`. Without a formula, `actual`, `weights` and `cluster`
    may also be arrays, and `predicted` an array, a fitted model, or a dict of those by name.
    A fitted statsmodels model in place of the data is audited on its own rows.
    """
    options = options or Options()
    if formula is None or is_model(data):
        data, settings = as_columns(data, options.settings() | settings)
    planned = plan(data, formula, options.updated(settings), auditing=True)
    return planned.audit(planned.source)


def plan(
    data: object,
    formula: str | None,
    options: Options,
    *,
    auditing: bool,
    by: str | None = None,
    opener: Callable[[object, Options], Dataset] = open_data,
) -> Plan:
    _check_combination(formula, options, auditing)
    download = Download(str(data)) if bucket_of(data) else None
    data = download.path if download else data
    with discreet(options), watching(data) as tied:
        dataset = opener(data, options)
        names = dataset.names
        options = _respelt(options, names)
        reserved = [resolve(name, names) for name in (options.weights, options.cluster, by) if name]
        parsed, *more = (
            [_of_columns(options, names)]
            if formula is None
            else parse_outcomes(formula, names, reserved)
        )
        outcomes = (parsed, *more) if more else ()
        if outcomes:
            _check_outcomes(options, auditing, by)
            parsed = replace(parsed, text=" ".join(str(formula).split()))
        find_blocks(parsed, options.block)
        _check_groupings(parsed, options, auditing)
        rivals = parse_rivals(parsed, options, reserved)
        with _loading_statsmodels():
            source = tied(dataset.read(_request(united(parsed, rivals.values()), options, by)))
    return Plan(source, parsed, options, auditing, download, rivals=rivals, outcomes=outcomes)


@contextmanager
def _loading_statsmodels() -> Iterator[None]:
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "statsmodels.stats.diagnostic")
        yield


def _check_combination(formula: object, options: Options, auditing: bool) -> None:
    columns = options.actual or options.predicted
    if columns and not auditing:
        raise InputError("--actual and --predicted belong to an audit.")
    if columns and formula is not None:
        raise InputError("An audit takes a formula, or --actual and --predicted, but not both.")
    if auditing and formula is None and not (options.actual and options.predicted):
        raise InputError(
            'An audit needs both --actual and --predicted, or else a formula such as "y ~ x + z".'
        )
    if not columns and not isinstance(formula, str):
        raise InputError('Give a formula as text, such as "y ~ x + z".')
    if auditing:
        refuse_unused(options)
    if options.history:
        require_order(options.period)
    scalings = ("hc0", "hc1") if auditing else ("hc0", "hc1", "hc2")
    if options.cluster and options.sandwich not in scalings:
        raise InputError(
            f"--cluster takes --robust {' or '.join(scalings)}, "
            f"so leave out --robust {options.robust}."
        )
    if options.weight_kind != "precision" and not options.weights:
        raise InputError("--weight-kind says how to read --weights, so name their column too.")


def _check_outcomes(options: Options, auditing: bool, by: str | None) -> None:
    given = [flag(name) for name in options.settings() if name in NOT_FOR_OUTCOMES]
    for name in given + ["--by"] * bool(by) + ["An audit"] * auditing:
        raise InputError(f"{name} takes one outcome, so run it for each in place of cbind().")


def _check_groupings(formula: Formula, options: Options, auditing: bool) -> None:
    if not formula.groupings:
        return
    feature = "Error()" if formula.strata else "a term like (1 | g)"
    if auditing:
        raise InputError(f"An audit is of least squares, so take {feature} out of the formula.")
    if options.cluster or options.sandwich:
        given = "--cluster" if options.cluster else "--robust" if options.robust else "--weights"
        raise InputError(f"{given} and {feature} each set the standard errors, so use only one.")
    kinds = sorted((set(term.columns) for term in formula.random), key=len)
    if options.bootstrap and not all(kinds[0] <= each for each in kinds):
        raise InputError(
            "--bootstrap cannot resample groups that cross. Leave it out or, if one kind lies "
            "within the other, write (1 | outer/inner)."
        )


def _respelt(options: Options, names: tuple[str, ...]) -> Options:
    """With each column under the data's own spelling."""
    single = {key: getattr(options, key) for key in ("weights", "cluster", "actual", "absorb")}
    spelt = {key: resolve(name, names) for key, name in single.items() if name}
    predicted = tuple(dict.fromkeys(resolve(name, names) for name in options.predicted))
    return options.updated({**spelt, "predicted": predicted})


def _of_columns(options: Options, names: tuple[str, ...]) -> Formula:
    """Predictions as the terms of a formula, so that their rows are read and folded as usual."""
    actual, *parts = (
        Part(column(name), name) for name in (str(options.actual), *options.predicted)
    )
    return Formula("", actual, tuple(Term((part,)) for part in parts), True, names)


def _request(formula: Formula, options: Options, by: str | None) -> Request:
    """A column in arithmetic must be a number, one in C() a factor; a bare one may be either."""
    numbers = [*formula.response.expression.columns, *formula.also, *options.predicted]
    numbers += filter(None, [options.weights])
    factors: list[str] = []
    either: list[str] = []
    for expression in (part.expression for part in formula.parts):
        role = {"column": either, "C": factors}.get(expression.function, numbers)
        role.extend(expression.columns)
    for name in (resolve(given, formula.names) for given in options.factor):
        if name in numbers:
            raise InputError(
                f'"{name}" must be numeric where the formula or --weights uses it, '
                f"so leave out --factor {name}."
            )
    factors += filter(None, [options.cluster, *formula.groupings])
    # Numbered occasions or plots that Error() names are groups, wherever else they stand.
    factors = [n for n in factors if n not in either or any(n in s for s in formula.strata)]
    roles = dict.fromkeys(either, "either") | dict.fromkeys(factors, "factors")
    grouped = [by, options.absorb if options.absorb in either else None]
    roles |= dict.fromkeys(filter(None, grouped), "factors") | dict.fromkeys(numbers, "numbers")
    kinds = {kind: tuple(n for n in roles if roles[n] == kind) for kind in set(roles.values())}
    # Each group of a run with `by` may have few levels, however many there are in all.
    return Request(**kinds, predictors=() if by else formula.columns)
