from pathlib import Path

import pytest

from rockburst.app.cli import main


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"


@pytest.fixture
def predict(champion):
    return lambda *arguments: main(["predict", "--model", champion, *map(str, arguments)])


@pytest.fixture(scope="session")
def two_grades(new_workspace):
    """A model of another task: two grades, a category, and a number that may be negative."""
    workspace = new_workspace()
    rows = []
    for n in range(120):
        outcome = "bump" if n % 21 + 4 * (n % 2) + n % 5 > 14 else "calm"
        rows.append(f"S{n % 8},{n % 21 - 10 + n / 1000},{'AB'[n % 2]},{outcome}")
    path = workspace.folder / "shifts.csv"
    path.write_text("\n".join(["site,trend,seam,outcome", *rows]), "utf-8")
    task = ("task=table", "task.inputs=[trend,seam]", "task.target=outcome")
    workspace.sweep(
        *("data=file", f"data.path='{path}'", *task, "task.grades=[calm,bump]", "features=all"),
        base=("learner=ordinal_logit", "protocol.repeats=1", "protocol.folds=3"),
    )
    with pytest.MonkeyPatch.context() as patch:
        from mlflow.artifacts import download_artifacts

        folder = str(workspace.enter(patch).folder / "champion")
        return download_artifacts("models:/rockburst-shifts@champion", dst_path=folder)
