import numpy as np
import pytest

from experiments.config.grid import read_grid
from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.members.member import fit_classifier, fit_member

# The training rows lack three grades, which a rule must still give.
ROWS = Rows(np.array([[50.0, 100, 5, 4]] * 3), np.ones(3, int), np.arange(3))
CASES = np.array([[10.0, 100, 2, 1], [25, 100, 3, 5], [50, 100, 5, 2], [70, 100, 10, 3.5]])


def recipe(*arguments):
    return read_grid(["data=simulated", *arguments]).points[0].recipe.members[0]


@pytest.mark.parametrize(
    ("name", "grades"),
    [
        ("russenes", [0, 1, 2, 3]),
        ("wang", [0, 0, 2, 3]),
        ("energy_index", [0, 3, 1, 2]),
        ("brittleness", [0, 1, 2, 3]),
    ],
)
def test_a_rule_gives_its_criterions_grade_whatever_it_was_trained_on(name, grades):
    member, _ = fit_member(recipe(f"learner={name}"), ROWS)
    assert np.array_equal(member.predict_proba(CASES), np.eye(4)[grades])


def test_a_rule_finds_its_quantity_in_any_subset_that_has_it():
    member, _ = fit_member(recipe("learner=energy_index", "features=m3"), ROWS)
    assert list(member.predict_proba(CASES).argmax(axis=1)) == [0, 3, 1, 2]
    with pytest.raises(Inapplicable, match="needs wet"):
        fit_member(recipe("learner=energy_index", "features=m6"), ROWS)


def test_a_rule_is_no_meta_model():
    with pytest.raises(Inapplicable, match="needs stress_ratio"):
        fit_classifier(recipe("learner=wang").learner, ROWS, seed=0)
