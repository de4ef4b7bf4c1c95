import numpy as np
import pandas as pd
import pytest

from rockburst.app.cli import main
from rockburst.cases.frames import read_cases
from rockburst.errors import UserError

RNG = np.random.default_rng(0)
GRADES = np.sort(RNG.integers(3, size=120))
NOISE = RNG.normal(size=120)


@pytest.fixture
def read(tmp_path):
    def read(header, values, **options):
        table = pd.DataFrame({"load": NOISE, header: values, "y": GRADES})
        table.to_csv(tmp_path / "table.csv", index=False)
        task = {"inputs": ["load", header], "target": "y", "grades": [0, 1, 2]}
        return read_cases(tmp_path / "table.csv", task, **options)

    return read


@pytest.mark.parametrize(
    ("header", "values", "reason"),
    [
        ("x", [f"S-{number}" for number in range(120)], "as an id does"),
        ("x", np.arange(120), "as an id does"),
        ("x", RNG.permutation(120) + 2001, "as an id does"),
        ("sample_id", RNG.permutation(9000)[:120], "as an id does"),
        ("x", GRADES, "a copy of the target"),
        ("x", np.array(["calm", "noisy", "burst"])[GRADES], "a copy of the target"),
        ("x", np.array([7, 1, 4])[GRADES], "a copy of the target"),
        ("x", np.where(np.arange(120) % 50, GRADES, 1), "a copy of the target"),
        ("x", -(10 ** (GRADES + RNG.random(120))), "a copy of the target"),
    ],
)
def test_an_input_that_fools_a_model_is_refused_by_name_unless_allowed(
    read, header, values, reason
):
    with pytest.raises(UserError, match=rf"'{header}' [^.]*{reason}.*data.allow=\[{header}\]"):
        read(header, values)
    assert len(read(header, values, allow=[header])) == 120


@pytest.mark.parametrize(
    "values",
    [
        GRADES + 0.4 * RNG.normal(size=120),
        RNG.integers(100_000, size=120),
        RNG.choice(["granite", "gneiss", "marble"], 120),
        np.full(120, 5),
    ],
    ids=["a strong predictor", "counts that all differ", "a category", "a constant"],
)
def test_real_measurements_pass(read, values):
    assert len(read("x", values)) == 120


def test_only_an_input_can_be_allowed(read):
    with pytest.raises(UserError, match="names z, which is none of load, x"):
        read("x", NOISE, allow=["z"])


def test_the_audit_names_such_an_input_too(read, tmp_path, write, capfd):
    read("x", GRADES, allow=["x"])
    task = write("{inputs: [load, x], target: y, grades: [0, 1, 2]}", "task.yaml")
    assert main(["audit", str(tmp_path / "table.csv"), "--task", str(task)]) == 1
    assert "x gives the grade away" in capfd.readouterr().out
