"""A packed member depends on no library's pickle. `.ci/next-scikit-learn` runs these tests too."""

import gzip
import pickle
import sys
import warnings
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from rockburst.cases.rows import Rows
from rockburst.cases.simulated import simulated_rows
from rockburst.estimator import recipes
from rockburst.learning.fusion import OutOfFold, Stack
from rockburst.learning.member import fit_member
from rockburst.learning.packing import pack, unpack
from rockburst.learning.recipe import Component, MemberRecipe
from rockburst.task.loading import shipped_task
from tests.formats.make import HERE, WITH_TREES, single_learners

TASK = shipped_task()
LEARNERS = single_learners(HERE.parents[1] / "conf")
NEVER_REFITTED = (*WITH_TREES, "dt", "catboost", "ordinal_logit", "site_logit", "weakest_link")
"""Those whose fits may differ between versions of their library, and the champion's."""

pytestmark = pytest.mark.filterwarnings("error::FutureWarning")


class NoLibraryClasses(pickle.Unpickler):
    """Behaves as if no library could read its own pickles any more."""

    def find_class(self, module, name):
        if module.partition(".")[0] not in {"rockburst", *sys.stdlib_module_names}:
            raise pickle.UnpicklingError(f"{module}.{name}")
        return super().find_class(module, name)


def rows_of(count, seed, grades=4):
    cases = simulated_rows(count, seed)
    return Rows(TASK.encode(cases), cases["grade"].to_numpy() % grades, np.arange(count) % 9)


def small(name):
    if name == "catboost" and not find_spec("catboost"):
        pytest.skip("CatBoost is not installed")
    (learner,) = recipes.learners(name)
    sizes = dict.fromkeys({"n_estimators", "iterations"} & learner.params.keys(), 5)
    return replace(learner, params=learner.params | sizes)


@pytest.mark.parametrize("grades", [2, 4])
@pytest.mark.parametrize("name", LEARNERS)
def test_every_shipped_learner_fits_and_survives_without_a_librarys_pickle(name, grades):
    recipe = MemberRecipe(small(name), TASK.feature_names)
    refit = partial(fit_member, TASK, recipe, rows_of(90, 0, grades))
    member, asked = refit()[0], rows_of(60, 1).inputs
    asked[::7, -1] = np.nan
    content = pack(member, refit)
    ways = [unpack(content), unpack(content, NoLibraryClasses, refit=True)]
    if name in NEVER_REFITTED:
        ways.append(unpack(content, NoLibraryClasses))
    for stored in ways:
        np.testing.assert_allclose(
            stored.predict_proba(asked), member.predict_proba(asked), rtol=0, atol=1e-12
        )


@pytest.mark.parametrize("meta", ["lr", "rf"])
def test_a_stack_survives_without_a_librarys_pickle(meta):
    rng = np.random.default_rng(0)
    shares, groups = rng.dirichlet(np.ones(4), (2, 60)), np.arange(60) % 5
    seen = OutOfFold(shares, rng.integers(4, size=60), groups, groups)
    refit = partial(Stack(small(meta), seed=0).fit, seen)
    fusion = Stack(small(meta), seed=0).fit(seen)
    stored = unpack(pack(fusion, refit), NoLibraryClasses, refit=True)
    np.testing.assert_allclose(stored.predict_proba(shares), fusion.predict_proba(shares))


def test_a_member_of_plain_data_does_not_carry_its_training_rows():
    refit = partial(fit_member, TASK, MemberRecipe(small("dt"), ("wet",)), rows_of(90, 0))
    assert set(pickle.loads(gzip.decompress(pack(refit()[0], refit)))) == {"own"}


@pytest.mark.parametrize("strength", [0.01, 1, np.inf])
def test_a_logistic_regression_takes_c_under_any_scikit_learn(strength):
    rows = rows_of(90, 0)
    X = (rows.inputs - rows.inputs.mean(axis=0)) / rows.inputs.std(axis=0)
    built = Component("sklearn.linear_model.LogisticRegression", {"C": strength}).build()
    built.fit(X, rows.grades)
    with warnings.catch_warnings(action="ignore"):
        expected = LogisticRegression(C=strength).fit(X, rows.grades)
    np.testing.assert_allclose(built.coef_, expected.coef_, atol=1e-9)
