import pytest

from experiments.compute import provenance


@pytest.mark.parametrize(
    "line",
    [
        "from pack.helper import depth",
        "from .helper import depth",
        "from . import helper",
        "import os, pack.helper as h",
        "def fit():\n    if True:\n        from ..pack import (\n            helper,\n        )",
    ],
)
def test_an_edit_changes_the_hash_of_only_the_code_that_imports_it(tmp_path, monkeypatch, line):
    monkeypatch.syspath_prepend(tmp_path)
    (folder := tmp_path / "mine" / "pack").mkdir(parents=True)
    (folder / "learner.py").write_text(line.replace(" pack.", " mine.pack."))
    (folder / "other.py").write_text("import numpy\n")

    def hashes(helper):
        (folder / "helper.py").write_text(helper)
        provenance.forget_sources()
        return [provenance.code_hash((f"mine.pack.{n}.Learner",)) for n in ("learner", "other")]

    before, after = hashes("depth = 1"), hashes("depth = 2")
    assert before[0] != after[0] and before[1] == after[1]


def test_the_champion_requires_lightgbm_and_no_other_booster():
    pins = " ".join(provenance.requirements(("rockburst.learning.monotone.MonotoneBoosting",)))
    assert "lightgbm==" in pins and "catboost" not in pins and "xgboost" not in pins
