"""Marking text for translation, and translating it into the language of the current answer.

The language is a context variable, so each request to the web page can have its own. Outside
`translated_by`, all text is English.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()
_catalogue = ContextVar("catalogue", default=_ENGLISH)


def _(text: str) -> str:
    """Translate a sentence, or a word of a shipped task, such as the name of a grade.

    Text that the catalogue lacks, such as a user's own name for a grade, is returned as it is.
    """
    # In a gettext catalogue, the translation of an empty text is the catalogue's own header.
    return _catalogue.get().gettext(text) if text else text


def ngettext(singular: str, plural: str, count: int) -> str:
    """Translate the form of a sentence that suits this count."""
    return _catalogue.get().ngettext(singular, plural, count)


def N_(text: str) -> str:
    """Mark a constant for the catalogue. Pass it to `_` where it is shown."""
    return text


def language() -> str:
    """Give the code of the current language, such as `en` or `zh`."""
    return _catalogue.get().info().get("language", "en")


@contextmanager
def translated_by(catalogue: NullTranslations) -> Iterator[None]:
    """Translate with this gettext catalogue until the block ends."""
    with _catalogue.set(catalogue):
        yield
