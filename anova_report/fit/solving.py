"""One model's coefficients, from statsmodels wherever it keeps their digits."""

import numpy as np
from scipy.linalg import solve_triangular

from anova_report.design.expressions import Floats
from anova_report.fit.linear import Basis, lengths, remainder

# statsmodels' fit takes three singular value decompositions and inverts R'R, so a model that
# is wider or nearer to singular than this is solved directly from the same triangle.
_STATSMODELS_WIDTH = 200
_STATSMODELS_CONDITION = 1e6


def solve(
    columns: Floats, basis: Basis, coordinates: Floats, response: Floats, df_residual: int
) -> tuple[Floats, float]:
    """Coefficients and the residual sum of squares, which are the same on the factor's rows."""
    from statsmodels.regression.linear_model import OLS

    kept, factor = columns[:, basis.kept], np.triu(coordinates[:, basis.kept])
    # Powers of two bring the columns to one size without rounding them.
    scales = 2.0 ** np.round(np.log2(lengths(kept)))
    if 0 < len(scales) <= _STATSMODELS_WIDTH and (
        np.linalg.cond(factor / scales) < _STATSMODELS_CONDITION
    ):
        model = OLS(response, kept / scales, hasconst=False)
        model.df_resid = df_residual
        result = model.fit(method="qr")
        return result.params / scales, float(result.ssr)
    residual = remainder(basis.vectors, response)
    return solve_triangular(factor, basis.vectors.T @ response), float(residual @ residual)
