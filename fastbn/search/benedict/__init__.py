"""BENEDICT-dsep and BENEDICT-step (Acid and de Campos 2001)."""
