"""Read the run to compare with from an earlier results file, which may hold anything."""

import json
from dataclasses import MISSING, fields, is_dataclass, replace
from math import isclose, prod, sqrt
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from anova_report.analyse.change.baseline import Baseline
from anova_report.analyse.change.means import GROUPS, OUTCOME
from anova_report.analyse.change.questions import Answered, answer
from anova_report.analyse.change.stored_model import StoredModel
from anova_report.analyse.estimates.effects import Effects
from anova_report.analyse.inference import Inference
from anova_report.analyse.results import FORMAT
from anova_report.errors import InputError

_WAY_OUT = "Name the .json output of an earlier run, or move the file away to start afresh."


class _DamagedError(Exception):
    """Holds the place in the file."""


def read_earlier(path: Path, now: Baseline) -> Baseline | None:
    """None on a first run. A retry finds its first attempt, and takes what that compared with."""
    results = _read(path)
    if results is None:
        return None
    try:
        earlier = _baseline(results.get("baseline"), "baseline")
        if not _is_retry(earlier, now):
            return earlier
        change = _load(results.get("change"), dict[str, Any] | None, "change")
        # A private report keeps no figures of a run that it could not use.
        if change is None or _was_withheld(change.get("earlier")):
            return None
        return _baseline(change.get("earlier"), "change.earlier")
    except _DamagedError as error:
        raise refusal(path, f'is damaged: "{error}" is missing or not valid') from error


def read_run(path: Path) -> tuple[Baseline, str | None] | None:
    """A file's own run, and its group if it has one. None where it holds no such thing."""
    try:
        results = _read(path) or {}
        group = _load(results.get("group", {}), dict[str, str], "group")
        return _baseline(results.get("baseline"), "baseline"), group.get("name")
    except (InputError, _DamagedError):
        return None


def _was_withheld(stored: Any) -> bool:
    return isinstance(stored, dict) and stored.get("mean", 0) is None


def refusal(path: Path, fault: str) -> InputError:
    return InputError(f"--compare names {path}, which {fault}. {_WAY_OUT}")


def _read(path: Path) -> dict[str, Any] | None:
    try:
        results = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise refusal(path, f"cannot be read ({error.strerror})") from error
    except (ValueError, RecursionError) as error:
        place = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise refusal(path, f"is not valid JSON{place}") from error
    version = results.get("format") if isinstance(results, dict) else None
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"--compare names {path}, which is in format {version}, and this anova-report reads "
            f"format {FORMAT}. Upgrade anova-report, or run the earlier period again with this one."
        )
    if version != FORMAT or not {"baseline", "overall", "audit", "groups"} & results.keys():
        raise refusal(path, "is not a results file of anova-report")
    if "baseline" not in results and "audit" in results:
        raise refusal(path, "holds an audit, not a model's results")
    if "baseline" not in results and "groups" in results:
        raise refusal(path, "is an index of groups, not one group's results")
    if results.get("baseline", {}) is None:
        raise refusal(path, "is of a model with an absorbed factor, and cannot be compared with")
    return dict(results)


def _is_retry(stored: Baseline, now: Baseline) -> bool:
    """The figures stand for the rows. A file's hash would not: other periods may be added to it."""
    same = ("compared_with", "period", "design", "weights", "kinds", "rows")
    close = ("mean", "ss_total", "r_squared")
    return all(getattr(stored, name) == getattr(now, name) for name in same) and all(
        isclose(getattr(stored, name), getattr(now, name), rel_tol=1e-10) for name in close
    )


def _baseline(value: Any, place: str) -> Baseline:
    loaded: Baseline = _load(value, Baseline, place)
    groups = len(loaded.model.groups) if loaded.model else None
    if min(loaded.variances, default=-1) < 0 or groups not in (None, len(loaded.variances[GROUPS])):
        raise _DamagedError(f"{place}.variances")
    if loaded.ss_total <= 0 or loaded.mean_df < 1:
        raise _DamagedError(place)
    if loaded.model and not _fits_together(loaded.model):
        raise _DamagedError(f"{place}.model")
    return loaded


def _fits_together(model: StoredModel) -> bool:
    width = sum(len(block.coefficients) for block in model.blocks)
    return (
        width > 0
        and all(len(row) == width - start > 0 for start, row in enumerate(model.error_root or ()))
        and all(
            len(block.coefficients)
            == len(block.means)
            == len(block.cells) * prod(len(model.centres.get(name, ())) for name in block.numbers)
            > 0
            and block.group in (None, *range(len(model.groups)))
            for block in model.blocks
        )
    )


def _load(value: Any, kind: Any, place: str) -> Any:
    """The way back from `plain`: JSON data as the type `kind`. Unknown keys are passed over."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        # The alternatives are None or text, and one other.
        choice = type(value) if type(value) in inner else inner[0]
        return _load(value, choice, place)
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        wanted = [each for each in fields(kind) if each.name in value or each.default is MISSING]
        return kind(
            **{
                f.name: _load(value.get(f.name, MISSING), f.type, f"{place}.{f.name}")
                for f in wanted
            }
        )
    if origin is tuple and isinstance(value, list):
        return tuple(_load(item, inner[0], place) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: _load(item, inner[1], f"{place}.{key}") for key, item in value.items()}
    if kind is float and type(value) in (int, float) and abs(value) < 1e300:
        return float(value)
    plain = kind in (int, str, bool, NoneType) and type(value) is kind
    if plain or kind is Any or (origin is Literal and value in inner):
        return value
    raise _DamagedError(place)


def allowing_for_ties(earlier: Baseline, now: Baseline, effects: Effects) -> Baseline:
    """A run that was never searched for ties is taken to have had this one's, so its classical
    errors are widened as much as the ties widen this run's.
    """
    if earlier.asked or earlier.errors != "classical" or not now.clusters:
        return earlier
    models = effects.inference.models
    plain_variance = now.ss_total / models.survey.weight / (now.rows - 1)
    factor = max(1.0, now.variances[OUTCOME] / plain_variance)
    questions = [each.question for each in earlier.effects]
    classical = answer(replace(effects, inference=Inference(models)), questions)
    model = earlier.model
    if model and model.error_root:
        root = tuple(tuple(sqrt(factor) * value for value in row) for row in model.error_root)
        model = replace(model, error_root=root)
    return replace(
        earlier,
        variances=tuple(factor * variance for variance in earlier.variances),
        effects=tuple(map(_widened, earlier.effects, answer(effects, questions), classical)),
        model=model,
    )


def _widened(stored: Answered, tied: Answered, classical: Answered) -> Answered:
    error, wide, narrow = (each.answer.std_error for each in (stored, tied, classical))
    if not (error and wide and narrow):
        return stored
    return replace(stored, answer=replace(stored.answer, std_error=error * max(1, wide / narrow)))
