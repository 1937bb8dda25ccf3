"""The K2 algorithm."""
