"""Counting, the cache, and the statistics that every score and test is built from."""
