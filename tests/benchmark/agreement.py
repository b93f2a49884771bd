"""Whether two programs gave the same answers. An answer is a number under a key, as `type2/x1`."""

import json
from math import isclose
from pathlib import Path

from tests.benchmark.errors import BenchmarkError

Answers = dict[str, float | None]

# The peers get some sums as the difference of two far larger ones, which costs them digits.
TOLERANCE = 1e-7
_TABLES = {
    "type1": ("term", "sum_sq"),
    "type2": ("term", "sum_sq"),
    "type3": ("term", "sum_sq"),
    "importance": ("term", "shapley"),
    "coefficients": ("name", "estimate"),
    "random": ("name", "variance"),
    "audit": ("predicted", "ss_residual"),
}


def read_results(path: Path) -> Answers:
    """The answers in one of our results files."""
    results = json.loads(path.read_text(encoding="utf-8"))
    results = results.get("outcomes", [results])[-1]
    answers = {"rows": results["rows"]["used"], **results.get("overall", {})}
    for table, (name, value) in _TABLES.items():
        answers |= {f"{table}/{row[name]}": row[value] for row in results.get(table, ())}
    for row in results["type2"] if results.get("random") else ():
        answers |= {f"f/{row['term']}": row["f_value"], f"df/{row['term']}": row["df_residual"]}
    if (errors := results.get("errors")) and isinstance(errors, dict) and errors["units"]:
        answers[f"units/{errors['column']}"] = errors["units"]["count"]
    sampled = [row for row in results.get("importance", ()) if row["std_error"] is not None]
    return answers | {"sampled_shares": len(sampled)}


def require_agreement(
    ours: Answers, theirs: Answers, who: str, tolerance: float = TOLERANCE
) -> None:
    """Each of their answers must be one of ours. With none, nothing would have been checked."""
    if not theirs:
        raise BenchmarkError(f"{who} gave no answers to compare.")
    wrong = [
        f"{key} is {value} against our {ours.get(key)}"
        for key, value in theirs.items()
        if key not in ours or not _same(ours[key], value, tolerance)
    ]
    if wrong:
        raise BenchmarkError(f"{who} disagrees: {'; '.join(wrong[:5])}.")


def _same(ours: float | None, theirs: float | None, tolerance: float) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return isclose(ours, theirs, rel_tol=tolerance)
