"""The folder of an MLflow model: signature, example, pinned requirements, code and our files."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.pyfunc
import yaml

from experiments.compute.schedule import Computed
from experiments.config.point import Point
from experiments.config.provenance import Source, follow, requirements
from experiments.tracking.artifacts import read_files
from rockburst.cases.table import Cases
from rockburst.store import snapshot
from rockburst.store.formats import model_files
from rockburst.store.signature import signature
from rockburst.tables.files import Files
from rockburst.task.digest import digest

SERVED_BY = ("rockburst.serving", "rockburst.learning.member", "rockburst.learning.packing")
"""These modules, the recipe's classes and all that they import are logged with each model."""
IDENTITY = ("run_id", "model_id", "model_uuid", "model_size_bytes")


def package(point: Point, computed: Computed, run_id: str, model_id: str, name: str) -> Files:
    """Make all the files of the point's model, which the run logs under this name."""
    cases, recipe, result = point.dataset.cases, point.recipe, computed.result
    card = {
        "run_id": run_id,
        "uri": f"runs:/{run_id}/{name}",
        "params": point.params,
        "metrics": result.metrics,
        "features": recipe.members[0].features,
        "caution": recipe.caution,
        "recipe": asdict(recipe),
        "check": result.check,
        "fitted_with": requirements(recipe.targets + (("optuna",) if result.trials else ())),
        **_about(cases),
    }
    source = _zipped(follow((*SERVED_BY, *dict.fromkeys(recipe.targets)))[0])
    files = model_files(card, _csv(cases), source, result.fusion, result.held_out, computed.members)
    # A sampler has done its work by now, so its library is not required.
    learned = [recipe.fusion, recipe.meta, *(member.learner for member in recipe.members)]
    learned += [step for member in recipe.members for step in member.preprocess]
    pins = requirements(tuple(target for part in learned if part for target in part.targets))
    mlflow_files, manifest = _mlflow_files(cases, tuple(pins))
    identity = dict(
        zip(IDENTITY, (run_id, model_id, model_id, sum(map(len, files.values()))), strict=True)
    )
    return {
        **mlflow_files,
        **{f"data/model/{file}": content for file, content in files.items()},
        "MLmodel": manifest + yaml.safe_dump(identity).encode(),
    }


@lru_cache
def _about(cases: Cases) -> dict[str, Any]:
    """Describe the task and the training data as plain values, to store with a model."""
    return {"task": asdict(cases.task), "data": cases.profile}


@lru_cache
def _csv(cases: Cases) -> bytes:
    """Encode the distinct cases' inputs, grades, sites and sources as a CSV file."""
    columns = [*cases.task.input_names, "grade", "site", "source"]
    return cases.distinct[columns].to_csv(index=False, lineterminator="\n").encode()


@lru_cache
def _mlflow_files(cases: Cases, pins: tuple[str, ...]) -> tuple[Files, bytes]:
    """Make MLflow's own files for models of these cases and libraries, and most of MLmodel."""
    loader = Path(snapshot.__file__).read_bytes()
    # MLflow imports this by name, and another release's may already be in the process.
    module = f"rockburst_loader_{digest(loader.hex())[:12]}"
    examples = cases.distinct[list(cases.task.input_names)]
    with TemporaryDirectory() as temporary:
        data, saved = Path(temporary, "model"), Path(temporary, "saved")
        data.mkdir()
        code = Path(temporary, f"{module}.py")
        code.write_bytes(loader)
        mlflow.pyfunc.save_model(
            str(saved),
            loader_module=module,
            data_path=str(data),
            code_paths=[str(code)],
            signature=signature(cases.task),
            input_example=examples.loc[examples.isna().sum(axis=1).nsmallest(2).index],
            pip_requirements=list(pins),
        )
        files = read_files(saved)
    manifest = yaml.safe_load(files.pop("MLmodel"))
    # Each file is a request to a server, and this one only repeats the input example.
    del files[manifest["saved_input_example_info"].pop("serving_input_path")]
    if any(pin.startswith("lightgbm==") for pin in pins):
        # For this flavor, MLflow's Dockerfile installs OpenMP.
        manifest["flavors"]["lightgbm"] = {}
    return files, yaml.safe_dump({k: v for k, v in manifest.items() if k not in IDENTITY}).encode()


@lru_cache
def _zipped(sources: tuple[Source, ...]) -> bytes:
    """Pack these source files into the bytes of one zip archive."""
    return snapshot.zipped({source.path: source.content for source in sources})
