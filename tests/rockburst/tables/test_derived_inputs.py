import numpy as np
import pytest

from rockburst.task.loading import shipped_task
from rockburst.task.questions import Question


@pytest.mark.parametrize(
    ("headers", "cells", "stress", "said"),
    [
        ("σθ/σc", "0.5", 0.5 * 130, "σθ derived from σθ/σc and σc"),
        ("σ1,σ3", "30,12", 3 * 30 - 12, "from σ1 and σ3, for a circular opening"),
        ("σ1,σ3", "30,10", 80, "from σ1 and σ3"),
        ("Depth,Unit weight,k0", "1000,26,1.5", 3 * 39 - 26, "from depth and unit weight"),
        ("Depth,Unit weight,k0", "1000,26,0.5", 3 * 26 - 13, "from σv and k0"),
        ("Cover (ft),γ (MN/m³),K0", "1000,0.025,1", 2 * 7.62, "from σv and k0"),
        ("埋深,密度(g/cm³),侧压力系数", "1000,2.7,1", 2 * 26.487, "from σv and k0"),
        ("Overburden,Density,k0", "1000,2700,1", 2 * 26.487, "from σv and k0"),
        ("Depth,k0", "1000,1", 54, "an assumed unit weight of 27 kN/m³"),
        ("σv,k0", "20,2", 100, "from σv and k0"),
        ("σH,σh,σv,Angle to axis (°)", "40,20,15,30", 3 * 25 - 15, "the angle to the axis"),
        ("SHmax,Shmin,Sv,α", "40,20,15,0", 3 * 20 - 15, "the angle to the axis"),
        ("σH,σh,σv,σH与洞轴夹角", "40,20,15,90", 3 * 40 - 15, "the angle to the axis"),
        ("σH,σh,σv,α", "40,20,15,", 3 * 40 - 15, "assuming the worst direction"),
        ("sigma_h,sigma_H,sigma_v", "10,18,30", 3 * 30 - 10, "assuming the worst direction"),
        ("σH,σh,Depth,γ", "40,20,600,25", 3 * 40 - 15, "from depth and unit weight"),
        ("Horizontal stress,σv", "30,20", 70, "the horizontal stress and σv"),
        ("σ1,σ3,Shape", "30,12,horseshoe", 78, "the shape is not a circle"),
        ("σ1,σ3,Shape,Shape factor", "30,12,horseshoe,1.2", 1.2 * 78, "the shape factor"),
        ("σ1,σθ/σ1", "30,3.4", 102, "the largest stress and its concentration"),
    ],
)
def test_the_stress_at_the_wall_is_that_of_a_hand_calculation(read, headers, cells, stress, said):
    table = read(f"UCS,{headers}\n130,{cells}\n")
    assert table.measured.values[0, 0] == pytest.approx(stress)
    assert said in table.assumptions[0]
    assert (table.good.all(), table.converted) == (True, ("sigma_theta",))
    assert set(table.unused) <= {"α", "Shape"}  # one is blank, and a factor replaces the other


def test_a_circle_is_not_flagged_for_its_shape(read):
    assert "shape" not in read("UCS,σ1,σ3,洞形\n130,30,12,圆形\n").assumptions[0]


@pytest.mark.parametrize(
    ("headers", "cells", "low", "high"),
    [
        ("σmax", "30", 60, 90),
        ("σ1", "20-30", 40, 90),
        ("σ1,σ3", "28-32,10-14", 3 * 28 - 14, 3 * 32 - 10),
        ("Depth,γ,k0", "800~1000,25,1.0-1.5", 40, 3 * 37.5 - 25),
    ],
)
def test_a_derived_range_spans_those_of_its_sources(read, headers, cells, low, high):
    measured = read(f"UCS,{headers}\n130,{cells}\n").measured
    middle, half = measured.values[0, 0], measured.half_ranges[0, 0]
    assert (middle - half, middle + half) == pytest.approx((low, high))


def test_a_derived_deviation_adds_those_of_its_sources(read):
    measured = read("UCS,σ1,σ3\n130,30±1,12±4\n").measured
    assert (measured.values[0, 0], measured.deviations[0, 0]) == pytest.approx((78, 5))


def test_each_row_takes_the_route_that_it_has(read):
    table = read("σθ,σ1,σ3,UCS\n50,,,130\n,30,12,130\n,,,130\n,10,12,130\n,high,12,130\n")
    np.testing.assert_array_equal(table.measured.values[:, 0], [50, 78, *[np.nan] * 3])
    assert table.assumptions[0] == ""
    for problem, cause in zip(table.problems[2:], ["missing", "exceeds", "'high'"], strict=True):
        assert cause in problem


def test_strengths_follow_from_ratios(read):
    table = read("σθ,SCF,B1\n45,0.3,25\n")
    assert table.measured.values[0, :3].tolist() == [45, 150, 6]


def test_a_stress_needs_no_strength_if_the_features_need_none(read):
    task = shipped_task().requiring(["sigma_theta", "wet"])
    table = read("Depth,γ,k0,Wet\n1000,25,1,4\n", task=task)
    assert (table.measured.values[0, 0], table.good.all()) == (50, True)


@pytest.mark.parametrize("header", ["Stress ratio", "应力比"])
def test_a_stress_ratio_is_not_taken_for_that_of_the_wall(read, header):
    table = read(f"σ1,σ3,UCS,{header}\n40,20,130,0.5\n")
    assert (table.measured.values[0, 0], table.unused) == (100, [header])
    text = f"Depth,γ,UCS,{header}\n1000,25,130,2\n"
    with pytest.raises(Question) as refusal:
        read(text)
    assert {f"stress_ratio={header}", f"k0={header}"} <= set(refusal.value.choices)
    assert read(text, f"k0={header}").measured.values[0, 0] == 125


def test_a_stress_factor_is_asked_about(read):
    text = "σ1,σ3,UCS,Stress factor\n30,12,130,2\n"
    with pytest.raises(Question, match="shape_factor or concentration"):
        read(text)
    assert read(text, "shape_factor=Stress factor").measured.values[0, 0] == 156
    assert read(text, "concentration=Stress factor").measured.values[0, 0] == 60


@pytest.mark.parametrize(
    ("headers", "cells"),
    [("σθ", "40"), ("SCF", "0.3"), ("Depth,γ,k0", "400,25,1"), ("σH,σh,σv,α", "20,10,10,90")],
)
def test_two_routes_that_disagree_are_refused(read, headers, cells):
    text = f"σ1,σ3,UCS,{headers}\n40,20,130,{cells}\n"
    with pytest.raises(Question, match="disagrees") as refusal:
        read(text)
    assert "unused=UCS" not in refusal.value.choices
    assert read(text, f"unused={headers.split(',')[0]}").measured.values[0, 0] == 100


def test_one_row_in_which_two_routes_disagree_is_a_problem_of_that_row(read):
    table = read("σθ,σ1,σ3,UCS\n100,40,20,130\n82,30,12,130\n40,40,20,130\n")
    assert table.measured.values[:2, 0].tolist() == [100, 82]
    assert "cannot be both 40 and 100" in table.problems[2]


def test_a_ratio_that_is_not_that_of_the_measured_values_is_flagged(read):
    table = read("σθ,UCS,SCF\n65,130,0.5\n65,130,0.9\n")
    assert table.measured.values[:, 0].tolist() == [65, 65]
    assert table.assumptions.tolist() == ["", "'SCF' disagrees with the measured σθ/σc"]


def test_weak_rock_under_high_stress_may_squeeze(read):
    table = read("σθ,UCS\n63,20\n5,20\n150,150\n")
    assert ["squeeze" in text for text in table.assumptions] == [True, False, False]
