"""Structural EM: searching with a score when cells are unknown (Friedman 1998)."""
