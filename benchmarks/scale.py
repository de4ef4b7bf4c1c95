"""How a sweep grows with its points and with its cases, which are simulated."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.floor import floor
from benchmarks.processes import python, sweep
from benchmarks.timing import Timing

SIMULATED = ["data=simulated", "protocol.repeats=1"]


def points(folder: Path) -> Iterator[Timing]:
    seconds = {}
    for count in (200, 2000):
        values = ",".join(f"{step / count:g}" for step in range(1, count + 1))
        grid = ("learner=nb", f"learner.nb.params.var_smoothing={values}")
        seconds[count] = sweep(store := folder / str(count), *SIMULATED, *grid).seconds / count
    board, report = (python(store, "-m", f"experiments.{m}") for m in ("leaderboard", "report"))
    usable = f"Leaderboard {board.seconds:.1f} s, report {report.seconds:.1f} s."
    yield Timing("One point of 2,000", seconds[2000], "one of 200", seconds[200], usable)


def cases(folder: Path) -> Iterator[Timing]:
    for rows in (3_200, 32_000):
        grid = ["learner=rf,lightgbm,ordinal", "fusion=vote_equal", f"data.rows={rows}"]
        done, least = sweep(folder / str(rows), *SIMULATED, *grid), floor([*SIMULATED, *grid])
        memory = f"Largest process: {done.peak_gb:.2f} GB."
        yield Timing(f"{rows:,} cases", done.seconds, "its floor", least, memory)
