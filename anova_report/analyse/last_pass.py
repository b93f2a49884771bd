"""The pass over the residuals, and the standard errors that are in force after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from anova_report.analyse.inference import Inference
from anova_report.analyse.uncertainty.choice import Choice, Search
from anova_report.analyse.uncertainty.covariance import ErrorSource
from anova_report.analyse.uncertainty.declared import declared
from anova_report.analyse.uncertainty.kinds import BiasReduced, Classical, Sandwiched
from anova_report.analyse.uncertainty.record import ErrorKind, Units
from anova_report.design.layout import Encoded, UnitEffects
from anova_report.errors import InputError
from anova_report.fit.driver import Driver
from anova_report.fit.folding import fold
from anova_report.fit.grouping import ByColumns
from anova_report.fit.models import Models, Terms
from anova_report.fit.residuals import Residuals, inspect, robust_pass
from anova_report.fit.sandwich import FULL_LEVERAGE, Sandwich, Whitened
from anova_report.fit.unit_folds import fold_size, fold_units
from anova_report.options import Options
from anova_report.read.source import Source

_MOST_FOLDED = 30_000_000


@dataclass(frozen=True)
class LastPass:
    """`tables` has the errors that the user asked for, and `inference` those of the `choice`."""

    residuals: Residuals
    model: Whitened
    tables: Inference
    inference: Inference
    choice: Choice
    search: Search

    @property
    def found(self) -> Inference | None:
        """The errors that the checks chose, if they chose any."""
        return None if self.inference is self.tables else self.inference

    def inference_for(self, models: Models) -> Inference:
        """The same errors for the same rows less a few. Only robust ones read the rows again."""
        return self.choice.inference(models)

    def rows_fitted_exactly(self) -> Encoded:
        """The rows of leverage 1, or some of them if there are many."""
        rows = self.residuals.extremes[-1].rows
        return rows[(self.model.see(rows).leverage >= FULL_LEVERAGE).nonzero()[0]]


@dataclass(frozen=True)
class Reader:
    source: Source
    options: Options
    driver: Driver

    @property
    def kind(self) -> ErrorKind:
        """What the user asked for."""
        if self.options.cluster:
            return "cr2" if self.options.robust == "hc2" else "cluster"
        return self.options.sandwich or "classical"  # type: ignore[return-value]

    def last_pass(self, models: Models, quoted: Sequence[Terms] = ()) -> LastPass:
        """`quoted` models are to have the user's errors from their own residuals."""
        options, clusters = self.options, self._clusters(models)
        residuals, model, errors = self._inspect(models, quoted, clusters)
        counted = bool(options.weights) and options.weight_kind == "counts"
        settled = counted or bool(models.layout.formula.groupings)
        search = Search(models, model, residuals, self.source, self.driver, settled)
        if models.layout.formula.groupings:
            choice = declared(models, self.source, self.driver)
            inference = choice.inference(models, choice.sampled)
            return LastPass(residuals, model, inference, inference, choice, search)
        asked = self._asked(models, clusters)
        tables = Inference(models, errors, asked.sampled)
        last = LastPass(residuals, model, tables, tables, asked, search)
        self._require_residuals(last)
        if options.robust or options.cluster:
            return last
        # Survey weights come with errors that already allow for uneven spread.
        if found := search.tie or (None if options.sandwich else search.spread()):
            inference = found.inference(models, search.sampled)
            return replace(last, inference=inference, choice=found)
        return last

    def as_asked(self, models: Models, quoted: Sequence[Terms]) -> Inference:
        """The user's errors for other models of the same rows. Only robust ones read them."""
        return Inference(models, self._errors(models, quoted))

    def less(self, effects: UnitEffects | None, models: Models) -> Models:
        """The same models for the outcome less these effects, or with none, the real one."""
        layout = replace(models.layout, unit_effects=effects)
        if effects is models.layout.unit_effects:
            return models
        factor, _ = fold(layout, models.survey, self.source.partitions, self.driver)
        return Models(layout, models.survey, factor, models.references)

    def to_check(self, last: LastPass) -> tuple[Models, Whitened, Residuals]:
        """The fit whose residuals should be independent: any groups' effects are taken out."""
        if not last.choice.unit_effects:
            return last.inference.models, last.model, last.residuals
        models = self.less(last.choice.unit_effects, last.inference.models)
        residuals, model, _ = inspect(
            models, self.source.partitions, self.driver, self.options.seed
        )
        return models, model, residuals

    def _errors(self, models: Models, quoted: Sequence[Terms] = ()) -> ErrorSource:
        if self.kind == "classical":
            return Classical()
        return self._inspect(models, quoted, self._clusters(models))[2]

    def _asked(self, models: Models, clusters: ByColumns | None) -> Choice:
        if clusters:
            units = Units(clusters.inside, clusters.count, models.survey.used / clusters.count)
            return Choice(self.kind, "asked", self._errors, units, clusters)
        if self.kind == "classical":
            return Choice(self.kind, None, self._errors)
        return Choice(self.kind, "asked" if self.options.robust else "survey weights", self._errors)

    def _clusters(self, models: Models) -> ByColumns | None:
        column, known = self.options.cluster, models.survey.clusters
        if len(known) == 1:
            raise InputError(
                f'--cluster needs at least two clusters, and "{column}" '
                "is the same in every usable row."
            )
        return ByColumns((column,), known) if column else None

    def _inspect(
        self, models: Models, quoted: Sequence[Terms], clusters: ByColumns | None
    ) -> tuple[Residuals, Whitened, ErrorSource]:
        options, used, partitions = self.options, models.survey.used, self.source.partitions
        read = partial(inspect, models, partitions, self.driver, options.seed)
        if self.kind in ("classical", "cr2"):
            residuals, model, _ = read()
            return residuals, model, self._cr2(models, model, clusters) if clusters else Classical()
        wanted = list(dict.fromkeys([models.all, *quoted]))
        whitened = [Whitened.of(models, models.fit(terms)) for terms in wanted]
        sandwich = Sandwich(whitened, str(options.sandwich), used, clusters, models.layout)
        first, *later = sandwich.in_turns()
        residuals, model, robust = read(first)
        more = (robust_pass(each, models.layout, partitions, self.driver)[0] for each in later)
        covariances = [matrix for each in (robust, *more) for matrix in each.covariances]
        matrices = dict(zip(wanted, covariances, strict=True))
        count = clusters.count if clusters else None
        return residuals, model, Sandwiched(models, matrices, count, robust.totals)

    def _cr2(self, models: Models, model: Whitened, grouping: ByColumns) -> ErrorSource:
        if fold_size(models, grouping.count) > _MOST_FOLDED:
            raise InputError(
                f"--robust hc2 needs too much memory with {grouping.count:,} clusters and "
                f"{models.full.rank:,} columns. With so many it changes little, so leave it out."
            )
        partitions = self.source.partitions
        return BiasReduced(models, fold_units(models, model, grouping, partitions, self.driver))

    def _require_residuals(self, last: LastPass) -> None:
        exact = last.residuals.full_leverage and last.inference.models.full.ss_residual
        if exact and self.kind in ("hc2", "hc3"):
            line = last.rows_fitted_exactly().lines.min()
            raise InputError(
                f"--robust {self.kind} is undefined here: {self.source.place} {line} has "
                "leverage 1, so the model fits it exactly, as when it is alone in its group. "
                "Merge that group with another, leave the row out, or use --robust hc1."
            )
