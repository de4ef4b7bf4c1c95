"""Everything that a column may hold for a task, and the words that headers are made of."""

from dataclasses import replace
from itertools import product

from rockburst.mechanics.survey import SURVEY
from rockburst.task.definition import Input, Quantity, Task
from rockburst.task.formulas import ratio_of
from rockburst.task.language import _
from rockburst.task.spelling import spellings


def _listed(text: str) -> tuple[str, ...]:
    """Split a text into the items that its commas separate."""
    return tuple(text.split(", "))


def _joined(*choices: str) -> tuple[str, ...]:
    """Every text made of one word from each list. A list that starts with a comma is optional."""
    return tuple("".join(words) for words in product(*map(_listed, choices)))


BARE_GRADES = ("grade", "level")
"""Usual for the grade of a burst, but also for that of a rock mass or an ore."""
_OBSERVED, _GRADE = "actual, observed, measured, recorded", "grade, level, class, intensity"
GRADE = Input(
    "grade",
    headers=(
        *BARE_GRADES,
        "MR",
        *_joined(f", {_OBSERVED}", "rockburst, burst", f"{_GRADE}, intensity grade, severity"),
        *_joined(_OBSERVED, f"{_GRADE}, rockburst"),
        *_joined(", 实际, 实测, 现场", "岩爆", "等级, 级别, 分级, 烈度, 烈度等级, 烈度分级"),
        *_joined("实际, 实测", "等级, 级别, 烈度, 烈度等级"),
    ),
    vague_headers=_listed("rockburst, burst, class, intensity, 岩爆, 等级, 级别, 分级, 烈度"),
)
SITE = Input(
    "site",
    headers=(
        *_joined("site, project, mine, tunnel", ", name"),
        *_joined("工程, 项目, 矿山, 隧道, 隧洞", ", 名称"),
    ),
)
CHAINAGE = Input(
    "chainage",
    unit="m",
    headers=(
        *_joined("chainage, station, stationing, mileage, ch, sta", ", s, range, interval"),
        *_joined(", 起止, 起讫, 起迄", "里程, 桩号, 里程桩号", ", 段, 范围, 区间, 段落"),
        *_listed("from-to, distance from portal, Stationierung, Tunnelmeter, Kilometrierung"),
    ),
)
LENGTH = Input("length", unit="m", headers=_listed("stretch length, 长度, 段长, 段落长度, Länge"))
DRIVE = Input(
    "drive",
    headers=(
        *_joined("drive, tube, bore, adit", ", name, no"),
        *_listed("线别, 洞别, 洞号, 左右线, 左右洞, 幅别, 线路, Röhre, Tunnelröhre"),
    ),
)
FACE = Input("face", headers=_listed("working face, portal, 掌子面, 工作面, 工区, Vortrieb"))
PLACE = Input("place", headers=_listed("stope, heading, panel, drift, crosscut, 采场, 巷道, 盘区"))
DATE = Input(
    "date",
    headers=(
        *_joined("excavation, excavated, logged, log, start, end", "date"),
        *_joined(", 开挖, 施工, 记录, 发生", "日期"),
        *_listed("date excavated, date logged, date and time, datetime, 开挖时间, 发生时间, Datum"),
    ),
)
MINE_LEVELS = _listed("level, mine level, sublevel, levelm, 中段, 水平, 中段标高, Sohle")
"""Headers of a mine's level, which is a drive. A bare "Level" may also hold grades."""
TUNNELS = _joined("tunnel, 隧道, 隧洞", ", name, 名称")
"""Headers of a site, whose rows are separate drives if it names several."""
LOCATING = (LENGTH, DRIVE, FACE, PLACE, DATE)
"""The columns that are looked for together with the chainage."""
ROCK_UNIT = Input(
    "rock_unit",
    headers=(
        *_listed("unit, geological unit, geotechnical unit, rock, rock type, rock name, lithology"),
        *_listed("formation, domain, 岩性, 地层岩性, 岩组, 岩性单元, 岩石名称, 岩石类型, Gestein"),
    ),
)
JUDGED_GRADE = Input(
    "judged_grade",
    headers=(
        *_joined("grade by", "judgement, judgment"),
        *_listed("judgement, judgment, 经验判定等级, 经验判断等级, 人工判定等级"),
    ),
)
DESCRIBING = (ROCK_UNIT, JUDGED_GRADE)
"""The other columns that are looked for in a table of stretches."""
LABELS = ("grade", "site", "chainage")
"""The columns that are not measurements."""

PARTS = {
    "min": _listed(
        "min, minimum, lower, lower bound, low, 最小, 最小值, 下限, "
        "from, start, begin, von, 起, 起点, 起始, 开始"
    ),
    "max": _listed(
        "max, maximum, upper, upper bound, high, 最大, 最大值, 上限, "
        "to, end, bis, 止, 讫, 终, 终点, 止点, 终止, 结束, 截止"
    ),
    "mean": _listed("mean, average, avg, 平均, 平均值, 均值, Mittelwert, mittel"),
    "sd": _listed("sd, std, stdev, std dev, standard deviation, 标准差"),
}
"""Words that make a column one end of a range, a mean or a deviation."""
ENDS = _listed("from, start, begin, von, 起, 起点, 起始, to, end, bis, 止, 终点, 止点, 终止")
"""With no other word, these are the ends of a stretch."""
FILLERS = _listed(
    "/, in, of, at, the, rock, intact, surrounding, value, range, tunnel, opening, excavation, "
    "dry, saturated, sat, natural, bulk, dimensionless, 的, 值, 岩石, 围岩, 洞壁, 隧道, 隧洞, "
    "开挖, 干, 干燥, 饱和, 天然, 范围, 范围值, 单位, 无量纲"
)
"""Words that leave the meaning of a header as it is."""


def is_literal(quantity: Quantity) -> bool:
    """Tell whether a quantity is known only by the one header that the user gave."""
    return not (quantity.symbol or quantity.headers)


def names_in_words(task: Task) -> dict[str, str]:
    """Give the words for each name that a note or a problem may hold, such as σ1 for sigma_1."""
    labels = {name: _(each.label) for name, each in quantities_of(task).items()}
    return {name: label.removeprefix("the ") for name, label in labels.items()}


def quantities_of(task: Task) -> dict[str, Quantity]:
    """List what a column may hold, by name: the task's quantities, a survey's, and the labels."""
    own = dict(task.quantities)
    for feature in task.derived:
        pair = ratio_of(feature.formula)
        if pair:
            fractions = product(*(spellings(task[name]) for name in pair))
            headers = (*feature.headers, *map("/".join, fractions))
            own[feature.name] = replace(feature, headers=headers)
    grade = Input("grade", title=task.target) if task.target else GRADE
    labels = (*LOCATING, *DESCRIBING)
    for other in (*(SURVEY if task.stresses else ()), grade, SITE, CHAINAGE, *labels):
        if other.name not in own:
            own[other.name] = other
        elif other in SURVEY and is_literal(own[other.name]):
            extra = own[other.name]
            # An extra input such as depth is that of the survey, with its headers and its unit.
            own[other.name] = replace(extra, headers=other.headers, unit=extra.unit or other.unit)
    return own
