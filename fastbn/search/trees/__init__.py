"""Chow-Liu trees, naive Bayes and TAN."""
