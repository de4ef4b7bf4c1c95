"""`python -m experiments.report`: write a sweep's report, and log it to MLflow."""

import argparse
from pathlib import Path

from mlflow.entities import Run

from experiments.command import command, console
from experiments.report import charts
from experiments.report.contents import Report
from experiments.report.export import export, make_folder, report_files
from experiments.report.page import render
from experiments.selection.find_run import find_entry
from experiments.selection.ranking import Entry
from experiments.tracking.artifacts import put_files
from experiments.tracking.lookup import parsed, run_file
from experiments.tracking.record import FILE as RECORD
from experiments.tracking.record import REPORT, Record, completed_sweeps, find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError
from rockburst.tables.writers import output_file


@command
def main() -> None:
    """Write the report that the command line asks for."""
    parser = argparse.ArgumentParser(
        prog="python -m experiments.report", description="Write one HTML report of a sweep."
    )
    parser.add_argument("--sweep", metavar="RUN_ID", help="its parent run (default: the latest)")
    parser.add_argument(
        "--run", help="the run to look at closely, by id or leaderboard name (default: the winner)"
    )
    parser.add_argument("--output", type=Path, default=REPORT, help="default: %(default)s")
    parser.add_argument(
        "--export", type=Path, metavar="DIR", help="also write each figure and table as files"
    )
    parser.add_argument(
        "--full", action="store_true", help="draw the learning curve even if it takes many fits"
    )
    options = parser.parse_args()
    if options.output.suffix.lower() != ".html":
        parser.error("--output must end in .html")

    store = Store.open()
    chosen = None if options.run is None else find_entry(store, options.run, options.sweep)
    parent, record = (
        _sweep_of(store, chosen, options.sweep) if chosen else find_sweep(store, options.sweep)
    )
    if options.export:
        make_folder(options.export)
    with charts.style():
        with output_file(options.output) as file:
            report = Report.of(store, parent, record, chosen, options.full)
            page = render(report)
            file.write(page)
        console.print(f"Wrote {options.output}.", soft_wrap=True)
        if options.export:
            console.print(*export(report_files(report), options.export), sep="\n", soft_wrap=True)
    owner = (chosen.run if chosen else parent).info
    put_files(store, owner, {REPORT: page})
    console.print(f"Logged the report to run {owner.run_id}, {owner.run_name}.", soft_wrap=True)


def _sweep_of(store: Store, entry: Entry, sweep: str | None) -> tuple[Run, Record]:
    """Find the given sweep, or else the latest that holds this run, which several may share.

    A model made elsewhere belongs to every sweep on its folds.
    """
    run = entry.run
    if not run_file(store, run, "sites.json"):
        raise UserError(f"The files of {entry.name} are gone. Repeat its sweep.")
    for parent in [find_sweep(store, sweep)[0]] if sweep else completed_sweeps(store):
        stored = parsed(run_file(store, parent, RECORD))
        if not stored:
            continue
        on_its_folds = run.data.tags["comparison"] in stored["comparisons"]
        if run.info.run_id in stored["runs"] or (on_its_folds and entry.made_elsewhere):
            return parent, Record(**stored)
    if sweep:
        raise UserError(f"{entry.name} is not a run of sweep {sweep}.")
    notice = "No completed sweep holds this run, so it is shown alone."
    return run, Record(
        [], None, {}, [notice], [each.info.run_id for each in entry.runs], command=""
    )


if __name__ == "__main__":
    main()
