"""The one record of options behind Python, the command line and job files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from anova_report.errors import InputError, suggestion

SECTIONS = ("findings", "models", "sums", "overlap", "effects", "trust", "geometry", "appendix")


def _option(
    group: str, metavar: str, help: str, default: Any = None, choices: tuple[str, ...] = ()
) -> Any:
    metadata = {"group": group, "metavar": metavar, "help": help, "choices": choices}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Every setting of an analysis and its report. `value_label` is `--value-label`, and so on."""

    sheet: str | None = _option("data", "NAME", "the sheet of a workbook")
    query: str | None = _option("data", "SQL", "the query, when DATA is a database URL")
    where: str | None = _option("data", "CONDITION", 'rows to use, such as "year >= 2020"')
    period: str | None = _option("data", "TEXT", "fills {period} in paths, --where and --query")
    na: tuple[str, ...] = _option("data", "[COL=]TEXT", "a code that means missing", ())
    factor: tuple[str, ...] = _option("data", "COL", "treat a column as groups", ())

    weights: str | None = _option("model", "COL", "weighted least squares")
    focus: str | None = _option("model", "TERM", "lead with this term's effect")
    block: tuple[str, ...] = _option("model", "TERMS", 'a step, such as "age + sex"', ())
    robust: str | None = _option(
        "model", "KIND", "robust standard errors", choices=("hc0", "hc1", "hc2", "hc3")
    )
    cluster: str | None = _option("model", "COL", "standard errors clustered by a column")
    bootstrap: int = _option("model", "N", "resamples for intervals of the shares", 0)
    seed: int = _option("model", "N", "seed of resamples and sampled orders", 0)
    reference: Mapping[str, str] = _option("model", "COL=LEVEL", "the level to compare with", {})
    levels: Mapping[str, tuple[str, ...]] = _option("model", "COL=A,B,C", "order of levels", {})
    mean_weights: str = _option(
        "model", "KIND", "how adjusted means weight groups", "observed", ("observed", "equal")
    )
    scheduler: str | None = _option("model", "ADDRESS", "run on a Dask cluster")

    actual: str | None = _option("audit", "COL", "the observed values")
    predicted: tuple[str, ...] = _option("audit", "COL", "a column of predictions", ())

    title: str | None = _option("report", "TEXT", "the report's title")
    author: str | None = _option("report", "TEXT", "the report's author")
    label: Mapping[str, str] = _option("report", "COL=TEXT", "what to call a column", {})
    unit: Mapping[str, str] = _option("report", "COL=TEXT", "a column's unit", {})
    value_label: Mapping[str, Mapping[str, str]] = _option(
        "report", "COL=VALUE=TEXT", "what to call a level or code", {}
    )
    row_noun: str = _option("report", "TEXT", 'what the rows are, such as "births"', "rows")
    note: tuple[str, ...] = _option("report", "TEXT", "your own paragraph for page 1", ())
    section: tuple[str, ...] = _option("report", "NAME", "only these sections", (), SECTIONS)
    private: bool = _option("report", "", "leave out all that points at a row", False)
    compare: str | None = _option("report", "RESULTS.json", "say what changed since this run")
    logo: str | None = _option("report", "FILE", "a PNG, JPEG or SVG logo")
    accent: str = _option("report", "#RRGGBB", "the accent colour", "#1f4e79")
    paper: str = _option("report", "SIZE", "the paper size", "a4", ("a4", "letter"))
    template: str | None = _option("report", "DIR", "a folder that overrides the templates")

    def updated(self, settings: Mapping[str, object]) -> Self:
        """A copy with these settings, each checked and brought to its declared type."""
        names = [option.name for option in fields(self)]
        for name in settings:
            if name not in names:
                raise InputError(f'Unknown option "{name}". {suggestion(name, names, "options")}')
        return replace(self, **settings)  # type: ignore[arg-type]

    def arguments(self) -> list[str]:
        """The command-line words that give these options, defaults left out."""
        raise NotImplementedError
