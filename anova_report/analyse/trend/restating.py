"""Another run's answer to a question that it was not asked in quite that way."""

from collections.abc import Iterable, Mapping
from math import isfinite, log, nan

import numpy as np

from anova_report.analyse.change.baseline import Baseline
from anova_report.analyse.change.questions import Answered, Question
from anova_report.analyse.change.stored_model import StoredBlock, StoredModel, spelling
from anova_report.analyse.described.variables import Change, Value, variable_of
from anova_report.design.expressions import Floats, evaluate
from anova_report.design.formula import Formula, Part
from anova_report.design.layout import product


def restated(answers: Iterable[Answered], question: Question) -> Answered | None:
    """From an answer that differs only in the size or the direction of its step."""
    for each in answers:
        if each.question.at != question.at or each.answer.estimate is None:
            continue
        if times := _multiple(each.question.change, question.change):
            return Answered(question, each.answer.times(times), each.df)
    return None


def _multiple(given: Change, wanted: Change) -> float:
    """Zero where the one says nothing of the other."""
    if (given.variable, given.shape) != (wanted.variable, wanted.shape):
        return 0
    if given.size and wanted.size:
        logged = given.shape == "ratio"
        return log(wanted.size) / log(given.size) if logged else wanted.size / given.size
    ways = {(given.start, given.end): 1, (given.end, given.start): -1}
    return ways.get((wanted.start, wanted.end), 0)


def earlier_answer(run: Baseline, question: Question, formula: Formula) -> float | None:
    """None where that run's rows could not have given one."""
    if stored := restated(run.effects, question):
        return stored.answer.estimate
    change, model = question.change, run.model
    if not model or model.aliased:
        return None
    # A curve says nothing outside the values that it was fitted on.
    low, high = run.ranges.get(change.variable, (-np.inf, np.inf))
    if change.shape == "range" and not low <= float(change.start) < float(change.end) <= high:
        return None
    start, end = (
        _predicted(model, formula, change.variable, {**question.at, change.variable: value})
        for value in (change.start, change.end)
    )
    return end - start if isfinite(end - start) else None


def _predicted(model: StoredModel, formula: Formula, moved: str, at: Mapping[str, Value]) -> float:
    """The part of a prediction that depends on the variable that is `moved`."""
    parts, learned = {spelling(p.expression): p for p in formula.parts}, model.bases(formula)

    def columns(part: Part) -> Floats:
        name = variable_of(part)
        value = np.array([float(at[name])])
        derived = len(part.expression.columns) > 1
        return value[:, None] if derived else evaluate(part.expression, {name: value}, learned)

    def term(block: StoredBlock) -> float:
        if moved not in (*block.factors, *(variable_of(parts[name]) for name in block.numbers)):
            return 0.0
        if (cell := tuple(str(at[name]) for name in block.factors)) not in block.cells:
            return nan
        centred = [columns(parts[name]) - np.array(model.centres[name]) for name in block.numbers]
        slopes = np.reshape(block.coefficients, (len(block.cells), -1))[block.cells.index(cell)]
        return float(product(centred, 1)[0] @ slopes)

    return sum(map(term, model.blocks))
