"""A report's figures, tables and methods as files, for a paper."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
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
File = tuple[str, bytes]
"""A file's path within the folder, and its content."""


def make_folder(folder: Path) -> None:
    """Create a folder if it is missing, or say why that cannot be done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The folder {folder} cannot be made: {error.strerror}.") from None


def export(files: Iterable[File], folder: Path) -> list[str]:
    """Write the files into the folder, over any of the same names, and give lines to print."""
    count = 0
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("default", charts.MISSING_GLYPH)
        for name, content in files:
            path = folder / name
            if not path.resolve().is_relative_to(folder.resolve()):
                raise UserError(f"{name} would be written outside {folder}.")
            make_folder(path.parent)
            with output_file(path) as file:
                file.write(content)
            count += 1
    lines = [f"Exported {count} files to {folder}."]
    if any(re.match(charts.MISSING_GLYPH, str(each.message)) for each in caught):
        lines.append(NO_FONT)
    return lines


def section_files(sections: Iterable[Section]) -> Iterator[File]:
    """Make the files of each section's figure and table, in every format."""
    for name, section in _named(sections):
        if section.figure:
            for extension in charts.UNDATED:
                yield f"{name}.{extension}", charts.saved(section.figure, extension)
        if section.table is not None:
            for extension, write in TABLES.items():
                yield f"{name}.{extension}", write(section)


def report_files(report: Report) -> Iterator[File]:
    """Make all of a report's files: its sections', its methods and the user's config files."""
    sections = [section for chapter in report.chapters.values() for section in chapter]
    yield from section_files(sections)
    for name, text in report.files.items():
        yield f"{RERUN}/{name}", text.encode()

    where = f"in the folder {RERUN}, which has your config files" if report.files else "anywhere"
    parts = {
        "Methods": [*report.record.notices, *report.methods],
        "References": cited_in(report.methods),
        "Captions": [
            " ".join([f"{name}. {section.title}.", *section.text.splitlines()])
            for name, section in _named(sections)
        ],
        "To rerun": [f"Run this {where}, with any data files at the paths that it names."],
    }
    blocks = []
    for title, paragraphs in parts.items():
        blocks += [f"# {title}", *map(_markdown, paragraphs)]
    yield "methods.md", ("\n\n".join([*blocks, markdown.code(report.command)]) + "\n").encode()
    parts["To rerun"].append(report.command)
    yield "methods.docx", documents.text_as_word(parts)


def _markdown(text: str) -> str:
    """Escape a paragraph for Markdown, except for its colons, which are harmless in a file."""
    return markdown.text(text).replace("&#58;", ":")


def _named(sections: Iterable[Section]) -> Iterator[tuple[str, Section]]:
    """Give each section that has a figure or a table a file name of its own."""
    uses: Counter[str] = Counter()
    for section in sections:
        if section.figure or section.table is not None:
            title = section.title.partition(":")[0].replace("'", "").lower()
            name = "-".join(re.findall(r"[a-z0-9]+", title)).removeprefix("the-")[:60]
            uses[name] += 1
            yield name if uses[name] == 1 else f"{name}_{uses[name]}", section
