"""Templates of HTML pages, in which a user's text stays text."""

from collections.abc import Callable

import jinja2


def environment(package: str, folder: str, **filters: Callable[..., str]) -> jinja2.Environment:
    """The templates in one folder of a package."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= filters
    return templates
