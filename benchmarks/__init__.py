"""Measurements that are too slow or too noisy for the tests."""

import experiments  # noqa: F401  (telemetry off and one thread per fit, before anything else)
