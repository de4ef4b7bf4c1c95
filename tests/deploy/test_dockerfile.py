from mlflow.models.flavor_backend_registry import get_flavor_backend

from experiments.tracking.store import model_of


def test_mlflows_dockerfile_installs_what_the_model_needs_and_no_more(workspace):
    record = workspace.sweep("learner=lr,lightgbm", "+promotion.at_least.accuracy=1.1")
    for run in workspace.store.runs(record.runs):
        learner, uri = run.data.params["learner"], f"models:/{model_of(run)}"
        folder = workspace.folder / learner
        backend = get_flavor_backend(uri, docker_build=True, env_manager=None)
        backend.generate_dockerfile(uri, str(folder))
        (requirements,) = (file.read_text("utf-8") for file in folder.rglob("requirements.txt"))
        assert ("libgomp1" in (folder / "Dockerfile").read_text("utf-8")) == (learner == "lightgbm")
        assert ("lightgbm" in requirements) == (learner == "lightgbm")
        assert "catboost" not in requirements and "xgboost" not in requirements
