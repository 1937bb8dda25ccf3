"""Annealing over orders, the default method."""
