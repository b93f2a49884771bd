"""Models side by side: the regression table, each pair compared, and how coefficients move."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from anova_report.analyse.sums.side_by_side import ModelCoefficient, ModelComparison, ModelPair
from anova_report.explain.charts import Bar, Bars, IntervalRow, Intervals, Segment
from anova_report.explain.document import Block, Cell, Figure, Head, Paragraph, Row, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import Heads, row, table
from anova_report.explain.sections.coefficients import coefficient_label, references
from anova_report.explain.sections.overlap.stories import pair_text
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.amounts import Amounts
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

_ROWS_A_TERM = 12
_MOST_PLOTTED = 24
_EVERY_PAIR_UP_TO = 4


def section(story: Story) -> Section | None:
    if not (compared := story.results.side_by_side):
        return None
    page = _Comparison(story, compared)
    blocks: list[Block] = [
        Paragraph(joined(page.say.same_rows(rows=page.rows), page.best(), *page.steps())),
        *page.drops(),
        page.regression_table(),
        page.pairs_table(),
        *page.moves(),
    ]
    return Section("side_by_side", page.say.title(), page.say.question(), tuple(blocks))


def summary(story: Story) -> list[Paragraph]:
    """For page 1."""
    if not (compared := story.results.side_by_side):
        return []
    page = _Comparison(story, compared)
    name, main = next(pair for pair in zip(page.names, page.models, strict=True) if pair[1].main)
    best = [each for each in page.models if each.best] == [main]
    text = page.say.summary(count=len(page.names), main=main.name is not None and name, best=best)
    text = joined(text, "" if best else page.best(), page.adding_up())
    return [Paragraph(text, page.say.lead(), "finding")]


def widened(story: Story) -> Story:
    """With names and colours for the other models' predictors too."""
    if not (compared := (results := story.results).side_by_side):
        return story
    findings = (*results.findings, *(f for f in compared.findings if f.term not in story.findings))
    means = (*results.means, *compared.means)
    results = replace(results, terms=compared.terms, findings=findings, means=means)
    return replace(story, results=results)


class _Comparison:
    def __init__(self, story: Story, compared: ModelComparison) -> None:
        self.story, self.say = widened(story), story.say.side_by_side
        self.models, self.rows = compared.models, story.words.rows(story.results.rows.used)
        self.names = [
            self.say.main() if each.name is None else each.name or self.say.step(number=number)
            for number, each in enumerate(self.models, 1)
        ]
        self.neighbours = [each for each in compared.pairs if abs(each.first - each.second) == 1]
        self.pairs = compared.pairs if len(self.models) <= _EVERY_PAIR_UP_TO else self.neighbours
        # By coefficient, and then by the position of each model that has it.
        self.lines: dict[str, dict[int, ModelCoefficient]] = {}
        for i, model in enumerate(self.models):
            for each in model.coefficients:
                self.lines.setdefault(each.name, {})[i] = each

    def best(self) -> str:
        best = [
            (name, numbers.percent(each.fit.r_squared))
            for name, each in zip(self.names, self.models, strict=True)
            if each.best
        ]
        return self.say.best(models=best) if best else ""

    def adding_up(self) -> str:
        """Only where the models differ in it."""
        pairs = [each.pair for each in self.models if each.pair]
        told = {pair.verdict: self.story.naming.names(pair.terms) for pair in pairs}
        return self.say.adding_up(pairs=list(told.items())) if len(told) > 1 else ""

    def steps(self) -> Iterator[str]:
        for pair in self.neighbours:
            first, second = self.models[pair.first], self.models[pair.second]
            yield self.say.pair(
                first=self.names[pair.first],
                second=self.names[pair.second],
                relation=pair.relation,
                before=numbers.percent(first.fit.r_squared),
                after=numbers.percent(second.fit.r_squared),
                clear=bool(pair.judged and pair.judged.clear),
                p=numbers.p_value(pair.judged.p_value if pair.judged else None),
            )

    def regression_table(self) -> Table:
        story, say = self.story, self.say
        estimate, error = say.each("estimate_heads")
        heads: Heads = [say.term_head()]
        for name in self.names:
            heads += [Head(estimate, group=name), Head(error, False, name)]
        counts: Counter[str | None] = Counter()
        constant, *lines = self.lines.values()
        rows = []
        for line in (*lines, constant):
            counts[term := next(iter(line.values())).term] += 1
            if counts[term] <= _ROWS_A_TERM:
                rows.append(self._coefficient_row(line))
        note = say.note(
            references=list(references(story, [c for m in self.models for c in m.coefficients])),
            interactions=story.has_interactions,
            cut_short=[story.naming.term(t) for t, n in counts.items() if t and n > _ROWS_A_TERM],
            shown=_ROWS_A_TERM,
            turned=any(
                c.judged.clear != c.value.clear for m in self.models for c in m.coefficients
            ),
        )
        caption = say.caption(
            outcome=story.response.label, unit=story.words.unit(story.response.key)
        )
        return table(
            "side_by_side", caption, heads, [*rows, *self._fit_rows()], [story.r_table_note(), note]
        )

    def _label(self, line: dict[int, ModelCoefficient]) -> str:
        return coefficient_label(self.story, next(iter(line.values())))

    def _coefficient_row(self, line: dict[int, ModelCoefficient]) -> Row:
        scale, shown = Scale.for_estimates(each.value for each in line.values()), []
        for each in map(line.get, range(len(self.models))):
            if each is None or each.value.estimate is None:
                shown += [Cell(self.story.say.coefficients.aliased() if each else ""), cells.BLANK]
            else:
                turned = each.judged.clear != each.value.clear
                error = self.say.error(
                    error=scale(each.value.std_error), stars=each.stars, turned=turned
                )
                shown += [
                    cells.number(each.value.estimate, scale),
                    Cell(error, each.value.std_error),
                ]
        return row(self._label(line), *shown)

    def _fit_rows(self) -> Iterator[Row]:
        figures = [
            (
                cells.whole(self.story.results.rows.used),
                cells.share(each.fit.r_squared),
                cells.share(each.adjusted_r_squared),
                cells.number(each.fit.aic, Scale(1)),
            )
            for each in self.models
        ]
        for i, label in enumerate(self.say.each("fit_rows")):
            yield row(label, *(c for each in figures for c in (each[i], "")), total=not i)

    def pairs_table(self) -> Table:
        say, by_checks = self.say, self.story.results.errors.by_checks
        tested = any(pair.test for pair in self.pairs)

        def figures(pair: ModelPair) -> Row:
            gain = self.models[pair.second].fit.r_squared - self.models[pair.first].fit.r_squared
            test = [cells.BLANK] * 4
            if pair.test and pair.judged:
                test = [cells.whole(pair.test.df), cells.f(pair.test.f_value)]
                test += [cells.p(pair.test.p_value), cells.p(pair.judged.p_value)]
            return row(
                say.from_to(first=self.names[pair.first], second=self.names[pair.second]),
                say.relation(relation=pair.relation),
                Cell(Scale(1)(100 * gain, sign=True), 100 * gain),
                Cell(Scale(1)(pair.aic_change, sign=True), pair.aic_change),
                *test[: tested * (3 + by_checks)],
            )

        first, second, *changes = say.each("pairs_heads")
        tests = [
            *say.each("test_heads"),
            *[self.story.say.standard_errors.robust_p_head()] * by_checks,
        ]
        heads: Heads = [first, cells.label_head(second), *changes, *tests * tested]
        notes = [say.pairs_note(), self.story.r_table_note(beside=True) if tested else ""]
        return table("model_pairs", say.pairs_caption(), heads, map(figures, self.pairs), notes)

    def drops(self) -> Iterator[Block]:
        """Whether each model's two predictors add up, where several models have just two."""
        story, amounts, bars = self.story, Amounts(self.story), []
        pairs = [
            (n, each.pair) for n, each in zip(self.names, self.models, strict=True) if each.pair
        ]
        if len(pairs) < 2:
            return
        for name, pair in pairs:
            yield Paragraph(pair_text(story, amounts, pair), self.say.model_lead(name=name))
            alone = tuple(
                Segment(amounts.size(size), story.naming.colour(t), label=story.naming.name(t))
                for t, size in zip(pair.terms, pair.alone, strict=True)
            )
            together = (Segment(amounts.size(pair.together), None),)
            summed, joint = map(story.write, (amounts.summed(pair.alone), amounts(pair.together)))
            bars.append(Bar(self.say.summed_bar(name=name), alone, summed))
            bars.append(Bar(self.say.together_bar(name=name), together, joint, strong=True))
        alt = story.say.overlap.picture_alt(bars=[(bar.label, bar.text) for bar in bars])
        yield Figure(
            "model_drops",
            self.say.drops_caption(in_percent=amounts.in_percent),
            alt,
            Bars(tuple(bars), amounts.axis),
        )

    def moves(self) -> Iterator[Figure]:
        """The coefficients that mean the same in several models, those in focus first."""
        story, focus = self.story, {move.change.variable for move in self.story.results.focus}
        shared = [
            {i: c for i, c in line.items() if c.plain and c.judged.estimate is not None}
            for line in self.lines.values()
        ]
        shared = [line for line in shared if len(line) > 1]
        shared.sort(key=lambda line: self._column(line) not in focus)
        plotted = shared[: _MOST_PLOTTED // len(self.models)]
        if not plotted:
            return
        standardised = len({self._column(line) for line in plotted}) > 1
        rows = [row for line in plotted for row in self._moves_of(line, standardised)]
        facts = {"outcome": story.response.label, "standardised": standardised}
        axis = self.say.moves_axis(unit=story.words.unit(story.response.key), **facts)
        caption = self.say.moves_caption(
            shown=len(plotted), shared=len(shared), errors=story.errors, **facts
        )
        alt = story.say.overlap.picture_alt(bars=[(each.label, each.text) for each in rows])
        yield Figure("coefficient_moves", caption, alt, Intervals(tuple(rows), axis, 0.0))

    def _column(self, line: dict[int, ModelCoefficient]) -> str:
        return self.story.terms[str(next(iter(line.values())).term)].parts[0].columns[0]

    def _moves_of(
        self, line: dict[int, ModelCoefficient], standardised: bool
    ) -> Sequence[IntervalRow]:
        rows, colour = [], self.story.naming.colour_of_variable(self._column(line))
        values = (each.value for each in line.values())
        rounding = Scale(2) if standardised else Scale.for_estimates(values)
        for i, each in line.items():
            value, scale = each.judged, each.scale if standardised else 1
            ends = (
                None if v is None else v * scale for v in (value.estimate, value.low, value.high)
            )
            label = self.say.move(label=self._label(line), model=self.names[i])
            text = self.story.write(rounding((value.estimate or 0) * scale))
            rows.append(IntervalRow(label, colour, next(ends), next(ends), next(ends), text))
        return rows
