"""The options of the `rockburst` command."""

import argparse
from datetime import date
from pathlib import Path

from rockburst.app.languages import LANGUAGES

CHAMPION = "models:/rockburst@champion"
BAD_ROWS, REFUSED = 1, 2
MODEL_HELP = f"an MLflow model URI or folder (default: {CHAMPION})"


def parser() -> argparse.ArgumentParser:
    """Build the parser of the command and its subcommands."""
    top = argparse.ArgumentParser(
        prog="rockburst",
        description="Grade rockburst risk in tunnels and mines.",
        epilog=f"Exit status: {BAD_ROWS} if some rows are wrong, {REFUSED} if nothing was done.",
    )
    commands = top.add_subparsers(dest="command", required=True)
    for name, job, add_options in [
        ("predict", "grade each row of a table", _predict),
        ("web", "grade tables and single rocks in a browser", _web),
        ("template", "write a project's workbook to fill in", _template),
        ("audit", "check a table of cases before training on it", _audit),
        ("score", "score a model on graded cases", _score),
    ]:
        add_options(commands.add_parser(name, help=job, description=job))
    return top


def _predict(command: argparse.ArgumentParser) -> None:
    """Add the options of `rockburst predict`, which grades each row of a table."""
    _reading(command)
    add = command.add_argument
    add("--model", default=CHAMPION, metavar="URI", help=MODEL_HELP)
    add(
        "--risk",
        type=float,
        metavar="CHANCE",
        help="the chance that plan_for may be exceeded (default: the model's, usually 0.2)",
    )
    add(
        "--observed",
        type=Path,
        metavar="LOG",
        help="this site's graded stretches, to learn from; it may be FILE itself",
    )
    add("--observed-sheet", metavar="SHEET", help="the log's sheet, if several hold a table")
    add("--observed-encoding", metavar="ENCODING", help="the log's, if it is not that of FILE")
    add(
        "--since",
        type=date.fromisoformat,
        metavar="DATE",
        help="say what changed since the log's entries up to this day, such as 2026-09-30",
    )
    for option in ("project", "revision", "prepared-by", "checked-by"):
        add(f"--{option}", default="", metavar="TEXT", help="for the title block")
    add("--criteria", type=Path, metavar="FILE", help="a client's criteria: YAML, CSV or Excel")
    add("--support", type=Path, metavar="FILE", help="quantities and a rate for each grade")
    add("--language", choices=LANGUAGES, default="en", help="of the answer (default: %(default)s)")
    add("--format", choices=["table", "csv", "json"], help="what to print (default: table)")
    add("--output", type=Path, metavar="FILE", help="write a .csv, .json, .xlsx or .html file")
    _project(command)


def _project(command: argparse.ArgumentParser) -> None:
    """Add the options for joining a project's profile, specimens and stresses."""
    add = command.add_argument_group("joining a profile, specimens and stresses").add_argument
    add("more_files", nargs="*", type=Path, metavar="MORE", help="the project's other files")
    add(
        "--rock-unit",
        action="append",
        metavar="UNIT=GRADE",
        help="for a unit with no specimens: a grade by judgement, another unit, or ungraded",
    )
    add(
        "--part",
        action="append",
        metavar="SHEET=PART",
        help="say that a sheet or file is the profile, specimens, stresses or unused",
    )
    add("--joined", type=Path, metavar="FILE.csv", help="also write the joined table")


def _web(command: argparse.ArgumentParser) -> None:
    """Add the options of `rockburst web`, which serves the form for a browser."""
    add = command.add_argument
    add("--model", default=CHAMPION, metavar="URI", help=MODEL_HELP)
    add("--language", choices=LANGUAGES, help="of the page (default: the browser's)")
    add("--port", type=int, default=8050, metavar="N", help="default: %(default)s; 0 picks one")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add(
        "--allowed-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that colleagues reach this machine by; may be repeated",
    )


def _template(command: argparse.ArgumentParser) -> None:
    """Add the options of `rockburst template`, which writes a workbook to fill in."""
    add = command.add_argument
    add("file", type=Path, metavar="FILE.xlsx", help="the workbook to write")
    add("--language", choices=LANGUAGES, default="en", help="of its text (default: %(default)s)")


def _audit(command: argparse.ArgumentParser) -> None:
    """Add the options of `rockburst audit`, which checks a table of training cases."""
    _reading(command)
    command.add_argument(
        "--task", default="design", help="a task's name or YAML file (default: %(default)s)"
    )


def _score(command: argparse.ArgumentParser) -> None:
    """Add the options of `rockburst score`, which tests models on graded cases."""
    _reading(command)
    add = command.add_argument
    add("--model", action="append", metavar="URI", help=f"{MODEL_HELP}; may be repeated")
    add("--format", choices=["table", "json"], default="table", help="default: %(default)s")


def _reading(command: argparse.ArgumentParser) -> None:
    """Add the input file, and the options that say how to read it, to a subcommand."""
    command.add_argument("file", type=Path, metavar="FILE", help="a CSV file or a workbook")
    add = command.add_argument_group("reading a file").add_argument
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=HEADER",
        help="say what a column holds, as in sigma_c=Strength, sigma_c/kPa=Strength or "
        "unused=Remarks; may be repeated",
    )
    add("--sheet", help="the sheet to read, if several hold a table")
    add("--encoding", help="that of a text file, such as gbk or cp1252 (default: UTF-8)")
    add(
        "--grades",
        action="append",
        default=[],
        metavar="SCALE",
        help="how observed grades are numbered: 0-3, 1-4, roman-none-first or roman-light-first",
    )
    add(
        "--stresses",
        choices=["in-situ", "induced"],
        help="whether σ1 and σ3 are from before the excavation, or at its wall",
    )
    add("--compression", choices=["positive", "negative"], help="the sign of compressive stresses")
    add(
        "--unreadable",
        choices=["wrong", "missing"],
        help="whether a cell such as * or < 5 makes its row wrong (the default) or counts as blank",
    )
