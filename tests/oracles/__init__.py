"""Values that R bnlearn gives for seeded samples of the bundled networks."""
