"""Choose the cases, run them and print the tables. A missed target is shown, but is no failure."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmark import data, markdown
from tests.benchmark.bench import Bench
from tests.benchmark.cases import CASES
from tests.benchmark.cases.reports import warm_up
from tests.benchmark.errors import BenchmarkError
from tests.benchmark.feature_list import FEATURES


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    option = parser.add_argument
    option("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; all by default")
    option("--scale", type=float, default=1, help="multiplies the rows, groups and resamples")
    option("--repeats", type=int, default=3, help="runs of which the best counts; default 3")
    option("--feature", action="append", choices=FEATURES, help="only these, in `features`")
    option("--cache", type=Path, default=data.CACHE, help="for the data; default %(default)s")
    option("--generate", action="store_true", help="only fill the cache")
    given = parser.parse_args()
    for name in set(given.cases) - set(CASES):
        parser.error(f'There is no case "{name}". Choose from {", ".join(CASES)}.')
    if given.scale <= 0 or given.repeats < 1:
        parser.error("--scale and --repeats must be above zero.")
    return given


def generate(bench: Bench) -> None:
    for table in (
        *data.TABLES,
        *data.CLUSTERED,
        *(t for feature in FEATURES.values() for t in feature.tables),
    ):
        bench.data(table)


def measure(bench: Bench, names: list[str]) -> None:
    """A case that fails does not keep the next from running."""
    for name, case in {"warm-up": warm_up, **{name: CASES[name] for name in names}}.items():
        bench.case = name
        try:
            case(bench)
        except BenchmarkError as error:
            bench.problem(str(error))


def main() -> int:
    given = arguments()
    with TemporaryDirectory(prefix="anova-report-bench-") as folder:
        bench = Bench(Path(folder), given.cache.resolve(), given.scale, given.repeats)
        if given.generate:
            generate(bench)
            return 0
        bench.features = given.feature or list(FEATURES)
        measure(bench, given.cases or (["features"] if given.feature else list(CASES)))
    print(markdown.page(bench))
    return 1 if bench.problems else 0


if __name__ == "__main__":
    sys.exit(main())
