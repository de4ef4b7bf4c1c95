"""Saved views of the UI's table of runs, which by default shows no scores."""

import json

from mlflow.utils.time import get_current_time_millis

from experiments.selection.ranking import Board
from experiments.standings import caption
from experiments.tracking.store import Store

SCORES = ("rps", "accuracy", "plan_covers", "plan_over_by_two")


def save_view(store: Store, experiment: str, board: Board) -> None:
    """Save the view that `links.table_page` opens: the runs on this board's folds, best first."""
    comparison = board.entries[0].run.data.tags["comparison"]
    state = {
        "searchFilter": f"tags.comparison = '{comparison}'",
        "orderByKey": "metrics.`rps`",
        "orderByAsc": True,
        "selectedColumns": [
            *(f"metrics.`{name}`" for name in SCORES),
            *(f"tags.`{name}`" for name in ("rank", "champion")),
        ],
    }
    view = {
        "name": caption(board),
        "createdAt": get_current_time_millis(),
        "state": json.dumps(state),
    }
    key = f"mlflow.sharedViewState.{comparison}"
    store.client.set_experiment_tag(experiment, key, json.dumps(view))
