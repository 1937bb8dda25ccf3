"""The experiments of the BENEDICT and deterministic annealing papers, repeated over many samples."""
