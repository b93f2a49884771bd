"""The order in which an analysis is made. No arithmetic happens here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from anova_report.analyse.checking.checks import check
from anova_report.analyse.checking.diagnostics import plotted
from anova_report.analyse.checking.variants import Variants
from anova_report.analyse.conclusion.conclusion import conclude
from anova_report.analyse.conclusion.sets import find_sets, with_sets_as_one
from anova_report.analyse.conclusion.topics import Evidence
from anova_report.analyse.conclusion.verdicts import find_controls, judge
from anova_report.analyse.described import data
from anova_report.analyse.described.data import term_use
from anova_report.analyse.described.reading import reading_notes
from anova_report.analyse.described.recipe import recipe
from anova_report.analyse.described.sample import describe_sample
from anova_report.analyse.described.variables import describe_variables, subjects
from anova_report.analyse.estimates import adjustment
from anova_report.analyse.estimates.coefficients import coefficients, effect_sizes, uncentre
from anova_report.analyse.estimates.contrasts import planned_contrasts
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.estimates.interactions import can_be_compared, interaction
from anova_report.analyse.estimates.means import adjusted_means, trial_precision
from anova_report.analyse.estimates.profiles import Profiles
from anova_report.analyse.inference import Inference
from anova_report.analyse.last_pass import LastPass, Reader
from anova_report.analyse.mixed.variances import variance_parts
from anova_report.analyse.results import Origin, Results
from anova_report.analyse.sums import geometry, tables
from anova_report.analyse.sums.blocks import block_steps, cumulative
from anova_report.analyse.sums.bootstrap import Bootstrap, bootstrap
from anova_report.analyse.sums.collinearity import collinearity
from anova_report.analyse.sums.commonality import Commonality, commonality, dominance
from anova_report.analyse.sums.overlap import overlap
from anova_report.analyse.sums.shares import Orders, over_orders
from anova_report.analyse.sums.side_by_side import ModelComparison, Named, compare_models, line_up
from anova_report.analyse.sums.strata import by_stratum
from anova_report.analyse.sums.tables import type_agreement
from anova_report.analyse.uncertainty.account import account, with_other_readings
from anova_report.design.expressions import Floats
from anova_report.design.formula import Formula
from anova_report.design.rivals import find_blocks, name_and_terms
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.models import Models, Terms
from anova_report.fit.reweighting import resample
from anova_report.options import Options
from anova_report.read.source import Source


@dataclass(frozen=True)
class Pipeline:
    """`united` has the terms of the `rivals` too, and is `models` itself if they add none."""

    models: Models
    source: Source
    options: Options
    driver: Driver
    rivals: Mapping[str, Formula]
    united: Models

    def run(self) -> Results:
        models, source, orders = self.models, self.source, self.orders
        inference, residuals = self.last_pass.tables, self.last_pass.residuals
        found = self.last_pass.found
        effects, variables = self.effects, self.effects.profiles.variables
        contrasts = planned_contrasts(effects, self.options)
        type2, plain = tables.type2(inference, found), uncentre(models)
        errors = account(self.reader, self.last_pass, effects)
        controls = find_controls(effects, self.options.control, errors.fitted_units, self.focus)
        findings, tried = judge(effects, controls, self.focus)
        errors = with_other_readings(errors, self.reader, self.last_pass, effects, findings)
        sets = find_sets(effects, findings, controls)
        checked = check(
            findings, Variants(effects, self.reader), self.last_pass, errors, self.focus
        )
        overlapping, overall = (
            overlap(effects, orders, self.subject_parts),
            tables.overall(inference),
        )
        interactions = tuple(
            interaction(effects, name, self.focus and findings[self.focus].variables[0], controls)
            for name in findings
            if can_be_compared(effects, name) and findings[name].test.df
        )
        means = tuple(
            adjusted_means(effects, variables[finding.variables[0]])
            for finding in findings.values()
            if len(finding.variables) == 1 and len(variables[finding.variables[0]].levels) > 1
        )
        players = self._orders_of(with_sets_as_one(effects, sets))
        evidence = Evidence(
            effects, findings, sets, interactions, checked, players, tried, errors.within_and_across
        )
        most, least = geometry.planes(models, orders, overlapping.pairs)
        by_term, parts = self.term_orders, self.term_parts
        types = {"I": tables.type1(inference), "II": type2, "III": tables.type3(inference, found)}
        return Results(
            data=Origin(source.name, source.format, source.place, source.digest()),
            formula=models.layout.formula.text,
            intercept=models.layout.formula.intercept,
            response=data.response(models),
            outcome=data.part_use(models, models.layout.formula.response),
            terms=tuple(term_use(models, i) for i in sorted(models.all)),
            columns=data.column_uses(self.united, source, self.options, models.layout.formula),
            rows=data.row_counts(models.survey),
            reading=reading_notes(models, source),
            recipe=recipe(models, source, self.options),
            sample=describe_sample(self.united_effects, effects, residuals.sample.rows, self.focus),
            errors=errors,
            random=variance_parts(effects),
            overall=overall,
            nested_models=tables.nested_models(models),
            blocks=block_steps(effects.inference, self.blocks, self.step_names, self.options.seed),
            side_by_side=self._side_by_side(),
            type1=types["I"],
            type2=type2,
            type3=types["III"],
            types=type_agreement(types, list(findings.values()), models.ss_total),
            strata=by_stratum(inference, type2),
            importance=by_term.shares,
            commonality=parts.parts if parts else (),
            commonality_rest=parts.rest if parts else None,
            dominance=dominance(by_term),
            overlap=overlapping,
            bootstrap=self._bootstrap(),
            findings=tuple(findings.values()),
            sets=sets,
            conclusion=conclude(evidence, orders, overall, plotted(residuals.sample)),
            focus=adjustment.focus_moves(effects, self.focus, self.blocks) if self.focus else (),
            coefficients=coefficients(inference, plain, variables, found),
            effect_sizes=effect_sizes(effects.inference, type2),
            means=means,
            contrasts=contrasts,
            precision=tuple(trial_precision(effects, findings, means, errors)),
            interactions=interactions,
            collinearity=collinearity(models, plain, orders.groups),
            diagnostics=checked.diagnostics,
            sensitivity=checked.sensitivity,
            mistakes=checked.mistakes,
            missed_interactions=checked.missed_interactions,
            missed_curves=checked.missed_curves,
            labels=checked.labels,
            added_constant=checked.added_constant,
            identity=geometry.identity(models, residuals),
            plane=most,
            least_plane=least,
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

    @property
    def step_names(self) -> list[str]:
        return [name_and_terms(text)[0] for text in self.options.block]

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
    def reader(self) -> Reader:
        return Reader(self.source, self.options, self.driver)

    @cached_property
    def last_pass(self) -> LastPass:
        models = self.models
        quoted = [*cumulative(self.blocks), *self.orders.groups.values()]
        return self.reader.last_pass(models, quoted)

    @cached_property
    def effects(self) -> Effects:
        sample = self.last_pass.residuals.sample.rows
        variables = describe_variables(self.models, self.source, sample)
        profiles = Profiles(self.models, variables, self.options.mean_weights == "equal")
        return Effects(self.last_pass.inference, profiles, self.orders.groups, self.options.pairs)

    @cached_property
    def listed(self) -> list[Named]:
        """The models to set side by side, if any."""
        if not (self.rivals or any(self.step_names)):
            return []
        if self.united.absorbed:
            raise InputError(
                f"Models cannot be set side by side with {self.united.layout.roles.absorbed} "
                "absorbed. Leave out --model and the names in --block."
            )
        united, main = self.united.layout.formula, self.models.layout.formula
        return line_up(united, main, self.rivals, self.blocks, self.step_names)

    def _side_by_side(self) -> ModelComparison | None:
        if not self.listed:
            return None
        main = self.models.layout.formula
        return compare_models(self.united_tables, self.united_effects, self.listed, main)

    @cached_property
    def united_tables(self) -> Inference:
        if not self.rivals:
            return self.last_pass.tables
        return self.reader.as_asked(self.united, [terms for _, terms in self.listed])

    @cached_property
    def united_effects(self) -> Effects:
        """With the kind of errors that the checks chose for the main model."""
        united, last = self.united, self.last_pass
        if united is self.models:
            return replace(self.effects, inference=last.found or self.united_tables)
        if last.choice.kind == "nested":
            raise InputError(
                "One factor of the main model is nested in another, so --model can only use "
                "that model's terms. Or choose the errors, with --cluster or --robust."
            )
        found = last.choice.inference(united) if last.found else self.united_tables
        variables = describe_variables(united, self.source, last.residuals.sample.rows)
        return Effects(found, Profiles(united, variables, False), subjects(united))

    def _bootstrap(self) -> Bootstrap | None:
        options = self.options

        def transforms() -> Floats:
            return resample(
                self.models,
                self.last_pass.model,
                self.source.partitions,
                self.driver,
                self.last_pass.choice.grouping,
                options.bootstrap,
                options.seed,
            )

        if not options.bootstrap:
            return None
        return bootstrap(self.models, self.orders, options.bootstrap, options.seed, transforms)
