"""The boosters' libraries may be absent. Only the recipes that need one are then refused."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rockburst.errors import MissingLibrary

OPTIONAL = {"catboost": "CatBoost", "lightgbm": "LightGBM", "xgboost": "XGBoost"}
LAST_PYTHON_FOR_CATBOOST = (3, 14)


@contextmanager
def explaining_missing_libraries() -> Iterator[None]:
    """Turn the failed import of an optional library into a `MissingLibrary` with advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if package not in OPTIONAL:
            raise
        raise MissingLibrary(_advice(package)) from None


def _advice(package: str) -> str:
    """Say that an optional library is not installed, and how to get it."""
    if package == "catboost" and sys.version_info[:2] > LAST_PYTHON_FOR_CATBOOST:
        return (
            "CatBoost is not installed, because it has no build for Python "
            "{}.{}. To use it, install rockburst under Python {}.{}."
        ).format(*sys.version_info[:2], *LAST_PYTHON_FOR_CATBOOST)
    return f"{OPTIONAL[package]} is not installed. To use it, run `pip install {package}`."
