import numpy as np
import pandas as pd
import pytest

from rockburst import RockburstClassifier

INPUTS = ["sigma_theta", "sigma_c", "sigma_t", "wet"]


@pytest.fixture(scope="module")
def champion(published):
    cases = published.distinct
    return RockburstClassifier().fit(cases[INPUTS], cases["grade"], cases["site"])


def answers(model, rows):
    return model.answer(pd.DataFrame(rows, columns=INPUTS))


def test_high_stress_on_rock_that_stores_little_energy_is_flagged_and_planned_for(champion):
    given = answers(
        champion, [(128, 140, 7, 1.4), (160, 160, 8, 1), (60, 125, 7, 4.2), (63, 20, 1.5, 3)]
    )
    assert set(given["plan_for"][:2]) <= {"moderate", "strong"}
    assert given["flags"].str.contains("no training case is near").tolist() == [
        False,
        False,
        False,
        True,
    ]
    assert given["flags"][:3].str.contains("two below that of the stress").tolist() == [
        True,
        True,
        False,
    ]


def test_as_the_stress_rises_the_plan_never_falls_or_jumps_from_light_to_strong(champion):
    for sigma_c in (60, 110, 170, 230):
        for wet in (1, 2, 3.5, 5, 8, np.nan):
            rows = [
                (ratio * sigma_c, sigma_c, sigma_c / 17, wet)
                for ratio in np.geomspace(0.05, 1.2, 400)
            ]
            plans = answers(champion, rows)["plan_for"].map(champion.task_.grade_names.index)
            assert set(np.diff(plans)) <= {0, 1}
