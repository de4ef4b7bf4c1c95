"""The MLflow experiment that sweeps are logged to."""

import os

from mlflow import MlflowClient
from mlflow.entities import Experiment

from experiments.tracking import names
from experiments.tracking.store import already_there
from rockburst.store.connection import database_file
from rockburst.store.relocation import keep_files_beside

DESCRIPTION = """\
Sweeps of models that grade rockburst risk. Each sweep is a parent run, whose page has its \
leaderboard and says what was promoted and why. Each of its child runs is one model, scored on \
held-out cases.

Lower `rps` (ranked probability score) is better. Compare only runs that have the same tag \
`comparison`, which means the same cases and folds. The tag `rank` is a run's place in the sweep \
that `ranked_in` names, and the tag `champion` marks the run whose model engineers use."""
TAGS = {
    # Without a kind, the UI guesses whether this is an experiment on language models.
    "mlflow.experimentKind": "custom_model_development",
    names.DESCRIPTION: DESCRIPTION,
}


def open_experiment(client: MlflowClient) -> str:
    """Give the id of the experiment that MLFLOW_EXPERIMENT_NAME names. Create it if need be."""
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "rockburst"
    experiment = client.get_experiment_by_name(name)
    if experiment and experiment.lifecycle_stage != "active":
        _free_name(client, experiment)
        experiment = None
    if not experiment:
        with already_there():
            number = client.create_experiment(name, tags=TAGS)
            file = database_file(client.tracking_uri)
            if file:
                keep_files_beside(file, number)
        experiment = client.get_experiment_by_name(name)
        assert experiment
    describe_experiment(client, experiment)
    return experiment.experiment_id


def describe_experiment(client: MlflowClient, experiment: Experiment) -> None:
    """Add the tags that the experiment lacks. What a user wrote there stays."""
    for key in TAGS.keys() - experiment.tags.keys():
        client.set_experiment_tag(experiment.experiment_id, key, TAGS[key])


def _free_name(client: MlflowClient, deleted: Experiment) -> None:
    """Rename a deleted experiment, so that a new one can take its name.

    A deleted experiment keeps its name, and MLflow renames only an active one.
    """
    number = deleted.experiment_id
    client.restore_experiment(number)
    client.rename_experiment(number, f"{deleted.name} (deleted, id {number})")
    client.delete_experiment(number)
