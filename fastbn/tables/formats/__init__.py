"""Table files, read into columns."""
