"""The least that a sweep could take: the CPU time of its distinct fits, over the cores."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from joblib import cpu_count

from experiments.compute.cache import Cache
from experiments.config.grid import read_grid
from rockburst.learning import classifier, member


def floor(arguments: list[str]) -> float:
    """Only the learners' own `fit` counts, meta-models too. Sampling and predicting do not."""
    seconds, fit = 0.0, classifier.fit_classifier

    def timed(learner: Any, *rest: Any, **told: Any) -> Any:
        nonlocal seconds
        learner.build()  # its import is no part of a fit
        start = time.process_time()
        fitted = fit(learner, *rest, **told)
        seconds += time.process_time() - start
        return fitted

    with (
        TemporaryDirectory() as folder,
        patch.object(member, "fit_classifier", timed),
        patch.object(classifier, "fit_classifier", timed),
    ):
        for point in read_grid(arguments).points:
            Cache(Path(folder)).computer()(point.evaluation())
    return seconds / cpu_count()
