"""The scikit-learn interface: a classifier and a splitter that share a sweep's code."""
