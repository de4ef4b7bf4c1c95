"""Choosing among runs: ranking, eligibility and promotion.

`rules.decide` chooses the champion, and reads and writes nothing. `promotion` gathers what it needs
from the store, and moves the aliases afterwards.
"""
