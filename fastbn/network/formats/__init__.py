"""Other tools' network files. Each format has `parse`, `write` and the `SPELLING` of its names."""
