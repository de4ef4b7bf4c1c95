import numpy as np
import pytest

from rockburst.errors import UserError
from rockburst.task.questions import Question


def asked(read, *arguments):
    with pytest.raises(Question) as refusal:
        read(*arguments)
    return refusal.value


@pytest.mark.parametrize(
    "header", ["Wet (lab, 2021)", "Burst proneness index", "冲击倾向Wet值估计", "Wet (%)", "Wte"]
)
def test_a_header_that_holds_a_known_name_is_never_passed_over(read, header):
    text = f'σθ,UCS,"{header}"\n60,130,8\n'
    question = asked(read, text)
    assert (question.option, list(question.choices)) == (
        "column",
        [f"wet={header}", f"unused={header}"],
    )
    assert read(text, f"wet={header}").measured.values[0, 3] == 8
    assert read(text, f"unused={header}").unused == [header]


@pytest.mark.parametrize("header", ["Wet density", "West", "Friction angle", "Water (l/s)", "H"])
def test_an_unrelated_header_is_only_listed(read, header):
    assert read(f"σ1,σ3,UCS,{header}\n30,10,130,2.7\n").unused == [header]


@pytest.mark.parametrize("unit", ["tons", "10^3 psi", "m"])
def test_an_unknown_unit_is_not_taken_for_megapascals(read, unit):
    assert "sigma_c" in asked(read, f"σθ,UCS ({unit})\n60,13\n").question
    assert "sigma_c" in asked(read, f"σθ,UCS\nMPa,{unit}\n60,13\n").question


def test_any_other_header_can_be_named_with_its_unit(read):
    text = "Load,Strength,σt,Wet\n62.5,130000,7.5,4.8\n"
    question = asked(read, text)
    assert "no column for sigma_theta or sigma_c" in str(question)
    assert list(question.choices) == ["sigma_theta=Load", "sigma_theta/kPa=Strength"]
    table = read(text, "sigma_theta=load", "sigma_c/kPa=Strength")
    assert table.measured.values.tolist() == [[62.5, 130, 7.5, 4.8]]
    with pytest.raises(UserError, match="'stones' is not one of MPa"):
        read(text, "sigma_c/stones=Strength")
    with pytest.raises(UserError, match="'strength' is no NAME"):
        read(text, "strength=Strength")


def test_two_columns_for_one_quantity_are_refused_until_one_is_named(read):
    text = "σθ,UCS,,Wet\n,dry,saturated,\n60,140,120,4\n"
    assert list(asked(read, text).choices) == ["sigma_c=UCS dry", "sigma_c=UCS saturated"]
    for header in ("saturated", "UCS saturated"):
        assert read(text, f"sigma_c={header}").measured.values[0, 1] == 120


@pytest.mark.parametrize(
    "headers", ["UCS dry,UCS soaked", "UCS,UCS (revised)", "UCS,\n,dry,wet", "UCS,"]
)
def test_a_second_column_of_strengths_is_not_passed_over(read, headers):
    assert asked(read, f"σθ,{headers}\n60,90,80\n").option == "column"
    assert read("σθ,UCS,UCS source,UCS/E ratio\n60,90,lab,2\n").good.all()


def test_a_later_answer_may_add_the_unit(read):
    table = read("Results (ksi)\nσθ (MPa),Core\n60,10\n", "sigma_c=Core", "sigma_c/ksi=Core")
    assert table.measured.values[0, 1] == pytest.approx(68.95, abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        'σθ,UCS\n60,"110 to 140"\n',
        "σθ,UCS min,UCS max\n60,110,140\n",
        "σθ,Min. UCS (GPa),Max. UCS\n60,0.11,0.14\n",
        "σθ,UCS (MPa),,\n,min,mean,max\n60,110,120,140\n",
        "σθ,UCS,\n,from,to\n60,110,140\n",
        "切向应力,抗压强度,\n,最小值,最大值\n60,110,140\n",
    ],
)
def test_a_range_may_be_one_cell_or_two_columns(read, text):
    measured = read(text).measured
    assert (measured.values[0, 1], measured.half_ranges[0, 1]) == pytest.approx((125, 15))


def test_a_stress_between_two_columns_is_not_graded_on_the_lower(read):
    measured = read("σθ min,σθ max,UCS\n30,90,110\n").measured
    assert (measured.values[0, 0], measured.half_ranges[0, 0]) == (60, 30)
    assert "sigma_theta" in asked(read, "σθ min,UCS\n30,110\n").question


def test_the_ends_of_a_range_are_checked(read):
    table = read("σθ,UCS min,UCS mean,UCS max\n60,140,,110\n60,110,,\n60,110,150,140\n60,,120,\n")
    assert [problem.partition(": ")[2] for problem in table.problems] == [
        "its minimum is above its maximum",
        "has only one end of its range",
        "lies outside its own range",
        "",
    ]


@pytest.mark.parametrize("text", ["σθ,UCS\n60,125 ± 15\n", "σθ,UCS mean,UCS SD\n60,125,15\n"])
def test_a_mean_may_have_a_deviation(read, text):
    measured = read(text).measured
    assert (measured.values[0, 1], measured.deviations[0, 1]) == (125, 15)


@pytest.mark.parametrize(
    ("remark", "sizes"),
    [
        ("All values in kPa", (1e-3, 1e-3)),
        ("Stresses in kPa", (1e-3, 1e-3)),
        ("单位：kPa", (1e-3, 1e-3)),
        ("Units:,kPa", (1e-3, 1e-3)),
        ("Stresses in kPa; strengths in MPa", (1e-3, 1)),
        ("UCS in kPa", (1, 1e-3)),
        ("σθ and UCS in kPa", (1e-3, 1e-3)),
        ("Stresses in MPa and E in GPa", (1, 1)),
        ("Strength parameters (E in GPa)", (1, 1)),
        ("Stress and strength; pore pressure in bar", (1, 1)),
        ("Strength of rock with a modulus of 30 GPa", (1, 1)),
        ("Stress in the Bar Hill tunnel", (1, 1)),
        ("岩石强度参数（弹性模量单位：GPa）", (1, 1)),
    ],
)
@pytest.mark.parametrize("form", ["{remark}\n{table}", "{table}{remark}\n"])
def test_a_remark_sets_the_unit_of_what_it_speaks_of(read, form, remark, sizes):
    table = f"Stretch,σθ,UCS\na,{60 / sizes[0]},{130 / sizes[1]}\n"
    values = read(form.format(remark=remark, table=table)).measured.values
    np.testing.assert_allclose(values[0, :2], [60, 130])


@pytest.mark.parametrize(
    "remark",
    [
        "Test results (ksi)",
        "Strength and water pressure in ksi",
        "Strengths in ksi",
        "Stresses in ksi; stresses in MPa",
        "Stresses in 1000 ksi",
    ],
)
def test_a_remark_that_may_or_may_not_set_the_unit_is_asked_about(read, remark):
    question = asked(read, f"{remark}\nσθ,UCS (MPa)\n13,130\n")
    assert set(question.choices) == {"sigma_theta/ksi=σθ", "sigma_theta/MPa=σθ"}
    table = read(f"{remark}\nσθ,UCS (MPa)\n13,130\n", "sigma_theta/ksi=σθ")
    assert table.measured.values[0, 0] == pytest.approx(89.63, abs=0.01)


def test_a_unit_close_to_the_megapascal_casts_doubt_on_a_neighbour_without_one(read):
    assert "sigma_c/ksi=UCS" in asked(read, "σθ (ksi),UCS\n13,18\n").choices


def test_a_column_of_units_holds_for_the_stresses(read):
    table = read("σθ,UCS,Unit\n60000,130000,kPa\n")
    assert (table.measured.values[0, :2].tolist(), table.unused) == ([60, 130], [])
    assert "unit" in asked(read, "σθ,UCS,Unit\n60000,130000,kPa\n60,130,MPa\n").question


def test_an_earlier_answer_is_not_taken_for_measurements_or_observations(read):
    text = "σ1,σ3,UCS,input_grade,used_sigma_theta,plan_for,grade,brittleness\n"
    text += "30,10,130,light,80,strong,moderate,light\n"
    assert list(asked(read, text).choices) == ["grade=input_grade", "grade=grade"]
    table = read(text, "grade=input_grade")
    assert table.good.all()
    assert table.grades.values.tolist() == [1]


def test_an_earlier_answer_keeps_the_unit_that_its_title_gave(read):
    table = read("σθ,UCS,used_sigma_theta,used_sigma_c,plan_for\n10,20,68.9476,137.895,light\n")
    np.testing.assert_allclose(table.measured.values[0, :2], [68.9476, 137.895], rtol=1e-5)
