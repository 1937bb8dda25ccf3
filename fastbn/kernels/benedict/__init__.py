"""BENEDICT's inner loops."""
