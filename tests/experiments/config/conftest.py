import pytest

from experiments.config.grid import read_grid


@pytest.fixture
def mine(tmp_path):
    """Writes config files, given by name, and returns the flag that finds them."""

    def write(**files):
        for name, text in files.items():
            path = tmp_path / "mine" / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return "--config-dir", str(tmp_path / "mine")

    return write


@pytest.fixture(scope="session")
def points():
    return lambda *arguments: read_grid(["data=simulated", "data.rows=160", *arguments]).points
