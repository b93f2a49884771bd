import json
from math import nan

import pytest

from tests.benchmark.agreement import read_results, require_agreement
from tests.benchmark.errors import BenchmarkError


@pytest.mark.parametrize(
    "wrong", [{"type2/x": 250.001}, {"type2/x": nan}, {"type2/x": None}, {"type2/z": 250.0}, {}]
)
def test_a_wrong_answer_fails_the_benchmark(tmp_path, wrong):
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"rows": {"used": 9}, "type2": [{"term": "x", "sum_sq": 250.0}]}))
    ours = read_results(path)
    require_agreement(ours, {"rows": 9, "type2/x": 250.0 + 1e-9}, "The peer")
    with pytest.raises(BenchmarkError, match="The peer"):
        require_agreement(ours, wrong, "The peer")
