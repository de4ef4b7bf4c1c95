"""From a point's checked settings to the recipe that is fitted."""

from experiments.config.checks import schema
from experiments.config.checks.validation import validate
from experiments.config.composing.composition import Composer, Composition
from experiments.config.options import LISTED_GROUPS, Config
from rockburst.errors import UserError
from rockburst.learning.from_config import recipe_from_config
from rockburst.learning.recipe import Recipe


def make_recipe(
    settings: schema.Settings,
    features: tuple[str, ...],
    composition: Composition,
    composer: Composer,
) -> Recipe:
    """Make a point's recipe. The composer finds the file of a stack's meta-model."""
    config = settings.model_dump(
        by_alias=True, include={"sampler", "fusion", "tuning", "caution", "seed"}
    )
    # A paper's section inherits what it does not set, so these files must not gain defaults.
    config |= settings.model_dump(by_alias=True, include=set(LISTED_GROUPS), exclude_unset=True)
    meta = settings.fusion.meta
    meta_file = _meta_file(meta, composition, composer) if meta else None
    return recipe_from_config(config, features, meta_file, composition.changed)


def _meta_file(name: str, composition: Composition, composer: Composer) -> Config:
    """Read and check the settings of the one learner that combines a stack's members."""
    config = composer.resolve(composition.config | {"learner": composer.option("learner", name)})
    files = {key: values for key, values in config["learner"].items() if "_target_" in values}
    if len(files) != 1:
        raise UserError(f"A meta-model is one learner, and {name} is a pool.")
    ((key, values),) = files.items()
    checked = validate(schema.Learner, values, f"learner.{key}")
    return checked.model_dump(by_alias=True, exclude_unset=True)
