"""What users of 0.1.0 (commit 9e6185d) have. No file here may be brought up to date."""

import shutil

import pytest

from tests.samples import ROOT


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
