import pytest

from experiments.config import provenance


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


PLAIN = "class Learner:\n    depth = 1\n    def fit(self, X):\n        return min(X, 'a')\n"
COMMENTED = '''"""A module."""
class Learner:  # a comment
    """A learner."""

    depth = 1
    """How deep."""

    def fit(self, X):
        """Fit it."""
        return min(
            X,
            "a",
        )
'''


def test_comments_docstrings_and_layout_change_no_hash(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def hash_of(code):
        (tmp_path / "commented.py").write_text(code)
        provenance.forget_sources()
        return provenance.code_hash(("commented.Learner",))

    assert hash_of(PLAIN) == hash_of(COMMENTED) != hash_of(PLAIN.replace("'a'", "'b'"))


def test_a_library_is_in_the_hash_of_only_the_points_that_need_it(points, monkeypatch):
    def keys():
        provenance.forget_sources()
        return [point.key for point in points("learner=wang,lr,xgboost,catboost")]

    before = keys()
    monkeypatch.setitem(provenance.DISTRIBUTIONS, "xgboost", ("pytest",))  # another version
    monkeypatch.setitem(provenance.DISTRIBUTIONS, "lightgbm", ("absent",))
    same = [old == new for old, new in zip(before, keys(), strict=True)]
    provenance.forget_sources()
    assert same == [True, True, False, True]
