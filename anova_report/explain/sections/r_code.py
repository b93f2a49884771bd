"""The same tables in R, as a snippet that a colleague can run."""

import re
from collections.abc import Iterator, Sequence
from math import prod
from pathlib import PurePath

from anova_report.analyse.analysis import Analysis
from anova_report.design.expressions import Expression
from anova_report.design.formula import resolve
from anova_report.read.condition import Comparison, Condition, Value, parse_condition

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w+_"
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "readxl::read_excel({file}{sheet})"),
    ".ods": "readODS::read_ods({file}{sheet})",
    ".parquet": "arrow::read_parquet({file})",
    **dict.fromkeys((".sav", ".zsav", ".por"), "haven::zap_labels(haven::read_spss({file}))"),
    ".dta": "haven::zap_labels(haven::read_dta({file}))",
    ".sas7bdat": "haven::read_sas({file})",
    ".xpt": "haven::read_xpt({file})",
}


def snippet(analysis: Analysis) -> str:
    return "\n".join([*_reading(analysis), *_selecting(analysis), *_fitting(analysis)])


def _escaped(text: str, quote: str) -> str:
    text = text.replace("\\", "\\\\").replace(quote, f"\\{quote}")
    return quote + re.sub(r"[\x00-\x1f\x7f]", lambda c: f"\\x{ord(c[0]):02x}", text) + quote


def _text(text: str) -> str:
    return _escaped(text, '"')


def _name(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", name) and not _RESERVED.fullmatch(name)
    return name if plain else _escaped(name, "`")


def _vector(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"c({', '.join(items)})"


def _reading(analysis: Analysis) -> Iterator[str]:
    source, options = analysis.source, analysis.options
    file, dialect = _text(source.name), source.dialect
    reader = _READERS.get(PurePath(source.name).suffix.lower())
    if dialect is None:
        sheet = f", sheet = {_text(options.sheet)}" if options.sheet else ""
        if reader:
            yield f"d <- as.data.frame({reader.format(file=file, sheet=sheet)})"
        else:
            yield "# Load the same data as a data frame called d, then:"
        return
    missing = [""] if any(text.rpartition("=")[2] == "NA" for text in options.keep) else ["NA", ""]
    settings = {
        "sep": dialect.separator != "," and _text(dialect.separator.strip(" ")),
        "dec": dialect.decimal != "." and _text(dialect.decimal),
        "skip": dialect.header_line > 1 and str(dialect.header_line - 1),
        "fileEncoding": dialect.encoding != "utf-8" and _text(dialect.encoding.upper()),
        "na.strings": _vector([_text(text) for text in missing]),
    }
    # Codes such as 007 and 07 stay apart only as text.
    if coded := [
        c.name for c in analysis.record.columns if any(v[:1] == "0" != v for v in c.levels)
    ]:
        classes = ", ".join(f'{_name(name)} = "character"' for name in coded)
        settings["colClasses"] = f"c({classes})"
    yield f"d <- read.csv({file}, check.names = FALSE, strip.white = TRUE,"
    yield "  " + ", ".join(f"{key} = {value}" for key, value in settings.items() if value) + ")"


def _selecting(analysis: Analysis) -> Iterator[str]:
    options, record = analysis.options, analysis.record
    names = analysis.models.layout.formula.names
    used = [column.name for column in record.columns]
    for setting in options.na:
        name, equals, code = setting.partition("=")
        columns = [resolve(name, names)] if equals and name else used
        code = code if equals else name
        literal = code if _NUMBER.fullmatch(code) else _text(code)
        yield f"for (v in {_vector([_text(column) for column in columns])})"
        yield f"  d[[v]] <- type.convert(replace(d[[v]], d[[v]] %in% {literal}, NA), as.is = TRUE)"
    if options.where:
        yield f"d <- subset(d, {_condition(parse_condition(options.where, options.period), names)})"
    yield f"d <- na.omit(d[{_vector([_text(name) for name in used])}])"
    if options.weights:
        yield f"d <- d[d${_name(options.weights)} > 0, ]"
    for column in record.columns:
        place = f"d${_name(column.name)}"
        if column.kind == "date":
            yield f'{place} <- as.numeric(as.POSIXct({place}, tz = "UTC")) / 86400'
        elif column.kind == "factor" and column.role == "predictor":
            yield f"{place} <- factor({place})"
    yield f"stopifnot(nrow(d) == {record.rows.used})"


def _condition(condition: Condition, names: Sequence[str]) -> str:
    if not isinstance(condition, Comparison):
        parts = [f"({_condition(part, names)})" for part in condition.parts]
        if condition.operator == "not":
            return f"!{parts[0]}"
        joint = " & " if condition.operator == "and" else " | "
        return joint.join(parts) if len(parts) > 1 else parts[0][1:-1]
    column = _name(resolve(condition.column, names))
    if condition.operator == "missing":
        return f"is.na({column})"
    return " | ".join(f"{column} {condition.operator} {_value(v, names)}" for v in condition.values)


def _value(value: Value, names: Sequence[str]) -> str:
    if value.form == "name" or (value.form == "word" and resolve(value.text, names) in names):
        return _name(resolve(value.text, names))
    return value.text if _NUMBER.fullmatch(value.text) else _text(value.text)


def _expression(expression: Expression, nested: bool = False) -> str:
    function = expression.function
    if function == "column":
        return _name(expression.column)
    if function == "constant":
        return f"{expression.constant!r}".removesuffix(".0")
    if len(expression.operands) > 1:
        first, *rest = (_expression(operand, nested=True) for operand in expression.operands)
        text = first + "".join(f" {sign} {each}" for sign, each in zip(function, rest, strict=True))
        return f"({text})" if nested else text
    inner, degree = _expression(expression.operands[0]), expression.degree
    special = {
        "C": f"factor({inner})",
        "center": f"c(scale({inner}, scale = FALSE))",
        "scale": f"c(scale({inner}))",
        "poly": f"poly({inner}, {degree})",
        "powers": f"poly({inner}, {degree}, raw = TRUE)",
        "bs": f"splines::bs({inner}, df = {expression.width}, degree = {degree})",
    }
    return special.get(function, f"{function}({inner})")


def _fitting(analysis: Analysis) -> Iterator[str]:
    formula, options, record = analysis.models.layout.formula, analysis.options, analysis.record
    terms = [":".join(_expression(part.expression) for part in t.parts) for t in formula.terms]
    right = " + ".join(terms if record.overall.centred else ["0", *terms])
    weights = f", weights = {_name(options.weights)}" if options.weights else ""
    yield 'options(contrasts = c("contr.sum", "contr.poly"))'
    yield f"m <- lm({_expression(formula.response.expression)} ~ {right}, d{weights})"
    yield "anova(m)  # Type I"
    if not record.overall.ss_residual:
        yield "# car gives no tables for a fit with no error."
        return
    yield "car::Anova(m, type = 2)"
    aliased = any(row.value.estimate is None for row in record.coefficients)
    if aliased or _has_empty_cells(analysis):
        yield "# car has no Type III for aliased columns or empty cells; the report's is SAS's."
        return
    yield "car::Anova(m, type = 3)"
    if options.cluster:
        yield f'v <- sandwich::vcovCL(m, d${_name(options.cluster)}, type = "HC1")'
    elif options.robust:
        yield f'v <- sandwich::vcovHC(m, type = "{options.robust.upper()}")'
    if options.cluster or options.robust:
        yield f"car::Anova(m, vcov. = v)  # robust F; the report's p is on {record.errors.df} df"


def _has_empty_cells(analysis: Analysis) -> bool:
    """Whether some term's factors leave combinations without rows, which R keeps as columns."""
    layout = analysis.models.layout
    sets = {layout.roles.block_of(term).factors for term in layout.formula.terms}
    return any(
        len(layout.cells[factors]) < prod(len(layout.levels[name]) for name in factors)
        for factors in sets
    )
