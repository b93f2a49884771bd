"""What a case works with: it runs races here, and leaves its times and ratios here."""

import json
import sys
from dataclasses import dataclass, field, replace
from math import nan
from pathlib import Path

from tests.benchmark import programs
from tests.benchmark.agreement import Answers, read_results, require_agreement
from tests.benchmark.data import Study, Table, cached
from tests.benchmark.processes import run
from tests.benchmark.programs import Entry, Peer


@dataclass(frozen=True)
class Timing:
    """Without a peer there are no answers, and NaN carries its absence into each ratio."""

    name: str
    seconds: float = nan
    gigabytes: float = nan
    runs: int = 0
    answers: Answers | None = None
    cpu: float = nan


@dataclass(frozen=True)
class Target:
    """A ratio or a size. With neither bound it is only for the record."""

    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Growth:
    """One feature by one route, on some rows and on ten times as many."""

    feature: str
    route: str
    rows: int
    small: float
    large: float
    cpu: float
    gigabytes: float


@dataclass
class Bench:
    folder: Path
    cache: Path
    scale: float
    repeats: int
    case: str = ""
    features: list[str] = field(default_factory=list)
    timings: list[tuple[str, Timing]] = field(default_factory=list)
    targets: list[tuple[str, Target]] = field(default_factory=list)
    growths: list[Growth] = field(default_factory=list)
    peers: list[Peer] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def data(self, table: Table | Study) -> Path:
        return cached(table.scaled(self.scale), self.cache)

    def rows(self, table: Table | Study) -> int:
        return table.scaled(self.scale).rows

    def race(self, *entries: Entry) -> list[Timing]:
        """Each one's best run. They take turns, so that a busy spell slows them all alike."""
        runs: dict[Entry, list[Timing]] = {entry: [] for entry in entries}
        for turn in range(self.repeats):
            for entry in entries:
                if turn == 0 or not entry.slow:
                    runs[entry].append(self.once(entry))
        best = [_best(timings) for timings in runs.values()]
        self.record(*best)
        return best

    def once(self, entry: Entry) -> Timing:
        """A run that is not recorded."""
        if entry.peer and not self._has(entry.peer):
            return Timing(entry.name)
        done = run(entry.command, self.folder, entry.status)
        print(f"{self.case}: {entry.name}: {done.seconds:.2f} s", file=sys.stderr)
        answers = self._answers(entry, done.printed)
        return Timing(entry.name, done.seconds, done.gigabytes, 1, answers, done.cpu)

    def agree(self, ours: Answers, *others: Timing) -> None:
        for other in others:
            if other.runs:
                require_agreement(ours, other.answers, other.name)

    def record(self, *timings: Timing) -> None:
        self.timings += [(self.case, timing) for timing in timings]

    def aim(self, *targets: Target) -> None:
        self.targets += [(self.case, target) for target in targets]

    def problem(self, message: str) -> None:
        self.problems.append(f"{self.case}: {message}")
        print(self.problems[-1], file=sys.stderr)

    def _answers(self, entry: Entry, printed: str) -> Answers | None:
        if entry.results is None:
            return json.loads(printed) if printed.startswith("{") else None
        path = self.folder / entry.results
        answers = read_results(path)
        # A later run must not pass on this one's file.
        path.unlink()
        return answers

    def _has(self, peer: Peer) -> bool:
        found = programs.versions(peer) is not None
        if peer not in self.peers:
            self.peers.append(peer)
            if not found:
                self.problem(f"{peer.name} is missing. Install it with `{peer.install}`.")
        return found


def _best(timings: list[Timing]) -> Timing:
    fastest = min(timings, key=lambda timing: timing.seconds)
    peak = max(timing.gigabytes for timing in timings)
    return replace(fastest, gigabytes=peak, runs=sum(timing.runs for timing in timings))
