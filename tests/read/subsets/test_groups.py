import pickle

import numpy as np
import pandas as pd
import pytest

from anova_report.read.keeping import storage
from anova_report.read.source import Request
from anova_report.read.subsets.groups import split
from tests.read.reading import lines_of, source_of, values_of


def test_groups_come_in_natural_order_and_lose_no_row(saved):
    path = saved("y,site\n1,site 10\n2,site 2\n3,\n4,site 10\n")
    groups = split(source_of(path), "site")
    path.unlink()
    groups = pickle.loads(pickle.dumps(groups))
    assert [(name, values_of(group)["y"], lines_of(group)) for name, group in groups.items()] == [
        ("site 2", [2], [3]),
        ("site 10", [1, 4], [2, 5]),
        ("(missing)", [3], [4]),
    ]


def test_declared_and_numeric_orders():
    frame = pd.DataFrame({"n": [10, -1.5, 2], "g": pd.Categorical([*"abc"], [*"cxab"])})
    source = source_of(frame, Request(factors=("n", "g")))
    assert list(split(source, "n")) == ["-1.5", "2", "10"]
    assert list(split(source, "g")) == ["c", "a", "b"]


@pytest.mark.parametrize("memory", [0, 2**30])
def test_a_group_carries_only_its_own_rows(monkeypatch, memory):
    monkeypatch.setattr(storage, "MEMORY_BYTES", memory)
    rows = np.arange(300_000)
    source = source_of(pd.DataFrame({"y": rows, "g": rows % 50}), factor=("g",))
    sent = pickle.dumps(split(source, "g")["7"])
    assert len(sent) < 200_000
    assert values_of(pickle.loads(sent))["y"] == rows[7::50].tolist()
