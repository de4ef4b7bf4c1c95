"""`python -m experiments.report`: write the report, and log it to the sweep's parent run."""

import argparse
from pathlib import Path

from experiments.command import command, console
from experiments.report.findings import Findings
from experiments.report.page import render
from experiments.tracking.artifacts import Uploader
from experiments.tracking.record import find_sweep
from experiments.tracking.store import Store
from rockburst.files import atomic

FILE = "report.html"


@command
def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.report", description="Write one HTML report of a sweep."
    )
    parser.add_argument("--sweep", metavar="RUN_ID", help="its parent run (default: the latest)")
    parser.add_argument("--output", type=Path, default=FILE, help="default: %(default)s")
    options = parser.parse_args()
    if options.output.suffix.lower() != ".html":
        parser.error("--output must end in .html")

    store = Store.open()
    parent, record = find_sweep(store, options.sweep)
    with atomic(options.output) as file:
        page = render(parent, record, Findings.of(store, record)).encode()
        file.write(page)
    console.print(f"Wrote {options.output}.")
    Uploader().put(parent.info.artifact_uri, {FILE: page})
    console.print(f"Logged it to run {parent.info.run_id}, {parent.info.run_name}.")


if __name__ == "__main__":
    main()
