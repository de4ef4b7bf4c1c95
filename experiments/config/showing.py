"""`--cfg` and `--info`: what a command would run. No data is read, and nothing is stored."""

from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from experiments.config.arguments import CommandLine
from experiments.config.checks.unused import checked_drafts
from experiments.config.composing.overrides import written
from experiments.config.composing.through_hydra import (
    as_override,
    compose_whole,
    entry_for,
    explained,
    started_hydra,
)
from experiments.config.options import Config
from experiments.config.request import Request
from rockburst.errors import UserError


def show(line: CommandLine) -> None:
    """Print what `--cfg` or `--info` asks for."""
    request = Request(line)
    if line.info:
        _show_info(request, line.info)
    if line.cfg in ("hydra", "all"):
        config = compose_whole(request.folders, request.composer.primary, request.hydra_overrides())
        with explained():
            values = {"hydra": OmegaConf.to_container(config.hydra, resolve=line.resolve)}
        text = _as_yaml(values, line.package if line.cfg == "hydra" else None)
        if text is None:
            raise UserError(f"--package {line.package}: Hydra's config has no such part.")
        print(text, end="")
    if line.cfg in ("job", "all"):
        print("---\n".join(_configs_as_yaml(request, line)), end="")


def _show_info(request: Request, topic: str) -> None:
    """Print what Hydra's `--info` says on this topic.

    Hydra offers `--info` only through its own parser, so this asks its application object.
    """
    chosen = filter(request.composer.is_choice, request.combinations[0].settings)
    with started_hydra(request.folders) as search_path:
        overrides = [*search_path, *request.hydra_overrides(), *map(as_override, chosen)]
        application = GlobalHydra.instance().hydra
        assert application
        application.show_info(topic, entry_for(request.composer.primary), overrides)


def _configs_as_yaml(request: Request, line: CommandLine) -> list[str]:
    """One YAML document for each distinct point that has the chosen package."""
    documents: dict[str, str] = {}
    for combination, draft in zip(request.combinations, checked_drafts(request), strict=True):
        config = draft.composition.config
        text = _as_yaml(request.composer.resolve(config) if line.resolve else config, line.package)
        if text is None:
            continue
        if len(request.combinations) > 1:
            title = " ".join(f"{each.key}={written(each.value)}" for each in combination.settings)
            text = f"# {title}\n{text}"
        documents.setdefault(repr(config), text)
    if not documents:
        raise UserError(f"--package {line.package}: no point has it.")
    return list(documents.values())


def _as_yaml(config: Config, package: str | None) -> str | None:
    """The part of the config at a dotted key, or None if it has no such part."""
    part = config
    try:
        for step in package.split(".") if package else []:
            part = part[step]
    except KeyError, TypeError:
        return None
    return OmegaConf.to_yaml(part) if isinstance(part, dict | list) else f"{part}\n"
