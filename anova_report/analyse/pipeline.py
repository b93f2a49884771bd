"""The order in which an analysis is made. No arithmetic happens here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse import adjustment, data, geometry, tables
from anova_report.analyse.blocks import block_steps, cumulative, find_blocks
from anova_report.analyse.bootstrap import Bootstrap, bootstrap
from anova_report.analyse.codes import suspected_codes
from anova_report.analyse.coefficients import coefficients, effect_sizes, uncentre
from anova_report.analyse.collinearity import collinearity
from anova_report.analyse.commonality import Commonality, commonality, dominance
from anova_report.analyse.diagnostics import (
    Diagnostics,
    checked_sample,
    diagnose,
    extremes,
    plotted,
)
from anova_report.analyse.effects import Effects, Finding
from anova_report.analyse.inference import Inference
from anova_report.analyse.overlap import overlap, smaller_models
from anova_report.analyse.profiles import Profiles
from anova_report.analyse.results import Errors, Origin, Results
from anova_report.analyse.sensitivity import Remedy, Sensitivity, retest
from anova_report.analyse.shares import Orders, over_orders
from anova_report.analyse.terms import term_use
from anova_report.analyse.variables import describe_variables, subjects
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.models import Models, Terms
from anova_report.fit.residuals import Residuals, inspect
from anova_report.fit.reweighting import resample, without
from anova_report.fit.sandwich import FULL_LEVERAGE, STRETCHES, Whitened
from anova_report.options import Options
from anova_report.read.source import Source

# Treating stretches of the file as clusters needs a few rows in each.
_ROWS_A_STRETCH = 4


@dataclass(frozen=True)
class _LastPass:
    """`remedies` give the covariances that would stand if an assumption failed."""

    residuals: Residuals
    model: Whitened
    inference: Inference
    remedies: dict[str, Callable[[], Floats]]


@dataclass(frozen=True)
class Pipeline:
    models: Models
    source: Source
    options: Options
    driver: Driver

    def run(self) -> Results:
        models, source, orders = self.models, self.source, self.orders
        inference, residuals = self.last_pass.inference, self.last_pass.residuals
        effects, variables = self.effects, self.effects.profiles.variables
        type2, plain = tables.type2(inference), uncentre(models)
        findings = {name: effects.finding(name) for name in orders.groups}
        sample = checked_sample(models, self.last_pass.model, residuals)
        diagnosed = diagnose(sample, residuals, variables) if sample else None
        overlapping = overlap(effects, orders, self.subject_parts, plotted(residuals.sample))
        by_term, parts = self.term_orders, self.term_parts
        return Results(
            data=Origin(source.name, source.format, source.place, source.digest()),
            formula=models.layout.formula.text,
            intercept=models.layout.formula.intercept,
            response=data.response(models),
            outcome=data.part_use(models, models.layout.formula.response),
            terms=tuple(term_use(models, i) for i in sorted(models.all)),
            columns=data.column_uses(models, source, self.options),
            rows=data.row_counts(models.survey),
            errors=self._errors(),
            overall=tables.overall(inference),
            nested_models=tables.nested_models(models),
            blocks=block_steps(inference, self.blocks, self.options.seed),
            type1=tables.type1(inference),
            type2=type2,
            type3=tables.type3(inference),
            importance=by_term.shares,
            commonality=parts.parts if parts else (),
            commonality_rest=parts.rest if parts else None,
            dominance=dominance(by_term),
            overlap=overlapping,
            bootstrap=self._bootstrap(),
            findings=tuple(findings.values()),
            focus=adjustment.focus_moves(effects, self.focus, self.stages) if self.focus else (),
            coefficients=coefficients(inference, plain, variables),
            effect_sizes=effect_sizes(inference, type2),
            means=tuple(
                effects.means(variables[finding.variables[0]])
                for finding in findings.values()
                if len(finding.variables) == 1 and len(variables[finding.variables[0]].levels) > 1
            ),
            interactions=tuple(
                effects.interaction(name, self.focus and findings[self.focus].variables[0])
                for name in findings
                if len(findings[name].variables) > 1 and findings[name].test.df
            ),
            collinearity=collinearity(models, plain, orders.groups),
            diagnostics=diagnosed[0] if diagnosed else None,
            sensitivity=tuple(self._sensitivity(findings, *diagnosed)) if diagnosed else (),
            mistakes=(*data.mistakes(models, source), *suspected_codes(models, source, sample)),
            identity=geometry.identity(models, residuals),
            plane=geometry.plane(models, orders, overlapping.pairs[0])
            if overlapping.pairs
            else None,
        )

    @cached_property
    def orders(self) -> Orders:
        """By subject, which is how the report speaks."""
        return over_orders(self.models, subjects(self.models), self.options.seed)

    @cached_property
    def term_orders(self) -> Orders:
        by_term = {term.name: frozenset({i}) for i, term in enumerate(self.models.terms)}
        return self._orders_of(by_term)

    def _orders_of(self, groups: dict[str, Terms]) -> Orders:
        same = groups == self.orders.groups
        return self.orders if same else over_orders(self.models, groups, self.options.seed)

    @cached_property
    def subject_parts(self) -> Commonality:
        groups = self.orders.groups
        plain = {name: terms for name, terms in groups.items() if not self.models.inside(terms)}
        return commonality(self.models, self._orders_of(plain))

    @cached_property
    def term_parts(self) -> Commonality | None:
        if any(self.term_orders.inside):
            return None
        same = self.term_orders is self.orders
        return self.subject_parts if same else commonality(self.models, self.term_orders)

    @cached_property
    def blocks(self) -> list[Terms]:
        return find_blocks(self.models.layout.formula, self.options.block)

    @cached_property
    def focus(self) -> str | None:
        if not self.options.focus:
            return None
        terms = self.models.layout.formula.find(self.options.focus, "--focus")
        named = [name for name, members in self.orders.groups.items() if members & terms]
        if len(named) != 1 or any(len(self.models.terms[i].parts) > 1 for i in terms):
            raise InputError(
                f'--focus takes one predictor, not a sum or an interaction: "{self.options.focus}".'
            )
        return named[0]

    @property
    def stages(self) -> list[Terms]:
        return self.blocks or list(self.orders.groups.values())

    @property
    def kind(self) -> str | None:
        return "cluster" if self.options.cluster else self.options.robust

    @cached_property
    def last_pass(self) -> _LastPass:
        models = self.models
        quoted = [*cumulative(self.blocks), *smaller_models(models, self.orders)]
        if self.focus:
            quoted += adjustment.path(models, self.orders.groups[self.focus], self.stages)
        spare = [] if self.kind else ["hc3"]
        if not self.options.cluster and models.survey.used >= _ROWS_A_STRETCH * STRETCHES:
            spare.append("stretches")
        return self._inspect(models, quoted, spare)

    def _inspect(self, models: Models, quoted: Sequence[Terms], spare: Sequence[str]) -> _LastPass:
        clusters = len(models.survey.clusters) or None
        if clusters == 1:
            raise InputError(
                f'--cluster needs at least two clusters, and "{self.options.cluster}" '
                "is the same in every usable row."
            )
        wanted = list(dict.fromkeys([models.all, *quoted])) if self.kind else []
        requests = [(models.fit(terms), str(self.kind)) for terms in wanted]
        requests += [(models.full, kind) for kind in spare]
        residuals, model, covariances = inspect(
            models,
            requests,
            self.options.cluster,
            self.source.partitions,
            self.driver,
            self.options.seed,
        )
        remedies = dict(zip(spare, covariances[len(wanted) :], strict=True))
        in_force = {terms: each() for terms, each in zip(wanted, covariances, strict=False)}
        inference = Inference(models, in_force, clusters)
        return _LastPass(residuals, model, inference, remedies)

    def _errors(self) -> Errors:
        last, full = self.last_pass, self.models.full
        count = last.residuals.full_leverage
        if count and self.kind in ("hc2", "hc3") and full.ss_residual:
            rows = extremes(last.residuals)
            lines = rows.lines[last.model.see(rows).leverage >= FULL_LEVERAGE]
            raise InputError(
                f"--robust {self.kind} is undefined here: {self.source.place} {lines[0]} has "
                "leverage 1, so the model fits it exactly, as when it is alone in its group. "
                "Merge that group with another, leave the row out, or use --robust hc1."
            )
        return Errors(self.kind or "classical", last.inference.df(full), count)

    @cached_property
    def effects(self) -> Effects:
        sample = self.last_pass.residuals.sample.rows
        variables = describe_variables(self.models, self.source, sample)
        profiles = Profiles(self.models, variables, self.options.mean_weights == "equal")
        return Effects(self.last_pass.inference, profiles, self.orders.groups)

    def _bootstrap(self) -> Bootstrap | None:
        options = self.options

        def transforms() -> Floats:
            return resample(
                self.models,
                self.last_pass.model,
                self.source.partitions,
                self.driver,
                options.cluster,
                options.bootstrap,
                options.seed,
            )

        if not options.bootstrap:
            return None
        return bootstrap(self.models, self.orders, options.bootstrap, options.seed, transforms)

    def _sensitivity(
        self, findings: dict[str, Finding], checks: Diagnostics, influential: Encoded
    ) -> Iterator[Sensitivity]:
        remedies, effects = self.last_pass.remedies, self.effects
        tried: list[tuple[Remedy, bool, int | None]] = [
            ("hc3", checks.spread.failed, None),
            ("stretches", checks.dependence.failed, STRETCHES),
        ]
        for remedy, failed, clusters in tried:
            if failed and remedy in remedies:
                robust = Inference(self.models, {self.models.all: remedies[remedy]()}, clusters)
                yield retest(remedy, findings, replace(effects, inference=robust))
        if len(influential):
            models = without(self.models, self.last_pass.model, influential)
            inference = self._inspect(models, [], []).inference if self.kind else Inference(models)
            profiles = Profiles(models, effects.profiles.variables, effects.profiles.equal_weights)
            again = Effects(inference, profiles, effects.subjects)
            yield retest("without influential rows", findings, again)
