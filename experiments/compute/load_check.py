"""Checking that a logged model loads in a new process, and answers as it did when it was scored."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from experiments.compute import ONE_THREAD

LOAD_SECONDS = 300


@dataclass(frozen=True)
class LoadCheck:
    """What came of loading a model."""

    status: Literal["works", "damaged", "unavailable"]
    """A damaged model would work nowhere. An unavailable one needs what this machine lacks."""
    cause: str = ""
    """A clause, such as "it needs catboost 1.2.10 (not installed)"."""


def check_model(folder: Path, expected: dict[str, list] | None = None) -> LoadCheck:
    """Load the model in this folder in a new process, and compare its answers with the stored ones.

    Args:
        folder: An MLflow model's folder.
        expected: For a model of format 1, the content of its run's `check.json`.
    """
    with TemporaryDirectory() as temporary:
        from_run, verdict = Path(temporary, "from_run.json"), Path(temporary, "verdict.json")
        from_run.write_text(json.dumps({"check": expected}), "utf-8")
        arguments = [str(path) for path in (folder.absolute(), from_run, verdict)]
        try:
            process = run_isolated("rockburst.store.self_test", arguments, temporary)
        except subprocess.TimeoutExpired:
            return LoadCheck("unavailable", f"it did not load here within {LOAD_SECONDS} s")
        except OSError as error:
            return LoadCheck("unavailable", f"no process could be started to load it ({error})")
        if process.returncode == 0 and verdict.is_file():
            return LoadCheck(*json.loads(verdict.read_bytes()))
    return LoadCheck("unavailable", _why_it_ended(process))


def run_isolated(module: str, arguments: list[str], folder: str) -> subprocess.CompletedProcess:
    """Run a module without PYTHONPATH or the user's folder, so that a model leans on neither."""
    return subprocess.run(
        [sys.executable, "-E", "-P", "-m", module, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        cwd=folder,
        env=os.environ | ONE_THREAD,
        timeout=LOAD_SECONDS,
    )


def _why_it_ended(process: subprocess.CompletedProcess) -> str:
    """Put into words the signal or exit code of the process that tried to load a model."""
    if process.returncode < 0:
        return (
            f"the process that loaded it was ended by signal {-process.returncode}, as happens "
            "when a library crashes or memory runs out"
        )
    cause = f"the process that loaded it ended with exit code {process.returncode}"
    lines = process.stderr.strip().splitlines()
    return f"{cause} ({lines[-1]})" if lines else cause
