"""The Python entry points: from data and a formula to an analysis or an audit."""

from dataclasses import dataclass
from typing import cast

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.audit import Audit, examine
from anova_report.analyse.blocks import find_blocks
from anova_report.analyse.pipeline import Pipeline
from anova_report.design.expressions import column
from anova_report.design.fitted import is_fitted, unpack
from anova_report.design.formula import Formula, Part, Term, parse, resolve
from anova_report.errors import InputError, suggestion
from anova_report.fit.driver import Driver
from anova_report.fit.preparing import prepare
from anova_report.options import Options, flag
from anova_report.read.opening import open_data
from anova_report.read.source import Request, Source


@dataclass(frozen=True)
class Plan:
    """Data that has been read, and what to do with it or with any group of its rows."""

    source: Source
    formula: Formula
    options: Options
    auditing: bool = False

    def run(self, source: Source) -> Analysis | Audit:
        with Driver(self.options.scheduler) as driver:
            models = prepare(source, self.formula, self.options, driver)
            if self.auditing:
                return Audit(examine(models), self.options)
            record = Pipeline(models, source, self.options, driver).run()
        return Analysis(record, self.options, models, source)


def analyze(
    data: object, formula: str | None = None, options: Options | None = None, **settings: object
) -> Analysis:
    """Analyse a file, database URL or table by a formula, or a fitted statsmodels formula model.

    `settings` are the fields of `Options`. An unknown one is refused.
    """
    options = options or Options()
    if is_fitted(data):
        if formula is not None:
            raise InputError("A fitted model has its own formula, so do not give another.")
        data, formula, implied = unpack(data)
        options = options.updated(implied).updated(options.settings())
    planned = plan(data, formula, options.updated(settings), auditing=False)
    return cast(Analysis, planned.run(planned.source))


def audit(
    data: object, formula: str | None = None, options: Options | None = None, **settings: object
) -> Audit:
    planned = plan(data, formula, (options or Options()).updated(settings), auditing=True)
    return cast(Audit, planned.run(planned.source))


def plan(
    data: object, formula: str | None, options: Options, *, auditing: bool, by: str | None = None
) -> Plan:
    if auditing:
        dataset = open_data(data, options)
        columns = (str(options.actual), *options.predicted)
        actual, *parts = (Part(column(name), name) for name in columns)
        parsed = Formula("", actual, tuple(Term((part,)) for part in parts), True, dataset.names)
        return Plan(dataset.read(_request(parsed, options, by)), parsed, options, True)
    if not isinstance(formula, str):
        raise InputError('Give a formula as text, such as "y ~ x + z".')
    _check_combination(options)
    dataset = open_data(data, options)
    names = dataset.names
    extras = {"weights": options.weights, "cluster": options.cluster}
    options = options.updated({key: resolve(name, names) for key, name in extras.items() if name})
    reserved = [resolve(name, names) for name in (options.weights, options.cluster, by) if name]
    parsed = parse(formula, names, reserved)
    check_labels(options, names)
    find_blocks(parsed, options.block)
    return Plan(dataset.read(_request(parsed, options, by)), parsed, options)


def _check_combination(options: Options) -> None:
    if options.actual or options.predicted:
        raise InputError("--actual and --predicted belong to an audit.")
    if options.cluster and options.robust not in (None, "hc1"):
        raise InputError(
            f"Clustered errors use HC1 scaling, so leave out --robust {options.robust}."
        )


def check_labels(options: Options, names: tuple[str, ...]) -> None:
    """A label for a column that does not exist is a slip, which would otherwise go unseen."""
    for option in ("label", "unit", "value_label"):
        for name in getattr(options, option):
            if resolve(name, names) not in names and "(" not in name:
                offer = suggestion(name, names, "columns")
                raise InputError(f'{flag(option)} names "{name}", which is not a column. {offer}')


def _request(formula: Formula, options: Options, by: str | None) -> Request:
    """A column in arithmetic must be a number, one in C() a factor, and a bare one may be either."""
    numbers = [*formula.response.expression.columns, *filter(None, [options.weights])]
    factors, either = [], []
    for expression in (part.expression for part in formula.parts):
        role = {"column": either, "C": factors}.get(expression.function, numbers)
        role.extend(expression.columns)
    for name in (resolve(given, formula.names) for given in options.factor):
        if name in numbers:
            raise InputError(
                f'"{name}" must be numeric where the formula or --weights uses it, '
                f"so leave out --factor {name}."
            )
    factors = [name for name in (*factors, options.cluster) if name and name not in either]
    roles = dict.fromkeys(either, "either") | dict.fromkeys(factors, "factors")
    roles |= dict.fromkeys(numbers, "numbers") | dict.fromkeys(filter(None, [by]), "factors")
    kinds = ("numbers", "factors", "either")
    return Request(*(tuple(name for name in roles if roles[name] == kind) for kind in kinds))
