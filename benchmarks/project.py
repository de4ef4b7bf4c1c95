"""A large project with its log: against the plain example, and against a tenth of itself.

The project is simulated: twin tubes under a rolling surface, with a log that is mostly quiet.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import requests

from benchmarks.processes import BIN, ROOT, listening, medians, run, sweep
from benchmarks.timing import Timing
from rockburst.cases.simulated import simulated_rows

STRETCHES, SPECIMENS, ROUNDS = 2_000, 500, 5_000
UNITS, STRETCH_METRES, ROUND_METRES = 50, 25, 3
EXAMPLE, SUPPORT = ROOT / "examples" / "tunnel.csv", ROOT / "examples" / "support.csv"
SINCE = "2024-02-01"


def measure(folder: Path) -> Iterator[Timing]:
    """Time each command from its start to its end, and each upload to a running web page."""
    sweep(folder, "experiment=best", "protocol.repeats=1")
    write_project(folder / "large", 1)
    write_project(folder / "small", 10)
    command = partial(run, folder, BIN / "rockburst")
    project = "predict {size}/project.xlsx --observed {size}/log.csv"
    ours, plain = medians(
        3,
        partial(command, *project.format(size="large").split(), "--output=page.html"),
        partial(command, "predict", EXAMPLE, "--output=page.html"),
    )
    work = f"{STRETCHES:,} stretches, {SPECIMENS} specimens and a log of {ROUNDS:,} rounds"
    yield Timing(work, ours, "the example's page", plain)

    (folder / "support.csv").write_bytes(SUPPORT.read_bytes())
    weekly = f"{project} --support support.csv --since {SINCE} --language zh"
    for work, line in {
        "Its weekly page, priced and in Chinese": f"{weekly} --output page.html",
        "Its weekly workbook": f"{weekly} --output book.xlsx",
        f"rockburst score on {STRETCHES:,} cases": "score {size}/cases.csv",
    }.items():
        large, small = (command(*line.format(size=size).split()) for size in ("large", "small"))
        memory = f"Memory: {large.peak_gb:.2f} GB and {small.peak_gb:.2f} GB."
        yield Timing(work, large.seconds, "a tenth of the size", small.seconds, memory)
    with listening(folder, "rockburst", "web") as site:
        uploads = [partial(_upload, site, folder / size) for size in ("large", "small")]
        ours, tenth = medians(3, *uploads)
    yield Timing("Its weekly page on the web", ours, "a tenth of the size", tenth)


def _upload(site: str, folder: Path) -> None:
    """Ask the web page for the weekly page of the project in this folder."""
    paths = {"file": folder / "project.xlsx", "observed": folder / "log.csv", "support": SUPPORT}
    files = {field: (path.name, path.read_bytes()) for field, path in paths.items()}
    url = f"{site}/report?language=zh"
    requests.post(url, {"since": SINCE}, files=files, timeout=600).raise_for_status()


def write_project(folder: Path, divisor: int) -> None:
    """Write `project.xlsx`, `log.csv` and graded `cases.csv`, at the full size over `divisor`."""
    stretches, tests, rounds, units = (n // divisor for n in (STRETCHES, SPECIMENS, ROUNDS, UNITS))
    folder.mkdir()
    simulated_rows(stretches, 1).to_csv(folder / "cases.csv", index=False)
    random = np.random.default_rng(0)
    tube, step = np.divmod(np.arange(stretches), stretches // 2)
    profile = {
        "Tube": np.where(tube, "Right", "Left"),
        "From": step * STRETCH_METRES,
        "To": (step + 1) * STRETCH_METRES,
        "Cover at start": (900 - 800 * np.cos(step / 60)).round(),
        "Cover at end": (900 - 800 * np.cos((step + 1) / 60)).round(),
        "Rock unit": [f"Unit {number}" for number in step * units // (stretches // 2)],
        "Azimuth": 70,
    }
    unit = np.arange(tests) % units
    strength = random.uniform(80, 190, units)[unit] * random.lognormal(0, 0.12, tests)
    specimens = {
        "Rock unit": [f"Unit {number}" for number in unit],
        "UCS": strength.round(),
        "BTS": (strength / random.uniform(14, 20, tests)).round(1),
        "Wet": (strength / random.uniform(28, 40, tests)).round(1),
    }
    z = np.arange(200, 1500, 100)
    stresses = {"Depth": z, "SH": 4 + z / 32, "Sh": 2 + z / 50, "Sv": z / 37, "SH azimuth": 40}
    with pd.ExcelWriter(folder / "project.xlsx") as book:
        for name, columns in {"Profile": profile, "Lab": specimens, "Stress": stresses}.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)

    tube, step = np.divmod(np.arange(rounds), rounds // 2)
    log = {
        "Tube": np.where(tube, "Right", "Left"),
        "Date": np.datetime64("2024-01-01") + (step // 3).astype("timedelta64[D]"),
        "From": step * ROUND_METRES,
        "To": (step + 1) * ROUND_METRES,
        "Grade": random.choice(["none", "light", "moderate"], rounds, p=[0.9, 0.08, 0.02]),
    }
    pd.DataFrame(log).to_csv(folder / "log.csv", index=False)
