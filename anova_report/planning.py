"""From data and a formula to a plan: check the options, and read the columns in use.

It imports nothing that fits or analyses, so that those can load while the rows are read.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module

import pyarrow as pa

from anova_report.design.expressions import column
from anova_report.design.formula import Formula, Part, Term, resolve
from anova_report.design.outcomes import parse_outcomes
from anova_report.design.rivals import find_blocks, parse_rivals, united
from anova_report.errors import InputError
from anova_report.options import NOT_FOR_OUTCOMES, Options, flag, refuse_unused_by_audit
from anova_report.read.dataset import Dataset
from anova_report.read.discretion import discreet
from anova_report.read.keeping.buckets import Download, bucket_of
from anova_report.read.keeping.digests import watching
from anova_report.read.meanwhile import alongside
from anova_report.read.opening import open_data
from anova_report.read.source import Request, Source

STATSMODELS = ("statsmodels.regression.linear_model", "statsmodels.stats.diagnostic")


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


def plan(
    data: object,
    formula: str | None,
    options: Options,
    *,
    auditing: bool,
    by: str | None = None,
    opener: Callable[[object, Options], Dataset] = open_data,
    loading: Sequence[str] = STATSMODELS,
) -> Plan:
    """The modules in `loading` are imported while the rows are read."""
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
        # Two threads that import one package can deadlock, so nothing within may import any.
        with alongside(lambda: list(map(import_module, loading))):
            source = tied(dataset.read(_request(united(parsed, rivals.values()), options, by)))
    pa.default_memory_pool().release_unused()  # What parsing took, and no later stage can reuse.
    return Plan(source, parsed, options, auditing, download, rivals=rivals, outcomes=outcomes)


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
        refuse_unused_by_audit(options)
    if options.history:
        _require_order(options.period)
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


def _require_order(period: str | None) -> None:
    """Periods are put in order by their numbers, from the left."""
    numbers = re.findall("[0-9]+", period or "")
    if not numbers or (len(numbers[0]) < 4 and any(len(each) == 4 for each in numbers)):
        raise InputError(
            "--history needs a period that can be put in order, with any year first, "
            "such as --period 2026-11."
        )
