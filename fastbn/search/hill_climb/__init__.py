"""Hill climbing and tabu search."""
