"""The page of a large project with its log, against the page of the plain example.

The project is simulated: twin tubes under a rolling surface, with a log that is mostly quiet.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.processes import BIN, medians, run, sweep
from benchmarks.timing import Timing

STRETCHES, SPECIMENS, ROUNDS = 2_000, 500, 5_000
UNITS, STRETCH_METRES, ROUND_METRES = 50, 25, 3
EXAMPLE = Path(__file__).parents[1] / "examples" / "tunnel.csv"


def measure(folder: Path) -> Iterator[Timing]:
    """Time `rockburst predict` from its start to the written page."""
    sweep(folder, "experiment=best", "protocol.repeats=1")
    write_project(folder)
    page = partial(run, folder, BIN / "rockburst", "predict", "--output", "page.html")
    ours, plain = medians(
        3, partial(page, "project.xlsx", "--observed", "log.csv"), partial(page, EXAMPLE)
    )
    work = f"{STRETCHES:,} stretches, {SPECIMENS} specimens and a log of {ROUNDS:,} rounds"
    yield Timing(work, ours, "the example's page", plain)


def write_project(folder: Path) -> None:
    """Write `project.xlsx`, with its three sheets, and `log.csv`."""
    random = np.random.default_rng(0)
    tube, step = np.divmod(np.arange(STRETCHES), STRETCHES // 2)
    profile = {
        "Tube": np.where(tube, "Right", "Left"),
        "From": step * STRETCH_METRES,
        "To": (step + 1) * STRETCH_METRES,
        "Cover at start": (900 - 800 * np.cos(step / 60)).round(),
        "Cover at end": (900 - 800 * np.cos((step + 1) / 60)).round(),
        "Rock unit": [f"Unit {number}" for number in step * UNITS // (STRETCHES // 2)],
        "Azimuth": 70,
    }
    unit = np.arange(SPECIMENS) % UNITS
    strength = random.uniform(80, 190, UNITS)[unit] * random.lognormal(0, 0.12, SPECIMENS)
    specimens = {
        "Rock unit": [f"Unit {number}" for number in unit],
        "UCS": strength.round(),
        "BTS": (strength / random.uniform(14, 20, SPECIMENS)).round(1),
        "Wet": (strength / random.uniform(28, 40, SPECIMENS)).round(1),
    }
    z = np.arange(200, 1500, 100)
    stresses = {"Depth": z, "SH": 4 + z / 32, "Sh": 2 + z / 50, "Sv": z / 37, "SH azimuth": 40}
    with pd.ExcelWriter(folder / "project.xlsx") as book:
        for name, columns in {"Profile": profile, "Lab": specimens, "Stress": stresses}.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)

    tube, step = np.divmod(np.arange(ROUNDS), ROUNDS // 2)
    log = {
        "Tube": np.where(tube, "Right", "Left"),
        "Date": np.datetime64("2024-01-01") + step // 3,
        "From": step * ROUND_METRES,
        "To": (step + 1) * ROUND_METRES,
        "Grade": random.choice(["none", "light", "moderate"], ROUNDS, p=[0.9, 0.08, 0.02]),
    }
    pd.DataFrame(log).to_csv(folder / "log.csv", index=False)
