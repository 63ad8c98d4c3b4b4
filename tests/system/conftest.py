"""Fixtures for the tests that need Chromium or Slurm. `.ci/run` installs both."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
HSTAR_BINARY = os.environ.get("HSTAR", str(REPOSITORY_ROOT / "target/debug/hstar"))


class Workspace:
    """A temporary directory with copies of `experiments` and `reference`."""

    def __init__(self, path):
        self.path = path
        for directory in ["experiments", "reference"]:
            shutil.copytree(REPOSITORY_ROOT / directory, path / directory)

    def write_file(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def run_hstar(self, *arguments, exit_code=0, prefix=()):
        """Runs `prefix hstar arguments`, asserts `exit_code`, and returns stdout plus stderr."""
        command = [*prefix, HSTAR_BINARY, *arguments]
        process = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        output = process.stdout + process.stderr
        assert process.returncode == exit_code, output
        return output


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)
