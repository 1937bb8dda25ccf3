"""The graph of the highest score."""
