"""`scoring.py NAME [OPTION…]`: run `mlflow models serve` for whichever version is the champion."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.artifacts import download_artifacts

from experiments.command import command
from experiments.selection.aliases import Registered
from experiments.tracking.store import Store
from rockburst.errors import UserError
from rockburst.store.connection import explained
from rockburst.store.migration import use_installed_loader

POLL_SECONDS = 2


@command
def main() -> None:
    """Serve each champion in turn, and nothing while there is none."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    name, *options = sys.argv[1:]
    model = Registered(Store.open(), name)
    while True:
        print(f"Waiting for a champion of {name}.", flush=True)
        while not (version := model.aliases().get("champion")):
            time.sleep(POLL_SECONDS)
        print(f"Serving {name} version {version}.", flush=True)
        with TemporaryDirectory() as folder:
            copy = download_artifacts(f"models:/{name}/{version}", dst_path=folder)
            use_installed_loader(Path(copy))
            serve = ["mlflow", "models", "serve", "--env-manager=local", "-m", copy, *options]
            _run_while_champion(serve, model, version)


def _run_while_champion(serve: list[str], model: Registered, version: str) -> None:
    """Run the server's command, and end it as soon as this version is no longer the champion."""
    with subprocess.Popen(serve) as server:
        try:
            while not _is_withdrawn(model, version):
                if server.poll() is not None:
                    raise UserError(f"The server ended with exit code {server.returncode}.")
                time.sleep(POLL_SECONDS)
        finally:
            server.terminate()


def _is_withdrawn(model: Registered, version: str) -> bool:
    """Say whether the registry names another champion, or none. An outage withdraws nothing."""
    with suppress(UserError), explained():
        return model.aliases().get("champion") != version
    return False


if __name__ == "__main__":
    main()
