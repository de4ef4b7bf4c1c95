"""`python -m experiments.run [-m] KEY=VALUE…`: one run, or a sweep.

Imports wait until they are needed. So `--help` and a slip are answered at once, and the workers
start while this process is still importing MLflow.
"""

import signal
import sys
from typing import TYPE_CHECKING

from experiments.command import command
from experiments.config.arguments import parse_arguments

if TYPE_CHECKING:
    from experiments.config.grid import Grid
    from experiments.tracking.record import Record


@command
def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    line = parse_arguments(sys.argv[1:])
    if line.cfg or line.info:
        from experiments.config.showing import show

        show(line)
    else:
        from experiments.config.grid import read_grid

        run_grid(read_grid(sys.argv[1:]))


def run_grid(grid: "Grid") -> "Record":
    """Check the classes that the grid names, then fit, log and promote."""
    from experiments.config.classes import check_classes
    from experiments.execution.schedule import prepare

    check_classes(grid.points)
    if not grid.cluster:
        prepare(grid.points)

    from experiments.execution.runner import sweep

    return sweep(grid, grid.cluster)


if __name__ == "__main__":
    main()
