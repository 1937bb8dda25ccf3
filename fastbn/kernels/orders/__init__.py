"""The inner loops of searches over orders."""
