"""Refusing a setting that has no effect on any point of the sweep."""

from experiments.config.checks.effects import searches
from experiments.config.checks.schema import WHOLE_SWEEP
from experiments.config.checks.validation import hint
from experiments.config.composing.overrides import Setting
from experiments.config.drafts import Draft, Drafter
from experiments.config.options import suggestion
from experiments.config.presets import SEARCHES
from experiments.config.request import Request
from rockburst.errors import UserError


def checked_drafts(request: Request) -> list[Draft]:
    """Make a draft of each point, and raise a `UserError` for a setting that has no effect."""
    drafter = Drafter(request.composer)
    drafts = [drafter.draft(composition) for composition in request.compositions()]
    _check_settings(request, drafts)
    _check_features(request, drafts)
    _check_search(drafts)
    _check_single_values(drafts)
    return drafts


def _check_settings(request: Request, drafts: list[Draft]) -> None:
    """Refuse a setting that has no effect on any combination of the sweep.

    A setting may apply to some points only, as `learner.lr.params.C` with `learner=rf,lr`.
    """
    used = {change.key for draft in drafts for change, why in draft.ignored.items() if not why}
    for combination, draft in zip(request.combinations, drafts, strict=True):
        # A learner's or a step's file holds settings for every kind of tuning, so some are idle.
        in_files = [
            each
            for each in draft.ignored
            if not each.source.startswith(("learner/", "preprocess/"))
        ]
        for setting in (*combination.settings, *in_files):
            if setting.key in used or request.composer.is_choice(setting):
                continue
            # A preset's setting may be left idle by an option that the command line chose.
            replaced = setting.source and not setting.inherits and setting.root in request.given
            if not (replaced or setting.source == SEARCHES):
                raise UserError(_why(setting, drafts))


def _check_features(request: Request, drafts: list[Draft]) -> None:
    """Refuse `features=` if a named sweep's own `features.names` would override it."""
    for change in (each for draft in drafts for each in draft.ignored):
        of_a_preset = change.key == "features.names" and change.source and not change.inherits
        if of_a_preset and "features" in request.given:
            raise UserError(f"features= has no effect beside {change}. Give features.names.")


def _check_search(drafts: list[Draft]) -> None:
    """Refuse a parameter search if none of its learners has a parameter left to search."""
    searching = [draft for draft in drafts if draft.settings.tuning.search]
    if searching and not any(searches(draft.recipe) for draft in searching):
        labels = searching[0].labels
        raise UserError(
            f"tuning={labels['tuning']} has no effect: learner={labels['learner']} has no `space` "
            "to search, or every parameter in it was given a value."
        )


def _check_single_values(drafts: list[Draft]) -> None:
    """Refuse several values for a setting that must be the same for the whole sweep."""
    for key in WHOLE_SWEEP:
        first = getattr(drafts[0].settings, key)
        if any(getattr(draft.settings, key) != first for draft in drafts):
            raise UserError(f"{key} takes one value in a sweep.")


def _why(setting: Setting, drafts: list[Draft]) -> str:
    """Write the message that a setting has no effect, with the reason or a hint."""
    for draft in drafts:
        reason = draft.ignored.get(setting)
        if reason:
            return f"{setting} has no effect: {reason}."
    start, group = f"{setting} has no effect on this sweep.", setting.root
    if setting.prefix == "~":
        return f"{start} There is no such key to delete."
    if group == "learner":
        names = dict.fromkeys(name for draft in drafts for name in draft.settings.learner)
        meta = " A meta-model's are set with +fusion.meta_params.NAME=VALUE."
        stacked = any(draft.settings.fusion.meta in setting.steps for draft in drafts)
        return f"{start} Its learners are {', '.join(names)}.{meta if stacked else ''}"
    if group == "preprocess":
        names = dict.fromkeys(name for draft in drafts for name in draft.settings.preprocess)
        return (
            f"{start} Its steps are {', '.join(names)}." if names else f"{start} It has no steps."
        )
    if group in ("sampler", "fusion", "task"):
        known = {f"{group}.{key}" for draft in drafts for key in draft.composition.config[group]}
        added = f" A key that the option's file lacks needs a +, as in +{setting.key}=VALUE."
        return start + (suggestion(setting.key, sorted(known)) or added)
    return start + (hint(setting.key) or " There is no such setting.")
