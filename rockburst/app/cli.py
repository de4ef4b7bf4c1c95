"""The `rockburst` command. Only the chosen subcommand imports anything heavy."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from rockburst.app.arguments import BAD_ROWS, CHAMPION, REFUSED, parser
from rockburst.app.languages import in_language
from rockburst.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that the arguments name, print any error, and give an exit code."""
    args = parser().parse_args(argv)
    if argv is None and args.command != "web":
        # Searching the libraries' objects for cycles is a quarter of a short run, and frees little.
        gc.disable()
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        clean = _run(args)
        sys.stdout.flush()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        _abandon_output()
        return 141
    except OSError as error:
        place = error.filename or "The output cannot be written"
        print(f"Error: {place}: {error.strerror or error}.", file=sys.stderr)
        _abandon_output()
        return REFUSED
    return 0 if clean else BAD_ROWS


def _run(args: argparse.Namespace) -> bool:
    """Import and call the chosen subcommand. Return whether every row could be used."""
    if args.command == "web":
        from rockburst.app.web.server import serve

        serve(args.model, args.host, args.port, args.allowed_host, args.language)
        return True
    if args.command == "template":
        from rockburst.app.template import write_template

        with in_language(args.language):
            write_template(args.file)
        return True

    from rockburst.tables.options import ReadOptions
    from rockburst.task.questions import OPTIONS

    options = ReadOptions()
    for option in OPTIONS:
        given = getattr(args, option.replace("-", "_"), None) or []
        for value in given if isinstance(given, list) else [given]:
            options = options.answered(option, value)
    if args.command == "audit":
        from rockburst.app.audit import audit
        from rockburst.cases.tasks import find_task

        return audit(args.file, find_task(args.task), options)
    if args.command == "score":
        from rockburst.app.score import score

        return score(args.file, args.model or [CHAMPION], options, args.format)

    from rockburst.app.predict import predict

    with in_language(args.language):
        return predict(args, options)


def _abandon_output() -> None:
    """Send standard output to the null device, so that Python's last flush does not fail too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
