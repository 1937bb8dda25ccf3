"""The Python face of the kernels: scores, independence tests and separators."""
