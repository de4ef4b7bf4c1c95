import re
from pathlib import Path

import openpyxl
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import rockburst
from rockburst.app.languages import CATALOGUES, in_language
from rockburst.app.web.champion import Champion
from rockburst.app.web.routes import create_app
from rockburst.tables.project.template import template_bytes
from rockburst.task.loading import shipped_task

FIELD = re.compile(r"\{[^{}]*\}|%\(\w+\)s|</?\w+>")


def marked():
    """Every text that the source marks, and those of the shipped tasks that a page shows."""
    methods = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    options = {"**.html": {"trimmed": "true", "silent": "false"}}
    found = extract_from_dir(Path(rockburst.__file__).parent, methods, options)
    texts = [message for _, _, message, *_ in found]
    for task in map(shipped_task, ("design", "microseismic")):
        texts += [text for grade in task.grades for text in (grade.name, grade.meaning)]
        texts += [each.title for each in (*task.quantities.values(), *task.criteria)]
    return list(dict.fromkeys(filter(None, texts)))


def test_the_catalogue_translates_every_marked_text_and_no_other():
    with (CATALOGUES / "zh.po").open("rb") as file:
        messages = {each.id: each.string for each in read_po(file) if each.id}
    assert set(marked()) - set(messages) == set(), "add these to zh.po"
    assert set(messages) - set(marked()) == set(), "remove these from zh.po"
    for english, chinese in messages.items():
        if isinstance(english, tuple):
            english, chinese = english[1], chinese[0]
        assert chinese and set(FIELD.findall(chinese)) == set(FIELD.findall(english)), english


def test_no_english_sentence_is_left_in_a_chinese_answer(champion, predict, write, tmp_path):
    """A text that nobody marked is not in the catalogue, so only the answer itself can show it."""
    with in_language("zh"):
        (tmp_path / "工程.xlsx").write_bytes(template_bytes())
    log = "线别,起点里程,终点里程,日期,岩爆等级\n左线,K0+000,K0+300,2026-09-01,轻微\n"
    log += "左线,K0+300,K0+400,2026-10-01,强烈\n左线,K0+400,K0+450,2026-10-02,不详\n"
    support = "等级,支护,单价\n无,甲,1\n轻微,乙,2\n中等,丙,3\n强烈,丁,4\n"
    arguments = [tmp_path / "工程.xlsx", "--language", "zh", "--since", "2026-09-15"]
    arguments += ["--observed", write(log, "记录.csv"), "--support", write(support, "支护.csv")]
    for name in ("page.html", "book.xlsx"):
        predict(*arguments, "--output", tmp_path / name)
    client = create_app(Champion(champion)).test_client()
    addresses = ["/", "/rock?input.sigma_theta=900&input.sigma_c=90-120", "/rock"]
    pages = [client.get(each, headers={"Accept-Language": "zh-CN"}).text for each in addresses]
    pages.append((tmp_path / "page.html").read_text("utf-8"))

    texts = [re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "\n", page) for page in pages]
    for sheet in openpyxl.load_workbook(tmp_path / "book.xlsx"):
        texts += [str(cell) for row in sheet.values for cell in row]
    assert "支护及造价" in texts and "对表格分级" in texts[0]
    assert set(re.findall(r"\b[A-Za-z]{2,}(?: [a-z]{2,})+\b", "\n".join(texts))) == set()
