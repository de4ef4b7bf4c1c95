"""`python -m experiments.run [-m] KEY=VALUE…`: one run, or a sweep."""

import os
import re
import signal
import sys

import hydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig

from experiments.command import command
from experiments.config.options import register_stacks, unknown_choice
from rockburst.errors import UserError

CHOOSES_POINTS = re.compile(r"(experiment|sampler|learner|fusion|features|tuning)=|[^=]+=[^\[{]*,")


@hydra.main(config_path="../conf", config_name="config", version_base="1.3")
def job(config: DictConfig) -> None:
    """What a launcher runs: one batch of the sweeper's work."""
    from experiments.execution.cluster import run_batch

    run_batch(config.cluster.batch, config.workers)


@command
def main() -> None:
    arguments = sys.argv[1:]
    if {"-m", "--multirun"} & set(arguments) and not any(map(CHOOSES_POINTS.match, arguments)):
        sys.argv.append("experiment=quickstart")
    # Hydra's parser wants its flags on one side of the overrides, and `-m` is its default here.
    sys.argv = [argument for argument in sys.argv if argument not in ("-m", "--multirun")]
    register_stacks(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach this function
    try:
        job()
    except MissingConfigException as error:
        group, _, choice = str(error.missing_cfg_file).rpartition("/")
        raise unknown_choice(group, choice, list(error.options or [])) from error
    except HydraException as error:
        raise UserError(f"{str(error).splitlines()[0]} `--help` lists the options.") from error


if __name__ == "__main__":
    main()
