"""Uncertain inputs and a site's log, through each interface, against plain rows through the same.

The cases and the stretches are simulated. The wide task has 16 further inputs, all noise.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import requests

from benchmarks.predicting import DOWNLOAD, INPUTS
from benchmarks.processes import BIN, listening, medians, python, run, served, sweep
from benchmarks.timing import Timing
from rockburst import load_model
from rockburst.cases.simulated import simulated_rows
from rockburst.task.loading import shipped_task

SIZES = ((100, 10), (1000, 100))
"""Stretches ahead, and stretches in the log. The wide task is timed at the larger size alone."""
NOISE = [f"x{number}" for number in range(16)]


def measure(folder: Path) -> Iterator[Timing]:
    for extra in ([], NOISE):
        place, inputs = folder / str(len(extra)), [*INPUTS, *extra]
        place.mkdir()
        _cases(320, 0)[[*inputs, "grade", "site"]].to_csv(place / "cases.csv", index=False)
        recipe = ["learner=ordinal", "fusion=vote_equal", "protocol.repeats=1", "registry.name=m"]
        sweep(place, *recipe, "data=file", "data.path=cases.csv", f"task.extra=[{','.join(extra)}]")
        python(place, "-c", DOWNLOAD, "models:/m@champion", "model")
        with (
            served(place, "model") as url,
            listening(place, "rockburst", "web", "--model", "model") as site,
        ):
            for ahead, logged in SIZES[-1:] if extra else SIZES:
                _write(place, inputs, ahead, logged)
                for name, ask in _interfaces(place, url, site).items():
                    ours, plain = medians(
                        3, partial(ask, "uncertain.csv", "log.csv"), partial(ask, "plain.csv")
                    )
                    work = (
                        f"{name}, {len(inputs)} inputs, {ahead:,} uncertain and {logged} observed"
                    )
                    yield Timing(work, ours, "plain rows", plain)


def _interfaces(place: Path, url: str, site: str) -> dict[str, Callable[..., object]]:
    model = load_model(place / "model")

    def command(output: str, file: str, log: str = "") -> None:
        options = ["--model=model", "--output", output, *(["--observed", log] if log else [])]
        run(place, BIN / "rockburst", "predict", file, *options)

    def frame(file: str, log: str = "") -> pd.DataFrame:
        tables = [pd.read_csv(place / name) for name in (log, file) if name]
        return pd.concat(tables, ignore_index=True).rename(columns={"grade": "observed"})

    def request(*files: str) -> None:
        body = f'{{"dataframe_records": {frame(*files).to_json(orient="records")}}}'
        headers = {"Content-Type": "application/json"}
        requests.post(url, body.encode(), headers=headers, timeout=600).raise_for_status()

    def upload(*files: str) -> None:
        parts = {
            field: (name, (place / name).read_bytes())
            for field, name in zip(("file", "observed"), files, strict=False)
        }
        requests.post(f"{site}/report", files=parts, timeout=600).raise_for_status()

    return {
        "The command": partial(command, "graded.csv"),
        "Its page": partial(command, "page.html"),
        "Python": lambda *files: model.answer(frame(*files)),
        "Served": request,
        "The web page": upload,
    }


def _cases(count: int, seed: int) -> pd.DataFrame:
    noise = np.random.default_rng(seed).normal(size=(count, len(NOISE))).round(2)
    cases = simulated_rows(count, seed).join(pd.DataFrame(noise, columns=NOISE))
    return cases.assign(grade=np.array(shipped_task().grade_names)[cases["grade"]])


def _write(place: Path, inputs: list[str], ahead: int, logged: int) -> None:
    _cases(logged, 1)[[*inputs, "grade"]].to_csv(place / "log.csv", index=False)
    plain = _cases(ahead, 2)[inputs].assign(chainage=50 * np.arange(ahead))
    plain.to_csv(place / "plain.csv", index=False)
    stress, strength = INPUTS[:2]
    uncertain = {
        stress: plain[stress].map(lambda value: f"{value} ± {value / 10:.2f}"),
        strength: plain[strength].map(lambda value: f"{0.9 * value:.1f}-{1.1 * value:.1f}"),
    }
    plain.assign(**uncertain).to_csv(place / "uncertain.csv", index=False)
