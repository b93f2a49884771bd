"""From a source to its models: survey the rows, lay out the columns, fold."""

from collections import Counter
from dataclasses import replace

import numpy as np

from anova_report.design.formula import Formula, Part
from anova_report.design.layout import Factors, Layout, Roles
from anova_report.design.rows import Selection
from anova_report.errors import InputError
from anova_report.fit.absorbing import absorb, require_absorbable
from anova_report.fit.driver import Driver
from anova_report.fit.folding import fold
from anova_report.fit.levels import coded_cells, ordered_levels, reference_levels
from anova_report.fit.models import Models
from anova_report.fit.small_groups import SMALL_GROUP, PrivateSource, Rule
from anova_report.fit.split import focus_column
from anova_report.fit.survey import Survey, Surveyor
from anova_report.fit.transforms import Learner, surveyed
from anova_report.options import Options
from anova_report.read.source import MAX_COLUMNS, Source, TooManyLevelsError


def prepare(source: Source, formula: Formula, options: Options, driver: Driver) -> Models:
    """A factor is absorbed if that is asked for, or if it is too wide to fit otherwise."""
    roles = replace(roles_of(source, formula), absorbed=options.absorb)
    try:
        return prepare_as(source, roles, options, driver)
    except TooManyLevelsError as error:
        if options.absorb or len(error.args) > 1:
            raise
        return prepare_as(source, replace(roles, absorbed=error.args[0]), options, driver)


def prepare_as(source: Source, roles: Roles, options: Options, driver: Driver) -> Models:
    formula, selection = roles.formula, _selection(source, roles.formula, options)
    if roles.absorbed:
        require_absorbable(roles.absorbed, formula, options)
    _limit_blocks(roles)
    survey = _survey(source, roles, selection, options, driver)
    learner = Learner(driver, source.partitions, selection, dict(survey.numbers))
    for part in (formula.response, *roles.numbers):
        learner.learn(part)
    survey = replace(survey, numbers=learner.summaries)
    if isinstance(source, PrivateSource):
        _require_large_groups(survey, source.rule)
        survey = replace(survey, private=True, set_aside=source.set_aside)
    _require_variation(survey, formula.response)
    levels = ordered_levels(source, roles, survey, options)
    cells = {
        factors: coded_cells(t, [levels[f] for f in factors])
        for factors, t in survey.tallies.items()
    }
    layout = Layout(
        roles,
        selection,
        learner.learned,
        {
            part: np.array([summary.mean for summary in survey.numbers[part.expression]])
            for part in (*roles.numbers, formula.response)
        },
        levels,
        cells,
        max(sorted(cells), key=lambda factors: (len(cells[factors]), len(factors))),
    )
    _limit_columns(layout)
    references = reference_levels(levels, formula, options.reference)
    if roles.absorbed:
        layout = absorb(layout, source.partitions, driver)
    factor, mean_root = fold(layout, survey, source.partitions, driver)
    return Models(layout, survey, factor, references, mean_root)


def grouping_rule(source: Source, formula: Formula, options: Options) -> Rule:
    """The groups to which this model gives a figure of their own."""
    roles = roles_of(source, formula)
    widths: Counter[str] = Counter()
    for expression in (part.expression for part in roles.numbers):
        for name in expression.columns:
            widths[name] += expression.width if len(expression.columns) == 1 else 0
    predictors = {name for term in formula.terms for name in term.columns}
    return Rule(
        _selection(source, formula, options),
        tuple(name for name in formula.columns if name not in {*predictors, options.weights}),
        roles.factors,
        {name: max(2, 1 + width) for name, width in widths.items() if name not in roles.factors},
        tuple(term.columns for term in formula.terms),
        options.weight_kind == "counts",
        next((note.count for note in source.reading if note.kind == "stacked"), 1),
        options.names_to,
    )


def roles_of(source: Source, formula: Formula) -> Roles:
    factors = (name for name, column in source.columns.items() if column.kind == "factor")
    return Roles(formula, frozenset(factors))


def _selection(source: Source, formula: Formula, options: Options) -> Selection:
    extras = filter(None, (options.weights, options.cluster))
    columns = tuple(dict.fromkeys([*formula.columns, *formula.groupings, *extras]))
    return Selection(columns, options.weights, source.place)


def _require_large_groups(survey: Survey, rule: Rule) -> None:
    """Another formula on the same rows may make groups that the first one did not."""
    single = [tally for factors, tally in survey.tallies.items() if len(factors) == 1]
    for tally in (*single, *survey.crossings.values()):
        if any((weight if rule.counts else rows) < SMALL_GROUP for rows, weight in tally.values()):
            raise InputError(
                f"This model has a group or cell of fewer than {SMALL_GROUP} rows, which a "
                "private report cannot show."
            )


def _survey(
    source: Source, roles: Roles, selection: Selection, options: Options, driver: Driver
) -> Survey:
    surveyor = Surveyor(
        selection,
        tuple(each for part in (roles.formula.response, *roles.numbers) for each in surveyed(part)),
        tuple(dict.fromkeys(block.factors for block in roles.blocks())),
        roles.factors,
        options.cluster,
        source.rule if isinstance(source, PrivateSource) else None,
        focus_column(roles.formula, options.focus),
    )
    if not source.partitions:
        raise InputError(f"{source.name} has no rows of data.")
    survey = driver.reduce(surveyor.pieces, surveyor.merge, source.partitions)
    _require_rows(source, survey)
    # Only a finished survey knows which numbers have two values, so those take another pass.
    crossed, tallies = _crossed(survey, roles), dict(survey.tallies)
    if uncounted := tuple(key for key in crossed if key not in tallies):
        counter = Surveyor(selection, (), uncounted, (), None)
        tallies |= driver.reduce(counter.pieces, counter.merge, source.partitions).tallies
    return replace(survey, crossings={key: tallies[key] for key in crossed})


def _crossed(survey: Survey, roles: Roles) -> list[Factors]:
    """What each interaction crosses, of factors and numbers with two values."""
    numbers = [c for part in roles.numbers for c in part.expression.columns]
    grouped = dict.fromkeys(
        [*roles.factors, *(c for c in numbers if len(survey.of(c).values or ()) == 2)]
    )
    keys = dict.fromkeys(tuple(c for c in grouped if c in t.columns) for t in roles.formula.terms)
    return [key for key in keys if len(key) > 1]


def _require_rows(source: Source, survey: Survey) -> None:
    if survey.used >= 2:
        return
    causes = [f'"{name}": {count:,} {why}' for (name, why), count in survey.losses.most_common(3)]
    if survey.excluded:
        causes.insert(0, f"--where leaves out {survey.excluded:,}")
    detail = f" Of {survey.read:,} rows read, {'; '.join(causes)}." if causes else ""
    found = "is only one usable row" if survey.used else "are no usable rows"
    raise InputError(
        f"There {found} to fit from {source.name}.{detail} A model needs at least two "
        "rows with a value in every column that it uses."
    )


def _limit_blocks(roles: Roles) -> None:
    for term in roles.formula.terms:
        if 2 ** len(roles.block_of(term).numbers) > MAX_COLUMNS:
            raise InputError(
                f"{term.name} multiplies too many numbers. Write the product inside I()."
            )


def _limit_columns(layout: Layout) -> None:
    """The limit is on the model's columns. Indicators take more, which is allowed for."""
    roles = layout.roles
    blocks = {term.name: roles.block_of(term) for term in layout.formula.terms}
    widths = {name: len(layout.cells[b.factors]) * b.width for name, b in blocks.items()}
    if sum(widths.values()) > MAX_COLUMNS or layout.width > 2 * MAX_COLUMNS:
        widest = max(widths, key=widths.__getitem__)
        raise InputError(
            f"The model needs {max(layout.width - 1, sum(widths.values())):,} columns; the limit "
            f'is {MAX_COLUMNS:,}. "{widest}" takes {widths[widest]:,} of them. If it holds an '
            "ID, take it out of the formula; otherwise merge levels, drop interactions, or name "
            "one factor in --absorb."
        )


def _require_variation(survey: Survey, response: Part) -> None:
    (summary,) = survey.numbers[response.expression]
    if summary.spread <= 1e-15 * abs(summary.mean):
        raise InputError(
            f'The outcome "{response.text}" is constant: it is {summary.mean:.15g} in all '
            f"{summary.count:,} usable rows, so there is no variation to explain. "
            "Choose another outcome or other rows."
        )
