"""From a source to its models: survey the rows, lay out the columns, fold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from anova_report.design.formula import Formula, Part, resolve
from anova_report.design.layout import Cells, Layout, Roles
from anova_report.design.rows import Selection
from anova_report.errors import InputError, suggestion
from anova_report.fit.driver import Driver
from anova_report.fit.folding import fold
from anova_report.fit.learning import Learner
from anova_report.fit.models import Models
from anova_report.fit.survey import MAX_COLUMNS, Survey, Surveyor, Tally
from anova_report.options import Options
from anova_report.read.groups import natural_order
from anova_report.read.source import Source


def prepare(source: Source, formula: Formula, options: Options, driver: Driver) -> Models:
    kinds = {name: column.kind for name, column in source.columns.items()}
    roles = Roles(formula, frozenset(name for name in kinds if kinds[name] == "factor"))
    extras = filter(None, (options.weights, options.cluster))
    selection = Selection(
        tuple(dict.fromkeys([*formula.columns, *extras])), options.weights, source.place
    )
    _limit_blocks(roles)
    learner = Learner(driver, source.partitions, selection)
    survey = _survey(source, roles, learner, options.cluster)
    _require_variation(survey, formula.response)
    levels = _levels(source, roles, survey, options)
    cells = {
        factors: _cells(t, [levels[f] for f in factors]) for factors, t in survey.tallies.items()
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
    references = _references(levels, formula, options.reference)
    return Models(layout, survey, fold(layout, source.partitions, driver), references)


def _survey(source: Source, roles: Roles, learner: Learner, cluster: str | None) -> Survey:
    parts = (roles.formula.response, *roles.numbers)
    late = [part for part in parts if any(call.learns for call in part.expression.walk())]
    surveyor = Surveyor(
        learner.selection,
        tuple(part for part in parts if part not in late),
        tuple(dict.fromkeys(block.factors for block in roles.blocks())),
        roles.factors,
        cluster,
    )
    if not source.partitions:
        raise InputError(f"{source.name} has no rows of data.")
    survey = learner.driver.reduce(surveyor.pieces, surveyor.merge, source.partitions)
    _require_rows(source, survey)
    summaries = {part.expression: learner.learn(part) for part in late}
    return replace(survey, numbers={**survey.numbers, **summaries})


def _require_rows(source: Source, survey: Survey) -> None:
    if survey.used >= 2:
        return
    causes = [f'"{name}": {count:,} {why}' for (name, why), count in survey.losses.most_common(3)]
    if survey.excluded:
        causes.insert(0, f"--where leaves out {survey.excluded:,}")
    detail = f" Of {survey.read:,} rows read, {'; '.join(causes)}." if causes else ""
    found = "only one usable row" if survey.used else "no usable rows"
    raise InputError(
        f"{source.name} has {found}.{detail} A model needs at least two rows "
        "with a value in every column that it uses."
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
            "ID, take it out of the formula; otherwise merge levels or drop interactions."
        )


def _levels(
    source: Source, roles: Roles, survey: Survey, options: Options
) -> dict[str, tuple[str, ...]]:
    """Observed levels: in the user's order, else the source's, else natural order."""
    levels = {}
    for name in roles.factors:
        seen = sorted((level for (level,) in survey.tallies[name,]), key=natural_order)
        declared = [
            level for level in source.columns[name].levels if (level,) in survey.tallies[name,]
        ]
        levels[name] = tuple(dict.fromkeys([*declared, *seen]))
    for given, wanted in options.levels.items():
        name = _factor(given, levels, roles.formula, "--levels")
        for level in wanted:
            _position(level, name, levels[name], "--levels")
        levels[name] = tuple(dict.fromkeys([*wanted, *levels[name]]))
    return levels


def _references(
    levels: Mapping[str, tuple[str, ...]], formula: Formula, chosen: Mapping[str, str]
) -> dict[str, int]:
    references = dict.fromkeys(levels, 0)
    for given, level in chosen.items():
        name = _factor(given, levels, formula, "--reference")
        references[name] = _position(level, name, levels[name], "--reference")
    return references


def _factor(given: str, levels: Mapping[str, object], formula: Formula, option: str) -> str:
    name = resolve(given, formula.names)
    if name in levels:
        return name
    if name in formula.columns:
        raise InputError(f'{option} names "{name}", which is a number. Add --factor {name}.')
    offer = suggestion(given, levels, "factors") if levels else "It has no factors."
    raise InputError(f'{option} names "{given}", which is not a factor of the model. {offer}')


def _position(level: str, name: str, levels: Sequence[str], option: str) -> int:
    if level not in levels:
        offer = suggestion(level, levels, "levels")
        raise InputError(f'{option}: no usable row has "{level}" for "{name}". {offer}')
    return levels.index(level)


def _cells(tally: Tally, levels: Sequence[tuple[str, ...]]) -> Cells:
    positions = [{level: code for code, level in enumerate(each)} for each in levels]
    coded = sorted(
        (tuple(known[level] for known, level in zip(positions, cell, strict=True)), size)
        for cell, size in tally.items()
    )
    return Cells(
        np.array([cell for cell, _ in coded], dtype=np.int64).reshape(len(coded), len(levels)),
        np.array([count for _, (count, _) in coded]),
        np.array([weight for _, (_, weight) in coded]),
    )


def _require_variation(survey: Survey, response: Part) -> None:
    (summary,) = survey.numbers[response.expression]
    if summary.spread <= 1e-15 * abs(summary.mean):
        raise InputError(
            f'The outcome "{response.text}" is constant: it is {summary.mean:.15g} in all '
            f"{summary.count:,} usable rows, so there is no variation to explain. "
            "Choose another outcome or other rows."
        )
