"""The report: every measured figure of the docs and the README, written into its marked block."""
