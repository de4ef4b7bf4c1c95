"""How a model's answers depend on its measured inputs: SHAP values and partial dependence.

Both ask only for probabilities, so they serve any learner and any fusion. A derived feature is
worked out anew from the changed inputs, and its effect is counted as theirs.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.model.fitted import Model
from rockburst.task.measurements import Measurements

CASES = 100
BACKGROUND = 25
COALITIONS = 128
"""Up to seven inputs have no more subsets than this, so their SHAP values are not sampled."""
QUANTILES = np.linspace(0.05, 0.95, 15)
CATEGORIES = 12


@dataclass(frozen=True, eq=False)
class Attribution:
    model: Model

    @cached_property
    def inputs(self) -> np.ndarray:
        """A random sample of the training cases, with each missing number at its likeliest."""
        rows = self.model.training.inputs
        chosen = np.random.default_rng(0).permutation(len(rows))[:CASES]
        return self.model.imputer.imputed(rows[chosen])

    def column(self, name: str) -> np.ndarray:
        return self.inputs[:, self.model.task.input_names.index(name)]

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.model.probabilities(Measurements.exact(inputs))

    def shap_values(self) -> np.ndarray:
        """What each input that the model uses adds to each probability: (cases, inputs, grades)."""
        import shap

        used = [self.model.task.input_names.index(name) for name in self.model.used]

        def predict(values: np.ndarray) -> np.ndarray:
            inputs = np.tile(self.inputs[0], (len(values), 1))
            inputs[:, used] = values
            return self.probabilities(inputs)

        np.random.seed(0)  # noqa: NPY002  (shap draws its subsets from numpy's global generator)
        values = self.inputs[:, used]
        explainer = shap.KernelExplainer(predict, values[:BACKGROUND])
        samples = max(COALITIONS, 4 * len(used))
        return explainer.shap_values(values, nsamples=samples, l1_reg=False, silent=True)

    def partial_dependence(self, name: str) -> pd.DataFrame:
        """The mean probabilities when every case is given the same value of this input."""
        task, column = self.model.task, self.column(name)
        if task.is_category(name):
            values = np.sort(pd.Series(column).value_counts().index[:CATEGORIES])
        else:
            values = np.unique(np.quantile(column, QUANTILES))
        changed = np.tile(self.inputs, (len(values), 1))
        changed[:, task.input_names.index(name)] = np.repeat(values, len(self.inputs))
        each = self.probabilities(changed).reshape(len(values), len(self.inputs), len(task.grades))
        return pd.DataFrame(each.mean(axis=1), values, list(task.grade_names))
