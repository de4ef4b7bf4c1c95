"""`python -m benchmarks [PART…]`: our time beside a reference from the same run."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import forward, interfaces, predicting, project, scale, sweeps

PARTS = {
    "study": sweeps.study,
    "pools": sweeps.pools,
    "singles": sweeps.singles,
    "tuning": sweeps.tuning,
    "stores": sweeps.stores,
    "search": sweeps.search,
    "forward": forward.measure,
    "points": scale.points,
    "cases": scale.cases,
    "predicting": predicting.measure,
    "project": project.measure,
    "interfaces": interfaces.measure,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for part in parts:
        with TemporaryDirectory() as folder:
            for timing in PARTS[part](Path(folder)):
                print(timing, flush=True)
