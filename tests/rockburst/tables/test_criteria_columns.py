import pytest

from rockburst.errors import UserError
from rockburst.tables.criteria import read_criteria
from rockburst.task.loading import shipped_task


def test_the_strength_to_stress_ratio_is_graded_as_in_the_codes(read):
    criteria = read(
        "σθ,σmax,UCS\n30,15,120\n50,24,120\n80,40,120\n150,80,120\n60,,120\n"
    ).criteria()
    assert criteria["strength_stress_ratio"].tolist()[:4] == [8, 5, 3, 1.5]
    assert criteria["gb50487"].tolist() == ["none", "light", "moderate", "strong", ""]


@pytest.mark.parametrize(("header", "size"), [("Radius (m)", 4), ("Tunnel diameter", 8)])
def test_the_depth_of_failure_is_measured_from_the_wall(read, header, size):
    table = read(f"σθ,UCS,{header}\n80,100,{size}\n30,100,{size}\n")
    assert table.criteria()["failure_depth"].tolist() == [pytest.approx((0.49 + 1 - 1) * 4), 0]
    assert table.unused == []


def test_no_criterion_rests_on_an_assumption_that_is_not_shown(read):
    assert read("σθ,UCS,Depth,k0\n54,100,1000,1\n").criteria().empty
    assert read("UCS,Depth,k0\n108,1000,1\n").criteria()["strength_stress_ratio"].tolist() == [4]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("own.yaml", "ours: {feature: stress_ratio, cuts: [0.25, 0.45, 0.65]}"),
        ("own.json", '{"criteria": {"ours": {"feature": "σθ/σc", "cuts": [0.25, 0.45, 0.65]}}}'),
        ("own.csv", "name,feature,light,moderate,strong\nours,SCF,0.25,0.45,0.65\n"),
        ("own.csv", "ours;stress_ratio;0,25;0,45;0,65\n"),
    ],
)
def test_a_clients_criterion_grades_each_good_row(read, write, name, text):
    criteria = read_criteria(write(text, name), shipped_task())
    table = read("σθ,UCS\n20,100\n45,100\n70,100\n70,-1\n")
    assert table.criteria(criteria)["ours"].tolist() == ["none", "moderate", "strong", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ours: {feature: wet, cuts: [1, 2]}", "needs 3 cuts"),
        ("ours: {feature: wet, cuts: [1, 3, 2]}", "all rise or all fall"),
        ("ours: {feature: wet, cuts: [1, 2, high]}", "'high' is not a number"),
        ("ours: {feature: rqd, cuts: [1, 2, 3]}", "'rqd' is none of"),
        ("ours: {feature: wet, cuts: [1, 2, 3], unit: kJ}", "takes a feature"),
        ("wang: {feature: wet, cuts: [1, 2, 3]}", "has this name"),
        ("- wet", "by its name"),
        ("ours: {", "not YAML"),
    ],
)
def test_wrong_criteria_are_refused(write, text, message):
    with pytest.raises(UserError, match=message):
        read_criteria(write(text, "own.yaml"), shipped_task())


def test_a_criterion_on_what_the_table_lacks_is_refused(read, write):
    path = write("ours: {feature: failure_depth, cuts: [0.1, 0.5, 1]}", "own.yaml")
    with pytest.raises(UserError, match="radius"):
        read("σθ,UCS\n80,100\n").criteria(read_criteria(path, shipped_task()))
