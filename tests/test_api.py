"""Promises of the Python entry points that no one stage can keep alone."""

import pickle
import subprocess
import sys

import pytest

from anova_report import InputError, Report, analyze
from tests.explain.cases import BABIES


def test_an_analysis_loads_no_rendering_library():
    script = (
        "import sys; from anova_report import analyze;"
        f"analyze({str(BABIES)!r}, 'bwt ~ height * smoke').type3; print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "statsmodels" in loaded
    assert not loaded & {"jinja2", "matplotlib", "weasyprint"}


def test_an_analysis_can_go_to_another_process():
    analysis = analyze(BABIES, "bwt ~ height + smoke")
    assert pickle.loads(pickle.dumps(analysis)).results == analysis.results


def test_a_report_refuses_an_option_that_would_change_the_numbers():
    with pytest.raises(InputError, match="give it to analyze"):
        Report(analyze(BABIES, "bwt ~ height"), robust="hc3")
