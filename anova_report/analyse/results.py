"""Everything that an analysis finds, as one frozen record. The results file is this record."""

from dataclasses import dataclass, field

from anova_report.analyse.checking.added_constant import AddedConstant
from anova_report.analyse.checking.codes import Label
from anova_report.analyse.checking.diagnostics import Diagnostics
from anova_report.analyse.checking.missed_curves import MissedCurve
from anova_report.analyse.checking.missed_interactions import MissedInteraction
from anova_report.analyse.checking.sensitivity import Sensitivity
from anova_report.analyse.conclusion.conclusion import Conclusion
from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.described.data import (
    ColumnUse,
    Mistake,
    PartUse,
    Response,
    RowCounts,
    TermUse,
)
from anova_report.analyse.described.recipe import Recipe
from anova_report.analyse.described.sample import Sample
from anova_report.analyse.estimates.adjustment import Move
from anova_report.analyse.estimates.coefficients import Coefficient, EffectSize
from anova_report.analyse.estimates.contrasts import PlannedContrast
from anova_report.analyse.estimates.effects import Finding, Interaction, Means
from anova_report.analyse.estimates.means import Precision
from anova_report.analyse.mixed.variances import VariancePart
from anova_report.analyse.sums.blocks import BlockStep
from anova_report.analyse.sums.bootstrap import Bootstrap
from anova_report.analyse.sums.collinearity import Collinearity
from anova_report.analyse.sums.commonality import CommonPart, Dominance
from anova_report.analyse.sums.geometry import Identity, Plane
from anova_report.analyse.sums.overlap import Overlap
from anova_report.analyse.sums.shares import Share
from anova_report.analyse.sums.side_by_side import ModelComparison
from anova_report.analyse.sums.strata import StratumTable
from anova_report.analyse.sums.tables import NestedModel, Overall, TermTest, TypeAgreement
from anova_report.analyse.uncertainty.record import Errors
from anova_report.read.notes import ReadingNote

FORMAT = 1


@dataclass(frozen=True)
class Origin:
    """The data: a name that is safe to print, and what its line numbers count."""

    name: str
    format: str | None
    place: str
    sha256: str


@dataclass(frozen=True)
class Results:
    data: Origin
    formula: str
    intercept: bool
    response: Response
    outcome: PartUse
    terms: tuple[TermUse, ...]
    columns: tuple[ColumnUse, ...]
    rows: RowCounts
    reading: tuple[ReadingNote, ...]
    recipe: Recipe = field(metadata={"stored": False})
    sample: Sample
    errors: Errors
    random: tuple[VariancePart, ...]
    overall: Overall
    nested_models: tuple[NestedModel, ...]
    blocks: tuple[BlockStep, ...]
    side_by_side: ModelComparison | None
    type1: tuple[TermTest, ...]
    type2: tuple[TermTest, ...]
    type3: tuple[TermTest, ...]
    types: TypeAgreement
    strata: tuple[StratumTable, ...]
    importance: tuple[Share, ...]
    commonality: tuple[CommonPart, ...]
    commonality_rest: float | None
    dominance: tuple[Dominance, ...]
    overlap: Overlap
    bootstrap: Bootstrap | None
    findings: tuple[Finding, ...]
    sets: tuple[PredictorSet, ...]
    conclusion: Conclusion
    focus: tuple[Move, ...]
    coefficients: tuple[Coefficient, ...]
    effect_sizes: tuple[EffectSize, ...]
    means: tuple[Means, ...]
    contrasts: tuple[PlannedContrast, ...]
    precision: tuple[Precision, ...]
    interactions: tuple[Interaction, ...]
    collinearity: tuple[Collinearity, ...]
    diagnostics: Diagnostics | None
    sensitivity: tuple[Sensitivity, ...]
    mistakes: tuple[Mistake, ...]
    missed_interactions: tuple[MissedInteraction, ...]
    missed_curves: tuple[MissedCurve, ...]
    labels: tuple[Label, ...]
    added_constant: AddedConstant | None
    identity: Identity
    plane: Plane | None
    least_plane: Plane | None
