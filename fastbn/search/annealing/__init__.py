"""Deterministic annealing (Hassan, Atiya and Talkhan)."""
