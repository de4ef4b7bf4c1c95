"""A project's workbook to fill in, with an example whose values are all invented."""

import io
from collections.abc import Sequence
from itertools import repeat

from rich.cells import cell_len

from rockburst.tables.workbook_writer import WRAP, SheetWriter, workbook
from rockburst.task.language import N_, _, language

_PROFILE = [
    ("K0+000", "K0+650", 40, 310, "Slate", 118, ""),
    ("K0+650", "K2+100", 310, 780, "Sandstone", 118, ""),
    ("K2+100", "K3+400", 780, 1260, "Granodiorite", 118, ""),
    ("K3+400", "K3+480", 1260, 1270, N_("Shear zone"), 118, "none"),
    ("K3+480", "K5+200", 1270, 940, "Granodiorite", 131, ""),
    ("K5+200", "K6+300", 940, 420, "Marble", 131, ""),
    ("K6+300", "K6+900", 420, 35, "Sandstone", 131, ""),
]
_SPECIMENS = {
    N_("Slate"): [(58, 4.6, 1.6), (66, 5.2, 1.9), (51, 4.1, 1.4)],
    N_("Sandstone"): [(97, 6.0, 2.7), (112, 6.9, 3.2), (88, 5.7, 2.4), (105, 6.4, 3.0)],
    N_("Granodiorite"): [(163, 8.6, 5.4), (149, 8.0, 4.8), (178, 9.7, 6.1), (156, 8.3, 5.1)],
    N_("Marble"): [(109, 5.3, 3.4), (124, 6.1, 3.9), (101, 5.0, 3.1)],
}
_STRESSES = [
    ("ZK1", 260, 11.4, 7.3, 7.1, "N62E"),
    ("ZK1", 480, 17.9, 11.0, 12.7, "N55E"),
    ("ZK2", 730, 23.8, 15.6, 19.9, "N66E"),
    ("ZK2", 950, 30.6, 19.1, 25.4, "N58E"),
    ("ZK2", 1120, 34.1, 22.4, 30.5, "N61E"),
]
# Headers are not left to a catalogue, since the reader must know each of them.
_HEADERS = {
    "en": (
        "Tube, From, To, Cover at start (m), Cover at end (m), Rock unit, Azimuth (deg), "
        "Grade by judgement, Diameter (m)",
        "Specimen, Rock unit, UCS (MPa), Tensile strength (MPa), Wet",
        "Borehole, Depth (m), σH (MPa), σh (MPa), σv (MPa), σH azimuth",
    ),
    "zh": (
        "线别, 起点里程, 终点里程, 起点埋深(m), 终点埋深(m), 岩性, 轴线方位角(°), "
        "经验判定等级, 洞径(m)",
        "试件编号, 岩性, 单轴抗压强度(MPa), 抗拉强度(MPa), 弹性能量指数Wet",
        "钻孔, 埋深(m), 最大水平主应力σH(MPa), 最小水平主应力σh(MPa), 垂直应力σv(MPa), "
        "最大水平主应力方向",
    ),
}
_NOTES = (
    N_("Every value in this workbook is invented. Replace the rows with your own."),
    N_(
        "The first sheet has a row for each stretch of each tube or adit. Give the cover where the "
        "stretch starts and where it ends: it is then split wherever its plan changes."
    ),
    N_(
        "The second sheet has a row for each specimen, under the same names of rock units. A unit "
        "takes the mean of its specimens, and their scatter as its uncertainty. Only the "
        "compressive strength is needed. The elastic energy index (Wet) improves the answer most."
    ),
    N_(
        "The third sheet has a row for each measurement of stress. A straight line against depth "
        "is fitted to each stress, and a stretch whose cover is far beyond them is flagged."
    ),
    N_(
        "An azimuth is in degrees clockwise from north, or a bearing such as N60E. Without both "
        "azimuths, the worst direction of the axis is assumed."
    ),
    N_(
        "For a unit with no tests, such as a fault zone, you may write none, light, moderate or "
        "strong as its grade by judgement. The answer shows it as your judgement."
    ),
    N_("Other units may be given in the headers, such as kPa, psi or ft. Other columns may stay."),
)


def template_bytes() -> bytes:
    """Make the content of an .xlsx file: a profile, specimens, stresses and a sheet of notes."""
    profile = [
        (tube, *place, _(unit), azimuth, _(judged), 10.5)
        for tube in (_("Left"), _("Right"))
        for *place, unit, azimuth, judged in _PROFILE
    ]
    tests = [(_(unit), *test) for unit, own in _SPECIMENS.items() for test in own]
    specimens = [(f"T{number}", *test) for number, test in enumerate(tests, 1)]
    titles = _("Profile"), _("Specimens"), _("Stresses")
    headers = _HEADERS.get(language()[:2], _HEADERS["en"])
    tables: list[Sequence[Sequence[object]]] = [profile, specimens, _STRESSES]
    content = io.BytesIO()
    with workbook(content) as book:
        wrap = book.add_format(WRAP)
        for title, names, rows in zip(titles, headers, tables, strict=True):
            columns = names.split(", ")
            sheet = SheetWriter(book, title, [max(16, cell_len(name) + 6) for name in columns])
            sheet.paragraphs(_("Example project (all values are invented)"), [])
            sheet.header(columns, len(rows))
            for row in rows:
                sheet.cells(row, repeat(wrap))
        sheet = SheetWriter(book, _("Notes"), [110])
        for note in _NOTES:
            sheet.wrapped([_(note)], [wrap])
    return content.getvalue()
