"""Exact answers from a network's tables."""
