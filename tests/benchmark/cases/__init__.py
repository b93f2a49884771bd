"""The cases by name, in the order in which they run."""

from tests.benchmark.cases import features, reports, rows, shares

CASES = {
    "large": rows.large,
    "levels": rows.levels,
    "parquet": rows.parquet,
    "pdf": reports.pdf,
    "html": reports.html,
    "groups": reports.groups,
    "startup": reports.startup,
    "shares16": shares.sixteen,
    "shares24": shares.twenty_four,
    "resamples": shares.resamples,
    "features": features.features,
}
