import numpy as np
import pandas as pd
import pytest

from rockburst.errors import UserError
from rockburst.learning.columns import Columns
from rockburst.task.cells.columns import MAX_CATEGORIES
from rockburst.task.loading import make_task
from rockburst.task.validation import settle


def task_with(count):
    task = make_task({"name": "table", "inputs": ["seam"], "target": "y", "grades": [0, 1]})
    return settle(task, pd.DataFrame({"seam": [f"seam {number}" for number in range(count)]}))


def test_a_learner_takes_as_many_categories_as_the_reader_does():
    values = np.arange(MAX_CATEGORIES, dtype=float)[:, None]
    assert len(Columns.of(task_with(MAX_CATEGORIES), ("seam",), values).names) == MAX_CATEGORIES
    with pytest.raises(UserError, match="up to 1,000 categories"):
        task_with(MAX_CATEGORIES + 1)
