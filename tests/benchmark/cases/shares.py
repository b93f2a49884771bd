"""Shapley shares on 2,000 rows. Beside pingouin, times leave out imports, which would hide them."""

from dataclasses import replace
from math import nan

from tests.benchmark import data
from tests.benchmark.agreement import require_agreement
from tests.benchmark.bench import Bench, Target, Timing
from tests.benchmark.programs import PINGOUIN, Entry, ours, script

_RESAMPLES = 1_000
# Our times are short, and one is a small difference, so they need more runs than the others.
_TURNS = 3
_PEER_RESAMPLES = 100
_WHOLE = "the whole `analyze()` (in process)"
# The targets are set against R's relaimpo, for which pingouin stands in.
_SHARES_TARGET, _RESAMPLES_TARGET = 100, 30


def sixteen(bench: Bench) -> None:
    path = bench.data(data.TERMS[16])
    us = Entry("`over_orders`, 16 terms", script("our_shares.py", path, _turns(bench)))
    peer = Entry("pingouin, 16 terms", script("pingouin_shares.py", path), peer=PINGOUIN)
    _within_processes(bench, us, peer, 1, _SHARES_TARGET)


def resamples(bench: Bench) -> None:
    """The two draw different resamples, so it is the shares of the data that must agree."""
    path, timed = bench.data(data.TERMS[8]), max(round(_PEER_RESAMPLES * bench.scale), 5)
    us = Entry(
        f"added by `bootstrap={_RESAMPLES}`, 8 terms",
        script("our_shares.py", path, _turns(bench), _RESAMPLES),
    )
    peer = Entry(
        f"pingouin, {timed} resamples timed and scaled to {_RESAMPLES:,}",
        script("pingouin_shares.py", path, timed),
        peer=PINGOUIN,
    )
    _within_processes(bench, us, peer, _RESAMPLES / timed, _RESAMPLES_TARGET)


def twenty_four(bench: Bench) -> None:
    """No peer gets this far, so the check is that the shares are exact and add up."""
    few, many = bench.race(
        *(
            ours(f"anova-report, {n} terms", "build", bench.data(data.TERMS[n]), "y ~ .")
            for n in (3, 24)
        )
    )
    total = sum(value for key, value in many.answers.items() if key.startswith("importance/"))
    require_agreement(many.answers, {"ss_model": total, "sampled_shares": 0}, "An exact split")
    bench.aim(
        Target("time of 24 terms over 3", many.seconds / few.seconds, at_most=5),
        Target("peak GB", many.gigabytes, at_most=1.5),
    )


def _within_processes(bench: Bench, us: Entry, peer: Entry, factor: float, target: float) -> None:
    mine, theirs = bench.once(us), bench.once(peer)
    whole = replace(_inner(mine, "whole"), name=_WHOLE, runs=_turns(bench))
    mine, theirs = replace(_inner(mine), runs=_turns(bench)), _inner(theirs, factor=factor)
    bench.record(mine, whole, theirs)
    bench.agree(mine.answers, theirs)
    bench.aim(
        Target("times faster than pingouin", theirs.seconds / mine.seconds, at_least=target),
        Target("the same for the whole `analyze()`", theirs.seconds / whole.seconds),
    )


def _turns(bench: Bench) -> int:
    return _TURNS * bench.repeats


def _inner(timing: Timing, key: str = "seconds", factor: float = 1) -> Timing:
    """With the time that the script took itself."""
    answers = dict(timing.answers or {})
    seconds = answers.pop(key, nan) * factor
    return replace(timing, name=f"{timing.name} (in process)", seconds=seconds, answers=answers)
