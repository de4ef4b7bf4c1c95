"""`scoring.py NAME [OPTION…]`: wait for a champion, then become `mlflow models serve`."""

import os
import sys
import time
from pathlib import Path
from tempfile import mkdtemp

from mlflow.artifacts import download_artifacts

from experiments.command import command
from experiments.selection.aliases import Registered
from experiments.tracking.store import Store
from rockburst.store.migration import use_installed_loader

POLL_SECONDS = 2


@command
def main() -> None:
    """Wait for a champion, and replace this process with its server."""
    name, *options = sys.argv[1:]
    model = Registered(Store.open(), name)
    print(f"Waiting for a champion of {name}.", flush=True)
    version = model.aliases().get("champion")
    while not version:
        time.sleep(POLL_SECONDS)
        version = model.aliases().get("champion")
    print(f"Serving {name} version {version}.", flush=True)
    copy = download_artifacts(f"models:/{name}/{version}", dst_path=mkdtemp())
    use_installed_loader(Path(copy))
    os.execvp("mlflow", ["mlflow", "models", "serve", "--env-manager=local", "-m", copy, *options])


if __name__ == "__main__":
    main()
