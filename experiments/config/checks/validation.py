"""Checking a config against the schema, with errors that blame the setting that is wrong."""

from typing import Any

from pydantic import BaseModel, ValidationError

from experiments.config.checks.schema import Learner, Promotion, Section, Settings, Step
from experiments.config.composing.composition import Composer, Composition, interpolated_names
from experiments.config.composing.overrides import written
from experiments.config.options import LISTED_GROUPS, Config, suggestion
from rockburst.errors import UserError

SECTIONS = {
    name: field.annotation
    for name, field in Settings.model_fields.items()
    if field.annotation in Section.__subclasses__()
}
HINTS = {
    **dict.fromkeys(
        ("caution.cost", "caution.catch"),
        " caution.risk is the chance that plan_for may be exceeded.",
    ),
    "data.path": " It needs data=file. data.extra adds a file to the published cases.",
    "data.order": " It needs data=file.",
    "data.rows": " It needs data=simulated.",
    "data.seed": " It needs data=simulated.",
    "data.extra": " It adds a file to data=published.",
    "protocol.clean": " It needs protocol=paper.",
    "protocol.normalise": " It needs protocol=paper.",
}


def settings_of(composition: Composition, composer: Composer) -> Settings:
    """Resolve a point's config and check it against the schema."""
    config = composer.resolve(composition.config)
    # A key of the user's own is there to be interpolated.
    own = interpolated_names(composition.config) - Settings.model_fields.keys()
    config = {key: value for key, value in config.items() if key not in own}
    for group in LISTED_GROUPS:
        config[group] = _chosen_parts(group, config.get(group) or {}, composition)
    if not config["learner"]:
        raise UserError(f"learner={composition.labels['learner']} holds no learner.")
    settings = validate(Settings, config, composition=composition)
    kind = composer.option("data", settings.data.kind)
    for key, value in config["data"].items():
        if key not in kind and value not in (None, {}):
            where = f" with data={composition.labels['data']}"
            raise UserError(f"There is no setting data.{key}{where}.{HINTS.get(f'data.{key}', '')}")
    return settings


def validate[Schema: BaseModel](
    schema: type[Schema], values: Any, prefix: str = "", composition: Composition | None = None
) -> Schema:
    """Check values against a schema, and raise a `UserError` that names the wrong setting.

    Args:
        schema: A pydantic model.
        values: The config, or the part of it that the schema describes.
        prefix: The dotted key of that part.
        composition: If it is given, the error also names the file that the setting came from.
    """
    try:
        return schema.model_validate(values)
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda each: each["type"] != "extra_forbidden")
    # The path of an error in a union ends in the name of the type that was tried.
    steps = [str(step) for step in error["loc"] if step != "str" and "[" not in str(step)]
    key = ".".join(filter(None, [prefix, *steps]))
    where = _source(key, composition) if composition else ""
    if error["type"] == "extra_forbidden":
        raise UserError(f"There is no setting {key}{where}.{hint(key)}")
    if error["type"] == "missing":
        raise UserError(f"{key} is missing{where}.")
    rule = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    value = "" if isinstance(error["input"], dict) else f", not {written(error['input'])}"
    raise UserError(f"{key}{where} {rule.partition(', unable')[0]}{value}.")


def hint(key: str) -> str:
    """Say what the user may have meant by a key that the schema lacks, if anything."""
    match key.split("."):
        case _ if key in HINTS:
            return HINTS[key]
        case ["experiment", _]:
            return " A preset holds `grids`, or starts with the line `# @package _global_`."
        case ["learner" | "preprocess" as group, name, param]:
            close = suggestion(param, _names(Learner if group == "learner" else Step))
            return close or f" Did you mean {group}.{name}.params.{param}?"
        case ["promotion", name] if not suggestion(name, _names(Promotion)):
            return f" A condition is written +promotion.at_least.{name} or at_most.{name}."
        case [group, name] if group in SECTIONS:
            names = _names(SECTIONS[group])
            close = suggestion(name, names).replace("mean ", f"mean {group}.")
            return close or f" Those of {group} are {', '.join(names)}."
        case [group, *_]:
            return suggestion(group, {"experiment", *Settings.model_fields} - {group})
    return ""


def _chosen_parts(group: str, parts: Any, composition: Composition) -> Any:
    """The point's learners or steps. A preset may also set values for those that it lacks."""
    if not isinstance(parts, dict):
        return parts
    chosen: Config = {}
    for name, values in parts.items():
        if isinstance(values, dict) and "_target_" in values:
            chosen[name] = values
        elif not any(each.steps[:2] == [group, name] for each in composition.changes):
            part = "learner" if group == "learner" else "step"
            raise UserError(
                f"The file of {group}={composition.labels[group]} has `{name}:` at its top, where "
                f"it must have a {part}'s name, with a `_target_` under it or in a file that it "
                "inherits from."
            )
    return chosen


def _source(key: str, composition: Composition) -> str:
    """Say which file or option gave this key, as ` (in ...)` for an error, or nothing."""
    for setting in reversed(composition.changes):
        if any(f"{each}.".startswith(f"{key}.") for each in setting.keys):
            return f" (in {setting.source})" if setting.source else ""
    group = key.partition(".")[0]
    label = composition.labels.get(group)
    return f" (in {group}={label})" if label and not key.split(".")[-1].isdigit() else ""


def _names(schema: Any) -> list[str]:
    """List the keys of a pydantic model as a user writes them in YAML."""
    return [field.alias or name for name, field in schema.model_fields.items()]
