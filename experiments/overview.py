"""What MLflow's UI shows of a sweep that has ended: its page, its table, ranks and pictures."""

import json

import pandas as pd
from mlflow.entities import Metric, Run

from experiments.config.datasets import SIMULATED
from experiments.config.point import MODEL_AXES
from experiments.selection import standings
from experiments.selection.decision import Decision, Holder
from experiments.selection.ranking import Board
from experiments.tracking import links, names
from experiments.tracking.artifacts import has_files, put_files
from experiments.tracking.markdown import code, link, table, text
from experiments.tracking.record import FILE, REPORT, RERUN, Record
from experiments.tracking.runs import PARENT
from experiments.tracking.store import Store, now, table_file
from rockburst.model.caveats import caveats

LEADERBOARD = "leaderboard.json"
PICTURES = "pictures.svg"
BOARDS_SHOWN = 6
SCORE_COLUMNS = ("rps", "accuracy", "plan_covers", "plan_over_by_two")
WARNING_COLUMNS = ("rps", "hits", "misses", "false_alarms")
RULE = (
    "Models are ranked by their RPS on held-out cases, averaged over seeds, among those that share "
    "cases and folds. The best that meets the conditions of promotion is the challenger, and it "
    "must beat the champion by more than noise."
)


def publish(store: Store, parent: Run, record: Record, boards: list[Board]) -> None:
    """Write the sweep's page, its table of runs, their ranks and the winner's pictures."""
    _tag_ranks(store, parent, boards)
    _draw_winners(store, record, boards)
    for board in boards[:BOARDS_SHOWN]:
        _save_view(store, parent.info.experiment_id, board)
    tags = {names.DESCRIPTION: _Page(store, parent, record, boards).markdown()}
    if boards:
        whole = pd.concat(board.table for board in boards)
        put_files(store, parent.info, {LEADERBOARD: table_file(whole)})
        tags[names.TABLES] = json.dumps([{"path": LEADERBOARD, "type": "table"}])
    changed = _metrics(record, boards).items() - parent.data.metrics.items()
    metrics = [Metric(name, value, now(), 0) for name, value in changed]
    store.client.log_batch(parent.info.run_id, metrics, tags=names.tags(tags))


def _tag_ranks(store: Store, parent: Run, boards: list[Board]) -> None:
    """Tag the sweep's runs with their places on the leaderboard.

    A run that is reused from another sweep keeps its rank there, where the UI lists it.
    """
    changes = []
    for board in boards:
        for rank, entry in enumerate(board.entries, start=1):
            wanted = names.tag_values({"rank": rank, "ranked_in": parent.info.run_name})
            for run in entry.runs:
                tags = run.data.tags
                listed_here = "rank" not in tags or tags.get(PARENT) == parent.info.run_id
                if listed_here and not wanted.items() <= tags.items():
                    changes.append((run.info.run_id, names.tags(wanted)))
    store.map(lambda change: store.client.log_batch(change[0], tags=change[1]), changes)


def _draw_winners(store: Store, record: Record, boards: list[Board]) -> None:
    """Give the run of each challenger its pictures, unless it has them already."""
    winners = {each["challenger"]["run_id"] for each in record.decisions if each["challenger"]}
    for run in (entry.run for board in boards for entry in board.entries):
        if run.info.run_id in winners and not has_files(run.info.artifact_uri, [PICTURES]):
            # Importing Matplotlib takes as long as drawing, so a repeated sweep does neither.
            from experiments.report.pictures import one_figure

            put_files(store, run.info, {PICTURES: one_figure(store, run)})


def _save_view(store: Store, experiment: str, board: Board) -> None:
    """Save the table that `links.table_page` opens. The UI's own shows no scores."""
    tags = board.entries[0].run.data.tags
    scores = WARNING_COLUMNS if tags.get("grades") == "2" else SCORE_COLUMNS
    state = {
        "searchFilter": f"tags.comparison = '{tags['comparison']}'",
        "orderByKey": "metrics.`rps`",
        "orderByAsc": True,
        "selectedColumns": [
            *(f"metrics.`{name}`" for name in scores),
            *(f"params.`{axis}`" for axis in MODEL_AXES),
            *(f"tags.`{name}`" for name in ("rank", "ranked_in", "champion")),
        ],
    }
    view = {"name": standings.caption(board), "createdAt": now(), "state": json.dumps(state)}
    key = f"mlflow.sharedViewState.{tags['comparison']}"
    store.client.set_experiment_tag(experiment, key, json.dumps(view))


def _metrics(record: Record, boards: list[Board]) -> dict[str, float]:
    """Give the metrics of the sweep's own run: its counts of runs and its best scores.

    They are named unlike a child run's, so that a search for the best `rps` finds no parent.
    """
    counts = {"finished": record.runs, "skipped": record.skipped, "failed": record.failed}
    metrics = {f"runs_{name}": float(len(runs)) for name, runs in counts.items()}
    if boards:
        best = boards[0].entries[0]
        prefix = "leaky_best" if best.run.data.tags["leaky"] == "true" else "best"
        metrics |= {f"{prefix}_{name}": best.mean(name) for name in ("rps", "accuracy", "qwk")}
    return metrics


class _Page:
    """The parent's description."""

    def __init__(self, store: Store, parent: Run, record: Record, boards: list[Board]) -> None:
        self.record, self.boards, self.experiment = record, boards, parent.info.experiment_id
        self.store, self.parent_id = store, parent.info.run_id
        self.decisions = list(map(Decision.from_dict, record.decisions))

    def markdown(self) -> str:
        """Join as many sections as fit in a tag, most important first, and say how to rerun it."""
        leaders = [board.entries[0].run for board in self.boards]
        warnings = [each.warning for each in caveats(leaders[0].data.params)] if leaders else []
        notices = [notice for notice in self.record.notices if notice != SIMULATED]
        sections = [
            *(f"**{text(warning)}**" for warning in warnings),
            *map(self._decision, self.decisions),
            *([self._report()] if self.boards else []),
            *map(text, notices[:3]),
            *map(text, standings.left_out(self.record, 3)),
            *([f"### Leaderboard\n\n{RULE}"] if self.boards else []),
        ]
        top = max(standings.TOP // max(len(self.boards), 1), 3)
        sections += [self._board(board, top) for board in self.boards[:BOARDS_SHOWN]]
        page, ending = "", self._rerun()
        for section in sections:
            if len(page) + len(section) + len(ending) + 2 <= names.MAX_TAG_LENGTH:
                page += f"{section}\n\n"
        return page + ending

    def _decision(self, decision: Decision) -> str:
        """Write in Markdown which models are champion and challenger after the sweep, and why."""
        holders = {"Champion": decision.champion, "Challenger": decision.challenger}
        if decision.challenger == decision.champion:
            del holders["Challenger"]
        lines = [
            f"**{role} after this sweep:** {self._holder(decision.name, holder)}"
            for role, holder in holders.items()
            if holder and decision.name
        ]
        return "\n\n".join([*lines, "\n".join(f"- {text(line)}" for line in decision.lines())])

    def _report(self) -> str:
        """Write a link to the sweep's report, with the command that creates it."""
        report = link(REPORT, links.file_page(self.experiment, self.parent_id, REPORT))
        command = f"python -m experiments.report --sweep {self.parent_id}"
        return f"**The report** is {report}, once `{command}` has written it."

    def _holder(self, name: str, holder: Holder) -> str:
        """Write links to the run and the registered version of a champion or challenger."""
        version = link(f"{name} version {holder.version}", links.version_page(name, holder.version))
        return f"{self._run(holder.model, holder.run_id)}, registered as {version}"

    def _board(self, board: Board, top: int) -> str:
        """Write a leaderboard's top rows in Markdown, with links to its runs and its notes."""
        cells = standings.rows(board, top)
        ids = [entry.run.info.run_id for entry in board.entries[:top]]
        models = list(map(self._run, cells[standings.NAME], ids, strict=True))
        cells = cells.assign(**{standings.NAME: models}, promotion=list(map(self._outcome, ids)))
        comparison = board.entries[0].run.data.tags["comparison"]
        everything = link(
            "Compare all runs on these folds", links.table_page(self.experiment, comparison)
        )
        notes = " ".join([*standings.footnotes(board), *standings.plan_notes(self.store, board)])
        heading = f"**{text(standings.caption(board))}.** {everything}"
        return "\n\n".join([heading, table(cells), text(notes)])

    def _outcome(self, run_id: str) -> str:
        """Label a run as champion, challenger or passed over, or give an empty text."""
        for decision in self.decisions:
            if decision.champion and decision.champion.run_id == run_id:
                return "**champion**"
            if decision.challenger and decision.challenger.run_id == run_id:
                return "challenger"
            if any(each.run_id == run_id for each in decision.passed_over):
                return "passed over"
        return ""

    def _run(self, label: str, run_id: str) -> str:
        """Make a Markdown link to a run's page in MLflow, with a long label shortened."""
        return link(names.shorten(label, 100), links.run_page(self.experiment, run_id))

    def _rerun(self) -> str:
        """Write the closing section, with the command that runs the sweep again."""
        where = f" in a copy of the folder `{RERUN}`" if self.record.files else ""
        return (
            f"### To rerun it\n\nUnder Artifacts, `{LEADERBOARD}` ranks every model, and `{FILE}` "
            f"has the versions and what was skipped. Run this{where}:\n\n"
            + code(names.shorten(self.record.command or "", 1000))
        )
