"""`python -m experiments.registry show|promote|rollback`: inspect or move the aliases."""

import argparse

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.command import command, console
from experiments.selection.aliases import Registered, registered_names
from experiments.selection.eligibility import objection, objection_in_time
from experiments.selection.find_run import run_with_model
from experiments.selection.load_checks import LoadChecks
from experiments.selection.ranking import boards
from experiments.selection.versions import (
    COPIED_SCORES,
    RunOrVersion,
    rolled_back,
    turn,
    version_of,
)
from experiments.tracking.store import Store
from rockburst.errors import UserError
from rockburst.task.shipped import shipped
from rockburst.task.text import some

SCORES = (*COPIED_SCORES, "corrected_rps", "corrected_accuracy")
LEAKY = "protocol=paper is leaky"


@command
def main() -> None:
    """Show the registered versions, promote one or roll back, as the command line asks."""
    parser = argparse.ArgumentParser(prog="python -m experiments.registry")
    named = argparse.ArgumentParser(add_help=False)
    named.add_argument("--name", help="the registered model (default: the only one, or rockburst)")
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("show", parents=[named], help="list the versions and their aliases")
    actions.add_parser("rollback", parents=[named], help="restore the previous champion")
    promoting = actions.add_parser("promote", parents=[named], help="choose the champion by hand")
    which = promoting.add_mutually_exclusive_group()
    which.add_argument("version", nargs="?", help="default: the challenger")
    which.add_argument("--run", metavar="RUN_ID", help="register this run first")
    options = parser.parse_args()

    store = Store.open()
    if options.action == "show":
        names = [] if options.name else registered_names(store)
        for name in names or [_known_name(store, options.name)]:
            show(Registered(store, name))
        return
    with store.lock("registry"):
        if options.action == "rollback":
            said = rollback(Registered(store, _known_name(store, options.name)))
        elif options.run:
            run = run_with_model(store, options.run)
            name = options.name or run.data.tags["registered_name"]
            said = promote_run(Registered(store, name), run)
        else:
            said = promote(Registered(store, _known_name(store, options.name)), options.version)
    console.print(said)


def show(model: Registered) -> None:
    """Print each version, the latest first, with its aliases, scores and reason."""
    aliases = model.aliases()
    console.print(model.name, style="bold")
    for number, version in reversed(model.versions().items()):
        tags = version.tags
        held = "".join(f" @{alias}" for alias in sorted(aliases) if aliases[alias] == number)
        console.print(
            f"  version {number}{held}: {tags.get('model')}",
            f"{tags.get('dataset')} ({tags.get('data_hash')}), protocol={tags.get('protocol')} "
            f"{tags.get('caution', '')}",
            f"run {version.run_id}",
            ", ".join(f"{score} {tags[score]}" for score in SCORES if score in tags),
            tags.get("reason", ""),
            sep="\n    ",
        )


def promote(model: Registered, number: str | None) -> str:
    """Make this version the champion, or else the challenger. Return a line to print."""
    model.settle()
    version = model.versions().get(number or model.aliases().get("challenger", ""))
    if not version:
        raise UserError(f"{model.name} has no {f'version {number}' if number else 'challenger'}.")
    leaky = version.tags.get("protocol") == "paper"
    refusal = LEAKY if leaky else _damage(LoadChecks(model), version)
    if refusal:
        raise UserError(f"Version {version.version} cannot be the champion: {refusal}.")
    model.promote(version, "promoted by hand")
    caution = f", with {version.tags['caution']}" if "caution" in version.tags else ""
    return f"{model.name}: the champion is version {version.version}{caution}."


def promote_run(model: Registered, run: Run) -> str:
    """Register a sweep's run, if it meets the default conditions, and make it the champion."""
    checks = LoadChecks(model)
    refusal = _objection(model.store, run) or _damage(checks, run)
    if refusal:
        raise UserError(f"Run {run.info.run_id} cannot be promoted: {refusal}.")
    version = version_of(run, list(model.versions().values()))
    version = version or model.register(run, checked=checks.fingerprint(run))
    return promote(model, str(version.version))


def rollback(model: Registered) -> str:
    """Restore the latest earlier champion that works and was not itself rolled back."""
    champion, versions = model.settle()
    earlier = [version for version in versions if turn(version) and version is not champion]
    checks, lines = LoadChecks(model), []
    for previous in sorted(earlier, key=turn, reverse=True):
        refusal = "it was rolled back" if rolled_back(previous) else _damage(checks, previous)
        if not refusal:
            break
        lines.append(f"{model.name}: passed over version {previous.version}: {refusal}.")
    else:
        raise UserError("\n".join([f"{model.name} has no previous champion to restore.", *lines]))
    if champion:
        model.tag(champion, rolled_back="true", reason=f"rolled back to version {previous.version}")
        if model.aliases().get("challenger") == str(champion.version):
            model.set_alias("challenger", None)
    model.set_alias("champion", previous)  # last, so that an interrupted rollback can be repeated
    model.settle()
    replaced = f", in place of {champion.version}" if champion else ""
    lines.append(f"{model.name}: the champion is version {previous.version} again{replaced}.")
    return "\n".join(lines)


def _objection(store: Store, run: Run) -> str | None:
    """Say why a run fails the default conditions of promotion, or give None."""
    if run.data.params["protocol"] == "paper":
        return LEAKY
    refusal = objection(run.data.metrics, shipped("promotion", "default"), strict=False)
    for board in boards(store, [run]):
        refusal = refusal or objection_in_time(board, board.entries)
    return refusal


def _damage(checks: LoadChecks, model: RunOrVersion) -> str | None:
    """Say why a model does not work. If this machine cannot tell, no alias may move."""
    check = checks.check(model)
    if check.status == "unavailable":
        which = f"version {model.version}" if isinstance(model, ModelVersion) else "the model"
        raise UserError(
            f"No alias moved, because {which} cannot be loaded on this machine: {check.cause}."
        )
    return check.cause if check.status == "damaged" else None


def _known_name(store: Store, name: str | None) -> str:
    """Give the registered model's name to act on, or raise a `UserError` if unknown."""
    names = registered_names(store)
    name = name or (names[0] if len(names) == 1 else "rockburst")
    if name not in names:
        raise UserError(f"No model is registered as {name}. Registered: {some(names) or 'none'}.")
    return name


if __name__ == "__main__":
    main()
