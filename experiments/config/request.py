"""What a command line asks for: its preset, and the composition of each point."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from experiments.config import presets
from experiments.config.arguments import CommandLine
from experiments.config.checks.schema import Preset
from experiments.config.checks.validation import validate
from experiments.config.composing.composition import Composition, open_composer
from experiments.config.composing.overrides import Setting, parse_override, written
from experiments.config.composing.through_hydra import as_override
from experiments.config.options import GROUPS, Config
from experiments.config.presets import Axes, Combination
from rockburst.errors import UserError

SWEEPER_PARAMS = "hydra.sweeper.params."
CHOOSE_POINTS = {"experiment", "preprocess", "sampler", "learner", "fusion", "features", "tuning"}
BEFORE_POINTS = ("experiment", "hydra")
"""These decide which points there are and where they run, so no point can set them."""


class Request:
    """A parsed command line, which gives the settings and the composed config of each point."""

    def __init__(self, line: CommandLine) -> None:
        self.composer = open_composer(line.config_dir, line.config_name)
        self.folders = self.composer.folders
        self.arguments = list(line.overrides)
        axes = self._axes(self.arguments)
        if line.multirun and self.composer.primary == "config" and not _chooses_points(axes):
            self.arguments.append("experiment=quickstart")
            axes = self._axes(self.arguments)
        self.given = {key: axis for key, axis in axes.items() if not self._is_fixed(axis)}
        """The command line's settings for the points."""
        self.fixed = [axis[0] for key, axis in axes.items() if key not in self.given]
        """Its other settings: the preset, Hydra's own, and the options of a user's own groups."""
        self._choices = [
            each for each in self.fixed if self.composer.is_choice(each) and each.value is not None
        ]
        self.base = self.composer.compose(self._choices)
        """The config before a grid or the command line sweeps anything."""
        self.chosen = self.base.labels
        """The option of each group, before a grid or the command line sweeps it."""

    @cached_property
    def preset(self) -> Config:
        """The content of the chosen `experiment`, which is empty if there is none."""
        return self.base.config.get("experiment") or {}

    @cached_property
    def combinations(self) -> list[Combination]:
        """The settings of each point."""
        source = f"experiment/{self.chosen.get('experiment')}.yaml"
        combinations = list(presets.expand(self._preset, source, self.given, self._sweeper_axes()))
        for setting in (each for combination in combinations for each in combination.settings):
            if setting.root in BEFORE_POINTS:
                raise UserError(f"{setting}: a point cannot set {setting.root}.")
        return combinations

    def compositions(self) -> Iterator[Composition]:
        """Compose the config of each combination."""
        for combination in self.combinations:
            values = {each.key: each.value for each in combination.settings}
            protocol = str(values.get("protocol", self.base.labels["protocol"]))
            settings = [*self._choices, *presets.defaults(self._preset, protocol)]
            for setting in combination.settings:
                settings += [setting] if "features.names" in values else self._as_subset(setting)
            composition = self.composer.compose(settings)
            config = {k: v for k, v in composition.config.items() if k not in BEFORE_POINTS}
            yield replace(composition, config=config)

    def hydra_overrides(self) -> list[str]:
        """List the arguments that Hydra's own config depends on."""
        values = [each for each in self.arguments if each.lstrip("+~").startswith("hydra.")]
        return [*map(as_override, self._choices), *values]

    @cached_property
    def _preset(self) -> Preset:
        """Check the named sweep that `experiment=` chose against its schema, and give it."""
        return validate(Preset, self.preset, "experiment")

    def _axes(self, arguments: list[str]) -> Axes:
        """Parse `KEY=VALUE` arguments into a list of settings to try for each key.

        A later argument replaces an earlier one of its key, unless it is a mapping to merge.
        """
        axes = {}
        for argument in arguments:
            axis = parse_override(argument, self.folders.options)
            axes[argument if isinstance(axis[0].value, dict) else axis[0].key] = axis
        return axes

    def _sweeper_axes(self) -> Axes:
        """Read the values to sweep that a config file lists under `hydra.sweeper.params`."""
        params = [each for each in self.base.changes if each.key.startswith(SWEEPER_PARAMS)]
        lines = [f"{p.key.removeprefix(SWEEPER_PARAMS)}={written(p.value)}" for p in params]
        return {
            key: [replace(each, source="hydra.sweeper.params") for each in axis]
            for key, axis in self._axes(lines).items()
        }

    def _is_fixed(self, axis: list[Setting]) -> bool:
        """Say whether a key's setting is applied once to the whole sweep, and is not swept."""
        first = axis[0]
        if first.root in BEFORE_POINTS and len(axis) > 1:
            raise UserError(f"{first.key} takes one value in a sweep.")
        if self.composer.is_choice(first):
            return first.key not in GROUPS and len(axis) == 1
        if first.root == "experiment":
            raise UserError(f"{first}: to change a preset, give the setting itself, as in seed=1.")
        return first.root == "hydra"

    def _as_subset(self, setting: Setting) -> list[Setting]:
        """Read `features=NAME` as one of the task's feature sets, if no file has that name."""
        named = setting.key == "features" and isinstance(setting.value, str)
        if not named or setting.value in self.folders.options("features"):
            return [setting]
        return [Setting("features", "all"), Setting("features.names", setting.value)]


def _chooses_points(axes: Axes) -> bool:
    """Say whether these arguments choose what to run, or sweep any key over values."""
    return any(key in CHOOSE_POINTS or len(axis) > 1 for key, axis in axes.items())
