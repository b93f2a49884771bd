"""The order of each factor's levels, its reference level, and its cells in that order."""

from collections.abc import Mapping, Sequence

import numpy as np

from anova_report.design.formula import Formula, resolve
from anova_report.design.layout import Cells, Roles
from anova_report.errors import InputError, suggestion
from anova_report.fit.survey import Survey, Tally
from anova_report.options import Options
from anova_report.read.source import Source
from anova_report.read.subsets.groups import natural_order


def ordered_levels(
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
        column = source.columns.get(resolve(given, roles.formula.names))
        if column and column.scores:  # These levels have scored the outcome's words.
            continue
        name = _factor(given, levels, roles.formula, "--levels")
        for level in wanted:
            _position(level, name, levels[name], "--levels")
        levels[name] = tuple(dict.fromkeys([*wanted, *levels[name]]))
    return levels


def reference_levels(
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


def coded_cells(tally: Tally, levels: Sequence[tuple[str, ...]]) -> Cells:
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
