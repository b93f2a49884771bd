import numpy as np
import pytest
from scipy import stats

from anova_report.analyse.distributions import family_critical, family_p, noncentrality


@pytest.mark.parametrize("groups", [3, 10, 100, 1_500])
@pytest.mark.parametrize("df", [1, 2, 5, 40, 5_000])
def test_tukey_p(groups, df):
    t_values = np.array([0.3, 2.0, 3.5, 5.0, 30.0])
    expected = stats.studentized_range.sf(t_values * np.sqrt(2), groups, df)
    assert family_p(t_values, groups, df) == pytest.approx(expected, rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("df", [1, 7, 10**4, 10**9])
def test_tukey_p_of_two_groups_is_students_far_into_the_tail(df):
    t_values = np.array([0.0, 1.0, 6.0, 20.0])
    expected = 2 * stats.t.sf(t_values, df)
    assert family_p(t_values, 2, df) == pytest.approx(expected, rel=1e-5, abs=0)


def test_tukey_critical():
    expected = stats.studentized_range.ppf(0.95, 4, 12) / np.sqrt(2)
    assert family_critical(4, 12) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("f_value", "df", "df_error"),
    [(9, 1, 20), (4, 6, 300), (500, 2, 2), (3e4, 3, 10**6), (2e6, 1, 50)],
)
@pytest.mark.parametrize("below", [0.05, 0.95])
def test_noncentrality_leaves_the_asked_tail(f_value, df, df_error, below):
    size = noncentrality(f_value, df, df_error, below)
    assert stats.ncf.cdf(f_value, df, df_error, size) == pytest.approx(below, abs=1e-6)


def test_a_small_f_has_no_lower_bound():
    assert noncentrality(2.0, 1, 20, 0.95) == 0
