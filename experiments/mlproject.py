"""What `MLproject` runs. MLflow passes a parameter as one word, and this splits it into Hydra's."""

import shlex
import sys

from experiments.run import main

if __name__ == "__main__":
    sys.argv[1:] = ["-m", *shlex.split(" ".join(sys.argv[1:]))]
    main()
