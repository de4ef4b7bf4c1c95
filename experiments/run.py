"""`python -m experiments.run [-m] KEY=VALUE…`: one run, or a sweep.

Imports wait until they are needed. So `--help` and a slip are answered at once, and the workers
start fitting before MLflow is imported.
"""

import signal
import sys
from contextlib import closing
from typing import TYPE_CHECKING

from experiments.command import command
from experiments.config.arguments import parse_arguments

if TYPE_CHECKING:
    from experiments.config.grid import Grid
    from experiments.tracking.record import Record


@command
def main() -> None:
    """Run the sweep that the command line describes, or only print its config."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    line = parse_arguments(sys.argv[1:])
    if line.cfg or line.info:
        from experiments.config.showing import show

        show(line)
    else:
        from experiments.config.grid import read_grid

        run_grid(read_grid(sys.argv[1:]), may_fork=True)


def run_grid(grid: Grid, may_fork: bool = False) -> Record:
    """Check the classes, start the workers, and only then import what logs and promotes."""
    from experiments.compute.head_start import HeadStart
    from experiments.config.classes import check_classes

    check_classes(grid.points)
    with closing(HeadStart(grid, may_fork)) as head_start:
        from experiments.sweeping import sweep

        return sweep(grid, head_start)


if __name__ == "__main__":
    main()
