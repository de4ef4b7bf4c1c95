"""Moved to `experiments.config.provenance`."""

from experiments.config.provenance import Source, code_hash, follow, forget_sources, requirements

__all__ = ["Source", "code_hash", "follow", "forget_sources", "requirements"]
