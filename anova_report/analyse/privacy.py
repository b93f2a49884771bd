"""What `private` does besides setting rows aside: options that quote nothing."""

from dataclasses import replace

from anova_report.design.formula import Formula, resolve
from anova_report.fit.driver import Driver
from anova_report.fit.preparing import grouping_rule
from anova_report.fit.small_groups import set_aside_small_groups
from anova_report.options import Options
from anova_report.read.source import Source

# These stand in the printed command, for the reader to fill in.
CONDITION, QUERY = "CONDITION", "QUERY"


def made_private(
    source: Source, formula: Formula, options: Options, driver: Driver
) -> tuple[Source, Options]:
    """All that the later stages get to see."""
    if not options.private:
        return source, options
    private = set_aside_small_groups(source, grouping_rule(source, formula, options), driver)

    def remains(column: str, level: str) -> bool:
        return (resolve(column, formula.names), level) not in private.absent

    orders = {
        column: tuple(level for level in levels if remains(column, level))
        for column, levels in options.levels.items()
    }
    return private, replace(
        options,
        where=options.where and CONDITION,
        query=options.query and QUERY,
        levels={column: levels for column, levels in orders.items() if levels},
        reference={c: level for c, level in options.reference.items() if remains(c, level)},
    )
