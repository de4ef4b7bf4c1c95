"""Fitting and combining learners: imputing, sampling, searching, fusion and the scores."""
