"""Max-min hill climbing."""
