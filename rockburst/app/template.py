"""`rockburst template`: a project's workbook to fill in."""

import sys
from pathlib import Path

from rockburst.errors import UserError
from rockburst.tables.project.template import template_bytes
from rockburst.tables.writers import output_file
from rockburst.task.language import _


def write_template(path: Path) -> None:
    """Write the example workbook to a new file. One that exists may hold the user's own work."""
    if path.suffix.lower() != ".xlsx":
        raise UserError(_("The name must end in .xlsx, unlike {file}.").format(file=path))
    if path.exists():
        raise UserError(_("{file} exists already. Choose another name.").format(file=path))
    with output_file(path) as file:
        file.write(template_bytes())
    message = _("Wrote {file}. Its values are invented: replace them, then run rockburst predict.")
    print(message.format(file=path), file=sys.stderr)
