"""Sampling graphs in proportion to exp(score)."""
