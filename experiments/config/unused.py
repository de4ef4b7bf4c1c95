"""Refusing a setting that has no effect on any point of the sweep."""

from experiments.config.drafts import Draft
from experiments.config.effects import searches
from experiments.config.options import suggestion
from experiments.config.overrides import Setting
from experiments.config.presets import SEARCHES
from experiments.config.request import Request
from experiments.config.validation import hint
from rockburst.errors import UserError


def refuse_unused(request: Request, drafts: list[Draft]) -> None:
    """A setting may apply to some points only, as `learner.lr.params.C` with `learner=rf,lr`."""
    used = {change.key for draft in drafts for change, why in draft.ignored.items() if not why}
    for combination, draft in zip(request.combinations, drafts, strict=True):
        # A learner's file holds settings for every kind of tuning, so some are always idle.
        in_files = [each for each in draft.ignored if not each.source.startswith("learner/")]
        for setting in (*combination.settings, *in_files):
            if setting.source == SEARCHES:
                continue
            # A preset's setting may be left idle by an option that the command line chose.
            replaced = setting.source and not setting.inherits and setting.steps[0] in request.given
            if not (setting.key in used or replaced or request.composer.is_choice(setting)):
                raise UserError(_why(setting, drafts))
    if "features" in request.given:
        for change in (each for draft in drafts for each in draft.ignored):
            if change.key == "features.names" and change.source and not change.inherits:
                raise UserError(f"features= has no effect beside {change}. Give features.names.")
    searching = [draft for draft in drafts if draft.settings.tuning.search]
    if searching and not any(searches(draft.recipe) for draft in searching):
        labels = searching[0].labels
        raise UserError(
            f"tuning={labels['tuning']} has no effect: learner={labels['learner']} has no `space` "
            "to search, or every parameter in it was given a value."
        )


def _why(setting: Setting, drafts: list[Draft]) -> str:
    for draft in drafts:
        if reason := draft.ignored.get(setting):
            return f"{setting} has no effect: {reason}."
    start, group = f"{setting} has no effect on this sweep.", setting.steps[0]
    if setting.prefix == "~":
        return f"{start} There is no such key to delete."
    if group == "learner":
        names = dict.fromkeys(name for draft in drafts for name in draft.settings.learner)
        meta = " A meta-model's are set with +fusion.meta_params.NAME=VALUE."
        stacked = any(draft.settings.fusion.meta == setting.steps[1] for draft in drafts)
        return f"{start} Its learners are {', '.join(names)}.{meta * stacked}"
    if group in ("sampler", "fusion", "task"):
        known = {f"{group}.{key}" for draft in drafts for key in draft.composition.config[group]}
        added = f" A key that the option's file lacks needs a +, as in +{setting.key}=VALUE."
        return start + (suggestion(setting.key, sorted(known)) or added)
    return start + (hint(setting.key) or " There is no such setting.")
