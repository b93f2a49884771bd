"""Hierarchical regression: the user's blocks of terms, entered in turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from anova_report.analyse.inference import Inference
from anova_report.analyse.records import Test
from anova_report.analyse.sums.shares import over_orders
from anova_report.fit.models import NO_TERMS, Terms


@dataclass(frozen=True)
class BlockStep:
    """The step's F against its `own` model's residual, as in SPSS, and the `full`, as in R."""

    name: str
    terms: tuple[str, ...]
    r_squared: float
    r_squared_change: float
    own: Test
    full: Test
    shapley: float


def cumulative(blocks: Sequence[Terms]) -> list[Terms]:
    return [NO_TERMS.union(*blocks[: i + 1]) for i in range(len(blocks))]


def block_steps(
    inference: Inference, blocks: Sequence[Terms], names: Sequence[str], seed: int
) -> tuple[BlockStep, ...]:
    if not blocks:
        return ()
    models, steps = inference.models, []
    shares = over_orders(models, {str(i): block for i, block in enumerate(blocks)}, seed).shares
    for block, model, share, name in zip(
        blocks, cumulative(blocks), shares, [*names, ""], strict=False
    ):
        step = models.compare(model - block, model)
        full = inference.test(step)
        if inference.robust and not inference.declared and model != models.all:
            # Like Type I, a step has no robust test against a later model's error.
            full = Test(step.df, step.sum_sq, None, None)
        steps.append(
            BlockStep(
                name,
                models.names(block),
                models.compare(NO_TERMS, model).sum_sq / models.ss_total,
                step.sum_sq / models.ss_total,
                inference.test(step, model),
                full,
                share.shapley,
            )
        )
    return tuple(steps)
