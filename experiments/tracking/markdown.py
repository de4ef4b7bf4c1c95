"""Markdown for the descriptions that MLflow's UI shows."""

import re

import pandas as pd

MARKUP = re.compile(r"[\\`*\[\]<>&|#~$@:!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=www)\.")
"""What could start emphasis, a link, a tag or a cell. An underscore inside a word cannot."""


def text(plain: str) -> str:
    """Escape a text, so that Markdown shows it on one line as it is."""
    return MARKUP.sub(lambda found: f"&#{ord(found[0])};", " ".join(plain.split()))


def link(label: str, address: str) -> str:
    """Make a link whose label is plain text."""
    return f"[{text(label)}]({address})"


def code(plain: str) -> str:
    """Make a block of code."""
    return "\n".join(f"    {line}" for line in plain.splitlines())


def table(cells: pd.DataFrame) -> str:
    """Make a table of cells that are already Markdown, under headers that are plain text."""
    headers = [text(str(header)) for header in cells.columns]
    rows = [headers, *cells.astype(str).to_numpy().tolist()]
    # The UI puts no space between cells.
    lines = ["|" + "".join(f" {cell}&emsp;|" for cell in row) for row in rows]
    return "\n".join([lines[0], "|" + ":--|" * len(headers), *lines[1:]])
