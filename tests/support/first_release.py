"""Runs a program on the code of release 0.2.0, which it takes from the repository's history."""

import subprocess
import sys
from pathlib import Path

import pytest

COMMIT = "99b91e2"


def check_out(folder, *paths):
    command = ["git", "archive", COMMIT, *paths]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"The repository's history lacks {COMMIT}.")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def lines_printed(program, folder, paths=("benchmark", "scenes")):
    check_out(folder, *paths)
    # The folder comes first on the path, before the installed Scout.
    program = f"import benchmark, os; assert benchmark.__file__.startswith(os.getcwd())\n{program}"
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, stdout=subprocess.PIPE, check=True)
    return done.stdout.splitlines()
