from experiments.execution import provenance


def test_an_edit_changes_the_hash_of_only_the_code_that_imports_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_learner.py").write_text("from my_helper import depth\n")
    (tmp_path / "my_other.py").write_text("import numpy\n")

    def hashes(helper):
        (tmp_path / "my_helper.py").write_text(helper)
        provenance.code_hash.cache_clear()
        provenance._source.cache_clear()
        return [provenance.code_hash((f"{name}.Learner",)) for name in ("my_learner", "my_other")]

    before, after = hashes("depth = 1"), hashes("depth = 2")
    assert before[0] != after[0] and before[1] == after[1]
