"""The Hydra config. It is a package, so that it ships in the wheel."""
