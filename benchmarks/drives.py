"""Simulated drives, walked forward: does the plan for the next 50 m cover its worst burst?

Each drive passes through rock units whose inputs are those of training cases. Its site is harder or
milder than the model expects, most of its rounds are quiet, and its bursts come in clusters. The
simulation knows nothing of the 50 m lengths into which a log is divided.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit, ndtr

from rockburst.model.caution import chance_above
from rockburst.model.fitted import Model
from rockburst.site.forecast import Forecast
from rockburst.site.log import Design, Entries
from rockburst.site.reaches import Alignment
from rockburst.tables.stretches import Locations
from rockburst.task.measurements import Measurements

ROUND, UNIT_ROUNDS, NEXT_ROUNDS = 2.5, 130, 20
CLUSTER = 25.0
"""The metres over which the correlation of neighbouring rounds falls to 1/e."""
CLUSTERED = 0.7
"""The share of a round's variance that it has in common with its neighbours."""
CHANCES = 10
"""The rounds of 50 m burst about as often as this many independent ones would."""
BETWEEN_SITES, BETWEEN_UNITS = 1.2, 0.7
"""Standard deviations of the true log-odds about the model's."""


@dataclass(frozen=True, eq=False)
class Drive:
    """A simulated drive: a design table with a row for each rock unit, and each round's grade."""

    design: Design
    grades: np.ndarray

    def log(self, rounds: int) -> Entries:
        """Log the first rounds by chainage and grade alone."""
        spans = ROUND * (np.arange(rounds)[:, None] + [0.0, 1.0])
        blank = np.full((rounds, self.design.measured.values.shape[1]), np.nan)
        locations = Locations.of(rounds, spans=spans)
        return Entries.of(Measurements.exact(blank), locations, self.grades[:rounds] * 1.0)


def simulated_drive(model: Model, units: int, seed: int) -> Drive:
    """Draw a drive through some rock units."""
    random, cases = np.random.default_rng(seed), model.training.inputs
    rocks = Measurements.exact(cases[random.integers(len(cases), size=units)])
    odds = logit(chance_above(model.probabilities(rocks))[:, :-1].clip(1e-3, 1 - 1e-3))
    odds += BETWEEN_SITES * random.normal() + BETWEEN_UNITS * random.normal(size=(units, 1))
    by_round = (1 - expit(-odds) ** (1 / CHANCES)).repeat(UNIT_ROUNDS, axis=0)

    memory, noise = np.exp(-ROUND / CLUSTER), random.normal(size=(2, len(by_round)))
    slow = lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise[0])
    luck = ndtr(np.sqrt(CLUSTERED) * slow + np.sqrt(1 - CLUSTERED) * noise[1])
    spans = ROUND * UNIT_ROUNDS * (np.arange(units)[:, None] + [0.0, 1.0])
    alignment = Alignment(Locations.of(units, spans=spans))
    design = Design(rocks, alignment, np.ones(units, bool), np.full(units, np.nan))
    return Drive(design, np.sum(luck[:, None] < by_round, axis=1))


def walk_forward(model: Model, drive: Drive) -> pd.DataFrame:
    """Plan each next 50 m with the log so far and without it, and record what then happened."""
    steps, unlearned = [], Forecast(model, drive.design).plans
    # The first step is not a whole 50 m, so that the face never stands at the end of a case.
    for face in range(7, len(drive.grades) - NEXT_ROUNDS, NEXT_ROUNDS):
        rounds = np.arange(face, face + NEXT_ROUNDS)
        learned = Forecast(model, drive.design, drive.log(face)).plans
        for name, plans in {"with the log": learned, "without": unlearned}.items():
            own, worst = plans[rounds // UNIT_ROUNDS], drive.grades[rounds].max()
            covers = (own >= drive.grades[rounds]).all()
            steps.append(
                {"plan": name, "covers": covers, "two too high": own.max() >= worst + 2}
                | {"strong covered": covers if worst == len(model.task.grades) - 1 else np.nan}
            )
    return pd.DataFrame(steps).astype({"strong covered": float})


def forward_scores(model: Model, drives: int, risks: tuple[float, ...]) -> pd.DataFrame:
    """Score the plans for the next 50 m at each risk, over drives of six rock units."""
    simulated = [simulated_drive(model, 6, seed) for seed in range(drives)]
    steps = pd.concat(
        walk_forward(model.at_risk(risk), drive).assign(risk=risk, drive=number)
        for risk in risks
        for number, drive in enumerate(simulated)
    )
    by_drive = steps.groupby(["risk", "plan", "drive"])["covers"].mean()
    scores = steps.drop(columns="drive").groupby(["risk", "plan"]).mean()
    quiet = np.mean([drive.grades == 0 for drive in simulated])
    return scores.assign(
        **{"worst drive": by_drive.groupby(["risk", "plan"]).min(), "quiet rounds": quiet}
    )
