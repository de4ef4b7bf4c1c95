"""The links of the README and the changelog lead somewhere. Zensical checks the manual's own."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_each_link_names_a_file_and_a_heading_that_exist(name):
    links = re.findall(
        r'(?:\]\(|src=")([\w./-]+)(?:#([\w-]+))?[)"]', (ROOT / name).read_text("utf-8")
    )
    assert links
    for file, anchor in links:
        assert (ROOT / file).exists()
        assert not anchor or anchor in anchors(ROOT / file)
