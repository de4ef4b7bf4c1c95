import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rockburst.errors import UserError
from rockburst.tables.limits import Limits
from rockburst.tables.options import ReadOptions
from rockburst.tables.reader import read_table
from rockburst.task.loading import shipped_task
from rockburst.task.questions import Question

HEADER = "sigma_theta,sigma_c,sigma_t,wet\n"
ROWS = "62.5,130,7.5,4.8\n21,95,6.1,2.2\n"
INPUTS = [[62.5, 130, 7.5, 4.8], [21, 95, 6.1, 2.2]]
CHINESE = "最大切向应力/MPa,单轴抗压强度,抗拉强度（MPa）,弹性能量指数\n" + ROWS
SAVED = {
    "clean": HEADER + ROWS,
    "semicolons and decimal commas": (HEADER + ROWS).replace(",", ";").replace(".", ","),
    "tabs": (HEADER + ROWS).replace(",", "\t"),
    "Excel's mark and line ends": "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
    "a title and blank rows": f"Tunnel 4, east\n\n{HEADER},,,\n{ROWS}\n\n",
    "a line of particulars": f"Project:,Adit 2\n{HEADER}{ROWS}",
    "spaces and case": " SIGMA_THETA , Sigma C,sigma-t ,WET\n" + ROWS.replace(",", " , "),
    "symbols": "σθ/MPa,σc (MPa),σt [MPa],Wet [-]\n" + ROWS,
    "abbreviations": "MTS,UCS (MPa),BTS,EEI\n" + ROWS,
    "names with symbols": "Max. tangential stress σθ,Saturated UCS of intact rock,"
    "Tensile strength (σt) in N/mm²,Elastic energy index Wet\n" + ROWS,
    "Chinese": CHINESE,
    "long Chinese": "洞壁最大切向应力σθ,岩石饱和单轴抗压强度Rc,劈裂强度,岩爆倾向性指数Wet\n" + ROWS,
    "German": "Tangentialspannung [MPa],Druckfestigkeit [MPa],Spaltzugfestigkeit,Wet\n" + ROWS,
    "a units row": f"{HEADER}kPa,GPa,MPa,-\n62500,0.13,7.5,4.8\n21000,0.095,6.1,2.2\n",
    "units above": f"kPa,GPa,MPa,\n{HEADER}62500,0.13,7.5,4.8\n21000,0.095,6.1,2.2\n",
    "a row of symbols": f"Tangential stress,UCS,BTS,Energy index\nσθ,σc,σt,Wet\n{ROWS}",
    "groups above": f"Load,Rock properties,,\nσθ,UCS,BTS,Wet\n{ROWS}",
    "units in headers": "σθ (kPa),UCS/GPa,UTS,Wet\n62500,0.13,7.5,4.8\n21000,0.095,6.1,2.2\n",
    "units in cells": f"{HEADER}62.5 MPa,130MPa,7.5,4.8\n21,95,6.1,2.2\n",
    "a header repeated at a page break": f"{HEADER}62.5,130,7.5,4.8\n{HEADER}21,95,6.1,2.2\n",
    "a note of two lines": 'σθ,σc,σt,Wet,Note\n62.5,130,7.5,4.8,"grey,\nsplit"\n21,95,6.1,2.2',
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, text):
    table = read(text)
    np.testing.assert_allclose(table.measured.values, INPUTS)
    assert table.good.all()


def test_the_title_is_kept_and_unused_columns_are_listed_first(read):
    table = read("Adit 2, rev C\nRock,σθ (ksi),UCS (MPa),RQD,Depth\ngneiss,10,130,80,900\n")
    assert table.title == "Adit 2, rev C"
    assert table.notes()[:2] == [
        "Columns not used: 'Rock', 'RQD', 'Depth'.",
        "sigma_theta was converted from ksi to MPa.",
    ]
    assert table.converted == ("sigma_theta",)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("60,0,7,4", "sigma_c: 0 is not above zero"),
        ("60,130,-7,4", "sigma_t: -7 is not above zero"),
        ("60,50,50,4", "sigma_t: 50 MPa is not below sigma_c"),
        ("60,130,7,high", "wet: 'high' is not a number"),
        ("60,130 kPa,7,4", "sigma_c: '130 kPa' is not a number"),
        ("60,140-110,7,4", "starts above its end"),
        ("60,130,7,0-4", "wet: 0 is not above zero"),
        ("60000000,130,7,4", "looks like Pa"),
        (",130,7,4", "sigma_theta: missing"),
        ("60,5,130,7,4", "more cells than the header"),
        ("60,130", "fewer cells than the header"),
    ],
)
def test_a_bad_row_is_kept_with_its_reason(read, row, problem):
    table = read(f"{HEADER}{ROWS}{row}\n")
    assert table.rows.tolist() == [2, 3, 4]
    assert table.good.tolist() == [True, True, False]
    assert problem in table.problems[2]


def test_a_unit_in_both_the_header_and_a_row_of_units_is_one_unit(read):
    assert read("Depth (m),k0,UCS (MPa)\nm,-,MPa\n1000,1,130\n").measured.values[0, 0] == 54


def test_a_line_that_lost_a_cell_is_not_read_shifted(read):
    table = read("σθ,UCS,BTS,Wet,Joints\n60,130,7,4,3\n60,130,4,3\n")
    assert table.good.tolist() == [True, False]


def test_a_number_that_could_be_thousands_is_not_guessed(read):
    assert "could be 62.500 or 62500" in read('σθ (kPa),σc\n"62,500",130\n').problems[0]
    assert "could be 1.200 or 1200" in read("Depth;k0;σc\n1.200;2;130\n").problems[0]


@pytest.mark.parametrize(
    "row",
    [
        ",Total,83.5,225",
        "Mean value,,41,112",
        "Average (2),,41,112",
        "3,合 计,83,225",
        ",,83.5,225",
    ],
)
def test_a_summary_is_left_out_with_a_note(read, row):
    table = read(f"No,Rock,σθ,UCS\n1,average,62.5,130\n2,schist,21,95\n{row}\n")
    assert table.problems.tolist() == ["", ""]
    assert "Left out as a summary of other rows: row 4." in table.notes()


def test_a_ditto_mark_stands_for_the_cell_above(read):
    table = read('σθ,UCS,Wet\n60,130,4\n70,〃,""""\n80,同上,5\n')
    assert table.measured.values[:, [1, 3]].tolist() == [[130, 4], [130, 4], [130, 5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows below its header"),
        (f'{HEADER}"60,130,7,4\n{ROWS}', "row 2: a cell has a stray quotation mark"),
        ('σθ,UCS,Rock\n20,130,gneiss\n22,130,"\n95,130,"\n20,130,tuff\n', "row 3: a stray quot"),
        (f'{HEADER}{ROWS}22,",7,4\n95,",7,4\n', "row 4: a stray quotation mark"),
        (f'{HEADER}{ROWS}22,",",4\n', "row 4: a stray quotation mark"),
        ('σθ,UCS,Wet,Core\n20,130,2,"NX\n95,130,7,2"\n', "row 2: a stray quotation mark"),
        (f"{HEADER}{ROWS}σc,σθ,σt,Wet\n{ROWS}", "row 4: a second table starts here"),
        (f"{HEADER}{ROWS}psi,psi,psi,\n{ROWS}", "row 4: a second table starts here"),
        (f"{HEADER}{ROWS}From here on in psi\n{ROWS}", "row 4: a second table starts here"),
        ("," * 2000 + "\n", "more than 1,000 columns"),
        (HEADER + "\n" * (Limits().rows + 100), "2,000,000 rows"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_another_encoding_is_asked_for_and_then_read(read, tmp_path, encoding):
    (path := tmp_path / "old.csv").write_bytes(CHINESE.encode(encoding))
    with pytest.raises(Question, match="--encoding gbk") as refusal:
        read(path)
    assert refusal.value.option == "encoding"
    assert read(path, encoding=encoding).measured.values.tolist() == INPUTS


def test_an_option_with_no_effect_is_refused_unless_it_serves_another_file(read):
    for columns, options in ((["wet=Energy"], {}), ([], {"sheet": "Log"})):
        with pytest.raises(UserError, match=r"lacks the header|no sheet"):
            read(HEADER + ROWS, *columns, **options)
        assert read(HEADER + ROWS, *columns, **options, shared=True).good.all()
    with pytest.raises(Question, match="no encoding 'klingon'"):
        read(HEADER + ROWS, encoding="klingon")


HEADERS = ["σθ", "UCS", "Wet", "σ1", "σ3", "Depth", "k0", "Stress ratio", "SCF", "min", "max", ""]
HEADERS += ["From", "To", "Grade", "Site", "UCS max", "Wet index", "Length", "Shape", "σθ (kPa)"]
CELLS = [
    "60",
    "130",
    "4",
    "0.5",
    "0",
    "-3",
    "20-40",
    "5±1",
    "",
    "n/a",
    "K1+020",
    "II",
    "1e999",
    "x",
]


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.data())
def test_answering_the_questions_ends_in_a_table_with_every_row_or_in_a_clear_error(write, data):
    headers = ["σθ", "UCS", *data.draw(st.lists(st.sampled_from(HEADERS), max_size=5))]
    row = st.lists(st.sampled_from(CELLS), min_size=len(headers), max_size=len(headers))
    rows = [["7", *cells] for cells in data.draw(st.lists(row, min_size=1, max_size=4))]
    path, options = write("\n".join(map(",".join, [["No", *headers], *rows]))), ReadOptions()
    for _ in range(12):
        try:
            table = read_table(path, shipped_task(), options)
            break
        except Question as question:
            if not question.choices:
                return
            answer = data.draw(st.sampled_from(list(question.choices)))
            options = options.answered(question.option, answer)
    else:
        pytest.fail("The questions do not end.")
    assert len(table.measured) == len(table.spans) == len(rows)
    assert np.isfinite(table.measured.values[table.good, :2]).all()
    assert set(table.unused) <= set(table.cells)
