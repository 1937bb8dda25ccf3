"""Compiled loops: arrays in, arrays out, no names or messages."""
