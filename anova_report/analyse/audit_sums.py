"""The identity SST = SSR + SSE for one set of predictions, from vectors on the factor's rows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Audited:
    predicted: str
    ss_total: float
    ss_model: float
    ss_residual: float
    gap: float
    shift_part: float
    scale_part: float
    holds: bool
    r_squared: float
