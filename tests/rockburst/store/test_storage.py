"""A model is loaded only if it answers as it did, and a refusal says whose fault it is."""

import gzip
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import mlflow.models
import numpy as np
import pandas as pd
import pytest

from experiments.compute import load_check
from experiments.compute.load_check import LoadCheck, check_model
from rockburst import load_model
from rockburst.store.errors import DamagedModel, UnsuitableMachine
from rockburst.store.formats import FORMAT
from rockburst.store.snapshot import zipped
from tests.formats.make import HERE

ROWS = pd.read_csv(HERE / "rows.csv")


@pytest.fixture(scope="module")
def folders(new_workspace):
    """Two models of one sweep, whose members and meta-model have no plain form."""
    workspace = new_workspace()
    workspace.sweep(
        *("learner=[svm,nb]", "preprocess=[log,pca]", "sampler=smote"),
        *("fusion=stack_lr,vote_equal", "+promotion.at_least.accuracy=1.1"),
    )
    return sorted(file.parent for file in workspace.folder.rglob("MLmodel"))


@pytest.fixture
def model(folders, tmp_path):
    (stack,) = (each for each in folders if read_card(each)["params"]["fusion"] == "stack_lr")
    return Path(shutil.copytree(stack, tmp_path / "model"))


def read_card(folder):
    return json.loads((folder / "data/model/card.json").read_bytes())


def change_card(folder, **changes):
    (folder / "data/model/card.json").write_text(json.dumps(read_card(folder) | changes))


def change_archive(folder, change):
    with zipfile.ZipFile(folder / "data/model/model.zip") as archive:
        files = {name: change(name, archive.read(name)) for name in archive.namelist()}
    (folder / "data/model/model.zip").write_bytes(zipped(files))


def shift_check_rows(folder):
    check = read_card(folder)["check"]
    change_card(
        folder, check=check | {"probabilities": np.add(check["probabilities"], 1e-5).tolist()}
    )


def require(folder, pin):
    with (folder / "requirements.txt").open("a") as file:
        file.write(f"\n{pin}\n")


def run_on_loading(folder, statement):
    """Make the model's own code do this."""

    def change(name, content):
        if name != "source.zip":
            return content
        (folder / name).write_bytes(content)
        with zipfile.ZipFile(folder / name) as archive:
            sources = {each: archive.read(each) for each in archive.namelist()}
        return zipped(sources | {"rockburst/__init__.py": statement.encode()})

    change_archive(folder, change)


def test_a_model_is_eight_files_whatever_its_members(folders):
    assert [sum(path.is_file() for path in each.rglob("*")) for each in folders] == [8, 8]


def test_changing_one_models_requirements_leaves_anothers(folders):
    first, second = (each / "requirements.txt" for each in folders)
    before = first.read_text(), second.read_text()
    mlflow.models.update_model_requirements(str(folders[0]), "add", ["rich"])
    assert first.read_text() != before[0] and second.read_text() == before[1]
    assert {path.stat().st_nlink for path in folders[0].rglob("*") if path.is_file()} == {1}


def test_it_is_fitted_again_when_the_libraries_cannot_read_their_pickles(model):
    expected, spoiled = load_model(model).predict_proba(ROWS), []

    def spoil(name, content):
        if not name.endswith(".pkl.gz"):
            return content
        parts = pickle.loads(gzip.decompress(content))
        spoiled.append(parts["libraries"])
        return gzip.compress(pickle.dumps(parts | {"libraries": b"csklearn\nGone\n."}))

    change_archive(model, spoil)
    assert len(spoiled) == 3
    np.testing.assert_allclose(load_model(model).predict_proba(ROWS), expected, atol=1e-9)


def test_other_answers_with_the_same_libraries_mean_that_it_is_damaged(model):
    shift_check_rows(model)
    with pytest.raises(DamagedModel, match="probabilities differ from those that were scored"):
        load_model(model)


def test_other_answers_with_other_libraries_name_the_versions_that_it_needs(model):
    require(model, "rich==0.1\nabsent-library==2.0")
    load_model(model)
    shift_check_rows(model)
    needs = r"needs absent-library 2.0 \(not installed\), rich 0.1 \(not \d.*requirements.txt"
    with pytest.raises(UnsuitableMachine, match=needs):
        load_model(model)


def test_other_answers_on_another_platform_are_not_the_models_fault(model):
    change_card(model, platform="abacus")
    shift_check_rows(model)
    with pytest.raises(UnsuitableMachine, match=r"needs platform abacus \(not "):
        load_model(model)


def test_a_library_that_is_installed_but_broken_is_not_the_models_fault(model):
    run_on_loading(model, "try: import broken_library\nexcept ImportError: raise ValueError('oh')")
    with pytest.raises(UnsuitableMachine, match="No module named 'broken_library'"):
        load_model(model)


@pytest.mark.parametrize("name", ["card.json", "model.zip"])
@pytest.mark.parametrize("harm", ["emptied", "cut short", "overwritten"])
def test_a_harmed_file_is_damage_whatever_the_libraries(model, name, harm):
    require(model, "absent-library==2.0")
    content = (model / "data/model" / name).read_bytes()
    half = len(content) // 2
    harmed = {"emptied": b"", "cut short": content[:half]}
    harmed["overwritten"] = content[:half] + b"\0\xff" * 8 + content[half + 16 :]
    (model / "data/model" / name).write_bytes(harmed[harm])
    with pytest.raises(DamagedModel, match="one of its files is damaged"):
        load_model(model)


def test_a_model_of_a_later_format_asks_for_an_upgrade(model):
    change_card(model, format=FORMAT + 1)
    with pytest.raises(UnsuitableMachine, match="Upgrade rockburst"):
        load_model(model)


@pytest.mark.parametrize(
    ("statement", "status", "cause"),
    [
        ("print('a model may print')", "works", ""),
        ("raise ValueError('a bug')", "damaged", "ValueError: a bug"),
        ("import absent_library", "unavailable", "No module named 'absent_library'"),
        ("raise MemoryError", "unavailable", "too little free memory"),
        ("import os; os._exit(3)", "unavailable", "exit code 3"),
    ],
)
def test_the_load_check_tells_a_damaged_model_from_an_unsuitable_machine(
    model, statement, status, cause
):
    run_on_loading(model, statement)
    result = check_model(model)
    assert result.status == status and cause in result.cause


def test_the_load_check_tries_the_loader_that_mlflow_would_call(model):
    (loader,) = (model / "code").glob("*.py")
    loader.write_text("")
    assert check_model(model).status == "damaged"


def test_a_slow_machine_is_not_the_models_fault(model, monkeypatch):
    monkeypatch.setattr(load_check, "LOAD_SECONDS", 0.01)
    assert check_model(model) == LoadCheck("unavailable", "it did not load here within 0.01 s")
