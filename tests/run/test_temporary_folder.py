import os
import subprocess
import sys
from contextlib import ExitStack

from anova_report.run.temporary_folder import clear_leftovers

RUN = """
import tempfile
from anova_report.run import temporary_folder
temporary_folder.claim()
print(tempfile.mkstemp()[1], flush=True)
input()
"""


def test_only_a_killed_runs_files_are_cleared(tmp_path):
    (others := tmp_path / "anova-report-0.1.0").mkdir()
    (others / "notes.txt").touch()
    with ExitStack() as stack:

        def start():
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            env = os.environ | {"TMPDIR": str(tmp_path)}
            process = subprocess.Popen([sys.executable, "-c", RUN], env=env, **pipes)
            stack.enter_context(process)
            return process, tmp_path / process.stdout.readline().strip()

        (alive, in_use), (killed, left) = start(), start()
        killed.kill()
        killed.wait()
        assert left.exists()
        later, _ = start()
        assert (in_use.exists(), left.parent.exists()) == (True, False)
        for process in (alive, later):
            process.communicate("\n")
    assert sorted(tmp_path.rglob("*")) == [others, others / "notes.txt"]


def test_a_link_is_not_followed(tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "anova-report.scratch").touch()
    (tmp_path / "anova-report-link").symlink_to(elsewhere)
    clear_leftovers(tmp_path)
    assert [path.name for path in elsewhere.iterdir()] == ["anova-report.scratch"]
