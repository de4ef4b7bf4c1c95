"""Computing a sweep: the schedule, the workers, a cluster and the cache."""

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
"""Environment variables that leave the cores to whole fits. Scores then do not depend on them."""
