"""`python -m experiments.registry show|promote|rollback`: inspect or move the aliases."""

import argparse

from mlflow.entities import Run

from experiments.command import command, console
from experiments.selection.aliases import (
    COPIED_SCORES,
    Registered,
    is_of,
    registered_names,
    rolled_back,
    turn,
)
from experiments.selection.eligibility import objection
from experiments.selection.lookup import live_run
from experiments.selection.trial import try_run
from experiments.tracking.store import Store
from rockburst.errors import UserError
from rockburst.task.shipped import shipped
from rockburst.task.text import some

SCORES = (*COPIED_SCORES, "corrected_rps", "corrected_accuracy")


@command
def main() -> None:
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
        every = not options.name and registered_names(store)
        for name in every or [_known(store, options.name)]:
            show(Registered(store, name))
        return
    with store.lock("registry"):
        if options.action == "rollback":
            console.print(rollback(Registered(store, _known(store, options.name))))
        elif options.run:
            run = _sweep_run(store, options.run)
            name = options.name or run.data.tags["registered_name"]
            console.print(promote_run(Registered(store, name), run))
        else:
            console.print(promote(Registered(store, _known(store, options.name)), options.version))


def show(model: Registered) -> None:
    aliases = model.aliases()
    console.print(model.name, style="bold")
    for number, version in reversed(model.versions().items()):
        tags = version.tags
        held = "".join(
            f" @{alias}" for alias, target in sorted(aliases.items()) if target == number
        )
        scores = ", ".join(f"{score} {tags[score]}" for score in SCORES if score in tags)
        console.print(
            f"  version {number}{held}: {tags.get('model')}",
            f"{tags.get('dataset')} ({tags.get('data_hash')}), protocol={tags.get('protocol')}",
            f"run {version.run_id}",
            scores,
            tags.get("reason", ""),
            sep="\n    ",
        )


def promote(model: Registered, number: str | None) -> str:
    """Make this version the champion, or else the challenger."""
    model.settle()
    wanted = f"version {number}" if number else "challenger"
    if not (version := model.versions().get(number or model.aliases().get("challenger", ""))):
        raise UserError(f"{model.name} has no {wanted}.")
    leaky = version.tags.get("protocol") == "paper" and "protocol=paper is leaky"
    if why := leaky or model.fault(version):
        raise UserError(f"Version {version.version} cannot be the champion: {why}.")
    model.promote(version, "promoted by hand")
    return f"{model.name}: the champion is version {version.version}."


def promote_run(model: Registered, run: Run) -> str:
    """Register a sweep's run, if it meets the default conditions, and make it the champion."""
    leaky = run.data.params["protocol"] == "paper" and "protocol=paper is leaky"
    unfit = leaky or objection(run.data.metrics, shipped("promotion", "default"), strict=False)
    if why := unfit or (verdict := try_run(model.store, run)).fault:
        raise UserError(f"Run {run.info.run_id} cannot be promoted: {why}.")
    known = [version for version in model.versions().values() if is_of(version, run)]
    version = known[-1] if known else model.register(run, tried=verdict.fingerprint)
    return promote(model, str(version.version))


def rollback(model: Registered) -> str:
    """Restore the latest earlier champion that works and was not itself rolled back."""
    champion, versions = model.settle()
    earlier = [each for each in versions if turn(each) and each is not champion]
    lines = []
    for previous in sorted(earlier, key=turn, reverse=True):
        if not (why := "it was rolled back" if rolled_back(previous) else model.fault(previous)):
            break
        lines.append(f"{model.name}: passed over version {previous.version}: {why}.")
    else:
        raise UserError("\n".join([f"{model.name} has no previous champion to restore.", *lines]))
    if champion:
        model.tag(champion, rolled_back="true", reason=f"rolled back to version {previous.version}")
        if model.aliases().get("challenger") == str(champion.version):
            model.point("challenger", None)
    model.point("champion", previous)  # last, so that an interrupted rollback can be repeated
    model.settle()
    replaced = f", in place of {champion.version}" if champion else ""
    lines.append(f"{model.name}: the champion is version {previous.version} again{replaced}.")
    return "\n".join(lines)


def _known(store: Store, name: str | None) -> str:
    names = registered_names(store)
    name = name or (names[0] if len(names) == 1 else "rockburst")
    if name not in names:
        raise UserError(f"No model is registered as {name}. Registered: {some(names) or 'none'}.")
    return name


def _sweep_run(store: Store, run_id: str) -> Run:
    run = live_run(store, run_id)
    if not (run and run.info.status == "FINISHED" and "comparison" in run.data.tags):
        raise UserError(f"Run {run_id} is not a finished run of a sweep.")
    return run


if __name__ == "__main__":
    main()
