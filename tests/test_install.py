"""The project as it is installed, run from a folder that has nothing to do with it."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]
SHIPPED = ("rockburst", "experiments", "conf")


def call(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for package in SHIPPED:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("*.pyc"))
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, folder)
    return folder


def wheel(origin, folder):
    options = ("--no-deps", "--no-build-isolation", "--wheel-dir", folder)
    call(sys.executable, "-m", "pip", "wheel", *options, origin)
    return next(folder.glob("*.whl"))


def test_a_git_url_gives_the_same_files_as_the_folder(source, tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not on PATH")
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for arguments in (("init",), ("add", "."), (*identity, "commit", "-m", "Test")):
        call("git", *arguments, cwd=source)
    cloned, copied = wheel(f"git+{source.as_uri()}", tmp_path / "a"), wheel(source, tmp_path / "b")
    assert sorted(ZipFile(cloned).namelist()) == sorted(ZipFile(copied).namelist())


def test_it_sweeps_reports_and_predicts(source, tmp_path):
    # The new environment borrows this one's libraries, but not its editable install.
    venv.create(home := tmp_path / "environment")
    paths = sysconfig.get_paths(vars={"base": home, "platbase": home})
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python, command = (Path(paths["scripts"], name) for name in ("python", "rockburst"))
    options = ("--no-deps", "--no-build-isolation", "--ignore-installed")
    call(python, "-m", "pip", "install", *options, wheel(source, tmp_path))
    shutil.rmtree(source)

    (folder := tmp_path / "elsewhere").mkdir()
    assert str(home) in call(python, "-c", "import conf; print(conf.__file__)", cwd=folder)
    sweep = ("data=simulated", "learner=ordinal_logit", "protocol.repeats=1")
    call(python, "-m", "experiments.run", *sweep, cwd=folder)
    call(python, "-m", "experiments.report", cwd=folder)
    model = ("--model", "models:/rockburst-demo@champion")
    example = ROOT / "examples" / "tunnel.csv"
    rows = json.loads(call(command, "predict", example, *model, "--format", "json", cwd=folder))
    assert rows and all(row["plan_for"] for row in rows)
    call(command, "predict", example, *model, "--output", "page.html", cwd=folder)
