import os
import subprocess
import sys

import pytest

from experiments.compute.helpers import DIED, Helper

COUNTER = """
import pickle, sys
from first import FIRST
while True:
    for step in range(pickle.load(sys.stdin.buffer)):
        print(FIRST + step, flush=True)
"""


@pytest.fixture
def helper(tmp_path):
    (tmp_path / "first.py").write_text("FIRST = 1")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-B", "-c", COUNTER]
    return Helper(lambda: subprocess.Popen(command, cwd=tmp_path, **pipes), tmp_path)


def test_code_that_was_edited_between_two_requests_answers_the_second(helper, tmp_path):
    assert list(helper.ask(2, replies=2)) == [1, 2]
    (tmp_path / "first.py").write_text("FIRST = 10")
    os.utime(tmp_path / "first.py", (1, 1))  # Some disks count whole seconds.
    assert list(helper.ask(2, replies=2)) == [10, 11]


def test_replies_that_nobody_waited_for_are_not_taken_for_the_next_ones(helper):
    abandoned = helper.ask(3, replies=3)
    assert next(abandoned) == 1
    abandoned.close()
    assert list(helper.ask(1, replies=1)) == [1]


def test_a_helper_that_dies_says_so_and_is_replaced(helper):
    assert list(helper.ask("no number", replies=2)) == [DIED, DIED]
    assert list(helper.ask(1, replies=1)) == [1]
