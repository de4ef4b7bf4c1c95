"""The folder of an MLflow model: signature, example, pinned requirements, code and our files."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
import yaml

import rockburst
from experiments.tracking.artifacts import Files, read_files
from rockburst import serving


def package(files: Files, requirements: list[str], run_id: str, model_id: str) -> Files:
    shell, manifest = _shell(tuple(requirements))
    identity = {
        "run_id": run_id,
        "model_id": model_id,
        "model_uuid": model_id,
        "model_size_bytes": sum(map(len, files.values())),
    }
    return {
        **shell,
        **{f"data/model/{name}": content for name, content in files.items()},
        "MLmodel": manifest + yaml.safe_dump(identity).encode(),
    }


@cache
def _shell(requirements: tuple[str, ...]) -> tuple[Files, bytes]:
    """What MLflow saves for every model alike, and the part of MLmodel that they all share."""
    with TemporaryDirectory() as temporary:
        data, saved = Path(temporary, "model"), Path(temporary, "saved")
        data.mkdir()
        mlflow.pyfunc.save_model(
            str(saved),
            loader_module=serving.__name__,
            data_path=str(data),
            code_paths=list(rockburst.__path__),
            signature=serving.SIGNATURE,
            input_example=serving.EXAMPLE,
            pip_requirements=list(requirements),
        )
        files = {name: file for name, file in read_files(saved).items() if ".pyc" not in name}
    manifest = yaml.safe_load(files.pop("MLmodel"))
    for key in ("run_id", "model_id", "model_uuid", "model_size_bytes"):
        manifest.pop(key, None)
    return files, yaml.safe_dump(manifest).encode()
