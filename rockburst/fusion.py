"""The public names of the fusions. Subclass `Fusion` to write your own."""

from rockburst.learning.fusion import Best, Equal, Fusion, Greedy, Majority, OutOfFold, Stack, Vote

__all__ = ["Best", "Equal", "Fusion", "Greedy", "Majority", "OutOfFold", "Stack", "Vote"]
