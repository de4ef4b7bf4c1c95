"""What a colleague needs to run a sweep again."""

import platform
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from itertools import chain
from pathlib import Path

from experiments.config.arguments import PROGRAM
from experiments.config.drafts import Draft
from experiments.config.provenance import DISTRIBUTIONS
from experiments.config.request import Request
from rockburst.task.shipped import SHIPPED


@dataclass(frozen=True)
class Origin:
    """Where a sweep came from: its command, its own config files and its versions."""

    command: str
    """Quoted for a POSIX shell. It runs in a folder that holds `files`."""
    files: dict[str, str]
    """The text of the user's own config files, by relative path."""
    versions: dict[str, str]
    commit: str | None
    """Of the working folder's repository or else the project's, with `-dirty` if it has edits."""


def origin_of(request: Request, drafts: list[Draft]) -> Origin:
    """Collect the command, the user's config files and the versions that these points came from."""
    own, primary, arguments = request.folders.own, request.composer.primary, request.arguments
    folders = {folder: _portable(folder, index) for index, folder in enumerate(own)}
    edited, files = _edited_in_clone(), {}
    used = {file.name for draft in drafts for file in draft.composition.files}
    for meta in {draft.settings.fusion.meta for draft in drafts} - {None}:
        used |= {file.name for file in request.folders.files(f"learner/{meta}")}
    # Those that were chosen include the options of Hydra's own groups, such as a launcher.
    chosen = {f"{group}/{name}" for group, name in request.chosen.items()}
    for name in sorted(used | chosen):
        folder = request.folders.folder_of(name)
        if folder and (folder in own or folder / f"{name}.yaml" in edited):
            place = folders.setdefault(folder, Path("conf")) / f"{name}.yaml"
            files[place.as_posix()] = (folder / f"{name}.yaml").read_text("utf-8")
    kept = [each for each in folders.values() if any(Path(f).is_relative_to(each) for f in files)]
    flags = [word for folder in kept for word in ("--config-dir", folder.as_posix())]
    if primary != "config":
        flags += ["--config-name", primary]
    # `-m` alone runs the quickstart, so it is left out: commas make a sweep without it.
    command = f"{PROGRAM} {shlex.join([*flags, *arguments])}".strip()
    return Origin(command, files, _versions(), _commit(Path.cwd()) or _project_commit())


def _portable(folder: Path, index: int) -> Path:
    """The folder's path from the working folder, or a name for one that lies elsewhere."""
    here = Path.cwd().resolve()
    if folder.is_relative_to(here):
        return folder.relative_to(here)
    return Path(f"{folder.name}-{index + 1}" if index else folder.name)


def _edited_in_clone() -> set[Path]:
    """The files in the project's `conf/` that its commit lacks, or has otherwise."""
    if not (SHIPPED.parent / ".git").exists():
        return set()
    names = _git(SHIPPED, "ls-files", "-z", "--others")
    names += _git(SHIPPED, "diff", "-z", "--name-only", "--relative", "HEAD")
    return {SHIPPED / name for name in names.split("\0") if name}


@cache
def _versions() -> dict[str, str]:
    """Give the versions of Python, the libraries and, if it is installed, this project."""
    versions = {"python": platform.python_version()}
    for name in ("rockburst", "hydra-core", *chain(*DISTRIBUTIONS.values())):
        for distribution in metadata.distributions(name=name):
            versions.setdefault(name, distribution.version)
    return versions


def _project_commit() -> str | None:
    """Give this project's git commit, or None if it is not run from a clone."""
    return _commit(SHIPPED) if (SHIPPED.parent / ".git").exists() else None


def _commit(folder: Path) -> str | None:
    """Give the folder's git commit, marked `-dirty` if edited, or None outside git."""
    return _git(folder, "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*") or None


def _git(folder: Path, *arguments: str) -> str:
    """What git prints, which is nothing where there is no git or no repository."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    except OSError:
        return ""
    return done.stdout.decode(errors="replace").strip()
