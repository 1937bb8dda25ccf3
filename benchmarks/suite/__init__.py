"""The asv suite. asv imports this folder alone, so the code that all benchmarks share is in `support`."""
