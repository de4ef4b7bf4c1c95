import re
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import rockburst
from rockburst.app.languages import CATALOGUES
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
