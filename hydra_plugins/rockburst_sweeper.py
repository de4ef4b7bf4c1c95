"""Hydra only finds sweepers in this package. The sweep itself is in `experiments`."""

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class RockburstSweeper(Sweeper):
    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.hydra_context = hydra_context
        self.config = config
        self.launcher = Plugins.instance().instantiate_launcher(
            hydra_context=hydra_context, task_function=task_function, config=config
        )

    def sweep(self, arguments: list[str]) -> None:
        # Hydra imports every plugin in every application, so the heavy imports wait until here.
        from experiments.config.grid import read_grid
        from experiments.execution.cluster import Cluster
        from experiments.execution.schedule import prepare

        assert self.config and self.hydra_context and self.launcher
        local = self.config.hydra.runtime.choices["hydra/launcher"] == "basic"
        grid = read_grid(arguments, self.hydra_context.config_loader)
        if local:
            prepare(grid.points)
        from experiments.execution.runner import sweep

        sweep(grid, None if local else Cluster(self.launcher, self.config.hydra.sweep.dir))
