"""Reading arguments and YAML files into one config for each point, through Hydra."""
