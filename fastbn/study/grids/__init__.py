"""Benchmark grids: their definition, runs, results and reports."""
