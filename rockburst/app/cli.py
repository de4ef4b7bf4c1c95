"""The `rockburst` command. Only the chosen subcommand imports anything heavy."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from rockburst.errors import UserError

CHAMPION = "models:/rockburst@champion"
BAD_ROWS, REFUSED = 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if argv is None:
        # Searching the libraries' objects for cycles is a quarter of a short run, and frees little.
        gc.disable()
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from rockburst.tables.reader import read_table

        columns = dict(args.column)
        if args.command == "audit":
            from rockburst.app.audit import audit

            clean = audit(read_table(args.file, columns, args.sheet), args.grades)
        else:
            from rockburst.app.predict import output_format, predict

            form = output_format(args.file, args.output, args.format)
            table = read_table(args.file, columns, args.sheet, labels=["chainage"])
            clean = predict(table, args.model, form, args.output)
        sys.stdout.flush()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would fail again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0 if clean else BAD_ROWS


def _parser() -> argparse.ArgumentParser:
    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV or Excel file")
    reading.add_argument(
        "--column",
        type=_pair,
        action="append",
        default=[],
        metavar="NAME=HEADER",
        help="name a column that is not recognised, as in sigma_c=Strength or sigma_c/kPa=Strength",
    )
    reading.add_argument("--sheet", help="the sheet to read, if several hold a table")

    parser = argparse.ArgumentParser(
        prog="rockburst",
        description="Grade rockburst risk in tunnels and mines.",
        epilog=f"Exit status: {BAD_ROWS} if some rows are wrong, {REFUSED} if nothing was done.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, job: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, parents=[reading], help=job, description=job)

    predict = command("predict", "grade each row of a table")
    predict.add_argument(
        "--model",
        default=CHAMPION,
        metavar="URI",
        help="an MLflow model URI or folder (default: %(default)s)",
    )
    predict.add_argument(
        "--format", choices=["table", "csv", "json"], help="what to print (default: table)"
    )
    predict.add_argument(
        "--output", type=Path, metavar="FILE", help="write a .csv, .json, .xlsx or .html file"
    )
    command("audit", "check a table of cases before training on it").add_argument(
        "--grades", choices=["0-3", "1-4"], help="the scale of grades that are numbers"
    )
    return parser


def _pair(text: str) -> tuple[str, str]:
    name, _, header = text.partition("=")
    if not name or not header:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=HEADER")
    return name.strip(), header.strip()
