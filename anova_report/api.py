"""The Python entry points: from data and a formula to an analysis or an audit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit.result import Audit, examine
from anova_report.analyse.outcomes import Outcomes
from anova_report.analyse.pipeline import Pipeline
from anova_report.analyse.privacy import made_private
from anova_report.analyse.sums.geometry import require_identity
from anova_report.design.fitted import is_fitted, unpack
from anova_report.design.formula import Formula
from anova_report.design.predictions import as_columns, is_model
from anova_report.design.rivals import united, without_columns
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.preparing import prepare, prepare_as, roles_of
from anova_report.fit.same_fit import require_same_fit
from anova_report.options import Options
from anova_report.planning import Plan, plan
from anova_report.read.counts import expanded
from anova_report.read.discretion import discreet
from anova_report.read.source import Source


def run(planned: Plan) -> Analysis | Audit | Outcomes:
    if planned.auditing:
        return _audit(planned, planned.options.private)
    return (_several if planned.outcomes else analysis_of)(planned, planned.options.private)


def _several(planned: Plan, private: bool) -> Outcomes:
    analyses = {
        formula.response.text: analysis_of(replace(planned, formula=formula), private)
        for formula in planned.outcomes
    }
    options, again = next(iter(analyses.values())).options, partial(_several, planned)
    return Outcomes(planned.formula.text, analyses, options, _report_html, again)


def analysis_of(planned: Plan, private: bool) -> Analysis:
    formula, whole = planned.formula, united(planned.formula, planned.rivals.values())
    with _fitting(planned, whole, private) as (shown, options, driver):
        models = every = prepare(shown, whole, options, driver)
        own = options
        if whole.terms != formula.terms:
            also = tuple(name for name in whole.columns if name not in formula.columns)
            own = without_columns(options, also, whole.names)
            models = prepare(shown, replace(formula, also=also), own, driver)
        pipeline = Pipeline(models, shown, own, driver, planned.rivals, every)
        record, again = pipeline.run(), partial(analysis_of, planned)
    analysis = Analysis(
        record, options, models, shown, pipeline.effects, _report_html, again, planned.group
    )
    planned.source.digest()  # It refuses a file that has changed since it was opened.
    require_identity(record.identity)
    # Read the earlier results now: they may be refused, or replaced before they are shown.
    _ = analysis.change, analysis.trend
    return analysis


def _audit(planned: Plan, private: bool) -> Audit:
    # An audit fits the formula both with a constant and without, whichever it writes.
    formula = replace(planned.formula, intercept=True)
    with _fitting(planned, formula, private) as (shown, options, driver):
        models = prepare_as(shown, roles_of(shown, formula), options, driver)
        record = examine(models, shown, options, driver)
    return Audit(record, options, _report_html, partial(_audit, planned))


@contextmanager
def _fitting(
    planned: Plan, formula: Formula, private: bool
) -> Iterator[tuple[Source, Options, Driver]]:
    """The rows to fit, and the options that later stages may see."""
    options = replace(planned.options, private=private)
    with discreet(options), Driver(options.scheduler) as driver:
        source, options = made_private(planned.source, formula, options, driver)
        if options.weight_kind == "counts":
            source = expanded(source, str(options.weights))
        yield source, options, driver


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
    return (_several if planned.outcomes else analysis_of)(planned, planned.options.private)


def _analyze_fitted(result: object, options: Options) -> Analysis:
    frame, formula, implied = unpack(result)
    references = {"reference": implied["reference"] | dict(options.reference)}
    settings = implied | options.settings() | references
    planned = plan(frame, formula, Options().updated(settings), auditing=False)
    # The model was fitted on every row, so that is the fit to match.
    analysis = analysis_of(planned, False)
    require_same_fit(result, analysis.models, options)
    return analysis_of(planned, True) if options.private else analysis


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
    return _audit(planned, planned.options.private)
