"""The template of an HTML page, in which a user's text stays text."""

from collections.abc import Callable
from importlib.resources import files

import jinja2


def template(package: str, **filters: Callable[..., str]) -> jinja2.Template:
    """The package's `page.html`."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= filters
    return environment.from_string((files(package) / "page.html").read_text("utf-8"))
