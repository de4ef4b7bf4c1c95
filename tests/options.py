from pathlib import Path


def choices(group):
    """The names of the options that a config group ships with."""
    return sorted(file.stem for file in (Path(__file__).parents[1] / "conf" / group).glob("*.yaml"))
