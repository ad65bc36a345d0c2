"""The default method: many kinds of evidence, weighed by a small network fitted to the operator's own ads."""
