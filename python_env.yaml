# The environment that `mlflow run` builds, on the version of Python that runs it.
build_dependencies: [pip]
dependencies: [-c constraints.txt, ".[slurm]"]
