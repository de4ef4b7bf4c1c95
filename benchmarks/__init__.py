"""Measurements that are too slow or too noisy for the tests."""

import os

from experiments.compute import ONE_THREAD

os.environ.update(ONE_THREAD)  # for both sides of every comparison
