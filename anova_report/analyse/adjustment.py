"""Why an effect moves when other terms enter, and one subject's effect step by step.

An effect with nothing adjusted for equals the adjusted effect plus, for each other subject,
that subject's fitted contribution regressed on this one (Gelbach's decomposition).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anova_report.analyse.effects import Effects
from anova_report.analyse.records import Estimate, about_rows
from anova_report.analyse.tables import last_in
from anova_report.analyse.variables import Change
from anova_report.design.expressions import Floats
from anova_report.design.layout import Encoded
from anova_report.fit.models import Fit, Models, Terms

_FOCUS_CHANGES = 6


@dataclass(frozen=True)
class Carried:
    """The part of a raw effect that comes with another subject.

    For a subject of one column it is `brings`, how that column moves across the change,
    times `slope`, that column's own adjusted coefficient.
    """

    term: str
    amount: Estimate
    brings: Estimate
    slope: Estimate


@dataclass(frozen=True)
class Step:
    """The effect once `added` has joined the model, with that model's own interval."""

    added: tuple[str, ...]
    value: Estimate


@dataclass(frozen=True)
class Move:
    """The first step is the raw effect and the last the fully adjusted one."""

    term: str
    change: Change
    steps: tuple[Step, ...]
    carried: tuple[Carried, ...]

    @property
    def raw(self) -> Estimate:
        return self.steps[0].value

    @property
    def adjusted(self) -> Estimate:
        return self.steps[-1].value


@dataclass(frozen=True)
class AddedVariable:
    """What the other terms leave of a one-column subject (x) and of the outcome (y)."""

    term: str
    slope: float
    raw_slope: float
    points: tuple[Floats, Floats] | None = about_rows(None, stored=False)


def path(models: Models, subject: Terms, stages: Sequence[Terms]) -> list[Terms]:
    """The models that a subject's effect passes through as each stage of terms joins."""
    others, so_far = models.apart_from(subject), [subject]
    for stage in (*stages, others):
        joined = so_far[-1] | (stage & others)
        so_far.append(joined | models.inside(joined))
    return list(dict.fromkeys(so_far))


def move(effects: Effects, subject: str, change: Change, stages: Sequence[Terms] = ()) -> Move:
    models = effects.inference.models
    passed = path(models, effects.subjects[subject], stages)
    fits = [models.fit(terms) for terms in passed]
    steps = tuple(
        # The last step is the finding, and so has the full model's error.
        Step(
            effects.named(fit.terms - before),
            effects.effect(change, fit, models.full if fit is fits[-1] else fit).value,
        )
        for fit, before in zip(fits, [passed[0], *passed], strict=False)
    )
    known = steps[0].value.estimate is not None and steps[-1].value.estimate is not None
    carried = _carried(effects, change, fits[0], fits[-1], steps[0].value.rows) if known else ()
    return Move(subject, change, steps, carried)


def focus_moves(effects: Effects, subject: str, stages: Sequence[Terms]) -> tuple[Move, ...]:
    (variable,) = effects.variables(subject)
    changes = variable.changes()
    largest = sorted(changes, key=lambda change: -(variable.rows(change.end) or 0))[:_FOCUS_CHANGES]
    return tuple(move(effects, subject, change, stages) for change in changes if change in largest)


def _carried(
    effects: Effects, change: Change, raw: Fit, adjusted: Fit, rows: int | None
) -> tuple[Carried, ...]:
    models, profiles = effects.inference.models, effects.profiles
    across, kept = profiles.across(change), adjusted.basis.kept
    direction = profiles.predict([across], raw).directions[:, 0]
    brings = direction @ models.coded.matrix[:, models.coded.of(adjusted.terms)[kept]]
    # A term such as log(x):g moves with x itself, and that much is in the adjusted effect.
    brings -= (adjusted.coding.T @ across.values)[kept]
    carried = []
    for name in effects.named(adjusted.terms - raw.terms):
        members = list(effects.subjects[name])
        own = np.isin(adjusted.owners[kept], members)
        amount = Estimate(float(brings[own] @ adjusted.params[own]), rows=rows)
        parts = Estimate(), Estimate()
        if own.sum() == np.isin(adjusted.owners, members).sum() == 1:
            smallest = min((n for v in effects.variables(name) for n in v.counts), default=None)
            slope = Estimate(float(adjusted.params[own][0]), rows=smallest)
            parts = Estimate(float(brings[own][0]), rows=rows), slope
        carried.append(Carried(name, amount, *parts))
    return tuple(carried)


def added_variable(effects: Effects, subject: str, sample: Encoded) -> AddedVariable:
    models, terms = effects.inference.models, effects.subjects[subject]
    fit, raw = models.fit(last_in(models, terms).larger), models.fit(terms)
    (own,) = np.flatnonzero(np.isin(fit.owners[fit.basis.kept], list(terms)))
    # This coefficient's row of the inverse cross-products picks out what the others leave.
    picks = fit.inverse @ fit.inverse[own]
    combinations = np.column_stack([fit.in_layout(picks / picks[own]), fit.in_layout(fit.params)])
    x, fitted = models.layout.values(sample, combinations).T
    residuals = sample.within[:, -1] + (models.centre - models.offset) - fitted
    slope = float(fit.params[own])
    return AddedVariable(subject, slope, float(raw.params[-1]), (x, residuals + slope * x))


def has_one_column(models: Models, terms: Terms) -> bool:
    """Whether a subject is a single column that the others do not determine."""
    width = np.isin(models.coded.owners, list(terms)).sum()
    return bool(width == 1 and not models.inside(terms) and last_in(models, terms).df)
