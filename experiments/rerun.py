"""`python -m experiments.rerun RUN`: repeat one run from the store alone, and compare the scores.

The run's recipe, task and cases are among its files, and the user's own modules are in its model.
Everything is fitted anew, by the installed rockburst and libraries. Nothing is logged.
"""

import argparse
import io
import json
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from mlflow.artifacts import download_artifacts
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

import rockburst
from experiments.command import command, console
from experiments.compute.cache import Cache
from experiments.config.params import logged_protocol
from experiments.config.provenance import OURS, Source
from experiments.display import print_table
from experiments.selection.find_run import run_with_model
from experiments.tracking.store import Store, model_of, task_of
from rockburst.cases.table import Cases
from rockburst.errors import Inapplicable, UserError
from rockburst.evaluation.protocols import make_splits
from rockburst.evaluation.scoring import Evaluation, Result
from rockburst.learning.recipe import Recipe
from rockburst.store.environment import installed_version, pinned_versions, recorded_versions
from rockburst.store.errors import DamagedModel
from rockburst.store.formats import read_model_files
from rockburst.store.snapshot import SOURCE
from rockburst.tables.files import Files

TOLERANCE = 1e-6
ALWAYS_SHOWN = ("rps", "accuracy", "qwk")


@command
def main() -> None:
    """Repeat a run. The exit code is 0 if its scores match, and 1 if they do not."""
    parser = argparse.ArgumentParser(
        prog="python -m experiments.rerun",
        description="Repeat one run from the store alone, and compare the scores. This runs the "
        "code that was logged with the run's model.",
    )
    parser.add_argument("run", metavar="RUN", help="the id of one point's run")
    run_id = parser.parse_args().run
    store = Store.open()
    run = run_with_model(store, run_id)
    console.print(f"Repeating {run.info.run_name} (run {run_id}).")
    with TemporaryDirectory() as temporary:
        model, versions = _download_model(store, run, Path(temporary, "model"))
        if model:
            _restore_users_modules(model, Path(temporary, "modules"))
        for line in _differences(model, versions):
            console.print(line)
        # The cache is new and empty, so that nothing is recalled from the first time.
        result = _evaluate(store, run, model, Cache(Path(temporary, "cache")))
    if not _compare_scores(run.data.metrics, result):
        sys.exit(1)


def _download_model(store: Store, run: Run, folder: Path) -> tuple[Files, dict[str, str]]:
    """Fetch the model's files, and the versions that fitted it. Both are empty if it is gone."""
    try:
        location = store.client.get_logged_model(model_of(run) or "none").artifact_location
        folder = Path(download_artifacts(location, dst_path=str(folder)))
        files = read_model_files(folder)
        fitted_with = json.loads(files["card.json"]).get("fitted_with", [])
        return files, recorded_versions(folder) | pinned_versions(fitted_with)
    except MlflowException, OSError, DamagedModel:
        return {}, {}


def _sources(model: Files) -> list[Source]:
    """Unzip the Python source files that were logged with a model."""
    with zipfile.ZipFile(io.BytesIO(model[SOURCE])) as archive:
        return [Source(path, archive.read(path)) for path in archive.namelist()]


def _restore_users_modules(model: Files, folder: Path) -> None:
    """Make the logged copies of the user's modules the ones that are imported."""
    with zipfile.ZipFile(io.BytesIO(model[SOURCE])) as archive:
        theirs = [path for path in archive.namelist() if path.partition("/")[0] not in OURS]
        archive.extractall(folder, theirs)
    sys.path.insert(0, str(folder))


def _differences(model: Files, versions: dict[str, str]) -> list[str]:
    """Say which libraries, and whether the project's own code, differ from the run's."""
    if not model:
        return ["Its model is gone, and with it your own modules and the libraries' versions."]
    changed = [
        f"  {name}: {version} then, {installed_version(name) or 'not installed'} now"
        for name, version in versions.items()
        if installed_version(name) != version
    ]
    lines = ["These differ from the run's:", *changed] if changed else ["No library differs."]
    if any(_has_changed(source) for source in _sources(model)):
        lines.append("The code of rockburst has changed since the run.")
    return lines


def _has_changed(logged: Source) -> bool:
    """Say whether a logged `rockburst` module's code differs from the installed one's."""
    if not logged.path.startswith("rockburst/"):
        return False
    file = Path(rockburst.__file__).parents[1] / logged.path
    if not file.is_file():
        return True
    installed = Source(logged.path, file.read_bytes())
    return installed != logged and installed.key != logged.key


def _evaluate(store: Store, run: Run, model: Files, cache: Cache) -> Result:
    """Fit and score a run's stored recipe again, on its stored cases, split as before."""
    try:
        recipe = Recipe.from_dict(store.read_json(run, "recipe.json"))
        cases, protocol = _cases(store, run, model), logged_protocol(run.data.params)
    except MlflowException, OSError:
        raise UserError("The store has no recipe or no cases for this run.") from None
    member = recipe.members[0]
    splits = make_splits(cases, protocol, member.sampler, member.seed)
    try:
        return cache.computer()(Evaluation(recipe, splits, protocol.local_cases))
    except (Inapplicable, ImportError) as error:
        raise UserError(f"The run cannot be repeated here: {error}.") from None


def _cases(store: Store, run: Run, model: Files) -> Cases:
    """Rebuild the run's cases, with the repeats, rocks and sites that were worked out then."""
    task, rows = task_of(store, run), store.read_table(run, "cases.json")
    numbers = [name for name in task.input_names if not task.is_category(name)]
    rows = rows.astype(dict.fromkeys(numbers, float))
    if model:  # The run's table has 15 decimals, and the model's has every digit.
        exact = pd.read_csv(io.BytesIO(model["cases.csv"]), float_precision="round_trip")
        rows.loc[~rows["repeat"], numbers] = exact[numbers].to_numpy(float)
    return Cases(run.data.tags["dataset"], task, rows, rows["site"], rows.index.to_series())


def _compare_scores(logged: dict[str, float], result: Result) -> bool:
    """Print the main scores and any that differ, and tell whether they all match."""
    names = [name for name in result.metrics if name in logged]
    differing = [
        name
        for name in names
        if not np.isclose(logged[name], result.metrics[name], 0, TOLERANCE, equal_nan=True)
    ]
    shown = dict.fromkeys([*(name for name in ALWAYS_SHOWN if name in names), *differing])
    rows = [[name, f"{logged[name]:.6f}", f"{result.metrics[name]:.6f}"] for name in shown]
    print_table(["score", "then", "now"], rows)
    if differing:
        console.print(f"The scores do not match: {len(differing)} of {len(names)} differ.")
    else:
        console.print(f"The scores match: all {len(names)} agree to within {TOLERANCE:g}.")
    return not differing


if __name__ == "__main__":
    main()
