import shutil

from rockburst.app.cli import main
from tests.formats.make import PREDICT


def test_a_store_of_format_1_answers_and_ranks_in_another_folder(
    unpack_store, new_workspace, tmp_path, monkeypatch
):
    moved = new_workspace(shutil.move(unpack_store(1).folder, tmp_path / "moved"))
    moved.enter(monkeypatch)
    assert main(list(map(str, PREDICT))) == 0
    assert moved.run("experiments.leaderboard").returncode == 0
