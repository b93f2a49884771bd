"""The one record of options behind Python, the command line and job files."""

import csv
import io
import os
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from importlib.resources import files
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, Self, get_args, get_origin

from anova_report.errors import InputError, suggestion

_OUTLINE = files("anova_report.templates") / "outline.toml"
SECTIONS: tuple[str, ...] = tuple(tomllib.loads(_OUTLINE.read_text("utf-8"))["sections"])
NOT_FOR_OUTCOMES = ("model", "compare", "history", "rows")
NOT_FOR_AUDITS = (
    "focus",
    "control",
    "absorb",
    "block",
    "model",
    "bootstrap",
    "mean_weights",
    "section",
    "compare",
    "history",
    "contrast",
    "pairs",
    "rows",
)
_SIMPLE_KINDS: dict[type, tuple[Any, str]] = {
    str: (str | Integral | date, "text, in quotes"),
    int: (Integral, "a whole number, 0 or more"),
    bool: (bool, "true or false"),
}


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
    keep: tuple[str, ...] = _option("data", "[COL=]TEXT", "a real level, such as NA", ())
    letter_case: str | None = _option(
        "data", "KIND", "levels that differ only in case", choices=("merge", "keep")
    )
    decimal: str | None = _option("data", "MARK", "the decimal mark", choices=("point", "comma"))
    date_order: str | None = _option("data", "ORDER", "for 01/02/2024", choices=("dmy", "mdy"))
    separator: str | None = _option("data", "CHAR", "between fields: a character, tab or space")
    encoding: str | None = _option("data", "NAME", "of a text file, such as cp1251")
    header_line: int = _option("data", "N", "the line or row that names the columns", 0)
    below_limit: str | None = _option(
        "data", "KIND", "read a value such as <0.5 as half its limit", choices=("half",)
    )
    stack: tuple[str, ...] = _option("data", "A,B,C", "columns to put one under another", ())
    names_to: str = _option("data", "COL", "the new column of the stacked names", "name")
    values_to: str = _option("data", "COL", "the new column of the stacked values", "value")

    weights: str | None = _option("model", "COL", "weighted least squares")
    weight_kind: str = _option(
        "model", "KIND", "what a weight means", "precision", ("precision", "counts", "survey")
    )
    focus: str | None = _option("model", "TERM", "lead with this term's effect")
    control: tuple[str, ...] = _option("model", "TERM", "adjusted for, never a headline", ())
    absorb: str | None = _option("model", "COL", "a factor to fit without listing its levels")
    block: tuple[str, ...] = _option("model", "[NAME=]TERMS", 'a step, such as "age + sex"', ())
    model: Mapping[str, str] = _option("model", "NAME=FORMULA", "a model to set beside it", {})
    robust: str | None = _option(
        "model",
        "KIND",
        "robust standard errors, or none",
        choices=("none", "hc0", "hc1", "hc2", "hc3"),
    )
    cluster: str | None = _option("model", "COL", "standard errors clustered by a column")
    bootstrap: int = _option("model", "N", "resamples for intervals of the shares", 0)
    seed: int = _option("model", "N", "seed of resamples and sampled orders", 0)
    reference: Mapping[str, str] = _option("model", "COL=LEVEL", "the level to compare with", {})
    levels: Mapping[str, tuple[str, ...]] = _option("model", "COL=A,B,C", "order of levels", {})
    mean_weights: str = _option(
        "model", "KIND", "how adjusted means weight groups", "observed", ("observed", "equal")
    )
    contrast: Mapping[str, str] = _option(
        "model", "NAME=TEXT", 'a planned comparison, such as "trend=dose: linear"', {}
    )
    pairs: str | None = _option(
        "model", "KIND", "how to compare groups", choices=("tukey", "dunnett", "holm", "none")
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
    text: Mapping[str, str] = _option("report", "SECTION=FILE.md", "your own Markdown for it", {})
    rows: str | None = _option("report", "FILE", "each row's prediction: .csv .xlsx .parquet")
    section: tuple[str, ...] = _option("report", "NAME", "only these sections", (), SECTIONS)
    private: bool = _option("report", "", "set aside groups under five, and show no row", False)
    compare: str | None = _option("report", "RESULTS.json", "say what changed since this run")
    history: str | None = _option("report", "PATTERN", "earlier periods' results, for the trend")
    logo: str | None = _option("report", "FILE", "a PNG, JPEG or SVG logo")
    accent: str = _option("report", "#RRGGBB", "the accent colour", "#1f4e79")
    paper: str = _option("report", "SIZE", "the paper size", "a4", ("a4", "letter"))
    template: str | None = _option("report", "DIR", "a folder that overrides the templates")

    def __post_init__(self) -> None:
        for option in fields(self):
            value = coerce(option.name, getattr(self, option.name), option.type)
            # A template folder may add sections, so the choice is checked once that is read.
            open_choice = option.name == "section" and self.template is not None
            if (choices := option.metadata["choices"]) and not open_choice:
                value = chosen(option.name, value, choices)
            object.__setattr__(self, option.name, value)

    @property
    def sandwich(self) -> str | None:
        """The kind of robust errors that is asked for, by name or by what other options imply."""
        if self.robust:
            return None if self.robust == "none" else self.robust
        return "hc1" if self.cluster or (self.weights and self.weight_kind == "survey") else None

    def updated(self, settings: Mapping[str, object]) -> Self:
        """A copy with these settings, each checked and brought to its declared type."""
        require_known("option", settings, vars(self))
        return replace(self, **settings)  # type: ignore[arg-type]

    def settings(self) -> dict[str, Any]:
        """The options that differ from their defaults, by name."""
        defaults = vars(type(self)())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    def arguments(self) -> list[str]:
        """The command-line words that give these options, defaults left out."""
        words = []
        for name, value in self.settings().items():
            if value is True:
                words.append(flag(name))
                continue
            for text in _spelt(value):
                words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
        return words


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def require_known(noun: str, names: Iterable[str], known: Collection[str], place: str = "") -> None:
    for name in (name for name in names if name not in known):
        raise InputError(f'Unknown {noun} "{name}"{place}. {suggestion(name, known, f"{noun}s")}')


def coerce(name: str, value: Any, kind: Any) -> Any:
    """`value` as the type `kind`, or a refusal that names the setting."""
    if isinstance(kind, UnionType):
        (inner,) = set(get_args(kind)) - {NoneType}
        return None if value is None else coerce(name, value, inner)
    if get_origin(kind) is tuple:
        return tuple(coerce(name, item, get_args(kind)[0]) for item in _items(value))
    if get_origin(kind) is Mapping:
        inner = get_args(kind)[1]
        table = value if isinstance(value, Mapping) else _table(name, value, inner)
        return {coerce(name, key, str): coerce(f"{name}.{key}", table[key], inner) for key in table}
    if kind is str and isinstance(value, os.PathLike):
        return os.fsdecode(value)
    accepted, wanted = _SIMPLE_KINDS[kind]
    # To Python, True is also a whole number.
    fits = isinstance(value, accepted) and isinstance(value, bool) == (kind is bool)
    if not fits or (kind is int and kind(value) < 0):
        raise InputError(f'"{name}" takes {wanted}, not {value!r}.')
    return kind(value)


def _items(value: object) -> list[object]:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return list(value)
    return [] if value is None else [value]


def chosen(name: str, value: Any, choices: tuple[str, ...]) -> Any:
    if value is None:
        return None
    if isinstance(value, tuple):
        return tuple(chosen(name, item, choices) for item in value)
    by_lower_case = {choice.lower(): choice for choice in choices}
    if value.lower() not in by_lower_case:
        raise InputError(f'"{name}" cannot be "{value}". {suggestion(value, choices, "choices")}')
    return by_lower_case[value.lower()]


def _table(name: str, entries: object, inner: Any) -> dict[str, Any]:
    """The mapping that the command line's "KEY=TEXT" entries stand for."""
    table: dict[str, Any] = {}
    for entry in _items(entries):
        # The sign in a level such as ">=65" separates nothing.
        parts = re.split("(?<![<>])=", entry, maxsplit=1) if isinstance(entry, str) else []
        if len(parts) < 2 or not parts[0]:
            form = Options.__dataclass_fields__[name.partition(".")[0]].metadata["metavar"]
            raise InputError(f'"{name}" takes {form}, not {entry!r}.')
        key, text = parts
        if get_origin(inner) is Mapping:
            table.setdefault(key, []).append(text)
        elif get_origin(inner) is tuple:
            table[key] = next(csv.reader(io.StringIO(text), skipinitialspace=True), [])
        else:
            table[key] = text
    return table


def _spelt(value: object) -> list[str]:
    """The texts that give a value on the command line, one for each use of its option."""
    if not isinstance(value, Mapping):
        return [str(item) for item in _items(value)]
    return [
        f"{key}={text}"
        for key, inner in value.items()
        for text in ([_comma_separated(inner)] if isinstance(inner, tuple) else _spelt(inner))
    ]


def _comma_separated(texts: tuple[str, ...]) -> str:
    line = io.StringIO()
    spaced = any(text.startswith(" ") for text in texts)
    csv.writer(line, quoting=csv.QUOTE_ALL if spaced else csv.QUOTE_MINIMAL).writerow(texts)
    return line.getvalue().removesuffix("\r\n")


def refuse_unused_by_audit(options: Options) -> None:
    """An option that would change nothing is a misunderstanding, and must not pass unseen."""
    for name in options.settings():
        if name in NOT_FOR_AUDITS:
            raise InputError(f"An audit has no use for {flag(name)}. Leave it out.")
        if name in ("factor", "reference", "levels") and options.predicted:
            raise InputError(f"An audit of given predictions has no use for {flag(name)}.")
