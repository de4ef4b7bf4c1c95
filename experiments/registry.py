"""`python -m experiments.registry show|promote|rollback`: inspect or move the aliases."""

import argparse

from mlflow.entities import Run

from experiments.command import command, console
from experiments.config.options import default_loader, option
from experiments.selection.aliases import Registered
from experiments.selection.eligibility import fault, objection
from experiments.tracking.store import Store
from rockburst.errors import UserError

SCORES = ("rps", "accuracy", "qwk", "plan_strong_recall", "corrected_rps", "corrected_accuracy")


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
    names = [model.name for model in store.client.search_registered_models()]
    name = options.name or (names[0] if len(names) == 1 else "rockburst")
    if name not in names and not getattr(options, "run", None) and (options.name or not names):
        raise UserError(
            f"No model is registered as {name}. Registered: {', '.join(names) or 'none'}."
        )
    if options.action == "show":
        for each in [name] if options.name else names:
            show(Registered(store, each))
        return
    with store.lock("registry"):
        if options.action == "rollback":
            console.print(rollback(Registered(store, name)))
        elif options.run:
            run = store.client.get_run(options.run)
            model = Registered(store, options.name or run.data.tags.get("registered_name", name))
            console.print(promote_run(model, run))
        else:
            console.print(promote(Registered(store, name), options.version))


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


def promote(model: Registered, version: str | None) -> str:
    version = version or model.aliases().get("challenger")
    if version not in model.versions() or not version:
        wanted = f"version {version}" if version else "challenger"
        raise UserError(f"{model.name} has no {wanted}.")
    _require_working(model, version)
    return _crown(model, version)


def promote_run(model: Registered, run: Run) -> str:
    if run.info.status != "FINISHED" or "comparison" not in run.data.tags:
        raise UserError(f"Run {run.info.run_id} is not a finished run of a sweep.")
    limits = option(default_loader(), "promotion", "default")
    leaky = run.data.params["protocol"] == "paper" and "protocol=paper is leaky"
    if why := leaky or objection(run.data.metrics, limits) or fault(model.store, run):
        raise UserError(f"Run {run.info.run_id} cannot be promoted: {why}.")
    return _crown(model, model.register(run, {}))


def rollback(model: Registered) -> str:
    aliases = model.aliases()
    champion = aliases.get("champion")
    previous = champion and model.predecessor(champion)
    if not (champion and previous):
        raise UserError(f"{model.name} has no previous champion to restore.")
    _require_working(model, previous)
    model.tag(champion, rolled_back="true", reason=f"rolled back to version {previous}")
    if aliases.get("challenger") == champion:
        model.store.client.delete_registered_model_alias(model.name, "challenger")
    model.point("champion", previous)  # last, so that an interrupted rollback can be repeated
    return f"{model.name}: the champion is version {previous} again, in place of {champion}."


def _crown(model: Registered, version: str) -> str:
    champion = model.aliases().get("champion")
    if version != champion:
        model.crown(version, champion, "promoted by hand")
    return f"{model.name}: the champion is version {version}."


def _require_working(model: Registered, version: str) -> None:
    run = model.store.client.get_run(str(model.versions()[version].run_id))
    if why := fault(model.store, run):
        raise UserError(f"Version {version} cannot be the champion: {why}.")


if __name__ == "__main__":
    main()
