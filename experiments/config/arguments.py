"""The flags of `python -m experiments.run`. They are Hydra's, whose 1.3 parser fails on 3.14."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from experiments.config.options import GROUPS, choices, listing
from rockburst.errors import UserError
from rockburst.task.shipped import SHIPPED

PROGRAM = "python -m experiments.run"
INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


@dataclass(frozen=True)
class CommandLine:
    """The parsed flags, and the `KEY=VALUE` arguments as they were typed."""

    overrides: list[str]
    multirun: bool
    config_dir: list[Path]
    config_name: str
    cfg: str | None
    package: str | None
    resolve: bool
    info: str | None


def parse_arguments(arguments: Sequence[str]) -> CommandLine:
    """Parse the command's arguments, and raise a `UserError` for a wrong flag."""
    line = CommandLine(**vars(_parser().parse_intermixed_args(arguments)))
    if not line.cfg and (line.package or line.resolve):
        raise UserError("--package and --resolve only say what --cfg prints.")
    for folder in line.config_dir:
        if not folder.is_dir():
            raise UserError(f"--config-dir {folder}: there is no such folder.")
    return line


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Raise a `UserError` for a wrong flag, where argparse would exit the process."""
        raise UserError(f"{message}. `--help` lists the flags.")


def _parser() -> argparse.ArgumentParser:
    """Build the parser of the sweep command's flags, whose help lists every option."""
    groups = [f"  {group}: {listing(group, choices(group))}" for group in ("experiment", *GROUPS)]
    parser = _Parser(
        prog=PROGRAM,
        description="Run one point or a sweep, log it to MLflow, and promote the best model.",
        epilog="\n".join(["groups and their options:", *groups, f"Their files are in {SHIPPED}."]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="values with commas between are swept")
    add("-m", "--multirun", action="store_true", help="with no points chosen, run the quickstart")
    add(
        *("--config-dir", "-cd", "--config-path", "-cp"),
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder of your own options, which is searched first",
    )
    add("--config-name", "-cn", default="config", metavar="NAME", help="your own primary config")
    add("--cfg", "-c", choices=["job", "hydra", "all"], help="print each point's config, and stop")
    add("--package", "-p", metavar="KEY", help="with --cfg, print only this part")
    add("--resolve", action="store_true", help="with --cfg, resolve interpolations")
    add("--info", "-i", nargs="?", const="all", choices=INFO, help="print what Hydra finds")
    return parser
