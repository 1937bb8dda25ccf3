"""Comparing two commits in interleaved pairs, so that a busy machine slows both alike."""
