import pytest

from rockburst.errors import UserError
from rockburst.tables.support import read_support
from rockburst.task.loading import shipped_task

PLAIN = """Grade,Support class,Bolts (no./m),Bolt length (m),Rate (USD/m)
strong,D,26,6,3900.5
none,A,,3,600
light,B,9,3,1100
moderate,C,16,4,2100
"""
CHINESE = """支护参数表;;;;
岩爆等级;支护类型;锚杆（根/延米）;锚杆长度（m）;单价（元/m）
无岩爆;A;0;3;600
轻微;B;9;3;1100
中等;C;16;4;2100
强烈;D;26;6;3900,5
注：数值为虚构;;;;
"""


@pytest.mark.parametrize(
    ("text", "totals"),
    [(PLAIN, ["Bolts (no.)", "Cost (USD)"]), (CHINESE, ["锚杆（根）", "Cost（元）"])],
)
def test_only_what_is_given_per_metre_is_added_up(write, text, totals):
    support = read_support(write(text), shipped_task())
    assert support.classes == list("ABCD")
    assert support.per_metre.tolist() == [[0, 600], [9, 1100], [16, 2100], [26, 3900.5]]
    assert support.total_headers == totals
    assert len(support.unused) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("light,B,9,3,1100\n", "", "light has 0"),
        ("light,B", "strong,B", "light has 0"),
        ("light,B", "squeezing,B", "Row 4 has 'squeezing'"),
        ("USD/m", "USD/ft", "whole rate for each metre"),
        ("USD/m", "USD/m²", "whole rate for each metre"),
        ("Bolts (no./m)", "Bolt cost (USD/m)", "whole rate for each metre"),
        ("Rate (USD/m)", "Money", "No column holds the rate"),
        (",1100", ",", "Row 4, column 'Rate .* needs a number"),
        (",9,", ",-9,", "Row 4, column 'Bolts .* 0 or more"),
        (",9,", ",TBD,", "Row 4, column 'Bolts .* needs a number"),
        (",9,", ",8-10,", "Row 4, column 'Bolts .* not a number"),
    ],
)
def test_a_table_that_cannot_be_priced_is_refused(write, old, new, message):
    with pytest.raises(UserError, match=message):
        read_support(write(PLAIN.replace(old, new)), shipped_task())
