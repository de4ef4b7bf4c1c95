"""From a posted form to a report. The files last only as long as it takes to read them."""

import os
import re
from dataclasses import fields, replace
from datetime import date
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from werkzeug.datastructures import FileStorage, MultiDict

from rockburst.app.inputs import LogQuestion, Source, read_site
from rockburst.app.observed import Log
from rockburst.app.predict import check_size
from rockburst.app.report.contents import Report, TitleBlock
from rockburst.errors import UserError
from rockburst.model.fitted import Model
from rockburst.store.loading import LoadedModel
from rockburst.tables.criteria import read_criteria
from rockburst.tables.limits import PAGE_LIMITS
from rockburst.tables.options import ReadOptions
from rockburst.tables.project.reading import MAX_FILES
from rockburst.tables.support import read_support
from rockburst.tables.table import Table
from rockburst.task.language import _
from rockburst.task.questions import OPTIONS, Question

FILE_FIELDS = ("file", "observed", "criteria", "support")


class Unsettled(UserError):
    """The reader's question about the file in one of the form's fields."""

    def __init__(self, field: str, question: Question, text: str) -> None:
        super().__init__(text)
        self.field, self.question = field, question


def read_report(
    loaded: LoadedModel,
    files: MultiDict[str, FileStorage],
    form: MultiDict[str, str],
    risk: float | None,
) -> Report:
    """Read the posted files, and make their report.

    The form's fields `file.column`, `observed.sheet` and so on hold the answers given so far.
    """
    if not files.get("file"):
        raise UserError(_("Choose a spreadsheet."))
    if any(len(files.getlist(field)) > 1 for field in files if field != "file"):
        raise UserError(
            _("Two files are listed as the same thing. Say what each is, or remove one.")
        )
    task = loaded.model.reading
    with TemporaryDirectory() as folder:
        given = [field for field in FILE_FIELDS if files.get(field)]
        paths = {field: _saved(files[field], Path(folder, field)) for field in given}
        others = enumerate(filter(None, files.getlist("file")[1 : MAX_FILES + 1]))
        more = [_saved(upload, Path(folder, f"file{number}")) for number, upload in others]
        try:
            table, log = _tables(paths, more, loaded.model.at_risk(risk), form)
            criteria = read_criteria(paths["criteria"], task) if "criteria" in paths else ()
            support = read_support(paths["support"], task) if "support" in paths else None
        except UserError as error:
            # A message names a file as its user does, and not by its place on this machine.
            place = re.escape(folder + os.sep) + r"\w+" + re.escape(os.sep)
            error.args = (re.sub(place, "", str(error)),)
            raise
    check_size(table, "html")
    title_block = TitleBlock(*(form.get(each.name, "") for each in fields(TitleBlock)))
    return Report(loaded, table, risk, log, criteria, _since(form), title_block, support)


def _since(form: MultiDict[str, str]) -> date | None:
    """Read the day with whose plan the present one is to be compared, if one is given."""
    text = form.get("since")
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise UserError(_("Write the day as 2026-09-30.")) from None


def _tables(
    paths: dict[str, Path], more: list[Path], model: Model, form: MultiDict
) -> tuple[Table, Log | None]:
    """Read the stretches and the log. `more` are the other files of a project."""
    design = replace(_source("file", paths, form), more=more)
    log = _source("observed", paths, form) if "observed" in paths else None
    try:
        return read_site(model.reading, design, log, model)
    except Question as question:
        if not question.choices:  # Nothing in the file could be the answer.
            raise UserError(question.question) from None
        field = "observed" if isinstance(question, LogQuestion) else "file"
        raise Unsettled(field, question, question.question) from None


def _source(field: str, paths: dict[str, Path], form: MultiDict) -> Source:
    """Give an uploaded file with the answers that the form holds for it."""
    options = ReadOptions(shared=True, limits=PAGE_LIMITS)
    for option in OPTIONS:
        for value in form.getlist(f"{field}.{option}"):
            options = options.answered(option, value)
    return Source(paths[field], options)


def _saved(upload: FileStorage, folder: Path) -> Path:
    """Save an upload under its own name, less any characters that a file system would refuse."""
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(upload.filename or "").name)
    folder.mkdir()
    path = folder / (name[-60:].strip(". ") or "table")
    upload.save(path)
    return path
