"""Templates of HTML pages, in which a user's text stays text."""

from collections.abc import Callable
from typing import Any

import jinja2

from rockburst.task.language import _, language, ngettext


def environment(package: str, folder: str, **filters: Callable[..., str]) -> jinja2.Environment:
    """Load the templates in one folder of a package. They translate text that is marked."""
    templates: Any = jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.i18n"],
    )
    # With the old style, `_(name)` gives plain text, which is escaped like any other value.
    templates.install_gettext_callables(_, ngettext, newstyle=False)
    templates.policies["ext.i18n.trimmed"] = True
    templates.globals["language"] = language
    templates.filters |= filters
    return templates
