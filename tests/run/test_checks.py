"""A check fails only beyond its limit, and says by how much."""

import os
import time

import pytest

from anova_report.run.jobs.checks import Checks

RESULTS = {
    "rows": {"read": 5000, "excluded": 3000, "dropped": 500, "used": 1500},
    "overall": {"r_squared": 0.29996},
    "collinearity": [{"term": "a", "vif": 1.5}, {"term": "b", "vif": 12.345}],
}


def test_a_value_at_its_limit_passes():
    checks = Checks(min_rows=1500, max_dropped_share=0.25, min_r_squared=0.29996, max_vif=12.345)
    assert list(checks.of_results(RESULTS)) == []


@pytest.mark.parametrize(
    ("name", "limit", "finding"),
    [
        ("min_rows", 1501, "only 1,500 rows were used, and the job asks for at least 1,501"),
        (
            "max_dropped_share",
            0.2,
            "500 of 2,000 rows were dropped, a share of 0.25, and the job asks for at most 0.2",
        ),
        ("min_r_squared", 0.3, "R² is 0.29996, and the job asks for at least 0.3"),
        (
            "max_vif",
            10,
            "the variance inflation factor of b is 12.3, and the job asks for at most 10",
        ),
    ],
)
def test_a_failure_gives_the_value_and_the_limit(name, limit, finding):
    assert list(Checks(**{name: limit}).of_results(RESULTS)) == [
        f"Check failed: {finding} ({name})."
    ]


def test_every_prediction_of_an_audit_is_checked():
    fits = [("good", 0.9), ("bad", -0.5), ("flat", None)]
    audit = [{"predicted": name, "r_squared": value} for name, value in fits]
    bad, flat = Checks(min_r_squared=0.5).of_results({"rows": RESULTS["rows"], "audit": audit})
    assert "R² of bad is −0.5," in bad
    assert "R² of flat is undefined," in flat


def test_the_newest_file_dates_the_data(tmp_path):
    files = {tmp_path / "old": 30, tmp_path / "new": 3}
    for file, days in files.items():
        file.touch()
        os.utime(file, (0, time.time() - days * 86_400))
    assert list(Checks(max_age_days=3.5).of_files(list(files))) == []
    (failure,) = Checks(max_age_days=2).of_files(list(files))
    assert "last changed 3 days ago" in failure


def test_only_least_squares_is_checked_in_the_audit_of_a_formula(command, job, sales, r_squared):
    def run(limit):
        return command("run", job("audit = true", "[checks]", f"min_r_squared = {limit}"))

    assert run(r_squared(sales) - 1e-9).status == 0
    (failure,) = run(r_squared(sales) + 1e-9).err.splitlines()
    assert "R² of least squares is" in failure
