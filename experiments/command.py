"""What every command shares: its console, and how it ends on an error."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from functools import wraps

from rich.console import Console

from experiments.compute import ONE_THREAD
from rockburst.errors import UserError
from rockburst.store.connection import explained

# Markup is off because names come from users' files. A log file gets unwrapped lines.
console = Console(
    markup=False,
    highlight=False,
    emoji=False,
    width=None if sys.stdout.isatty() or "COLUMNS" in os.environ else 200,
)


def command(main: Callable[[], None]) -> Callable[[], None]:
    """Wrap the `main` of a command: set the process up, and print a user's error as one line."""

    @wraps(main)
    def run() -> None:
        # At Python's default, searching for cycles is a quarter of importing the libraries.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)  # or the last search for cycles takes half a second
        # The workers take the cores. A library that is not yet imported reads these.
        os.environ.update(ONE_THREAD)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # Its encoding may lack a user's characters.
                stream.reconfigure(errors="backslashreplace")
        try:
            with explained():
                main()
        except UserError as error:
            sys.exit(f"Error: {error}")
        except KeyboardInterrupt:
            print("Interrupted. The same command carries on from here.", file=sys.stderr)
            sys.exit(130)

    return run
