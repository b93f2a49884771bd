"""The cases by name, in the order in which they run."""

from tests.benchmark.cases import clusters, features, mixed, reports, rows, shares

CASES = {
    "large": rows.large,
    "unused": clusters.unused,
    "clusters": clusters.many,
    "levels": rows.levels,
    "absorbed": rows.absorbed,
    "parquet": rows.parquet,
    "intercepts": mixed.intercepts,
    "slopes": mixed.slopes,
    "pdf": reports.pdf,
    "html": reports.html,
    "groups": reports.groups,
    "startup": reports.startup,
    "shares16": shares.sixteen,
    "shares24": shares.twenty_four,
    "resamples": shares.resamples,
    "features": features.features,
}
