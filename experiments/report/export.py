"""A report's figures, tables and methods as files, for a paper."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from experiments.report import charts, documents
from experiments.report.contents import Report
from experiments.report.section import Section
from experiments.report.sections.references import cited_in
from experiments.tracking import markdown
from experiments.tracking.record import RERUN
from rockburst.errors import UserError
from rockburst.tables.writers import output_file

TABLES = {"csv": documents.as_csv, "tex": documents.as_latex, "docx": documents.as_word}
NO_FONT = (
    "No installed font has some characters of your names, so the PDF and PNG figures show boxes "
    "for them. Install Noto Sans CJK, or use the SVG figures."
)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The folder {folder} cannot be made: {error.strerror}.") from None


def export(report: Report, folder: Path) -> list[str]:
    """Write the files, over any of the same names, and give lines to print."""
    count = 0
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("default", charts.MISSING_GLYPH)
        for name, content in _files(report):
            if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
                raise UserError(f"{name} would be written outside {folder}.")
            make_folder(path.parent)
            with output_file(path) as file:
                file.write(content)
            count += 1
    boxes = any(re.match(charts.MISSING_GLYPH, str(each.message)) for each in caught)
    return [f"Exported {count} files to {folder}.", *[NO_FONT] * boxes]


def _files(report: Report) -> Iterator[tuple[str, bytes]]:
    captions = []
    for name, section in _named(report):
        if section.figure:
            for form in charts.UNDATED:
                yield f"{name}.{form}", charts.saved(section.figure, form)
        if section.table is not None:
            for form, write in TABLES.items():
                yield f"{name}.{form}", write(section)
        captions.append(f"{name}. {section.title}. {section.text}")
    for name, text in report.files.items():
        yield f"{RERUN}/{name}", text.encode()

    where = f"in the folder {RERUN}, which has your config files" if report.files else "anywhere"
    parts = {
        "Methods": [*report.record.notices, *report.methods],
        "References": cited_in(report.methods),
        "Captions": captions,
        "To rerun": [f"Run this {where}, with any data files at the paths that it names."],
    }
    blocks = [b for title, lines in parts.items() for b in (f"# {title}", *map(_markdown, lines))]
    yield "methods.md", ("\n\n".join([*blocks, markdown.code(report.command)]) + "\n").encode()
    parts["To rerun"].append(report.command)
    yield "methods.docx", documents.text_as_word(parts)


def _markdown(text: str) -> str:
    """A colon needs no escape in a file, and prose has many."""
    return markdown.text(text).replace("&#58;", ":")


def _named(report: Report) -> Iterator[tuple[str, Section]]:
    """The sections that have a figure or a table, each with a file name of its own."""
    seen: Counter[str] = Counter()
    for section in (each for sections in report.chapters.values() for each in sections):
        if section.figure or section.table is not None:
            words = re.findall(
                r"[a-z0-9]+", section.title.partition(":")[0].replace("'", "").lower()
            )
            seen[name := "-".join(words).removeprefix("the-")[:60]] += 1
            yield name + f"_{seen[name]}" * (seen[name] > 1), section
