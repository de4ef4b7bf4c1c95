"""Answers for a data frame, as the Python classifier and the served model give them.

Rows with a grade in the column `observed` are the site's log. They are matched to the other rows by
drive and chainage, exactly as a log in a file is.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.model.fitted import Model
from rockburst.site.forecast import Forecast
from rockburst.site.log import Design, Entries
from rockburst.site.reaches import Alignment, overlap_problems
from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.headers import HeaderLexicon
from rockburst.tables.columns.labels import place_labels
from rockburst.tables.columns.vocabulary import LOCATING, quantities_of
from rockburst.tables.stretches import Locations, locate
from rockburst.task.definition import Task
from rockburst.task.matching import match_columns
from rockburst.task.measurements import Measurements
from rockburst.task.questions import Question
from rockburst.task.remarks import listing
from rockburst.task.spelling import key
from rockburst.task.validation import measure, observed_grades

OBSERVED = "observed"
"""The column of a data frame or a request that holds the grades of excavated stretches."""
SITE_COLUMNS = (OBSERVED, "chainage", "chainage_to", *(each.name for each in LOCATING))
"""The columns that a request may have beside the inputs."""


def answer_frame(
    model: Model, frame: pd.DataFrame, scale: str | None = None, log: Entries | None = None
) -> pd.DataFrame:
    """Give the model's answer for each row, in the light of the site's log if there is one.

    With a log, the answer also has `drive` and `length_ahead` where the rows give them.

    Args:
        model: The model, at the risk that is wanted.
        frame: The rows. Those with a grade in the column `observed` are the log.
        scale: How those grades count if they are numerals, as `--grades` says it.
        log: A log from `frame_entries`, which is used if the frame holds none.

    Raises:
        UserError: Some rows are wrong. It lists them.
    """
    grades = _observed(frame, model.task, scale)
    logged = ~np.isnan(grades)
    if not logged.any() and not log:
        return model.predict(frame)
    measured = measure(model.task.requiring([]), frame)
    alignment = Alignment(_locations(model.task, frame))
    numbers, unjudged = np.arange(len(frame)) + 1, np.full(len(frame), np.nan)
    overlaps = overlap_problems(alignment.overlaps(~logged), numbers)
    if overlaps.any():
        raise UserError(f"Some rows cannot be graded:\n{listing(numbers, overlaps)}")
    if logged.any():
        log = Entries.of(measured, alignment.locations, grades, np.arange(len(frame)))
    design = Design(measured, alignment, _complete(model, measured), unjudged)
    forecast = Forecast(model, design, log)
    answers = _every_row(forecast, frame, logged)
    if forecast.entry_problems().any():
        assert log
        raise UserError(
            f"Some rows of the log are wrong:\n{listing(log.rows + 1, forecast.entry_problems())}"
        )
    if any(alignment.drive_names):
        answers["drive"] = alignment.locations.drives
    if alignment.locations.lengths.any():
        answers["length_ahead"] = forecast.lengths_ahead
    return answers


def frame_entries(model: Model, frame: pd.DataFrame, grades: np.ndarray) -> Entries:
    """Make a log of a data frame's rows and their grades from 0. A NaN grade is passed over."""
    has_inputs = bool(match_columns(model.task, tuple(map(str, frame.columns)))[0])
    locations = _locations(model.task, frame)
    if not locations.has_chainage.any():
        measured = measure(model.reading, frame)
    elif has_inputs:
        measured = measure(model.task.requiring([]), frame)
    else:
        measured = Measurements.exact(np.full((len(frame), len(model.task.inputs)), np.nan))
    return Entries.of(measured, locations, np.asarray(grades, float))


def learned_from(model: Model, log: Entries) -> Model:
    """Give the model once it has learned from a log alone, with no table to take inputs from."""
    nowhere = np.zeros(0, int)
    design = Design(log.measured[nowhere], Alignment(log.locations[nowhere]), nowhere > 0, nowhere)
    return Forecast(model, design, log).model


def _every_row(forecast: Forecast, frame: pd.DataFrame, logged: np.ndarray) -> pd.DataFrame:
    """Answer for every row. An entry of the log that has no inputs of its own gets blanks.

    Raises:
        UserError: Any other row lacks an input.
    """
    good = forecast.design.good
    if (~good & ~logged).any():
        # A good row stands in for such entries, so that the error names only the other rows.
        stand_in = np.where(good | ~logged, np.arange(len(frame)), good.argmax())
        measure(forecast.model.reading, frame.iloc[stand_in])
    positions = pd.RangeIndex(len(frame))
    answers = forecast.described(positions).reindex(positions).set_axis(frame.index)
    texts = answers.columns.difference(list(forecast.model.task.probability_names))
    return answers.fillna(dict.fromkeys(texts, ""))


def _complete(model: Model, measured: Measurements) -> np.ndarray:
    """Tell which rows have every input that the model needs."""
    required = [not each.optional for each in model.reading.inputs]
    return ~np.isnan(measured.values[:, required]).any(axis=1)


def _observed(frame: pd.DataFrame, task: Task, scale: str | None) -> np.ndarray:
    """Read each row's grade from 0, or NaN. Only the column `observed` counts, and not `grade`."""
    places = [
        place
        for place, header in enumerate(map(str, frame.columns))
        if key(header) in (OBSERVED, f"{OBSERVED}grade") and header not in task.input_names
    ]
    if len(places) > 1:
        raise UserError("Two columns hold observed grades. Keep one.")
    if not places:
        return np.full(len(frame), np.nan)
    return observed_grades(task, frame.iloc[:, places[0]], scale)


def _locations(task: Task, frame: pd.DataFrame) -> Locations:
    """Read where each row lies, from columns that have the headers that a file would have."""
    others = frame.loc[:, ~frame.columns.isin(task.input_names) & ~frame.columns.duplicated()]
    cells = others.dropna(axis=1, how="all").astype("str").fillna("").rename(columns=str)
    cells.index = pd.RangeIndex(1, len(frame) + 1)
    lexicon = HeaderLexicon(quantities_of(task), set())
    found = [Candidate(header, each) for header in cells for each in lexicon.meanings(header)]
    try:
        labels = place_labels(Path("The input"), task, found, cells, ["chainage"], ())
    except Question as question:
        raise UserError(f"{question.question} Keep only that one.") from None
    columns = {name: place[None] for name, place in labels.items()}
    return locate(cells, columns, ".", np.ones(len(frame), bool))[0]
