"""The same tables in R, as a snippet that a colleague can run."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from anova_report.analyse.described.recipe import Recipe
from anova_report.analyse.results import Results
from anova_report.design.expressions import Expression
from anova_report.design.formula import RandomTerm
from anova_report.explain.document import Code, Paragraph
from anova_report.explain.templating.sentences import MacroFile, Sentences
from anova_report.read.subsets.condition import ColumnTest, Condition, Value

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w+_"
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_EMMEANS_MODELS = {
    "classical": "m",
    "strata": "aov(f, d), data = d",
    "mixed": 'mixed, lmer.df = "satterthwaite"',
}
_READERS = {
    **dict.fromkeys(
        (".xlsx", ".xlsm", ".xls"), 'readxl::read_excel({file}{sheet}, na = c("", "NA"))'
    ),
    ".ods": 'readODS::read_ods({file}{sheet}, na = c("", "NA"))',
    ".parquet": "arrow::read_parquet({file})",
    **dict.fromkeys((".sav", ".zsav", ".por"), "haven::zap_labels(haven::read_spss({file}))"),
    ".dta": "haven::zap_labels(haven::read_dta({file}))",
    ".sas7bdat": "haven::read_sas({file})",
    ".xpt": "haven::read_xpt({file})",
}


def r_blocks(results: Results, sentences: Sentences) -> tuple[Paragraph, Code]:
    """The snippet, after a sentence that promises the same sums only where they will be."""
    say, same = sentences.r_code, results.recipe.complete
    lines = [
        *_reading(results, say),
        *_stacking(results),
        *([] if same else [f"# {say.prepare_yourself()}"]),
        *_selecting(results),
        *_fitting(results),
        *(_by_stratum(results, say) if results.strata else _testing(results, say)),
        *_mixed(results, say),
        *_comparing(results),
    ]
    return Paragraph(say.introduction(same=same)), Code("\n".join(lines), "r")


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


def _reading(results: Results, say: MacroFile) -> Iterator[str]:
    recipe = results.recipe
    file, dialect = _text(results.data.name), recipe.dialect
    reader = _READERS.get(PurePath(results.data.name).suffix.lower())
    if dialect is None:
        sheet = f", sheet = {_text(recipe.sheet)}" if recipe.sheet else ""
        if reader:
            yield f"d <- as.data.frame({reader.format(file=file, sheet=sheet)})"
        else:
            yield f"# {say.load_yourself()}"
        return
    missing = [""] if recipe.keeps_na else ["NA", ""]
    settings = {
        "sep": dialect.separator != "," and _text(dialect.separator.strip(" ")),
        "dec": dialect.decimal != "." and _text(dialect.decimal),
        "skip": dialect.header_line > 1 and str(dialect.header_line - 1),
        "fileEncoding": dialect.encoding != "utf-8" and _text(dialect.encoding.upper()),
        "na.strings": _vector([_text(text) for text in missing]),
    }
    # Codes such as 007 and 07 stay apart only as text.
    if coded := [c.name for c in results.columns if any(v[:1] == "0" != v for v in c.levels)]:
        classes = ", ".join(f'{_name(name)} = "character"' for name in coded)
        settings["colClasses"] = f"c({classes})"
    yield f"d <- read.csv({file}, check.names = FALSE, strip.white = TRUE,"
    yield "  " + ", ".join(f"{key} = {value}" for key, value in settings.items() if value) + ")"


def _stacking(results: Results) -> Iterator[str]:
    for note in (note for note in results.reading if note.kind == "stacked"):
        names, values = _text(results.recipe.names_to), _text(str(note.column))
        yield f"wide <- {_vector([_text(name) for name in note.values])}"
        yield f'd <- reshape(d, direction = "long", varying = wide, v.names = {values},'
        yield f'  timevar = {names}, times = wide, idvar = "row")'


def _selecting(results: Results) -> Iterator[str]:
    recipe = results.recipe
    for missing in recipe.missing_codes:
        code = _literal(missing.code)
        yield f"for (v in {_vector([_text(column) for column in missing.columns])})"
        yield f"  d[[v]] <- type.convert(replace(d[[v]], d[[v]] %in% {code}, NA), as.is = TRUE)"
    if recipe.condition:
        yield f"d <- subset(d, {_condition(recipe.condition)})"
    yield f"d <- na.omit(d[{_vector([_text(column.name) for column in results.columns])}])"
    if recipe.weights and results.errors.weights == "counts":
        yield f"d <- d[rep(seq_len(nrow(d)), d${_name(recipe.weights)}), ]"
    elif recipe.weights:
        yield f"d <- d[d${_name(recipe.weights)} > 0, ]"
    for column in results.columns:
        place = f"d${_name(column.name)}"
        if column.kind == "date":
            yield f'{place} <- as.numeric(as.POSIXct({place}, tz = "UTC")) / 86400'
        elif column.kind == "factor" and column.role in ("predictor", "groups"):
            yield f"{place} <- factor({place})"


def _condition(condition: Condition) -> str:
    if not isinstance(condition, ColumnTest):
        parts = [f"({_condition(part)})" for part in condition.parts]
        if condition.operator == "not":
            return f"!{parts[0]}"
        joint = " & " if condition.operator == "and" else " | "
        return joint.join(parts) if len(parts) > 1 else parts[0][1:-1]
    column = _name(condition.column)
    if condition.operator == "missing":
        return f"is.na({column})"
    return " | ".join(f"{column} {condition.operator} {_value(v)}" for v in condition.values)


def _value(value: Value) -> str:
    return _name(value.text) if value.form == "name" else _literal(value.text)


def _literal(text: str) -> str:
    return text if _NUMBER.fullmatch(text) else _text(text)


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
    # The knots are spelt out, so that R has no choice to make where they tie.
    spans = expression.width - degree + 1
    knots = f", knots = quantile({inner}, 1:{spans - 1} / {spans})" if spans > 1 else ""
    special = {
        "C": f"factor({inner})",
        "center": f"c(scale({inner}, scale = FALSE))",
        "scale": f"c(scale({inner}))",
        "poly": f"poly({inner}, {degree})",
        "powers": f"poly({inner}, {degree}, raw = TRUE)",
        "bs": f"splines::bs({inner}{knots}, degree = {degree})",
    }
    return special.get(function, f"{function}({inner})")


def _fitting(results: Results) -> Iterator[str]:
    recipe, overall = results.recipe, results.overall
    terms = [":".join(map(_expression, parts)) for parts in recipe.terms]
    right = " + ".join(terms if overall.centred else ["0", *terms])
    weighted = recipe.weights and results.errors.weights != "counts"
    weights = f", weights = {_name(str(recipe.weights))}" if weighted else ""
    yield 'options(contrasts = c("contr.sum", "contr.poly"))'
    yield f"m <- lm({_expression(recipe.outcome)} ~ {right}, d{weights})"
    same_error = f", all.equal(deviance(m), {overall.ss_residual:.7g}, tolerance = 1e-5)"
    yield f"stopifnot(nrow(d) == {results.rows.used}{same_error})"


def _by_stratum(results: Results, say: MacroFile) -> Iterator[str]:
    error = " + ".join(":".join(map(_name, columns)) for columns in results.recipe.strata)
    yield f"f <- update(formula(m), . ~ . + Error({error}))"
    yield f"summary(aov(f, d))  # {say.by_stratum()}"
    if results.overall.ss_residual:
        yield f"car::Anova(m, type = 2)[1:2]  # {say.sums_only()}"


def _mixed(results: Results, say: MacroFile) -> Iterator[str]:
    terms = dict.fromkeys(part.written for part in results.random if part.written)
    if terms:
        yield f'options(contrasts = c("contr.treatment", "contr.poly"))  # {say.mixed_model()}'
        yield f"f <- update(formula(m), . ~ . + {' + '.join(map(_random, terms))})"
        yield "mixed <- lmerTest::lmer(f, d, weights = weights(m))"
        yield "summary(mixed)"
        yield "anova(mixed, type = 2)"


def _random(term: RandomTerm) -> str:
    slopes = [":".join(_expression(part.expression) for part in s.parts) for s in term.slopes]
    varying = " + ".join([str(int(term.intercept)), *slopes])
    return f"({varying} | {':'.join(map(_name, term.columns))})"


def _comparing(results: Results) -> Iterator[str]:
    """What the analyst asked for, where emmeans has the findings' errors."""
    recipe, units = results.recipe, results.errors.units
    model = _EMMEANS_MODELS.get(results.errors.kind)
    if not model or (units and units.repeated):
        return
    weights = _text("equal" if recipe.equal_weights else "proportional")
    for means in results.means:
        planned = [each for each in results.contrasts if each.variable == means.variable]
        paired = recipe.pairs and any(each.variable == means.variable for each in results.precision)
        if planned or paired:
            factor = _text(means.variable)
            yield f"e <- emmeans::emmeans({model}, specs = {factor}, weights = {weights})"
        for each in planned:
            named = [f"{_text(level)} = {weight:.9g}" for level, weight in each.weights.items()]
            yield f"w <- {_vector(named)}[as.character(levels(e)[[1]])]"
            yield f"emmeans::contrast(e, list({_text(each.name)} = w), infer = TRUE)"
        if paired and recipe.pairs == "dunnett":
            yield f"ref <- match({_text(means.reference)}, levels(e)[[1]])"
            yield 'emmeans::contrast(e, "trt.vs.ctrl", ref = ref, adjust = "mvt")'
        elif paired:
            yield f'pairs(e, reverse = TRUE, adjust = "{recipe.pairs}")'


def _testing(results: Results, say: MacroFile) -> Iterator[str]:
    yield f"anova(m)  # {say.sequential()}"
    if not results.overall.ss_residual:
        yield f"# {say.no_error()}"
        return
    yield "car::Anova(m, type = 2)"
    aliased = any(row.value.estimate is None for row in results.coefficients)
    if aliased or results.recipe.has_empty_cells:
        yield f"# {say.no_type3()}"
        return
    yield "car::Anova(m, type = 3)"
    if covariance := _covariance(results.recipe):
        yield f"v <- {covariance}"
        yield f"car::Anova(m, vcov. = v)  # {say.robust_test()}"


def _covariance(recipe: Recipe) -> str | None:
    kind = (recipe.robust or "").upper()
    if not recipe.cluster:
        return f'sandwich::vcovHC(m, type = "{kind}")' if kind.startswith("HC") else None
    clusters = f"d${_name(recipe.cluster)}"
    if kind == "HC2":
        return f'as.matrix(clubSandwich::vcovCR(m, {clusters}, type = "CR2"))'
    scaling = '"HC0", cadjust = FALSE' if kind == "HC0" else '"HC1"'
    return f"sandwich::vcovCL(m, {clusters}, type = {scaling})"
