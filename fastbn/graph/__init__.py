"""Graphs, constraints and comparison. Knows nothing of data."""
