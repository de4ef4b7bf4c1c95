from html import unescape

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from experiments.tracking import markdown

TEXTS = ["<img src=x>", "[a](http://b)", "*a* _b_ `c`", "a|b", "# a", "- a", "a\\&amp;", "a_b 岩"]


@pytest.mark.parametrize("plain", TEXTS)
def test_users_text_stays_text_in_a_paragraph_and_in_a_table(plain):
    render = MarkdownIt().enable("table").render
    html = render(markdown.text(plain))
    assert unescape(html) == f"<p>{plain}</p>\n" and html.count("<") == 2
    table = render(markdown.table(pd.DataFrame({plain: [markdown.text(plain)]})))
    assert unescape(table).count(plain) == 2
