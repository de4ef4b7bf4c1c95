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
    """The explanations of one model, on a random sample of its training cases."""

    model: Model

    @cached_property
    def sample(self) -> np.ndarray:
        """The sampled cases' inputs, (cases, inputs), with NaN where one was not measured."""
        rows = self.model.training.inputs
        return rows[np.random.default_rng(0).permutation(len(rows))[:CASES]]

    @cached_property
    def inputs(self) -> np.ndarray:
        """The same, with each missing number filled in by the model's imputer."""
        return self.model.imputer.imputed(self.sample)

    def measured(self, name: str) -> np.ndarray:
        """Give one input of the sampled cases, with NaN where it was not measured."""
        return self.sample[:, self.model.task.input_names.index(name)]

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """Ask the model for the probabilities, (cases, grades), of these inputs."""
        return self.model.probabilities(Measurements.exact(inputs))

    def shap_values(self) -> np.ndarray:
        """Compute what each used input adds to each probability, as (cases, inputs, grades)."""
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
        """Compute the mean probabilities when every case is given one value of this input.

        Returns:
            A column for each grade, and a row for each value. The values span those that were
            measured in the training cases, since filled-in ones crowd around the mean.
        """
        task = self.model.task
        column = self.model.training.inputs[:, task.input_names.index(name)]
        if task.is_category(name):
            values = np.sort(pd.Series(column).value_counts().index[:CATEGORIES])
        else:
            values = np.unique(np.nanquantile(column, QUANTILES))
        changed = np.tile(self.inputs, (len(values), 1))
        changed[:, task.input_names.index(name)] = np.repeat(values, len(self.inputs))
        each = self.probabilities(changed).reshape(len(values), len(self.inputs), len(task.grades))
        return pd.DataFrame(each.mean(axis=1), values, list(task.grade_names))
