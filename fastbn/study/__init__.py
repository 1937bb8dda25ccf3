"""Many runs at once: the bootstrap and benchmark grids."""
