"""Which settings have no effect on a point. One that has none on any point is refused."""

from experiments.config.checks.schema import Settings
from rockburst.learning.recipe import Recipe

NO_SEARCH = "no learner is searched. A search needs tuning=random, tpe or genetic, and a `space`"


def why_ignored(key: str, settings: Settings, recipe: Recipe) -> str | None:
    """Say why the value at this key has no effect on the point, or give None if it has one."""
    tuning = settings.tuning
    match key.split("."):
        case ["learner", name, *steps]:
            return _of_learner(name, steps, settings, recipe)
        case ["preprocess", name, *steps]:
            return _of_step(name, steps, settings, recipe)
        case ["sampler", name, *_] if name != "_target_" and not settings.sampler.target:
            return "there is no sampler"
        case ["fusion", "meta_params", *_] if not recipe.meta:
            return "only a stack has a meta-model"
        case ["tuning", "trials" | "folds" | "metric" | "space"] if not searches(recipe):
            return NO_SEARCH
        case ["tuning", "halving"] if not (searches(recipe) and tuning.is_random):
            return "only a random search drops trials"
        case ["tuning", "paper"] if tuning.paper and tuning.paper != tuning.variant:
            return f"tuning.space={tuning.space} starts from that paper's parameters"
        case ["protocol", "clean" | "normalise"] if settings.protocol.name != "paper":
            return "it belongs to protocol=paper"
        case ["protocol", "normalise"] if settings.protocol.clean and settings.protocol.normalise:
            return "protocol.clean samples inside the folds"
    return None


def searches(recipe: Recipe) -> bool:
    """Tell whether any member of the recipe is tuned by a search."""
    return any(member.tuning for member in recipe.members)


def _of_step(name: str, steps: list[str], settings: Settings, recipe: Recipe) -> str | None:
    """Say why a setting of this preprocessing step has no effect, or give None."""
    if name not in settings.preprocess:
        return f"{name} is not among the steps"
    tuning = recipe.members[0].tuning
    match steps:
        case ["space", *_] if not settings.tuning.search:
            return NO_SEARCH
        case ["params", param, *_] if tuning and f"preprocess.{name}.{param}" in tuning.space:
            return f"{param} is searched. Give it a value or a space, and not both"
    return None


def _of_learner(name: str, steps: list[str], settings: Settings, recipe: Recipe) -> str | None:
    """Say why a setting of this learner has no effect, or give None if it has one."""
    member = next((each for each in recipe.members if each.learner.name == name), None)
    if not member:
        return f"{name} is not among the learners"
    paper = steps.pop(0) if steps and steps[0] in ("ensembles", "shallow") else None
    if paper and paper != settings.tuning.variant:
        return f"it needs tuning=paper_{paper}, or a search with tuning.space={paper}"
    match steps:
        case ["space", *_] if not settings.tuning.search:
            return NO_SEARCH
        case ["space", *_] if paper != settings.tuning.space:
            return f"tuning.space is {settings.tuning.space or 'null'}"
        case ["params" | "fixed", param, *_] if member.tuning and param in member.tuning.space:
            return f"{param} is searched. Give it a value or a space, and not both"
    return None
