"""`--cfg` and `--info`: what a command would run. No data is read, and nothing is stored."""

from hydra._internal.hydra import Hydra
from omegaconf import OmegaConf

from experiments.config.arguments import CommandLine
from experiments.config.checks.unused import checked_drafts
from experiments.config.composing.overrides import written
from experiments.config.composing.sources import hydra_override
from experiments.config.request import Request
from rockburst.errors import UserError


def show(line: CommandLine) -> None:
    request = Request(line)
    hydra = Hydra("run", request.sources.loader)
    if line.info:
        chosen = filter(request.composer.is_choice, request.combinations[0].settings)
        overrides = [*request.hydra_overrides(), *map(hydra_override, chosen)]
        with request.sources.explained():
            hydra.show_info(line.info, request.sources.primary, overrides)
    if line.cfg in ("hydra", "all"):
        with request.sources.explained():
            overrides = request.hydra_overrides()
            package = line.package if line.cfg == "hydra" else None
            hydra.show_cfg(request.sources.primary, overrides, "hydra", package, line.resolve)
    if line.cfg in ("job", "all"):
        print("---\n".join(_documents(request, line)), end="")


def _documents(request: Request, line: CommandLine) -> list[str]:
    """One YAML document for each distinct point that has the chosen package."""
    documents: dict[str, str] = {}
    for combination, draft in zip(request.combinations, checked_drafts(request), strict=True):
        composition = draft.composition
        part = request.composer.resolve(composition.config) if line.resolve else composition.config
        try:
            for step in line.package.split(".") if line.package else []:
                part = part[step]
        except KeyError, TypeError:
            continue
        title = " ".join(f"{each.key}={written(each.value)}" for each in combination.settings)
        body = OmegaConf.to_yaml(part) if isinstance(part, dict | list) else f"{part}\n"
        same = repr(composition.config)
        documents.setdefault(same, f"# {title}\n" * (len(request.combinations) > 1) + body)
    if not documents:
        raise UserError(f"--package {line.package}: no point has it.")
    return list(documents.values())
