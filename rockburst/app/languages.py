"""The languages in which an answer can be written, and their gettext catalogues."""

import io
from contextlib import AbstractContextManager
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from rockburst.task.language import translated_by

LANGUAGES = {"en": "English", "zh": "中文"}
"""Each language's own name for itself, by its code."""
CATALOGUES = Path(__file__).with_name("locale")


def in_language(code: str) -> AbstractContextManager[None]:
    """Write all text in this language until the block ends."""
    return translated_by(_catalogue(code))


@cache
def _catalogue(code: str) -> NullTranslations:
    """Compile a catalogue in memory, so that no compiled copy of it can go stale."""
    if code == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (CATALOGUES / f"{code}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
