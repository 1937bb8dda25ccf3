"""Predicting rows that were not learned from: cross-validation, and a classifier."""
