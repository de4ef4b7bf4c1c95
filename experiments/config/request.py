"""What a command line asks for: its preset, and the composition of each point."""

from collections.abc import Iterator
from dataclasses import replace

from experiments.config import presets
from experiments.config.arguments import CommandLine
from experiments.config.composition import Composer, Composition
from experiments.config.overrides import Setting, parse_override, written
from experiments.config.presets import Axes
from experiments.config.schema import Preset
from experiments.config.sources import hydra_override, open_sources
from experiments.config.validation import validate
from rockburst.errors import UserError

WHOLE_SWEEP = ("experiment", "promotion", "workers", "cache_gb", "registry", "cluster", "hydra")
SWEEPER_PARAMS = "hydra.sweeper.params."
CHOOSE_POINTS = {"experiment", "sampler", "learner", "fusion", "features", "tuning"}


class Request:
    def __init__(self, line: CommandLine) -> None:
        self.sources = open_sources(line.config_dir, line.config_name)
        self.composer = Composer(self.sources)
        self.arguments = list(line.overrides)
        self.given = self._axes(self.arguments)
        if line.multirun and self.sources.primary == "config" and not _chooses_points(self.given):
            self.arguments.append("experiment=quickstart")
            self.given = self._axes(self.arguments)
        _check_single_values(self.given)

        self.for_hydra = [self.given.pop(key)[0] for key in list(self.given) if _is_hydras(key)]
        self._preset_choice = [e for e in self.given.pop("experiment", []) if e.value is not None]
        self.base = self.composer.compose(self._preset_choice)
        fixed = [*self._preset_choice, *filter(self.composer.is_choice, self.for_hydra)]
        self.chosen = self.sources.defaults(tuple(map(hydra_override, fixed))).chosen
        """The option of each group, before a grid or the command line sweeps it."""
        self.preset_name = self.chosen.get("experiment")
        self._source = f"experiment/{self.preset_name}.yaml"
        self.preset_values = self.base.config.get("experiment") or {}
        self.preset = validate(Preset, self.preset_values, "experiment")

        lines = [
            f"{each.key.removeprefix(SWEEPER_PARAMS)}={written(each.value)}"
            for each in self.base.changes
            if each.key.startswith(SWEEPER_PARAMS)
        ]
        swept = {
            key: [replace(each, source="hydra.sweeper.params") for each in axis]
            for key, axis in self._axes(lines).items()
        }
        self.combinations = list(presets.expand(self.preset, self._source, self.given, swept))

    def compositions(self) -> Iterator[Composition]:
        """One for each combination."""
        for combination in self.combinations:
            values = {each.key: each.value for each in combination.settings}
            protocol = str(values.get("protocol", self.base.labels["protocol"]))
            settings = [*self._preset_choice, *presets.defaults(self.preset, protocol)]
            for setting in combination.settings:
                settings += self._with_subset(setting, values)
            composition = self.composer.compose(settings)
            config = {
                k: v for k, v in composition.config.items() if k not in ("experiment", "hydra")
            }
            yield replace(composition, config=config)

    @property
    def hydra_files(self) -> set[str]:
        """The names of the options of Hydra's own groups, such as a launcher's."""
        return {f"{group}/{name}" for group, name in self.chosen.items() if _is_hydras(group)}

    def hydra_overrides(self) -> list[str]:
        """The arguments that Hydra's own config depends on."""
        own = [each for each in self.arguments if _is_hydras(each.lstrip("+~"))]
        return [*map(hydra_override, self._preset_choice), *own]

    def _axes(self, arguments: list[str]) -> Axes:
        axes = [parse_override(argument, self.sources.options) for argument in arguments]
        return {axis[0].key: axis for axis in axes}

    def _with_subset(self, setting: Setting, others: dict[str, object]) -> list[Setting]:
        """`features=NAME` chooses a subset of the task, if no file has that name."""
        if setting.key != "features" or not isinstance(setting.value, str):
            return [setting]
        if setting.value in self.sources.options("features") or "features.names" in others:
            return [setting]
        return [Setting("features", "all"), Setting("features.names", setting.value)]


def _is_hydras(key: str) -> bool:
    return key.startswith(("hydra.", "hydra/"))


def _chooses_points(given: Axes) -> bool:
    return any(key in CHOOSE_POINTS or len(axis) > 1 for key, axis in given.items())


def _check_single_values(given: Axes) -> None:
    for key, axis in given.items():
        if len(axis) > 1 and key.replace("/", ".").partition(".")[0] in WHOLE_SWEEP:
            raise UserError(f"{key} takes one value in a sweep.")
        if key.startswith("experiment."):
            raise UserError(
                f"{axis[0]}: to change a preset, give the setting itself, as in seed=1."
            )
