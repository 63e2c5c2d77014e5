"""Learners that end in a `Linear`, the decisions made from its scores, and their metrics."""
